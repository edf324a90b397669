"""Projected gradient descent, block by block."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from cdm_cli.exam import Exam, Floats
from cdm_cli.models.aenmcf.objective import Block, Factors, Objective

Step = Callable[[Block, Factors], Floats]

_FIRST_LINK = 0.08  # shared among an item's skills
_SUFFICIENT_DECREASE = 0.5  # the most that 1/L is sure to meet; less lets steps overshoot
_ARMIJO_MULTIPLES = (16, 8, 4, 2)  # of 1/L, which always passes the test and so ends the search


def starting_point(exam: Exam, rank: int, rng: np.random.Generator) -> Factors:
    """Examinees all alike, weak links and each item at its mean score, far from the probit's tail."""
    totals = np.bincount(exam.item, exam.score, exam.n_items)
    means = (totals + (exam.score.sum() + 1) / (exam.n_answers + 2)) / (exam.answers_per_item + 1)
    examinees = np.ones((exam.n_examinees, rank))
    skills = rng.uniform(1, 2, (exam.n_skills, rank))
    links = _FIRST_LINK * exam.q_matrix / np.maximum(1, exam.q_matrix.sum(axis=1, keepdims=True))
    items = means[:, None] * rng.dirichlet(np.full(rank, 10.0), exam.n_items)
    easiness = ndtri(means) - (links @ skills).sum(axis=1)
    return Factors(links, examinees, items, skills, easiness[:, None])


def passes(objective: Objective, at: Factors, step: Step) -> Iterator[Factors]:
    """The factors after each pass over the five blocks, without end."""
    while True:
        for block in objective.blocks:
            at = replace(at, **{block.name: step(block, at)})
        yield at


def lipschitz_step(block: Block, at: Factors) -> Floats:
    return np.maximum(block.floor, getattr(at, block.name) - _safe_sizes(block, at) * block.gradient(at))


def armijo_step(block: Block, at: Factors) -> Floats:
    """Each row takes the longest step that gains enough of what its gradient promises."""
    start, gradient, sizes = getattr(at, block.name), block.gradient(at), _safe_sizes(block, at)
    loss = block.loss(at)
    result = np.maximum(block.floor, start - sizes * gradient)
    searching = np.ones(len(start), bool)
    for multiple in _ARMIJO_MULTIPLES:
        trial = np.maximum(block.floor, start - multiple * sizes * gradient)
        promised = (gradient * (start - trial)).reshape(len(loss), -1).sum(axis=1)
        gained = loss - block.loss(replace(at, **{block.name: trial}))
        accepted = searching & (gained >= _SUFFICIENT_DECREASE * promised)
        result[accepted] = trial[accepted]
        searching &= ~accepted
        if not searching.any():
            break
    return result


def _safe_sizes(block: Block, at: Factors) -> Floats:
    """1/L, taken afresh. A row that no term involves has an L of 0, and no gradient either."""
    return 1 / np.maximum(block.lipschitz(at), 1e-12)[:, None]


STEPS: dict[str, Step] = {"lipschitz": lipschitz_step, "armijo": armijo_step}
