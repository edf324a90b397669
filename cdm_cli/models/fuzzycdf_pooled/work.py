"""A chain's scratch space, and access to the slots in it."""

from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Indices
from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.lanes import (
    WIDTH,
    Lanes,
    gather,
    load,
    padded,
    scatter_add,
    store,
    zeros,
)
from cdm_cli.models.fuzzycdf_pooled.layout import Layout
from cdm_cli.models.fuzzycdf_pooled.response import Singles
from cdm_cli.models.sampling.fast_math import INLINE


class Work(NamedTuple):
    level: Singles  # [slot]
    weight: Singles  # [slot]: exp(-SHARPNESS * level), its weight in a smooth minimum
    unbounded: Singles  # [family, padded item]
    centre: Singles  # [family, padded item]: the prior mean of `unbounded`
    natural: Singles  # [family, padded item]: discrimination, intercept, slip and guess
    item_pull: Singles  # [family, padded item], on `natural`, and later on `centre`
    bounds: Singles  # a graded item's thresholds, after two at minus infinity and before one at infinity
    bound_pull: Singles  # on each threshold and all those above it
    # The rest are [packet, lane], for the item in hand. Short loops over them keep the processor full.
    combined: Singles
    weights: Singles
    pull: Singles  # the mastery of the step reached, and then the pull on the logit
    upper: Singles  # the same for the next step up
    noise: Singles  # [unknown]


def work_for(layout: Layout) -> Work:
    slots, items = layout.sections[0], layout.priors.pooling.shape
    bounds = np.diff(layout.answers.step_starts).max() + 3
    packets, unknowns = (np.diff(layout.answers.packet_starts).max(), WIDTH), padded(layout.sections[-1])
    shapes = [slots, slots, items, items, items, items, bounds, bounds, *[packets] * 4, unknowns]
    return Work(*map(zeros, shapes))


@kernel(**INLINE)
def fetch(array: Singles, slots: Indices, row: int) -> Lanes:
    return load(array, slots[row, 0]) if slots.shape[1] == 1 else gather(array, 0, slots, row)


@kernel(**INLINE)
def deposit(array: Singles, slots: Indices, row: int, value: Lanes) -> None:
    if slots.shape[1] == 1:
        store(array, slots[row, 0], load(array, slots[row, 0]) + value)
    else:
        scatter_add(array, 0, slots, row, value)
