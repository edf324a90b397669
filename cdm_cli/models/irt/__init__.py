"""Item response theory: Rasch, 2PL or 3PL, with graded items for partial credit."""

from cdm_cli.models.irt.model import IRT

__all__ = ["IRT"]
