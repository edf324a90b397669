"""The decoder's loss, −x log Φ(Δ) − (1 − x) log Φ(−Δ), for any score x in 0..1, and its derivatives in Δ."""

import math

import numpy as np

from cdm_cli.exam import Floats
from cdm_cli.models.compiled import kernel

_ROOT_TWO_PI = math.sqrt(2 * math.pi)
_FAR_TAIL = 35.0  # erfc underflows soon after


@kernel(inline="always")
def _terms(delta: float, score: float) -> tuple[float, float, float]:
    """Loss, slope and curvature. By symmetry it works at |Δ|, where only the upper tail needs care."""
    z = abs(delta)
    likely = score if delta >= 0 else 1 - score  # the share of the marks that went the likelier way
    if z < _FAR_TAIL:
        tail, density = math.erfc(z * math.sqrt(0.5)) / 2, math.exp(-z * z / 2) / _ROOT_TWO_PI
        log_body, log_tail = math.log(1 - tail), math.log(tail)
        body_hazard, tail_hazard = density / (1 - tail), density / tail
    else:
        body_hazard, tail_hazard = 0.0, z + 1 / (z + 2 / (z + 3 / (z + 4 / z)))
        log_body, log_tail = 0.0, -z * z / 2 - math.log(_ROOT_TWO_PI * tail_hazard)
    loss = -likely * log_body - (1 - likely) * log_tail
    slope = (1 - likely) * tail_hazard - likely * body_hazard
    curvature = likely * body_hazard * (body_hazard + z) + (1 - likely) * tail_hazard * (tail_hazard - z)
    return loss, slope if delta >= 0 else -slope, curvature


@kernel()
def slopes(delta: Floats, score: Floats) -> Floats:
    slope = np.empty(len(delta))
    for cell in range(len(delta)):
        slope[cell] = _terms(delta[cell], score[cell])[1]
    return slope


@kernel()
def losses_and_derivatives(delta: Floats, score: Floats) -> tuple[Floats, Floats, Floats]:
    """Each answer's loss, slope and curvature. The curvature lies in 0..1."""
    loss, slope, curvature = np.empty(len(delta)), np.empty(len(delta)), np.empty(len(delta))
    for cell in range(len(delta)):
        loss[cell], slope[cell], curvature[cell] = _terms(delta[cell], score[cell])
    return loss, slope, curvature
