from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_ndtr

each_block = pytest.mark.parametrize("index", range(5), ids=list("BUEVM"))


def nudged(factors, name, position, by):
    matrix = getattr(factors, name).copy()
    matrix[position] += by
    return replace(factors, **{name: matrix})


def differences(function, factors, name, step=1e-5):
    """Central differences of `function` in each entry of one matrix."""
    return np.array(
        [
            (function(nudged(factors, name, at, step)) - function(nudged(factors, name, at, -step)))
            / (2 * step)
            for at in np.ndindex(getattr(factors, name).shape)
        ]
    )


def test_without_the_easiness_penalty_it_is_the_papers_objective(exam, objective, factors):
    x, q = exam.to_matrix().T, exam.q_matrix
    b, u, e, v, m = factors.links, factors.examinees.T, factors.items, factors.skills.T, factors.easiness
    delta = b @ (v.T @ u) + m
    likelihood = np.nansum(x * log_ndtr(delta) + (1 - x) * log_ndtr(-delta))
    paper = -likelihood + np.nansum((x - e @ u) ** 2) + np.sum((q * (b - e @ v)) ** 2) + 2 / 2 * np.sum(b**2)
    assert replace(objective, easiness_penalty=0).value(factors) == pytest.approx(paper, rel=1e-12)
    assert objective.value(factors) - paper == pytest.approx(1.5 / 2 * m.size * m.var())


@each_block
def test_gradients_agree_with_finite_differences(objective, factors, index):
    block = objective.blocks[index]
    numerical = differences(objective.value, factors, block.name)
    assert block.gradient(factors).ravel() == pytest.approx(numerical, abs=1e-7)


@each_block
def test_a_blocks_loss_has_every_term_that_involves_it_in_the_right_row(objective, factors, index):
    block = objective.blocks[index]
    moved = nudged(factors, block.name, (1, 0), 0.3)
    change = block.loss(moved) - block.loss(factors)
    assert change.sum() == pytest.approx(objective.value(moved) - objective.value(factors))
    assert np.flatnonzero(change).tolist() == [min(1, len(change) - 1)]


@each_block
def test_the_lipschitz_constants_bound_the_hessian(objective, factors, index):
    block = objective.blocks[index]
    factors = replace(
        factors, easiness=factors.easiness + 6
    )  # wrong answers now curve nearly the most they can
    hessian = differences(lambda at: block.gradient(at).ravel(), factors, block.name)
    bound = np.repeat(block.lipschitz(factors), getattr(factors, block.name).shape[1])
    assert np.linalg.eigvalsh(np.diag(bound) - hessian).min() > -1e-6
