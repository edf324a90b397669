"""FuzzyCDF (Liu et al. 2018), as published."""

from cdm_cli.models.fuzzycdf.model import FuzzyCDF

__all__ = ["FuzzyCDF"]
