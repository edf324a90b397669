"""Alternating least squares: score ≈ intercept + examinee's offset + item's offset + factors' product."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from cdm_cli.exam import Cells, Exam, Floats, Indices, Mask
from cdm_cli.models.contract import Runtime
from cdm_cli.models.factorisation.blocks import in_blocks
from cdm_cli.models.factorisation.regression import regress_rows
from cdm_cli.models.factorisation.sparse import cell_products


class Rows(NamedTuple):
    """The answers, grouped by examinee or by item."""

    starts: np.ndarray  # [row + 1]
    column: Indices  # [answer], a position on the other side
    score: Floats  # [answer]


def by_examinee(exam: Exam) -> Rows:
    return Rows(exam.row_starts, exam.item, exam.score)


def by_item(exam: Exam) -> Rows:
    shape = exam.n_examinees, exam.n_items
    table = csr_array((exam.score, exam.item, exam.row_starts), shape).tocsc()  # linear time, unlike a sort
    return Rows(table.indptr.astype(np.int64), table.indices.astype(np.int32, copy=False), table.data)


class Sides(NamedTuple):
    """A row of either side holds its factors, and then its offset if the model has offsets."""

    examinees: Floats
    items: Floats
    intercept: float  # 0 without offsets


@dataclass(frozen=True)
class Problem:
    """Squared error over the answers, plus a ridge penalty on every factor and offset."""

    non_negative: bool  # the factors; offsets are always free
    offsets: bool
    penalty: float
    offset_penalty: float

    def passes(
        self, examinee_rows: Rows, item_rows: Rows, items: Floats, runtime: Runtime
    ) -> Iterator[Sides]:
        """From these item factors, both sides after each pass, without end. A pass ends with the fold-in."""
        intercept = 0.0
        if self.offsets:
            items, intercept = np.column_stack([items, np.zeros(len(items))]), float(item_rows.score.mean())
        examinees = self.solve(examinee_rows, items, intercept, runtime)
        while True:
            examinees, intercept = self._centred(examinees, examinee_rows, intercept)
            items = self.solve(item_rows, examinees, intercept, runtime)
            items, intercept = self._centred(items, item_rows, intercept)
            items = self._balanced(items, examinees)
            examinees = self.solve(examinee_rows, items, intercept, runtime)
            yield Sides(examinees, items, intercept)

    def solve(self, rows: Rows, other: Floats, intercept: float, runtime: Runtime) -> Floats:
        """One side's exact minimum, given the other side. Zero for a row without answers."""
        design, known = self._design(other, intercept)
        size = other.shape[1]
        precision, centre = np.diag(self._penalties(size)), np.zeros(size)
        bounded = self._is_factor(size) & self.non_negative
        solutions = np.empty((len(rows.starts) - 1, size))

        def solve_block(block: slice, cells: slice) -> None:
            starts, column = rows.starts[block.start : block.stop + 1] - cells.start, rows.column[cells]
            weight, target = np.ones(len(column)), rows.score[cells] - known.take(column)
            solutions[block] = regress_rows(
                starts, column, weight, target, design, precision, centre, bounded
            )

        in_blocks(solve_block, rows.starts, runtime)
        return solutions

    def fitted(self, sides: Sides, cells: Cells) -> Floats:
        design, known = self._design(sides.items, sides.intercept)
        examinees = np.column_stack([sides.examinees, np.ones(len(sides.examinees))])
        return cell_products(examinees, cells.examinee, np.column_stack([design, known]), cells.item)

    def objective(self, sides: Sides, exam: Exam) -> float:
        ridge = sum(
            (side**2).sum(axis=0) @ self._penalties(side.shape[1]) for side in (sides.examinees, sides.items)
        )
        errors = self.fitted(sides, exam.cells)
        errors -= exam.score
        return float(np.square(errors, out=errors).sum() + ridge)

    def _centred(self, side: Floats, rows: Rows, intercept: float) -> tuple[Floats, float]:
        """Move the offsets' mean into the intercept, which fits the same and has no penalty."""
        if not self.offsets:
            return side, intercept
        side, answered = side.copy(), np.diff(rows.starts) > 0
        shift = float(side[answered, -1].mean())
        side[answered, -1] -= shift
        return side, intercept + shift

    def _balanced(self, items: Floats, examinees: Floats) -> Floats:
        """Give each factor the same length on both sides, which fits the same at the least penalty.

        Alternation alone gets there slowly. Only the items are rescaled, as the examinees are solved next.
        """
        ours, theirs = np.linalg.norm(items, axis=0), np.linalg.norm(examinees, axis=0)
        scalable = self._is_factor(len(ours)) & (ours > 0)
        return items * np.sqrt(np.divide(theirs, ours, out=np.ones(len(ours)), where=scalable))

    def _design(self, other: Floats, intercept: float) -> tuple[Floats, Floats]:
        """What multiplies a row's coefficients, and the part of the score that does not depend on them."""
        if not self.offsets:
            return other, np.zeros(len(other))
        return np.column_stack([other[:, :-1], np.ones(len(other))]), intercept + other[:, -1]

    def _penalties(self, size: int) -> Floats:
        return np.where(self._is_factor(size), self.penalty, self.offset_penalty)

    def _is_factor(self, size: int) -> Mask:
        return np.arange(size) < size - self.offsets
