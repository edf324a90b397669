"""From draws of the levels, [examinee, skill + 1, kept, draw], to what is reported."""

import numpy as np

from cdm_cli.exam import Floats, Indices
from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.lanes import (
    WIDTH,
    Lanes,
    exp,
    if_above,
    load,
    log,
    logistic,
    splat,
    store,
    total,
)
from cdm_cli.models.fuzzycdf_pooled.levels import Sheets
from cdm_cli.models.fuzzycdf_pooled.response import INNER, LEAST_CHANCE, Bank, Singles, reach
from cdm_cli.models.sampling.fast_math import INLINE

LEVEL_GRID = np.linspace(-5, 5, 121)  # in standard deviations of the skill's level


@kernel(**INNER)
def _combined(bank: Bank, item: int, levels: Singles, kept: int, draw: int) -> Lanes:
    first, last = bank.skill_starts[item], bank.skill_starts[item + 1]
    if last - first == 1:
        return load(levels, (bank.skills[first], kept, draw))
    weights = splat(0)
    for link in range(first, last):
        weights += exp(bank.rate[item] * load(levels, (bank.skills[link], kept, draw)))
    return log(weights * (1 / (last - first))) * (1 / bank.rate[item])


@kernel(**INLINE)
def _expected(bank: Bank, item: int, draw: int, level: Lanes) -> Lanes:
    expected, first = splat(0), bank.step_starts[item]
    for step in range(first, bank.step_starts[item + 1]):
        expected += bank.heights[step] * reach(bank, item, draw, level, step - first + 1)[0]
    return expected


@kernel(_nrt=False)
def predict(bank: Bank, levels: Singles, examinees: Indices, items: Indices, predicted: Floats) -> None:
    _, _, n_kept, draws = levels.shape
    for cell, item in enumerate(items):
        expected = splat(0)
        for kept in range(n_kept):
            for draw in range(0, draws, WIDTH):
                expected += _expected(
                    bank, item, draw, _combined(bank, item, levels[examinees[cell]], kept, draw)
                )
        predicted[cell] = min(total(expected) / (n_kept * draws), 1.0)


@kernel(_nrt=False)
def add_curve(bank: Bank, items: Indices, weights: Floats, unit: float, curve: Singles) -> None:
    """Add to `curve`, [LEVEL_GRID, draw], the weighted expected scores of these items at each level."""
    for nth, item in enumerate(items):
        for point, level in enumerate(LEVEL_GRID):
            for draw in range(0, curve.shape[1], WIDTH):
                expected = weights[nth] * _expected(bank, item, draw, splat(level * unit))
                store(curve, (point, draw), load(curve, (point, draw)) + expected)


@kernel(_nrt=False)
def read_curves(curves: Singles, units: Floats, levels: Singles, shares: Singles) -> None:
    """`shares` [examinee, skill, kept, draw], by interpolating `curves` [skill, LEVEL_GRID, draw]."""
    n_examinees, n_skills, n_kept, draws = shares.shape
    for skill in range(n_skills):
        lowest, density = LEVEL_GRID[0] * units[skill], 1 / ((LEVEL_GRID[1] - LEVEL_GRID[0]) * units[skill])
        for examinee in range(n_examinees):
            for kept in range(n_kept):
                for draw in range(draws):
                    place = (levels[examinee, skill, kept, draw] - lowest) * density
                    place = min(max(place, 0.0), len(LEVEL_GRID) - 1.001)
                    point = np.uint32(place)
                    low, high = curves[skill, point, draw], curves[skill, point + 1, draw]
                    shares[examinee, skill, kept, draw] = min(low + (place - point) * (high - low), 1.0)


@kernel(_nrt=False)
def explain_answers(bank: Bank, sheets: Sheets, levels: Singles, explained: Floats) -> None:
    """Fill `explained`, [answer, (mastery, p_slip, p_guess)], with posterior means."""
    n_examinees, _, n_kept, draws = levels.shape
    for examinee in range(n_examinees):
        for answer in range(sheets.starts[examinee], sheets.starts[examinee + 1]):
            item, least, most = sheets.item[answer], sheets.least[answer], sheets.most[answer]
            first, steps = bank.step_starts[item], bank.step_starts[item + 1] - bank.step_starts[item]
            mastery, p_slip, p_guess = splat(0), splat(0), splat(0)
            for kept in range(n_kept):
                for draw in range(0, draws, WIDTH):
                    level = _combined(bank, item, levels[examinee], kept, draw)
                    logit = load(bank.discrimination, (item, draw)) * level
                    slipped, guessed = splat(0), splat(0)
                    for step in range(1, steps + 1):
                        earned = logistic(logit - load(bank.thresholds, (first + step - 1, draw)))
                        mastery += bank.heights[first + step - 1] * earned
                        if least <= step - 1 <= most:
                            slipped += earned * load(bank.slip, (item, draw))
                        if least <= step <= most:
                            guessed += (1 - earned) * load(bank.guess, (item, draw))
                    chance = reach(bank, item, draw, level, least)[0] if least > 0 else splat(1)
                    if most < steps:
                        chance -= reach(bank, item, draw, level, most + 1)[0]
                    chance = if_above(chance, LEAST_CHANCE, chance, LEAST_CHANCE) * steps
                    p_slip, p_guess = p_slip + slipped / chance, p_guess + guessed / chance
            for column, summed in enumerate((mastery, p_slip, p_guess)):
                explained[answer, column] = min(total(summed) / (n_kept * draws), 1.0)
