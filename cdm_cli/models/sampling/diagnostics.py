"""Rank-normalised R-hat and bulk effective sample size (Vehtari et al. 2021), from ArviZ."""

import numpy as np

from cdm_cli.exam import Floats

_FEWEST_DRAWS = 4


def rhat(draws: np.ndarray) -> Floats:
    """For draws [chain, draw, parameter]; NaN from too few. A lone chain's halves stand in for two chains."""
    if len(draws) == 1:
        half = draws.shape[1] // 2
        draws = draws[0, : 2 * half].reshape(2, half, draws.shape[2])
    return _per_parameter("rhat", draws)


def bulk_ess(draws: np.ndarray) -> Floats:
    """For draws [chain, draw, parameter]; NaN from too few."""
    return _per_parameter("ess", draws)


def _per_parameter(statistic: str, draws: np.ndarray) -> Floats:
    if draws.shape[1] < _FEWEST_DRAWS:
        return np.full(draws.shape[2], np.nan)
    from arviz_stats.base import array_stats

    with np.errstate(invalid="ignore", divide="ignore"):  # a parameter that never moved
        return getattr(array_stats, statistic)(draws.astype(float), chain_axis=0, draw_axis=1)
