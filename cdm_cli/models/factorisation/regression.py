"""Many small ridge regressions, one per examinee or item, with some coefficients kept non-negative."""

import numpy as np

from cdm_cli.exam import Floats, Indices, Mask
from cdm_cli.models.compiled import kernel

_ROUNDING = 1e-12
_FETCHED = 64  # design rows copied ahead of the arithmetic, so that their cache misses overlap


@kernel()
def regress_rows(
    starts: np.ndarray,
    column: Indices,
    weight: Floats,
    target: Floats,
    design: Floats,
    precision: Floats,
    centre: Floats,
    non_negative: Mask,
) -> Floats:
    """For each row, the x that minimises

        Σ weight (target − design[column]·x)² + (x − centre)ᵀ precision (x − centre).

    Row r sums over the cells from `starts[r]` up to `starts[r + 1]`. `precision` is positive definite.
    """
    size = len(centre)
    solutions = np.empty((len(starts) - 1, size))
    gram, cholesky = np.empty((size, size)), np.empty((size, size))
    moment, free = np.empty(size), np.empty(size, np.bool_)
    fetched = np.empty((_FETCHED, size))
    for row in range(len(solutions)):
        for i in range(size):
            moment[i] = 0.0
            for j in range(size):
                gram[i, j] = precision[i, j]
                moment[i] += precision[i, j] * centre[j]
        for first in range(starts[row], starts[row + 1], _FETCHED):
            count = min(_FETCHED, starts[row + 1] - first)
            for cell in range(count):
                for i in range(size):
                    fetched[cell, i] = design[column[first + cell], i]
            for cell in range(count):
                for i in range(size):
                    weighted = weight[first + cell] * fetched[cell, i]
                    moment[i] += weighted * target[first + cell]
                    for j in range(i + 1):
                        gram[i, j] += weighted * fetched[cell, j]
        _minimise(gram, moment, non_negative, free, cholesky, solutions[row])
    return solutions


@kernel()
def _minimise(
    gram: Floats, moment: Floats, non_negative: Mask, free: Mask, cholesky: Floats, x: Floats
) -> None:
    """Exact, by principal pivoting: guess which coefficients are zero, solve for the rest, mend the guess.

    Mending every fault at once is quick but can cycle; mending only the first (Murty's rule) cannot.
    """
    size = len(x)
    for i in range(size):
        free[i] = True
    for attempt in range(100 * size):
        _solve_free(gram, moment, free, cholesky, x)
        settled = True
        for i in range(size):
            if free[i]:
                faulty = non_negative[i] and x[i] < 0
            else:
                pull = moment[i]
                for j in range(size):
                    pull -= gram[max(i, j), min(i, j)] * x[j]
                faulty = pull > _ROUNDING * gram[i, i]
            if faulty and (settled or attempt < size):
                free[i], settled = not free[i], False
        if settled:
            return


@kernel()
def _solve_free(gram: Floats, moment: Floats, free: Mask, cholesky: Floats, x: Floats) -> None:
    """Solve `gram @ x = moment` for the free coefficients, with the others zero. Reads the lower triangle."""
    size = len(x)
    for i in range(size):
        x[i] = 0.0
        if not free[i]:
            for j in range(i + 1):
                cholesky[i, j] = 0.0
            continue
        diagonal, remainder = gram[i, i], moment[i]
        for j in range(i):
            entry = gram[i, j]
            for k in range(j):
                entry -= cholesky[i, k] * cholesky[j, k]
            cholesky[i, j] = entry = entry * cholesky[j, j]
            diagonal -= entry * entry
            remainder -= entry * x[j]
        cholesky[i, i] = 1 / np.sqrt(max(diagonal, _ROUNDING * gram[i, i]))  # kept as its reciprocal
        x[i] = remainder * cholesky[i, i]
    for i in range(size - 1, -1, -1):
        x[i] *= cholesky[i, i]
        for j in range(i):
            x[j] -= cholesky[i, j] * x[i]
