"""Markov moves for θ, a and b, given the items' parameters.

They work on a block: rows are items, and lanes are independent examinees, side by side so that every inner
loop vectorises. Fitting puts different examinees in the lanes. Scoring puts one examinee in all of them,
each lane under another draw of the items' parameters. Sparse data is fitted one lane at a time.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy import float32, uint64

from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf.equations import ExamineePriors, Structure
from cdm_cli.models.sampling.fast_math import (
    HALF,
    INLINE,
    ONE,
    ZERO,
    exp32,
    log32,
    logistic32,
    normal,
    subkey,
    uniform,
)

LANES = 128
_END = -1
_RATIOS_PER_LOG = 8  # a longer product could leave float32's range
_MARGIN = float32(1e-6)  # slips and guesses stay this far inside 0..1, so no answer is impossible


class Block(NamedTuple):
    """Working memory for one block at a time."""

    # True for LANES lanes and None for one: the two types compile apart, each with its width as a constant.
    wide: bool | None
    alpha: np.ndarray  # [skill, lane]
    mastery: np.ndarray  # [row, lane]
    proposed: np.ndarray  # [row, lane], mastery under the move being tried
    # base + slope * mastery is an objective answer's likelihood, or a subjective one's residual over σ√2.
    base: np.ndarray  # [row, lane]
    slope: np.ndarray  # [row, lane]
    skills: np.ndarray  # [slot]: the skills that the block's items need
    accepted: np.ndarray  # [slot]: how many proposals for each were taken
    # Linked lists of the rows that need each skill; one more list, the last, holds every row.
    first_link: np.ndarray  # [skill + 1]
    links: np.ndarray  # [link, (row, next link)]
    saved_alpha: np.ndarray  # [slot, lane]
    scratch: np.ndarray  # [5, lane]

    @classmethod
    def allocate(cls, structure: Structure, rows: int, lanes: int) -> Self:
        def by_lane(count: int) -> np.ndarray:
            return aligned_zeros(count, lanes)

        skills = structure.n_skills
        links = rows + min(len(structure.skills), rows * int(np.diff(structure.starts).max()))
        return cls(
            wide=True if lanes == LANES else None,
            alpha=by_lane(skills),
            mastery=by_lane(rows),
            proposed=by_lane(rows),
            base=by_lane(rows),
            slope=by_lane(rows),
            skills=np.zeros(skills, np.uint32),
            accepted=np.zeros(skills, np.int32),
            first_link=np.zeros(skills + 1, np.int32),
            links=np.zeros((links, 2), np.int32),
            saved_alpha=by_lane(skills),
            scratch=by_lane(5),
        )


def aligned_zeros(rows: int, columns: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    memory = np.zeros(rows * columns + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + rows * columns].reshape(rows, columns)


@kernel(**INLINE)
def width(wide: bool | None) -> int:
    return 1 if wide is None else LANES


@kernel(**INLINE)
def proficiency(theta: float32, a: float32, b: float32) -> float32:
    """Eq. 1."""
    return logistic32(float32(1.7) * a * (theta - b))


@kernel(**INLINE)
def draw_skill(priors: ExamineePriors, key: uint64, lane: int) -> tuple[float32, float32]:
    """a and b from their priors."""
    a = exp32(priors.log_a_mean + priors.log_a_sd * normal(key, lane))
    return a, priors.b_mean + priors.b_sd * normal(key, LANES + lane)


@kernel(**INLINE)
def answer_terms(
    score: float32, subjective: bool, slip: float32, guess: float32, weight: float32
) -> tuple[float32, float32]:
    """`base` and `slope` of one answer (Eq. 5, 6). `weight` is 1 / σ√2; a negative score is no answer."""
    slip, guess = min(max(slip, _MARGIN), ONE - _MARGIN), min(max(guess, _MARGIN), ONE - _MARGIN)
    rise = ONE - slip - guess
    if subjective:
        weight = weight if score >= ZERO else ZERO
        return (guess - score) * weight, rise * weight
    if score < ZERO:
        return ONE, ZERO
    return (guess, rise) if score > HALF else (ONE - guess, -rise)


@kernel(**INLINE)
def combine(structure: Structure, item: int, alpha: np.ndarray, out: np.ndarray, count: int) -> None:
    """Eq. 2-4, for the first `count` columns of `alpha`."""
    first, last = structure.starts[item], structure.starts[item + 1] - 1
    one, other = alpha[structure.skills[first]], alpha[structure.skills[last]]
    subjective = structure.subjective[item]
    for lane in range(count):
        out[lane] = max(one[lane], other[lane]) if subjective else min(one[lane], other[lane])
    for place in range(first + 1, last):
        other = alpha[structure.skills[place]]
        for lane in range(count):
            out[lane] = max(out[lane], other[lane]) if subjective else min(out[lane], other[lane])


@kernel(**INLINE)
def link_rows(block: Block, structure: Structure, items: np.ndarray) -> int:
    """List the skills that these items need and the rows that need each. Returns the number of skills."""
    for item in items:
        for place in range(structure.starts[item], structure.starts[item + 1]):
            block.first_link[structure.skills[place]] = _END
    block.first_link[structure.n_skills] = len(items) - 1
    slots, link = 0, len(items)
    for row in range(len(items)):
        block.links[row, 0], block.links[row, 1] = row, row - 1
        for place in range(structure.starts[items[row]], structure.starts[items[row] + 1]):
            skill = structure.skills[place]
            if block.first_link[skill] == _END:
                block.skills[slots], block.accepted[slots] = skill, 0
                slots += 1
            block.links[link, 0], block.links[link, 1] = row, block.first_link[skill]
            block.first_link[skill] = link
            link += 1
    return slots


@kernel(**INLINE)
def refresh(
    block: Block, structure: Structure, items: np.ndarray, theta: np.ndarray, a: np.ndarray, b: np.ndarray
) -> None:
    """Work out `alpha` and `mastery` from θ [lane], a and b [slot, lane]."""
    for slot in range(len(a)):
        alpha = block.alpha[block.skills[slot]]
        for lane in range(width(block.wide)):
            alpha[lane] = proficiency(theta[lane], a[slot, lane], b[slot, lane])
    for row in range(len(items)):
        combine(structure, items[row], block.alpha, block.mastery[row], width(block.wide))


@kernel(**INLINE)
def _decide(block: Block, structure: Structure, items: np.ndarray, first_link: int, key: uint64) -> None:
    """Metropolis-Hastings on a list of rows, with the proposal in `alpha`.

    `scratch[0]` holds the log of the prior ratio, and ends up positive in the lanes that accept.
    """
    lanes = width(block.wide)
    verdict, ratio = block.scratch[0], block.scratch[1]
    for lane in range(lanes):
        ratio[lane] = ONE / uniform(key, 2 * LANES + lane)
    link, factors = first_link, 0
    while link != _END:
        row, link = block.links[link, 0], block.links[link, 1]
        old, new, base, slope = block.mastery[row], block.proposed[row], block.base[row], block.slope[row]
        combine(structure, items[row], block.alpha, new, lanes)
        if structure.subjective[items[row]]:
            for lane in range(lanes):
                before, after = base[lane] + slope[lane] * old[lane], base[lane] + slope[lane] * new[lane]
                verdict[lane] += (before - after) * (before + after)
        else:
            for lane in range(lanes):
                ratio[lane] *= (base[lane] + slope[lane] * new[lane]) / (base[lane] + slope[lane] * old[lane])
            factors += 1
        if factors == _RATIOS_PER_LOG or link == _END:
            factors = 0
            for lane in range(lanes):
                verdict[lane] += log32(ratio[lane])
                ratio[lane] = ONE
    link = first_link
    while link != _END:
        row, link = block.links[link, 0], block.links[link, 1]
        _take(verdict, block.proposed[row], block.mastery[row], lanes)


@kernel(**INLINE)
def _take(verdict: np.ndarray, proposed: np.ndarray, current: np.ndarray, lanes: int) -> None:
    for lane in range(lanes):
        new, old = proposed[lane], current[lane]
        current[lane] = new if verdict[lane] > ZERO else old


@kernel(**INLINE)
def _undo(verdict: np.ndarray, saved: np.ndarray, current: np.ndarray, lanes: int) -> None:
    for lane in range(lanes):
        new, old = current[lane], saved[lane]
        current[lane] = new if verdict[lane] > ZERO else old


@kernel(**INLINE)
def theta_step(priors: ExamineePriors, answers: float32) -> float32:
    """About 2.4 standard deviations of θ given a and b."""
    return float32(2.4) / np.sqrt(ONE / (priors.theta_sd * priors.theta_sd) + float32(0.25) * answers)


@kernel(**INLINE | {"forceinline": False})
def move_examinees(
    block: Block,
    structure: Structure,
    priors: ExamineePriors,
    items: np.ndarray,
    theta: np.ndarray,
    step: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    key: uint64,
) -> None:
    """One sweep of a linked and refreshed block."""
    lanes, slots = width(block.wide), len(a)
    verdict, new_a, new_b = block.scratch[0], block.scratch[2], block.scratch[3]

    # Each skill's a and b, proposed from their priors.
    for slot in range(slots):
        skill, noise = block.skills[slot], subkey(key, slot)
        alpha, saved = block.alpha[skill], block.saved_alpha[0]
        for lane in range(lanes):
            new_a[lane], new_b[lane] = draw_skill(priors, noise, lane)
        for lane in range(lanes):
            saved[lane], verdict[lane] = alpha[lane], ZERO
            alpha[lane] = proficiency(theta[lane], new_a[lane], new_b[lane])
        _decide(block, structure, items, block.first_link[skill], noise)
        _take(verdict, new_a, a[slot], lanes)
        _take(verdict, new_b, b[slot], lanes)
        _undo(verdict, saved, alpha, lanes)
        for lane in range(lanes):
            block.accepted[slot] += verdict[lane] > ZERO

    # θ by a random walk, which moves every skill at once.
    noise, new_theta = subkey(key, slots), block.scratch[2]
    theta_precision = ONE / (priors.theta_sd * priors.theta_sd)
    for lane in range(lanes):
        new_theta[lane] = theta[lane] + step[lane] * normal(noise, lane)
        before, after = theta[lane] - priors.theta_mean, new_theta[lane] - priors.theta_mean
        verdict[lane] = HALF * theta_precision * (before - after) * (before + after)
    for slot in range(slots):
        alpha, saved = block.alpha[block.skills[slot]], block.saved_alpha[slot]
        for lane in range(lanes):
            saved[lane] = alpha[lane]
            alpha[lane] = proficiency(new_theta[lane], a[slot, lane], b[slot, lane])
    _decide(block, structure, items, block.first_link[structure.n_skills], noise)
    _take(verdict, new_theta, theta, lanes)
    for slot in range(slots):
        _undo(verdict, block.saved_alpha[slot], block.alpha[block.skills[slot]], lanes)

    # One constant added to θ and every b changes no proficiency, so the priors give it exactly.
    shift, b_precision = block.scratch[2], ONE / (priors.b_sd * priors.b_sd)
    variance = ONE / (theta_precision + float32(slots) * b_precision)
    for lane in range(lanes):
        pull = theta_precision * (priors.theta_mean - theta[lane])
        shift[lane] = variance * pull + np.sqrt(variance) * normal(noise, LANES + lane)
    for slot in range(slots):
        for lane in range(lanes):
            shift[lane] += variance * b_precision * (priors.b_mean - b[slot, lane])
    for slot in range(slots):
        for lane in range(lanes):
            b[slot, lane] += shift[lane]
    for lane in range(lanes):
        theta[lane] += shift[lane]
