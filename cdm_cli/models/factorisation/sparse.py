"""Products of thin matrices, taken over the answered cells alone."""

import numpy as np

from cdm_cli.exam import Floats, Indices
from cdm_cli.models.compiled import kernel


@kernel()
def cell_products(left: Floats, row: Indices, right: Floats, column: Indices) -> Floats:
    """The entries of `left @ right.T` at the given cells."""
    products = np.empty(len(row))
    for cell in range(len(row)):
        total = 0.0
        for factor in range(left.shape[1]):
            total += left[row[cell], factor] * right[column[cell], factor]
        products[cell] = total
    return products


@kernel()
def weighted_sums(n_rows: int, row: Indices, weight: Floats, vectors: Floats, column: Indices) -> Floats:
    """`W @ vectors`, where W holds `weight` at the given cells and zero elsewhere."""
    sums = np.zeros((n_rows, vectors.shape[1]))
    for cell in range(len(row)):
        for factor in range(vectors.shape[1]):
            sums[row[cell], factor] += weight[cell] * vectors[column[cell], factor]
    return sums


@kernel()
def totals(row: Indices, values: Floats, n_rows: int) -> Floats:
    """`np.bincount`, without its widened copy of `row`."""
    sums = np.zeros(n_rows)
    for cell in range(len(row)):
        sums[row[cell]] += values[cell]
    return sums
