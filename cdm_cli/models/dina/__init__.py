"""DINA: an item is mastered by those who have all of its skills, and answered with slips and guesses."""

from cdm_cli.models.dina.model import DINA

__all__ = ["DINA"]
