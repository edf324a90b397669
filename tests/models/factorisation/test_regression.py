import numpy as np
import pytest
from scipy.optimize import lsq_linear

from cdm_cli.models.factorisation.regression import regress_rows


@pytest.mark.parametrize("n_bounded", [0, 5, 6])
@pytest.mark.parametrize("ridge", [1, 1e-3])
def test_each_row_agrees_with_scipys_bounded_least_squares(n_bounded, ridge):
    rng = np.random.default_rng(0)
    starts = np.append(0, np.cumsum([*range(12)] * 3 + [64, 150]))  # rows with no cells, too few, and many
    column = rng.integers(15, size=starts[-1], dtype=np.int32)
    weight, target = rng.random(starts[-1]), rng.normal(size=starts[-1])
    design, centre, root = rng.random((15, 6)), rng.normal(size=6), ridge * rng.normal(size=(9, 6))
    bounded = np.arange(6) < n_bounded

    solutions = regress_rows(starts, column, weight, target, design, root.T @ root, centre, bounded)

    for solution, cells in zip(solutions, np.split(np.arange(starts[-1]), starts[1:-1]), strict=True):
        scale = np.sqrt(weight[cells])
        matrix = np.vstack([scale[:, None] * design[column[cells]], root])
        wanted = np.concatenate([scale * target[cells], root @ centre])
        expected = lsq_linear(matrix, wanted, (np.where(bounded, 0, -np.inf), np.inf), "bvls", tol=1e-15).x
        assert solution == pytest.approx(expected, abs=1e-6)
