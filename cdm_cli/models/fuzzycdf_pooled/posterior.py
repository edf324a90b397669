"""The log posterior of all the unknowns, and its gradient. `layout` says where each one is.

The forward steps turn the position into levels and item parameters. The answers then leave their *pull*,
the slope of the log likelihood, on those, and the backward steps carry it to the position and add the priors.
"""

import math
from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Floats, Indices
from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.lanes import (
    WIDTH,
    Lanes,
    exp,
    gather,
    if_above,
    load,
    log,
    logistic,
    padded,
    scatter_add,
    splat,
    store,
    total,
    zeros,
)
from cdm_cli.models.fuzzycdf_pooled.layout import Answers, ItemPriors, Layout, Skills
from cdm_cli.models.fuzzycdf_pooled.response import INNER, LEAST_CHANCE, SHARPNESS, Singles, at_least
from cdm_cli.models.fuzzycdf_pooled.settings import GAP_DOUBT, MOST_SLIP, SKILL_SPREAD_FREEDOM, SPREAD_DOUBT
from cdm_cli.models.sampling.fast_math import INLINE

_FAR = 1e4


class Work(NamedTuple):
    """A chain's scratch space."""

    level: Singles  # [slot]
    weight: Singles  # [slot]: exp(-SHARPNESS * level), its weight in a smooth minimum
    unbounded: Singles  # [family, padded item]
    natural: Singles  # [family, padded item]: discrimination, intercept, slip and guess
    item_pull: Singles  # [family, padded item], on `natural`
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
    shapes = [slots, slots, items, items, items, bounds, bounds, *[packets] * 4, unknowns]
    return Work(*map(zeros, shapes))


@kernel(**INLINE)
def _fetch(array: Singles, slots: Indices, row: int) -> Lanes:
    return load(array, slots[row, 0]) if slots.shape[1] == 1 else gather(array, 0, slots, row)


@kernel(**INLINE)
def _deposit(array: Singles, slots: Indices, row: int, value: Lanes) -> None:
    if slots.shape[1] == 1:
        store(array, slots[row, 0], load(array, slots[row, 0]) + value)
    else:
        scatter_add(array, 0, slots, row, value)


@kernel(**INNER)
def _levels_forward(position: Singles, spreads: Singles, skills: Skills, work: Work, slope: Singles) -> None:
    for slot in range(0, skills.slot_starts[0], WIDTH):
        store(work.level, slot, load(position, slot))
        store(slope, slot, splat(0))
    for skill, index in enumerate(skills.spread_index):
        back = splat(-spreads[index] if index >= 0 else 0)
        for slot in range(skills.slot_starts[skill], skills.slot_starts[skill + 1], WIDTH):
            _deposit(
                work.level,
                skills.owners,
                slot // WIDTH,
                back * load(skills.lean, slot) * load(position, slot),
            )
    for skill, index in enumerate(skills.spread_index):
        spread = splat(spreads[index] if index >= 0 else 0)
        for slot in range(skills.slot_starts[skill], skills.slot_starts[skill + 1], WIDTH):
            level = _fetch(work.level, skills.owners, slot // WIDTH) + spread * load(position, slot)
            store(work.level, slot, level)
            store(work.weight, slot, exp(-SHARPNESS * level))
            store(slope, slot, splat(0))


@kernel(**INNER)
def _levels_backward(
    position: Singles, spreads: Singles, skills: Skills, work: Work, slope: Singles, spread_slope: Singles
) -> float:
    for slot in range(skills.slot_starts[0], skills.slot_starts[-1], WIDTH):
        _deposit(slope, skills.owners, slot // WIDTH, load(slope, slot))
    squares = 0.0
    for slot in range(0, skills.slot_starts[0], WIDTH):
        ability = load(work.level, slot)
        store(slope, slot, load(slope, slot) - ability)
        squares += total(ability * ability)
    room = SKILL_SPREAD_FREEDOM * skills.spread_scale**2
    for index in range(len(spreads)):
        room += spreads[index] ** 2
    for index in range(len(spreads)):
        spread_slope[index] = -(SKILL_SPREAD_FREEDOM + len(spreads)) * spreads[index] / room
    for skill, index in enumerate(skills.spread_index):
        spread, on_spread = splat(spreads[index] if index >= 0 else 0), splat(0)
        for slot in range(skills.slot_starts[skill], skills.slot_starts[skill + 1], WIDTH):
            pull = load(slope, slot) - load(skills.lean, slot) * _fetch(slope, skills.owners, slot // WIDTH)
            deviation = load(position, slot)
            store(slope, slot, spread * pull - deviation)
            on_spread += pull * deviation
            squares += total(deviation * deviation)
        if index >= 0:
            spread_slope[index] += total(on_spread)
    return -0.5 * (squares + (SKILL_SPREAD_FREEDOM + len(spreads)) * math.log(room))


@kernel(**INNER)
def _items_forward(raw: Singles, hyper: Singles, priors: ItemPriors, work: Work) -> None:
    n_items = priors.pooling.shape[1]
    for item in range(0, n_items, WIDTH):
        for family in range(4):
            pooling = load(priors.pooling, (family, item))
            stretch = exp(pooling * hyper[4 + family])
            value = pooling * hyper[family] + stretch * load(raw, family * n_items + item)
            store(work.unbounded, (family, item), value)
        store(work.natural, (0, item), exp(load(work.unbounded, (0, item))))
        store(work.natural, (1, item), load(work.unbounded, (1, item)))
        store(work.natural, (2, item), MOST_SLIP * logistic(load(work.unbounded, (2, item))))
        guess = load(priors.most_guess, item) * logistic(load(work.unbounded, (3, item)))
        store(work.natural, (3, item), guess)


@kernel(**INNER)
def _items_backward(
    hyper: Singles, priors: ItemPriors, work: Work, slope: Singles, hyper_slope: Singles
) -> float:
    n_items, value = priors.pooling.shape[1], 0.0
    for family in range(4):
        mean, log_spread = hyper[family], hyper[4 + family]
        shrink, on_mean, on_spread = math.exp(-log_spread), splat(0), splat(0)
        for item in range(0, n_items, WIDTH):
            pull, natural = load(work.item_pull, (family, item)), load(work.natural, (family, item))
            if family == 0:
                pull *= natural
            elif family > 1:
                most = splat(MOST_SLIP) if family == 2 else load(priors.most_guess, item)
                pull *= natural * (1 - natural / most)
            pooling, unbounded = load(priors.pooling, (family, item)), load(work.unbounded, (family, item))
            standard = (unbounded - mean) * shrink
            pull -= standard * shrink
            store(slope, family * n_items + item, pull * exp(pooling * log_spread))
            on_mean += pull * pooling + standard * shrink
            on_spread += pooling * (pull * (unbounded - pooling * mean) + 1) + standard * standard - 1
            value += total((pooling - 1) * log_spread - 0.5 * standard * standard)
        centre, doubt, log_typical = priors.table[0, family], priors.table[1, family], priors.table[2, family]
        hyper_slope[family] = total(on_mean) - (mean - centre) / doubt**2
        hyper_slope[4 + family] = total(on_spread) - (log_spread - log_typical) / SPREAD_DOUBT**2
        value -= 0.5 * (((mean - centre) / doubt) ** 2 + ((log_spread - log_typical) / SPREAD_DOUBT) ** 2)
    return value


@kernel(**INNER)
def _bounds_forward(intercept: float, log_gaps: Singles, work: Work) -> None:
    """Thresholds with these gaps between them, and the intercept as their mean."""
    steps, height, mean = len(log_gaps) + 1, 0.0, 0.0
    work.bounds[0], work.bounds[1], work.bounds[2], work.bounds[steps + 2] = -_FAR, -_FAR, 0, _FAR
    for gap in range(steps - 1):
        height += math.exp(log_gaps[gap])
        work.bounds[gap + 3] = height
        mean += height / steps
    for bound in range(steps + 3):
        work.bounds[bound] += intercept - mean


@kernel(**INNER)
def _bounds_backward(
    on_intercept: float, log_gaps: Singles, centres: Floats, work: Work, slope: Singles
) -> float:
    steps, value = len(log_gaps) + 1, 0.0
    for gap in range(steps - 1):
        above = work.bound_pull[gap + 3] - on_intercept * (steps - 1 - gap) / steps
        standard = (log_gaps[gap] - centres[gap]) / GAP_DOUBT
        slope[gap] = above * math.exp(log_gaps[gap]) - standard / GAP_DOUBT
        value -= 0.5 * standard**2
    return value


@kernel(**INLINE)
def _weight(item: int, answers: Answers, work: Work, link: int) -> Lanes:
    weight = _fetch(work.weight, answers.slots, link)
    return 1 / weight if answers.rate[item] > 0 else weight


@kernel(**INLINE)
def _combine(item: int, answers: Answers, work: Work) -> None:
    """The smooth minimum or maximum of the item's skills, for each of its answers."""
    n_skills, link = np.intp(answers.n_skills[item]), np.intp(answers.link_starts[item])
    packets = answers.packet_starts[item + 1] - answers.packet_starts[item]
    if n_skills == 1:
        for packet in range(packets):
            store(work.combined, (packet, 0), _fetch(work.level, answers.slots, link + packet))
        return
    for packet in range(packets):
        weights = splat(0)
        for nth in range(n_skills):
            weights += _weight(item, answers, work, link + packet * n_skills + nth)
        store(work.weights, (packet, 0), weights)
    even, softness = splat(1 / n_skills), splat(1 / answers.rate[item])
    for packet in range(packets):
        store(work.combined, (packet, 0), log(load(work.weights, (packet, 0)) * even) * softness)


@kernel(**INLINE)
def _right_or_wrong(item: int, answers: Answers, work: Work, valued: bool) -> float:
    """Leave the pull of the answers on their logits, and on slip and guess; return their log likelihood."""
    discrimination, intercept = splat(work.natural[0, item]), splat(work.natural[1, item])
    slip, guess = splat(work.natural[2, item]), splat(work.natural[3, item])
    first = np.intp(answers.packet_starts[item])
    packets = answers.packet_starts[item + 1] - first
    for packet in range(packets):
        store(work.pull, (packet, 0), logistic(discrimination * load(work.combined, (packet, 0)) - intercept))
    on_slip, on_guess, value = splat(0), splat(0), 0.0
    for packet in range(packets):
        code, mastery = load(answers.code, (first + packet, 0)), load(work.pull, (packet, 0))
        chance, by_logit, by_slip, by_guess = at_least(mastery, slip, guess, splat(1), 1)
        chance = if_above(code, 1.5, chance, 1 - code * chance)
        chance = if_above(chance, LEAST_CHANCE, chance, LEAST_CHANCE)
        ratio = if_above(code, 1.5, 1, 0 - code) / chance
        store(work.pull, (packet, 0), ratio * by_logit)
        on_slip += ratio * by_slip
        on_guess += ratio * by_guess
        if valued:
            value += total(log(chance))
    work.item_pull[2, item], work.item_pull[3, item] = total(on_slip), total(on_guess)
    return value


@kernel(**INLINE)
def _graded(item: int, answers: Answers, work: Work, valued: bool) -> float:
    """As `_right_or_wrong`, and the pull on the thresholds."""
    discrimination = splat(work.natural[0, item])
    slip, guess = splat(work.natural[2, item]), splat(work.natural[3, item])
    first, steps = (
        np.intp(answers.packet_starts[item]),
        answers.step_starts[item + 1] - answers.step_starts[item],
    )
    packets = answers.packet_starts[item + 1] - first
    for side, masteries in enumerate((work.pull, work.upper)):
        for packet in range(packets):
            bound = gather(work.bounds, side, answers.code, first + packet)
            store(masteries, (packet, 0), logistic(discrimination * load(work.combined, (packet, 0)) - bound))
    on_slip, on_guess, value = splat(0), splat(0), 0.0
    for packet in range(packets):
        code = load(answers.code, (first + packet, 0))
        low = at_least(load(work.pull, (packet, 0)), slip, guess, code - 1, steps)
        high = at_least(load(work.upper, (packet, 0)), slip, guess, code, steps)
        chance = if_above(code, 0.5, low[0] - high[0], 1)
        chance = if_above(chance, LEAST_CHANCE, chance, LEAST_CHANCE)
        ratio = if_above(code, 0.5, 1 / chance, 0)
        store(work.pull, (packet, 0), ratio * (low[1] - high[1]))
        store(work.upper, (packet, 0), ratio * high[1])
        on_slip += ratio * (low[2] - high[2])
        on_guess += ratio * (low[3] - high[3])
        if valued:
            value += total(log(chance))
    work.item_pull[2, item], work.item_pull[3, item] = total(on_slip), total(on_guess)
    for bound in range(3, steps + 2):
        above, both, upper = splat(0), splat(bound - 0.5), splat(bound - 1.5)
        for packet in range(packets):
            code = load(answers.code, (first + packet, 0))
            on_upper = if_above(code, upper, load(work.upper, (packet, 0)), 0)
            above += if_above(code, both, 0 - load(work.pull, (packet, 0)), on_upper)
        work.bound_pull[bound] = total(above)
    return value


@kernel(**INLINE)
def _share_out(item: int, answers: Answers, work: Work, slope: Singles) -> None:
    """Pass the pull on the logits to the item's discrimination and intercept, and to the levels."""
    n_skills, link = np.intp(answers.n_skills[item]), np.intp(answers.link_starts[item])
    discrimination, on_discrimination, on_logit = splat(work.natural[0, item]), splat(0), splat(0)
    for packet in range(answers.packet_starts[item + 1] - answers.packet_starts[item]):
        pull = load(work.pull, (packet, 0))
        on_discrimination += pull * load(work.combined, (packet, 0))
        on_logit += pull
        if n_skills == 1:
            _deposit(slope, answers.slots, link, pull * discrimination)
        else:
            pull *= discrimination / load(work.weights, (packet, 0))
            for nth in range(link, link + n_skills):
                _deposit(slope, answers.slots, nth, pull * _weight(item, answers, work, nth))
        link += n_skills
    work.item_pull[0, item], work.item_pull[1, item] = total(on_discrimination), -total(on_logit)


@kernel(_nrt=False)
def log_posterior(position: Singles, layout: Layout, work: Work, slope: Singles, valued: bool) -> float:
    """Write the gradient to `slope`. The value is right, up to a constant, only if `valued`."""
    answers, skills, priors = layout
    items_at = skills.slot_starts[-1]
    gaps_at = items_at + priors.pooling.size
    spreads_at = gaps_at + len(priors.gap_centres)
    hyper_at = spreads_at + len(skills.spread_index)
    spreads, hyper = position[spreads_at:hyper_at], position[hyper_at:]

    _levels_forward(position, spreads, skills, work, slope)
    _items_forward(position[items_at:], hyper, priors, work)
    value = 0.0
    for item in range(len(answers.rate)):
        first, last = answers.step_starts[item] - item, answers.step_starts[item + 1] - item - 1
        log_gaps = position[gaps_at + first : gaps_at + last]
        _combine(item, answers, work)
        if last > first:
            _bounds_forward(work.natural[1, item], log_gaps, work)
            value += _graded(item, answers, work, valued)
        else:
            value += _right_or_wrong(item, answers, work, valued)
        _share_out(item, answers, work, slope)
        if last > first:
            centres, gap_slope = priors.gap_centres[first:], slope[gaps_at + first :]
            value += _bounds_backward(work.item_pull[1, item], log_gaps, centres, work, gap_slope)
    value += _levels_backward(position, spreads, skills, work, slope, slope[spreads_at:])
    value += _items_backward(hyper, priors, work, slope[items_at:], slope[hyper_at:])
    for index in range(hyper_at + 8, len(position)):
        slope[index] = -position[index]
        value -= 0.5 * position[index] ** 2
    return value
