"""The log posterior of all the unknowns, and its gradient. `layout` says where each one is.

The forward steps turn the position into levels and item parameters. The answers then leave their *pull*,
the slope of the log likelihood, on those, and the backward steps carry it to the position and add the priors.
"""

import math

from cdm_cli.exam import Floats
from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.lanes import (
    WIDTH,
    exp,
    load,
    logistic,
    splat,
    store,
    total,
)
from cdm_cli.models.fuzzycdf_pooled.layout import ItemPriors, Layout, Skills
from cdm_cli.models.fuzzycdf_pooled.likelihood import combine, graded, right_or_wrong, share_out
from cdm_cli.models.fuzzycdf_pooled.response import INNER, SHARPNESS, Singles
from cdm_cli.models.fuzzycdf_pooled.settings import (
    GAP_DOUBT,
    MOST_SLIP,
    SKILL_SPREAD_CEILING,
    SKILL_SPREAD_FREEDOM,
    SPREAD_DOUBT,
)
from cdm_cli.models.fuzzycdf_pooled.work import Work, deposit, fetch

_FAR = 1e4


@kernel(**INNER)
def _levels_forward(position: Singles, spreads: Singles, skills: Skills, work: Work, slope: Singles) -> None:
    for slot in range(0, skills.slot_starts[0], WIDTH):
        store(work.level, slot, load(position, slot))
        store(slope, slot, splat(0))
    for skill, index in enumerate(skills.spread_index):
        back = splat(-spreads[index] if index >= 0 else 0)
        for slot in range(skills.slot_starts[skill], skills.slot_starts[skill + 1], WIDTH):
            deposit(
                work.level,
                skills.owners,
                slot // WIDTH,
                back * load(skills.lean, slot) * load(position, slot),
            )
    for skill, index in enumerate(skills.spread_index):
        spread = splat(spreads[index] if index >= 0 else 0)
        for slot in range(skills.slot_starts[skill], skills.slot_starts[skill + 1], WIDTH):
            level = fetch(work.level, skills.owners, slot // WIDTH) + spread * load(position, slot)
            store(work.level, slot, level)
            store(work.weight, slot, exp(-SHARPNESS * level))
            store(slope, slot, splat(0))


@kernel(**INNER)
def _levels_backward(
    position: Singles, spreads: Singles, skills: Skills, work: Work, slope: Singles, spread_slope: Singles
) -> float:
    for slot in range(skills.slot_starts[0], skills.slot_starts[-1], WIDTH):
        deposit(slope, skills.owners, slot // WIDTH, load(slope, slot))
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
        spread_slope[index] -= 4 * spreads[index] ** 3 / SKILL_SPREAD_CEILING**4
        squares += 2 * (spreads[index] / SKILL_SPREAD_CEILING) ** 4
    for skill, index in enumerate(skills.spread_index):
        spread, on_spread = splat(spreads[index] if index >= 0 else 0), splat(0)
        for slot in range(skills.slot_starts[skill], skills.slot_starts[skill + 1], WIDTH):
            pull = load(slope, slot) - load(skills.lean, slot) * fetch(slope, skills.owners, slot // WIDTH)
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
    for family in range(4):
        for item in range(0, n_items, WIDTH):
            store(work.centre, (family, item), splat(hyper[family]))
    for one, weight in enumerate(priors.shift_weights):
        work.centre[1, priors.shifted[0, one]] += weight * hyper[8 + priors.shifted[1, one]]
    for item in range(0, n_items, WIDTH):
        for family in range(4):
            pooling = load(priors.pooling, (family, item))
            stretch = exp(pooling * hyper[4 + family])
            value = pooling * load(work.centre, (family, item)) + stretch * load(raw, family * n_items + item)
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
        log_spread = hyper[4 + family]
        shrink, on_mean, on_spread = math.exp(-log_spread), splat(0), splat(0)
        for item in range(0, n_items, WIDTH):
            pull, natural = load(work.item_pull, (family, item)), load(work.natural, (family, item))
            if family == 0:
                pull *= natural
            elif family > 1:
                most = splat(MOST_SLIP) if family == 2 else load(priors.most_guess, item)
                pull *= natural * (1 - natural / most)
            pooling, unbounded = load(priors.pooling, (family, item)), load(work.unbounded, (family, item))
            mean = load(work.centre, (family, item))
            standard = (unbounded - mean) * shrink
            pull -= standard * shrink
            store(slope, family * n_items + item, pull * exp(pooling * log_spread))
            on_centre = pull * pooling + standard * shrink
            store(work.item_pull, (family, item), on_centre)
            on_mean += on_centre
            on_spread += pooling * (pull * (unbounded - pooling * mean) + 1) + standard * standard - 1
            value += total((pooling - 1) * log_spread - 0.5 * standard * standard)
        centre, doubt, log_typical = priors.table[0, family], priors.table[1, family], priors.table[2, family]
        hyper_slope[family] = total(on_mean) - (hyper[family] - centre) / doubt**2
        hyper_slope[4 + family] = total(on_spread) - (log_spread - log_typical) / SPREAD_DOUBT**2
        value -= 0.5 * (
            ((hyper[family] - centre) / doubt) ** 2 + ((log_spread - log_typical) / SPREAD_DOUBT) ** 2
        )
    for index in range(8, len(hyper)):  # the shifts, and padding
        hyper_slope[index] = -hyper[index]
        value -= 0.5 * hyper[index] ** 2
    for one, weight in enumerate(priors.shift_weights):
        hyper_slope[8 + priors.shifted[1, one]] += weight * work.item_pull[1, priors.shifted[0, one]]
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
    for family in range(4):  # padding has no answers
        for item in range(len(answers.rate), priors.pooling.shape[1]):
            work.item_pull[family, item] = 0
    value = 0.0
    for item in range(len(answers.rate)):
        first, last = answers.step_starts[item] - item, answers.step_starts[item + 1] - item - 1
        log_gaps = position[gaps_at + first : gaps_at + last]
        combine(item, answers, work)
        if last > first:
            _bounds_forward(work.natural[1, item], log_gaps, work)
            value += graded(item, answers, work, valued)
        else:
            value += right_or_wrong(item, answers, work, valued)
        share_out(item, answers, work, slope)
        if last > first:
            centres, gap_slope = priors.gap_centres[first:], slope[gaps_at + first :]
            value += _bounds_backward(work.item_pull[1, item], log_gaps, centres, work, gap_slope)
    value += _levels_backward(position, spreads, skills, work, slope, slope[spreads_at:])
    value += _items_backward(hyper, priors, work, slope[items_at:], slope[hyper_at:])
    return value
