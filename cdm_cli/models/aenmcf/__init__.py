"""AE-NMCF: autoencoder-like non-negative matrix co-factorisation (Yu et al., NeurIPS 2024)."""

from cdm_cli.models.aenmcf.model import AENMCF

__all__ = ["AENMCF"]
