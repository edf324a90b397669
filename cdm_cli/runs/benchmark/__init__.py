"""Comparing models on a grid of data sets, training ratios and seeds."""
