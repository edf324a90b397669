"""Cutting the ideal patterns in two.

A pattern's likelihood is the product of its two halves', and there are far fewer distinct halves than
patterns. Sums over all patterns then become products of small matrices.
"""

from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Floats

NEGLIGIBLE = -300  # log-likelihoods stop this far below a half's best, so that no product underflows
MAX_ITEMS = 100  # on longer exams the halves could contradict each other by more than that
COST_OF_A_HALF = 20  # the exponentials and such for one half-pattern, in cells of a matrix product


class Half(NamedTuple):
    groups: slice
    ideal: Floats  # [half-pattern, group of this half]
    row: np.ndarray  # [pattern], its half-pattern

    def likelihood(self, log_ratio: Floats) -> tuple[Floats, Floats]:
        """From [group, examinee] to [half-pattern, examinee], relative to the best; and the log of that."""
        table = self.ideal @ log_ratio[self.groups]
        peak = table.max(axis=0)
        table -= peak
        if table.min(initial=0) < NEGLIGIBLE:
            np.maximum(table, NEGLIGIBLE, out=table)
        return np.exp(table, out=table), peak


def cut_in_two(ideal: Floats, masks: np.ndarray, n_items: int) -> tuple[Half, Half]:
    """The cheapest cut of `ideal` [pattern, group], whose groups' skills are the bits of `masks`."""
    mastered = np.where(ideal, masks, 0)

    def half(groups: slice) -> Half:
        cores = np.bitwise_or.reduce(mastered[:, groups], axis=1)
        _, first, row = np.unique(cores, return_index=True, return_inverse=True)
        return Half(groups, ideal[first, groups], row)

    def cost(halves: tuple[Half, Half]) -> int:
        left, right = (len(each.ideal) for each in halves)
        return left * right + COST_OF_A_HALF * (left + right)

    cuts = range(1, len(masks) + 1) if n_items <= MAX_ITEMS else [len(masks)]
    return min(((half(slice(cut)), half(slice(cut, None))) for cut in cuts), key=cost)
