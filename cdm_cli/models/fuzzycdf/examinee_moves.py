"""Markov moves for θ, a and b, given the items' parameters.

They work on a block: rows are items, and lanes are independent examinees, side by side so that every inner
loop vectorises. Fitting puts different examinees in the lanes. Scoring puts one examinee in all of them,
each lane under another draw of the items' parameters. Sparse data is fitted one lane at a time.
"""

import math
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
    """Working memory for one block at a time. Its slots are the skills that its items need."""

    # True for LANES lanes and None for one: the two types compile apart, each with its width as a constant.
    wide: bool | None
    structure: Structure  # of rows and slots, in place of items and skills
    skills: np.ndarray  # [slot]
    slot_of: np.ndarray  # [skill]
    # Linked lists of the rows that need each slot. The first links, one for each row, are a list of all rows.
    first_link: np.ndarray  # [slot]
    links: np.ndarray  # [link, (row, next link)]
    # base + slope * mastery is an objective answer's likelihood, or a subjective one's residual over σ√2.
    base: np.ndarray  # [row, lane]
    slope: np.ndarray  # [row, lane]
    step: np.ndarray  # [lane], of θ's random walk
    alpha: np.ndarray  # [slot, lane]
    mastery: np.ndarray  # [row, lane]
    proposed_skills: np.ndarray  # [(a, b, α), slot, lane]
    proposed_mastery: np.ndarray  # [row, lane]
    accepted: np.ndarray  # [slot]: how many proposals were taken
    scratch: np.ndarray  # [3, lane]

    @classmethod
    def allocate(cls, structure: Structure, rows: int, lanes: int) -> Self:
        skills = structure.n_skills
        needs = min(len(structure.skills), rows * int(np.diff(structure.starts).max()))
        return cls(
            wide=True if lanes == LANES else None,
            structure=Structure(
                np.zeros(rows + 1, np.uint32), np.zeros(needs, np.uint32), np.zeros(rows, bool), skills
            ),
            skills=np.zeros(skills, np.uint32),
            slot_of=np.full(skills, _END, np.int32),
            first_link=np.zeros(skills, np.int32),
            links=np.zeros((rows + needs, 2), np.int32),
            base=aligned_zeros(rows, lanes),
            slope=aligned_zeros(rows, lanes),
            step=aligned_zeros(lanes),
            alpha=aligned_zeros(skills, lanes),
            mastery=aligned_zeros(rows, lanes),
            proposed_skills=aligned_zeros(3, skills, lanes),
            proposed_mastery=aligned_zeros(rows, lanes),
            accepted=np.zeros(skills, np.int32),
            scratch=aligned_zeros(3, lanes),
        )


def aligned_zeros(*shape: int) -> np.ndarray:
    """Float32 zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    memory = np.zeros(size + 16, np.float32)
    start = -memory.ctypes.data % 64 // 4
    return memory[start : start + size].reshape(shape)


@kernel(**INLINE)
def width(wide: bool | None) -> int:
    return 1 if wide is None else LANES


@kernel(**INLINE)
def proficiency(theta: float32, a: float32, b: float32) -> float32:
    """Eq. 1."""
    return logistic32(float32(1.7) * a * (theta - b))


@kernel(**INLINE)
def draw_skill(priors: ExamineePriors, key: uint64, index: int) -> tuple[float32, float32]:
    """a and b from their priors."""
    a = exp32(priors.log_a_mean + priors.log_a_sd * normal(key, 2 * index))
    return a, priors.b_mean + priors.b_sd * normal(key, 2 * index + 1)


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
    first, last = structure.starts[item], uint64(structure.starts[uint64(item + 1)] - 1)
    one, other = alpha[structure.skills[first]], alpha[structure.skills[last]]
    subjective = structure.subjective[item]
    for lane in range(count):
        out[lane] = max(one[lane], other[lane]) if subjective else min(one[lane], other[lane])
    for place in range(uint64(first + 1), last):
        other = alpha[structure.skills[place]]
        for lane in range(count):
            out[lane] = max(out[lane], other[lane]) if subjective else min(out[lane], other[lane])


@kernel(**INLINE)
def link_rows(block: Block, structure: Structure, items: np.ndarray) -> int:
    """Make the block that of these items. Returns its number of slots."""
    slots, link = 0, len(items)
    for row in range(len(items)):
        item = items[row]
        block.links[row, 0], block.links[row, 1] = row, row - 1
        for place in range(structure.starts[item], structure.starts[item + 1]):
            skill = structure.skills[place]
            if block.slot_of[skill] == _END:
                block.slot_of[skill] = slots
                block.skills[slots], block.first_link[slots], block.accepted[slots] = skill, _END, 0
                slots += 1
            slot = block.structure.skills[link - len(items)] = block.slot_of[skill]
            block.links[link, 0], block.links[link, 1] = row, block.first_link[slot]
            block.first_link[slot] = link
            link += 1
        block.structure.starts[row + 1] = link - len(items)
        block.structure.subjective[row] = structure.subjective[item]
    for slot in range(slots):
        block.slot_of[block.skills[slot]] = _END
    return slots


@kernel(**INLINE)
def _proficiencies(
    theta: np.ndarray, a: np.ndarray, b: np.ndarray, out: np.ndarray, slots: int, lanes: int
) -> None:
    """Flat indices let the loop over slots vectorise when there is one lane."""
    for slot in range(slots):
        for lane in range(lanes):
            index = slot * lanes + lane
            out.flat[index] = proficiency(theta[lane], a.flat[index], b.flat[index])


@kernel(**INLINE)
def refresh(block: Block, rows: int, theta: np.ndarray, a: np.ndarray, b: np.ndarray) -> None:
    """Work out `alpha` and `mastery` from θ [lane], a and b [slot, lane]."""
    _proficiencies(theta, a, b, block.alpha, len(a), width(block.wide))
    for row in range(rows):
        combine(block.structure, row, block.alpha, block.mastery[row], width(block.wide))


@kernel(**INLINE)
def _decide(block: Block, alpha: np.ndarray, first_link: int, key: uint64) -> None:
    """Metropolis-Hastings for a proposed `alpha`, on the list of the rows that it touches.

    `scratch[0]` holds the log of the prior ratio, and ends up positive in the lanes that accept.
    """
    lanes = width(block.wide)
    verdict, ratio = block.scratch[0], block.scratch[1]
    for lane in range(lanes):
        ratio[lane] = ONE / uniform(key, lane)
    link, factors = first_link, 0
    while link != _END:
        row, link = uint64(block.links[uint64(link), 0]), block.links[uint64(link), 1]
        old, new = block.mastery[row], block.proposed_mastery[row]
        base, slope = block.base[row], block.slope[row]
        combine(block.structure, row, alpha, new, lanes)
        if block.structure.subjective[row]:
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
        row, link = uint64(block.links[uint64(link), 0]), block.links[uint64(link), 1]
        _choose(verdict, block.proposed_mastery[row], block.mastery[row], lanes)


@kernel(**INLINE)
def _choose(verdict: np.ndarray, proposed: np.ndarray, current: np.ndarray, lanes: int) -> None:
    for lane in range(lanes):
        new, old = proposed[lane], current[lane]
        current[lane] = new if verdict[lane] > ZERO else old


@kernel(**INLINE)
def theta_step(priors: ExamineePriors, answers: float32) -> float32:
    """About 2.4 standard deviations of θ given a and b."""
    return float32(2.4) / np.sqrt(ONE / (priors.theta_sd * priors.theta_sd) + float32(0.25) * answers)


@kernel(**INLINE | {"forceinline": False})
def move_examinees(
    block: Block,
    rows: int,
    priors: ExamineePriors,
    theta: np.ndarray,
    a: np.ndarray,
    b: np.ndarray,
    key: uint64,
) -> None:
    """One sweep of a linked and refreshed block."""
    lanes, slots, verdict = width(block.wide), len(a), block.scratch[0]
    new_a, new_b, other_alpha = block.proposed_skills[0], block.proposed_skills[1], block.proposed_skills[2]

    # Each skill's a and b, proposed from their priors.
    noise = subkey(key, slots)
    for index in range(slots * lanes):
        new_a.flat[index], new_b.flat[index] = draw_skill(priors, noise, index)
    _proficiencies(theta, new_a, new_b, other_alpha, slots, lanes)
    for slot in range(slots):
        alpha, other = block.alpha[slot], other_alpha[slot]
        for lane in range(lanes):
            alpha[lane], other[lane], verdict[lane] = other[lane], alpha[lane], ZERO
        _decide(block, block.alpha, block.first_link[slot], subkey(key, slot))
        _choose(verdict, new_a[slot], a[slot], lanes)
        _choose(verdict, new_b[slot], b[slot], lanes)
        accepted = 0
        for lane in range(lanes):
            new, old = alpha[lane], other[lane]
            alpha[lane] = new if verdict[lane] > ZERO else old
            accepted += verdict[lane] > ZERO
        block.accepted[slot] += accepted

    # θ by a random walk, which moves every skill at once.
    noise, new_theta = subkey(key, slots + 1), block.scratch[2]
    theta_precision = ONE / (priors.theta_sd * priors.theta_sd)
    for lane in range(lanes):
        new_theta[lane] = theta[lane] + block.step[lane] * normal(noise, lanes + lane)
        before, after = theta[lane] - priors.theta_mean, new_theta[lane] - priors.theta_mean
        verdict[lane] = HALF * theta_precision * (before - after) * (before + after)
    _proficiencies(new_theta, a, b, other_alpha, slots, lanes)
    _decide(block, other_alpha, rows - 1, noise)
    _choose(verdict, new_theta, theta, lanes)
    for slot in range(slots):
        _choose(verdict, other_alpha[slot], block.alpha[slot], lanes)

    # One constant added to θ and every b changes no proficiency, so the priors give it exactly.
    shift, b_precision = block.scratch[2], ONE / (priors.b_sd * priors.b_sd)
    variance = ONE / (theta_precision + float32(slots) * b_precision)
    for lane in range(lanes):
        pull = theta_precision * (priors.theta_mean - theta[lane])
        shift[lane] = variance * pull + np.sqrt(variance) * normal(noise, 2 * lanes + lane)
    for slot in range(slots):
        for lane in range(lanes):
            shift[lane] += variance * b_precision * (priors.b_mean - b[slot, lane])
    for slot in range(slots):
        for lane in range(lanes):
            b[slot, lane] += shift[lane]
    for lane in range(lanes):
        theta[lane] += shift[lane]
