"""How skill levels become an answer: once in lanes for the kernels, and once in NumPy to make answers up."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from cdm_cli.exam import Exam, Floats, Indices, Mask
from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.lanes import Lanes, load, logistic, splat
from cdm_cli.models.fuzzycdf_pooled.marks import Marks
from cdm_cli.models.sampling.fast_math import INLINE

Singles = NDArray[np.float32]

SHARPNESS = 2.0  # of the smooth minimum and maximum
LEAST_CHANCE = 1e-7  # float32 cannot tell a smaller difference of two chances from zero
# For kernels that only other kernels call. A diverging trajectory brings NaN, so none may assume it away.
INNER = {"_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class Bank(NamedTuple):
    """The fitted items as the scoring kernels read them."""

    discrimination: Singles  # [item, draw]
    thresholds: Singles  # [step, draw]
    slip: Singles  # [item, draw]
    guess: Singles  # [item, draw]
    spread: Singles  # [skill, draw]
    step_starts: Indices  # [item + 1]
    heights: Floats  # [step]
    skill_starts: Indices  # [item + 1]
    skills: Indices  # each item's in turn; the number after the last skill is general ability
    rate: Singles  # [item]


@kernel(**INLINE)
def at_least(mastery: Lanes, slip: Lanes, guess: Lanes, step: Lanes, steps: int) -> tuple:
    """The chance of climbing `step` of an item's `steps`, and its slopes in the logit, slip and guess."""
    exposed = step * (1 / steps)  # the share of slips that end below this step
    reached = (1 + 1 / steps) - exposed  # the share of guesses that reach it
    floor = guess * reached
    span = 1 - slip * exposed - floor
    rest = 1 - mastery
    return floor + span * mastery, span * mastery * rest, 0 - exposed * mastery, reached * rest


@kernel(**INLINE)
def reach(bank: Bank, item: int, draw: int, level: Lanes, step: int) -> tuple:
    """The chance of climbing this step of an item, and its slope in the level."""
    first, discrimination = bank.step_starts[item], load(bank.discrimination, (item, draw))
    logit = discrimination * level - load(bank.thresholds, (first + step - 1, draw))
    slip, guess = load(bank.slip, (item, draw)), load(bank.guess, (item, draw))
    chance, by_logit, _, _ = at_least(
        logistic(logit), slip, guess, splat(step), bank.step_starts[item + 1] - first
    )
    return chance, by_logit * discrimination


def rates(subjective: Mask) -> Singles:
    """Positive for a smooth maximum of an item's skills, negative for a smooth minimum."""
    return np.where(subjective, SHARPNESS, -SHARPNESS).astype(np.float32)


def skill_weights(exam: Exam) -> Floats:
    """[skill, item]: each item's share of the skill's marks. A skill without items takes the whole exam."""
    marks = (exam.q_matrix | ~exam.measured).T * exam.max_score
    return marks / marks.sum(axis=1, keepdims=True)


class Items(NamedTuple):
    """One draw of the item parameters."""

    discrimination: np.ndarray  # [item]
    thresholds: np.ndarray  # [step], on the logit scale and rising within an item
    slip: np.ndarray  # [item]
    guess: np.ndarray  # [item]


def draw_levels(n_examinees: int, spread: np.ndarray, rng: np.random.Generator) -> Floats:
    """[examinee, skill + 1]: each skill's level, and last the general ability."""
    ability = rng.standard_normal((n_examinees, 1))
    return np.hstack([ability + spread * rng.standard_normal((n_examinees, len(spread))), ability])


def skills_needed(q_matrix: Mask) -> Mask:
    """[item, skill + 1]: an item that names no skill needs general ability."""
    return np.column_stack([q_matrix, ~q_matrix.any(axis=1)])


def combined_levels(design: Exam, levels: Floats) -> Floats:
    """For each answer, the smooth minimum (objective) or maximum (subjective) of the item's skill levels."""
    needs, item = skills_needed(design.q_matrix), design.item
    skills, counts = np.nonzero(needs)[1], needs.sum(axis=1)
    first, count, rate = (np.cumsum(counts) - counts)[item], counts[item], rates(design.subjective)[item]
    summed = rate * levels[design.examinee, skills[first]]
    for nth in range(1, counts.max()):
        more = np.flatnonzero(count > nth)
        own = levels[design.examinee[more], skills[first[more] + nth]]
        summed[more] = np.logaddexp(summed[more], rate[more] * own)
    return (summed - np.log(count)) / rate


def draw_answers(
    design: Exam, levels: Floats, items: Items, marks: Marks, rng: np.random.Generator
) -> tuple[Floats, Mask]:
    """A score for each cell of `design`, and whether a slip cost it marks."""
    item = design.item
    performance = items.discrimination[item] * combined_levels(design, levels) + rng.logistic(size=len(item))
    first, steps = marks.starts[item], marks.counts[item]
    earned = np.zeros(len(item), int)
    climbing = np.arange(len(item))
    while len(climbing):
        climbing = climbing[performance[climbing] > items.thresholds[first[climbing] + earned[climbing]]]
        earned[climbing] += 1
        climbing = climbing[earned[climbing] < steps[climbing]]
    luck, stop = rng.random(len(item)), rng.integers(steps)
    given = np.where(luck < items.slip[item], np.minimum(earned, stop), earned)
    given = np.where(luck > 1 - items.guess[item], np.maximum(earned, stop + 1), given)
    return np.where(given > 0, marks.values[first + given - 1], 0), given < earned


def expected_shares(level: Floats, items: Items, marks: Marks) -> Floats:
    """[item, level]: the expected score of an examinee who is at that level in all of the item's skills."""
    item = marks.item
    step, steps = np.arange(len(item)) - marks.starts[item] + 1, marks.counts[item]
    floor = items.guess[item] * (steps + 1 - step) / steps
    span = 1 - items.slip[item] * step / steps - floor
    mastery = expit(np.outer(items.discrimination[item], level) - items.thresholds[:, None])
    won = marks.heights[:, None] * (floor[:, None] + span[:, None] * mastery)
    return np.add.reduceat(won, marks.starts[:-1])
