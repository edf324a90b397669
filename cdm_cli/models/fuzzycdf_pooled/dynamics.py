"""Langevin dynamics: leapfrog steps, with friction and noise halfway through some of the drifts (BAOAB).

Placed there, they leave a normal posterior exactly right at any stable step (Leimkuhler and Matthews 2013).
"""

import math
from typing import NamedTuple

import numpy as np

from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.lanes import WIDTH, load, splat, store, total
from cdm_cli.models.fuzzycdf_pooled.layout import Layout
from cdm_cli.models.fuzzycdf_pooled.metric import Metric
from cdm_cli.models.fuzzycdf_pooled.posterior import log_posterior
from cdm_cli.models.fuzzycdf_pooled.response import INNER, Singles
from cdm_cli.models.fuzzycdf_pooled.work import Work
from cdm_cli.models.sampling.fast_math import TIGHT, normal, subkey

# A spread can move only as fast as thousands of examinees' levels gain or shed energy, which plain
# Hamiltonian trajectories conserve. So the levels get strong friction, and the shared parameters coast.
LEVEL_FRICTION = 0.6
SHARED_FRICTION = 0.1
STRIDE = 3  # steps, the middle one shaken; whole strides make a trajectory that can be retraced


class State(NamedTuple):
    position: Singles
    slope: Singles
    momentum: Singles  # standard normal between trajectories


@kernel(**TIGHT)
def fill_normal(values: Singles, key: np.uint64) -> None:
    for index in range(len(values)):
        values[index] = normal(key, index)


@kernel(**INNER)
def _kick_and_drift(state: State, metric: Metric, kick: float, drift: float) -> None:
    position, slope, momentum = state
    for index in range(0, len(position), WIDTH):
        scale = load(metric.scale, index)
        moving = load(momentum, index) + kick * scale * load(slope, index)
        store(momentum, index, moving)
        store(position, index, load(position, index) + drift * scale * moving)
    n_items = metric.blocks.shape[2]
    for item in range(0, n_items, WIDTH):
        first = metric.blocks_at + item
        for column in range(4):
            push = splat(0)
            for row in range(4):
                push += load(metric.blocks, (row, column, item)) * load(slope, first + row * n_items)
            store(momentum, first + column * n_items, load(momentum, first + column * n_items) + kick * push)
        for row in range(4):
            move = splat(0)
            for column in range(4):
                move += load(metric.blocks, (row, column, item)) * load(momentum, first + column * n_items)
            store(position, first + row * n_items, load(position, first + row * n_items) + drift * move)


@kernel(**INNER)
def _shake(momentum: Singles, noise: Singles, friction: float) -> float:
    """Trade some momentum for noise; returns the kinetic energy gained."""
    kept, fresh = splat(math.exp(-friction)), splat(math.sqrt(1 - math.exp(-2 * friction)))
    heat = splat(0)
    for index in range(0, len(momentum), WIDTH):
        before = load(momentum, index)
        after = kept * before + fresh * load(noise, index)
        store(momentum, index, after)
        heat += after * after - before * before
    return 0.5 * total(heat)


@kernel(**INNER)
def _rescale(momentum: Singles, factor: float) -> float:
    """Returns the kinetic energy before."""
    energy = 0.0
    for index in range(0, len(momentum), WIDTH):
        before = load(momentum, index)
        store(momentum, index, factor * before)
        energy += 0.5 * total(before * before)
    return energy


@kernel(_nrt=False)
def travel(
    state: State, metric: Metric, layout: Layout, work: Work, step: float, strides: int, key: np.uint64
) -> tuple[float, float]:
    """Move `state` along a trajectory. Returns its log posterior, and the kinetic energy gained but for heat.

    The momenta start and end narrower than standard, which makes the error in energy zero for a standard
    normal: what most coordinates nearly are under the metric.
    """
    momentum, noise, shared = state.momentum, work.noise, metric.blocks_at
    narrower, pause = math.sqrt(1 - step**2 / 4), STRIDE * step
    gained, value = -_rescale(momentum, narrower), 0.0
    steps = STRIDE * strides
    for taken in range(steps):
        kick = step if taken else step / 2
        if taken % STRIDE == STRIDE // 2:
            _kick_and_drift(state, metric, kick, step / 2)
            fill_normal(noise, subkey(key, taken))
            gained -= _shake(momentum[:shared], noise, LEVEL_FRICTION * pause)
            gained -= _shake(momentum[shared:], noise[shared:], SHARED_FRICTION * pause)
            _kick_and_drift(state, metric, 0.0, step / 2)
        else:
            _kick_and_drift(state, metric, kick, step)
        value = log_posterior(state.position, layout, work, state.slope, taken == steps - 1)
    _kick_and_drift(state, metric, step / 2, 0.0)
    return value, gained + _rescale(momentum, 1 / narrower) / narrower**2
