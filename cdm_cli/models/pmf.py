"""Probabilistic matrix factorisation (Salakhutdinov and Mnih, 2007), at its posterior mode."""

from cdm_cli.models.factorisation.model import Factorisation


class PMF(Factorisation):
    non_negative = False
