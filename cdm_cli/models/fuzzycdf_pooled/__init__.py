"""Pooled FuzzyCDF: skills that stray from general ability only as far as the answers show."""

from cdm_cli.models.fuzzycdf_pooled.model import PooledFuzzyCDF

__all__ = ["PooledFuzzyCDF"]
