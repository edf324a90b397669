"""Each examinee's posterior, given their own answers and stored draws of the items' parameters.

An examinee runs LANES short chains, one under each draw. All examinees use the same random numbers, so equal
answers give equal results.
"""

from typing import NamedTuple

import numpy as np
from numpy import float32, uint64

from cdm_cli.exam import Cells, Exam
from cdm_cli.models.compiled import kernel
from cdm_cli.models.contract import Runtime
from cdm_cli.models.fuzzycdf.equations import ExamineePriors, Structure
from cdm_cli.models.fuzzycdf.examinee_moves import (
    LANES,
    Block,
    aligned_zeros,
    answer_terms,
    combine,
    draw_skill,
    link_rows,
    move_examinees,
    proficiency,
    refresh,
    theta_step,
)
from cdm_cli.models.sampling.fast_math import INLINE, ONE, TIGHT, ZERO, logistic32, subkey

_KEPT = 40  # states of each chain
_SAMPLES = _KEPT * LANES
# Burn-in lasts until the stickiest skill has moved this often in the average lane, within these bounds.
_BURN_IN_MOVES = 5
_LEAST_BURN_IN, _MOST_BURN_IN = 20, 200
_EXAMINEES_PER_TASK = 32
_SUMS = INLINE | {"fastmath": INLINE["fastmath"] | {"reassoc"}}
_TINY = float32(1e-30)


class ItemDraws(NamedTuple):
    slip: np.ndarray  # [item, lane]
    guess: np.ndarray  # [item, lane]
    weight: np.ndarray  # [lane]: 1 / σ√2


class Posterior(NamedTuple):
    ability: np.ndarray  # [examinee]
    # [(mean, 5% quantile, 95% quantile, Eq. 1 at the means of θ, a and b), examinee, skill]
    skills: np.ndarray
    cells: np.ndarray  # [(mastery, expected score, P(slip | wrong), P(guess | right)), cell], each a mean


class _Samples(NamedTuple):
    """Working memory for one examinee at a time."""

    theta: np.ndarray  # [sample]
    alpha: np.ndarray  # [skill, sample]
    drawn_for: np.ndarray  # [skill]: whose samples `alpha` holds
    mastery: np.ndarray  # [sample]
    current_theta: np.ndarray  # [lane]
    a: np.ndarray  # [slot, lane]
    b: np.ndarray  # [slot, lane]
    totals: np.ndarray  # [slot, (a, b)]


def posterior(
    exam: Exam, cells: Cells, draws: ItemDraws, priors: ExamineePriors, key: int, runtime: Runtime
) -> Posterior:
    structure = Structure.of(exam)
    skills = structure.n_skills
    result = Posterior(
        np.empty(exam.n_examinees),
        np.empty((4, exam.n_examinees, skills), float32),
        np.empty((4, len(cells.item)), float32),
    )
    answers = (exam.row_starts, exam.item.astype(np.uint32), exam.score.astype(float32))
    wanted_starts = np.r_[0, np.bincount(cells.examinee, minlength=exam.n_examinees).cumsum()]
    wanted = (wanted_starts, np.argsort(cells.examinee, kind="stable"), cells.item.astype(np.uint32))
    finished: list[int] = []

    def score_some(first: int) -> None:
        last = min(first + _EXAMINEES_PER_TASK, exam.n_examinees)
        block = Block.allocate(structure, int(exam.answers_per_examinee[first:last].max()), LANES)
        samples = _Samples(
            theta=aligned_zeros(_SAMPLES),
            alpha=aligned_zeros(skills, _SAMPLES),
            drawn_for=np.full(skills, -1),
            mastery=aligned_zeros(_SAMPLES),
            current_theta=aligned_zeros(LANES),
            a=aligned_zeros(skills, LANES),
            b=aligned_zeros(skills, LANES),
            totals=np.zeros((skills, 2)),
        )
        _score(first, last, answers, wanted, structure, draws, priors, uint64(key), block, samples, result)
        finished.append(first)
        runtime.progress(
            "Scoring", min(len(finished) * _EXAMINEES_PER_TASK, exam.n_examinees), exam.n_examinees
        )

    runtime.map(score_some, range(0, exam.n_examinees, _EXAMINEES_PER_TASK))
    return result


@kernel(**TIGHT)
def _score(
    first: int,
    last: int,
    answers: tuple,
    wanted: tuple,
    structure: Structure,
    draws: ItemDraws,
    priors: ExamineePriors,
    key: uint64,
    block: Block,
    samples: _Samples,
    result: Posterior,
) -> None:
    (answer_starts, answer_item, answer_score), (cell_starts, cell_order, cell_item) = answers, wanted
    for examinee in range(first, last):
        own = slice(answer_starts[examinee], answer_starts[examinee + 1])
        slots = _sample(answer_item[own], answer_score[own], structure, draws, priors, key, block, samples)
        ability = result.ability[examinee] = _mean(samples.theta)
        summaries = result.skills[:, examinee]

        # Skills without evidence all have one posterior: the prior, given θ.
        if slots < structure.n_skills:
            _from_ability(samples.theta, priors, subkey(key, -1), samples.mastery)
            mean_a = np.exp(priors.log_a_mean + priors.log_a_sd**2 / 2)
            summary = _summarise(samples.mastery, ability, mean_a, priors.b_mean)
            for column in range(4):
                summaries[column, :] = summary[column]
        for slot in range(slots):
            skill, mean_a, mean_b = block.skills[slot], samples.totals[slot, 0], samples.totals[slot, 1]
            samples.drawn_for[skill] = examinee
            summary = _summarise(samples.alpha[skill], ability, mean_a / _KEPT, mean_b / _KEPT)
            for column in range(4):
                summaries[column, skill] = summary[column]

        for cell in cell_order[cell_starts[examinee] : cell_starts[examinee + 1]]:
            item = cell_item[cell]
            for skill in structure.skills[structure.starts[item] : structure.starts[item + 1]]:
                if samples.drawn_for[skill] != examinee:
                    samples.drawn_for[skill] = examinee
                    _from_ability(
                        samples.theta, priors, subkey(key, -2 - np.int64(skill)), samples.alpha[skill]
                    )
            combine(structure, item, samples.alpha, samples.mastery, _SAMPLES)
            means = _cell_means(samples.mastery, draws.slip[item], draws.guess[item])
            for column in range(4):
                result.cells[column, cell] = means[column]


@kernel(**INLINE)
def _sample(
    items: np.ndarray,
    scores: np.ndarray,
    structure: Structure,
    draws: ItemDraws,
    priors: ExamineePriors,
    key: uint64,
    block: Block,
    samples: _Samples,
) -> int:
    """Fill `samples` for θ and for the skills that these items need. Returns how many skills that is."""
    slots = link_rows(block, structure, items)
    theta, a, b = samples.current_theta, samples.a[:slots], samples.b[:slots]
    for row in range(len(items)):
        slip, guess, subjective = (
            draws.slip[items[row]],
            draws.guess[items[row]],
            structure.subjective[items[row]],
        )
        for lane in range(LANES):
            terms = answer_terms(scores[row], subjective, slip[lane], guess[lane], draws.weight[lane])
            block.base[row, lane], block.slope[row, lane] = terms
    for lane in range(LANES):
        theta[lane], block.step[lane] = priors.theta_mean, theta_step(priors, float32(len(items)))
    for slot in range(slots):
        samples.totals[slot, 0] = samples.totals[slot, 1] = 0
        for lane in range(LANES):
            a[slot, lane], b[slot, lane] = ONE, priors.theta_mean
    refresh(block, len(items), theta, a, b)

    sweep = kept = stride = 0
    while kept < _KEPT:
        sweep += 1
        move_examinees(block, len(items), priors, theta, a, b, subkey(key, sweep))
        if stride == 0:
            stuck = False
            for slot in range(slots):
                stuck |= block.accepted[slot] < _BURN_IN_MOVES * LANES
            if sweep >= (_MOST_BURN_IN if stuck else _LEAST_BURN_IN):
                stride = max(sweep // (2 * _LEAST_BURN_IN), 1)  # what was slow to burn in is slow to mix
        elif sweep % stride == 0:
            start = uint64(kept * LANES)
            kept += 1
            for lane in range(LANES):
                samples.theta[start + uint64(lane)] = theta[lane]
            for slot in range(slots):
                skill = block.skills[slot]
                samples.totals[slot, 0] += _mean(a[slot])
                samples.totals[slot, 1] += _mean(b[slot])
                for lane in range(LANES):
                    samples.alpha[skill, start + uint64(lane)] = block.alpha[slot, lane]
    return slots


@kernel(**INLINE)
def _from_ability(theta: np.ndarray, priors: ExamineePriors, key: uint64, alpha: np.ndarray) -> None:
    for kept in range(_KEPT):
        noise, start = subkey(key, kept), uint64(kept * LANES)
        for lane in range(LANES):
            a, b = draw_skill(priors, noise, lane)
            alpha[start + uint64(lane)] = proficiency(theta[start + uint64(lane)], a, b)


@kernel(**_SUMS)
def _mean(values: np.ndarray) -> float32:
    total = ZERO
    for index in range(len(values)):
        total += values[index]
    return total / float32(len(values))


@kernel(**INLINE)
def _quantile(shares: np.ndarray, level: float) -> float32:
    """By bisection, which vectorises where sorting does not; on logits, as proficiencies crowd at 0 and 1."""
    logit, step = ZERO, float32(32)
    for _ in range(15):
        value, below = logistic32(logit), np.int32(0)
        for index in range(_SAMPLES):
            below = np.int32(below + (shares[index] < value))
        logit += step if below < level * _SAMPLES else -step
        step *= float32(0.5)
    return logistic32(logit)


@kernel(**INLINE)
def _summarise(alpha: np.ndarray, theta: float, a: float, b: float) -> tuple:
    plug_in = proficiency(float32(theta), float32(a), float32(b))
    return _mean(alpha), _quantile(alpha, 0.05), _quantile(alpha, 0.95), plug_in


@kernel(**_SUMS)
def _cell_means(mastery: np.ndarray, slip: np.ndarray, guess: np.ndarray) -> tuple:
    """Eq. 16 and `slip_posterior.coherent_slips`, averaged over the samples."""
    score = p_slip = p_guess = ZERO
    for kept in range(_KEPT):
        start = uint64(kept * LANES)
        for lane in range(LANES):
            eta = mastery[start + uint64(lane)]
            slipped, guessed = eta * slip[lane], (ONE - eta) * guess[lane]
            right, wrong = eta * (ONE - slip[lane]) + guessed, slipped + (ONE - eta) * (ONE - guess[lane])
            score += right
            p_slip += slipped / max(wrong, _TINY)
            p_guess += guessed / max(right, _TINY)
    count = float32(_SAMPLES)
    return _mean(mastery), min(score / count, ONE), min(p_slip / count, ONE), min(p_guess / count, ONE)
