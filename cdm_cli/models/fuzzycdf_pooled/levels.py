"""Posterior draws of one examinee's levels, given draws of the item parameters.

Each draw of the items is a lane, and has a short Hamiltonian chain of its own. All examinees share one table
of random numbers and none shares a lane, so nobody's result depends on anybody else.
"""

import math
from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Indices
from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.dynamics import fill_normal
from cdm_cli.models.fuzzycdf_pooled.lanes import (
    WIDTH,
    Lanes,
    exp,
    if_above,
    load,
    log,
    splat,
    sqrt,
    store,
    total,
    zeros,
)
from cdm_cli.models.fuzzycdf_pooled.response import INNER, LEAST_CHANCE, SHARPNESS, Bank, Singles, reach
from cdm_cli.models.sampling.fast_math import INLINE

UNCHECKED = 2  # trajectories that are always accepted, to carry the chains from their common start
BURN_IN = 5  # those included; this and the next are multiplied by `effort`
KEPT = 8
_MOST_EFFORT = 6
_INFORMATION = 0.12  # an answer's usual curvature, over the squared discrimination
_ACCEPTANCE = 0.85


class Sheets(NamedTuple):
    """Some examinees' answers."""

    starts: np.ndarray  # [examinee + 1]
    item: Indices  # [answer]
    least: Indices  # [answer]: see `Marks.categories`
    most: Indices


class Scratch(NamedTuple):
    """Each is [skill + 1, draw], the last row being general ability, unless it says otherwise."""

    curvature: Singles
    scale: Singles  # of the deviation given ability; in the last row, of ability
    lean: Singles  # how far the deviation falls as ability rises
    position: Singles  # standardised, by `scale` and `lean`
    slope: Singles
    saved_position: Singles
    saved_slope: Singles
    momentum: Singles
    level: Singles
    weight: Singles
    energy: Singles  # [(before, at the position, saved), draw]
    touched: Indices  # [skill + 1]: the rows that this examinee's answers bear on


def scratch_for(bank: Bank) -> Scratch:
    rows, draws = len(bank.spread) + 1, bank.spread.shape[1]
    return Scratch._make([*zeros((10, rows, draws)), zeros((3, draws)), np.zeros(rows, np.int32)])


def effort(bank: Bank) -> int:
    """Sharp items make a posterior of cliffs and plateaus, which takes longer to explore."""
    return int(np.clip(np.mean(bank.discrimination, dtype=float) // 1.5, 1, _MOST_EFFORT))


def shared_noise(bank: Bank, seed: int) -> tuple[Singles, Singles]:
    """Momenta [trajectory, skill + 1, draw] in opposite pairs, and exponentials [trajectory, draw]."""
    rows, draws = len(bank.spread) + 1, bank.spread.shape[1]
    normals = zeros(((BURN_IN + KEPT) * effort(bank) + 1, rows + 2, draws))
    fill_normal(normals.ravel(), np.uint64(seed))
    momenta = zeros((len(normals), rows, draws))
    momenta[:] = normals[:, :rows]
    momenta[:, :, 1::2] = -momenta[:, :, ::2]
    return momenta, (normals[:, rows:] ** 2).mean(axis=1)


@kernel(**INLINE)
def _add(array: Singles, row: int, draw: int, value: Lanes) -> None:
    store(array, (row, draw), load(array, (row, draw)) + value)


@kernel(**INNER)
def _standardise(bank: Bank, items: Indices, scratch: Scratch) -> tuple[int, float]:
    """Fit a normal to the usual curvature. Returns how many skills are touched, and the mean precision."""
    general, draws = bank.spread.shape
    for row in range(general + 1):
        for draw in range(0, draws, WIDTH):
            store(scratch.curvature, (row, draw), splat(0))
    for item in items:
        first, last = bank.skill_starts[item], bank.skill_starts[item + 1]
        for skill in bank.skills[first:last]:
            for draw in range(0, draws, WIDTH):
                slope = load(bank.discrimination, (item, draw))
                _add(scratch.curvature, skill, draw, slope * slope * (_INFORMATION / (last - first)))
    touched = 0
    for skill in range(general):
        if scratch.curvature[skill, 0] > 0:
            scratch.touched[touched] = skill
            touched += 1
    scratch.touched[touched] = general
    mean_precision = 0.0
    for draw in range(0, draws, WIDTH):
        precision = 1 + load(scratch.curvature, (general, draw))
        for skill in scratch.touched[:touched]:
            spread, curvature = load(bank.spread, (skill, draw)), load(scratch.curvature, (skill, draw))
            variance = 1 / (1 + spread * spread * curvature)
            store(scratch.scale, (skill, draw), sqrt(variance))
            store(scratch.lean, (skill, draw), spread * curvature * variance)
            precision += curvature * variance
        store(scratch.scale, (general, draw), 1 / sqrt(precision))
        mean_precision += total(precision) / draws
    return touched, mean_precision


@kernel(**INLINE)
def _ability(scratch: Scratch, general: int, draw: int) -> Lanes:
    return load(scratch.position, (general, draw)) * load(scratch.scale, (general, draw))


@kernel(**INLINE)
def _deviation(scratch: Scratch, skill: int, draw: int, ability: Lanes) -> Lanes:
    own = load(scratch.position, (skill, draw)) * load(scratch.scale, (skill, draw))
    return own - ability * load(scratch.lean, (skill, draw))


@kernel(**INNER)
def _evaluate(
    bank: Bank, sheets: Sheets, examinee: int, skills: Indices, scratch: Scratch, valued: bool
) -> None:
    """The slope of the log posterior at the position and, if `valued`, its negative in `energy[1]`."""
    general, draws = bank.spread.shape
    for draw in range(0, draws, WIDTH):
        ability = _ability(scratch, general, draw)
        squares = ability * ability
        store(scratch.level, (general, draw), ability)
        store(scratch.slope, (general, draw), 0 - ability)
        for skill in skills:
            deviation = _deviation(scratch, skill, draw, ability)
            level = ability + load(bank.spread, (skill, draw)) * deviation
            store(scratch.level, (skill, draw), level)
            store(scratch.weight, (skill, draw), exp(-SHARPNESS * level))
            store(scratch.slope, (skill, draw), splat(0))
            squares += deviation * deviation
        store(scratch.energy, (1, draw), 0.5 * squares)

    for answer in range(sheets.starts[examinee], sheets.starts[examinee + 1]):
        item, least, most = sheets.item[answer], sheets.least[answer], sheets.most[answer]
        needed = bank.skills[bank.skill_starts[item] : bank.skill_starts[item + 1]]
        rate, steps = bank.rate[item], bank.step_starts[item + 1] - bank.step_starts[item]
        for draw in range(0, draws, WIDTH):
            level, weights = load(scratch.level, (needed[0], draw)), splat(0)
            if len(needed) > 1:
                for skill in needed:
                    weight = load(scratch.weight, (skill, draw))
                    weights += 1 / weight if rate > 0 else weight
                level = log(weights * (1 / len(needed))) * (1 / rate)
            chance, change = splat(1), splat(0)
            if least > 0:
                chance, change = reach(bank, item, draw, level, least)
            if most < steps:
                beyond, beyond_change = reach(bank, item, draw, level, most + 1)
                chance, change = chance - beyond, change - beyond_change
            chance = if_above(chance, LEAST_CHANCE, chance, LEAST_CHANCE)
            if valued:
                _add(scratch.energy, 1, draw, 0 - log(chance))
            if len(needed) == 1:
                _add(scratch.slope, needed[0], draw, change / chance)
            else:
                pull = change / (chance * weights)
                for skill in needed:
                    weight = load(scratch.weight, (skill, draw))
                    _add(scratch.slope, skill, draw, pull / weight if rate > 0 else pull * weight)

    for draw in range(0, draws, WIDTH):
        ability, on_ability = _ability(scratch, general, draw), load(scratch.slope, (general, draw))
        for skill in skills:
            pull = load(scratch.slope, (skill, draw))
            on_deviation = pull * load(bank.spread, (skill, draw)) - _deviation(scratch, skill, draw, ability)
            on_ability += pull - on_deviation * load(scratch.lean, (skill, draw))
            store(scratch.slope, (skill, draw), on_deviation * load(scratch.scale, (skill, draw)))
        store(scratch.slope, (general, draw), on_ability * load(scratch.scale, (general, draw)))


@kernel(**INNER)
def _kick_and_drift(rows: Indices, scratch: Scratch, kick: float, drift: float) -> None:
    for row in rows:
        for draw in range(0, scratch.slope.shape[1], WIDTH):
            _add(scratch.momentum, row, draw, kick * load(scratch.slope, (row, draw)))
            _add(scratch.position, row, draw, drift * load(scratch.momentum, (row, draw)))


@kernel(**INNER)
def _launch(rows: Indices, scratch: Scratch, momenta: Singles) -> None:
    for draw in range(0, momenta.shape[1], WIDTH):
        energy = load(scratch.energy, (1, draw))
        store(scratch.energy, (2, draw), energy)
        for row in rows:
            momentum = load(momenta, (row, draw))
            energy += 0.5 * momentum * momentum
            store(scratch.momentum, (row, draw), momentum)
            store(scratch.saved_position, (row, draw), load(scratch.position, (row, draw)))
            store(scratch.saved_slope, (row, draw), load(scratch.slope, (row, draw)))
        store(scratch.energy, (0, draw), energy)


@kernel(**INNER)
def _settle(rows: Indices, scratch: Scratch, allowance: Singles, leniency: float) -> float:
    """Undo the trajectories whose energy rose by more than was allowed; returns the mean acceptance."""
    acceptance = 0.0
    for draw in range(0, len(allowance), WIDTH):
        rise = load(scratch.energy, (1, draw)) - load(scratch.energy, (0, draw))
        for row in rows:
            rise += 0.5 * load(scratch.momentum, (row, draw)) * load(scratch.momentum, (row, draw))
        acceptance += total(if_above(0, rise, 1, exp(0 - rise))) / len(allowance)
        allowed = load(allowance, draw) + leniency
        energy = if_above(allowed, rise, load(scratch.energy, (1, draw)), load(scratch.energy, (2, draw)))
        store(scratch.energy, (1, draw), energy)
        for row in rows:
            at = (row, draw)
            position = if_above(allowed, rise, load(scratch.position, at), load(scratch.saved_position, at))
            store(scratch.position, at, position)
            store(
                scratch.slope,
                at,
                if_above(allowed, rise, load(scratch.slope, at), load(scratch.saved_slope, at)),
            )
    return acceptance


@kernel(**INNER)
def _record(bank: Bank, scratch: Scratch, momenta: Singles, levels: Singles, kept: int) -> None:
    """A skill that no answer bears on deviates as in the prior, by a random number that was not used."""
    general, draws = bank.spread.shape
    for draw in range(0, draws, WIDTH):
        ability = _ability(scratch, general, draw)
        store(levels, (general, kept, draw), ability)
        for skill in range(general):
            touched = scratch.curvature[skill, 0] > 0
            deviation = _deviation(scratch, skill, draw, ability) if touched else load(momenta, (skill, draw))
            store(levels, (skill, kept, draw), ability + load(bank.spread, (skill, draw)) * deviation)


@kernel(_nrt=False)
def sample_levels(
    bank: Bank, sheets: Sheets, momenta: Singles, allowances: Singles, scratch: Scratch, levels: Singles
) -> None:
    """Fill `levels`, [examinee, skill + 1, kept, draw]."""
    trajectories = len(momenta) - 1
    burn_in = trajectories - levels.shape[2]
    for examinee in range(len(levels)):
        items = sheets.item[sheets.starts[examinee] : sheets.starts[examinee + 1]]
        touched, precision = _standardise(bank, items, scratch)
        skills, rows = scratch.touched[:touched], scratch.touched[: touched + 1]
        for row in rows:
            for draw in range(0, momenta.shape[2], WIDTH):
                store(scratch.position, (row, draw), load(momenta, (trajectories, row, draw)))
        _evaluate(bank, sheets, examinee, skills, scratch, np.bool_(True))
        step = 0.55
        for trajectory in range(trajectories):
            # Answers that say less than usual, as a perfect score does, need the longer trajectories.
            duration = 1.6 if trajectory % 2 else min(max(0.8 * math.sqrt(precision), 1.6), 4.5)
            steps = min(math.ceil(duration / step), 20)
            kick, drift = math.tan(step / 2), math.sin(step)
            _launch(rows, scratch, momenta[trajectory])
            for taken in range(steps):
                _kick_and_drift(rows, scratch, 2 * kick if taken else kick, drift)
                _evaluate(bank, sheets, examinee, skills, scratch, taken == steps - 1)
            _kick_and_drift(rows, scratch, kick, 0.0)
            acceptance = _settle(
                rows, scratch, allowances[trajectory], 20.0 if trajectory < UNCHECKED else 0.0
            )
            if trajectory < burn_in:
                step = min(step * math.exp(acceptance - _ACCEPTANCE), 0.7)
            else:
                _record(bank, scratch, momenta[trajectory], levels[examinee], trajectory - burn_in)
