"""Cognitive diagnosis from exam scores and a Q-matrix."""
