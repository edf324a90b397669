"""Projected gradient descent, block by block."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from cdm_cli.exam import Exam, Floats
from cdm_cli.models.aenmcf.objective import Block, Factors, Objective

Step = Callable[[Block, Factors], Floats]

_SUFFICIENT_DECREASE = 0.01
_ARMIJO_MULTIPLES = (16, 8, 4, 2)  # of 1/L, which always passes the test and so ends the search
P = dict(u=1.0, v=1.0, b=0.3, lo=0.0)


def starting_point(exam: Exam, rank: int, rng: np.random.Generator) -> Factors:
    """Examinees all alike, and each item at its mean score, so that Δ is never in the probit's tail."""
    totals = np.bincount(exam.item, exam.score, exam.n_items)
    means = (totals + (exam.score.sum() + 1) / (exam.n_answers + 2)) / (exam.answers_per_item + 1)
    examinees = np.full((exam.n_examinees, rank), P["u"])
    skills = P["v"] * rng.uniform(P["lo"], 1, (exam.n_skills, rank))
    links = P["b"] * exam.q_matrix / np.maximum(1, exam.q_matrix.sum(axis=1, keepdims=True))
    items = means[:, None] * rng.dirichlet(np.full(rank, 10.0), exam.n_items) / P["u"]
    easiness = ndtri(means) - P["u"] * (links @ skills).sum(axis=1)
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
