"""The ordered categories of each item: the scores that its thresholds lie between."""

from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Exam, Floats, Indices

MOST_STEPS = 20


class Marks(NamedTuple):
    """Item i has a step up to each of `values[starts[i]:starts[i + 1]]`, from zero. The last is 1."""

    starts: Indices  # [item + 1]
    values: Floats  # [step]

    @property
    def counts(self) -> Indices:
        return np.diff(self.starts)

    @property
    def item(self) -> Indices:
        """[step]"""
        return np.repeat(np.arange(len(self.counts), dtype=np.int32), self.counts)

    @property
    def heights(self) -> Floats:
        """The share of the item's marks that each step wins."""
        heights = np.diff(self.values, prepend=0)
        heights[self.starts[:-1]] = self.values[self.starts[:-1]]
        return heights

    def categories(self, exam: Exam) -> tuple[Indices, Indices]:
        """The steps that each answer climbed, at least and at most: they differ midway between categories."""
        midpoints = 2.0 * self.item + self.values - self.heights / 2
        position, first = 2.0 * exam.item + exam.score, self.starts[exam.item]
        least, most = (np.searchsorted(midpoints, position + shift) - first for shift in (-1e-7, 1e-7))
        return least.astype(np.int32), most.astype(np.int32)


def marks_from(values: list[Floats]) -> Marks:
    return Marks(np.cumsum([0, *map(len, values)]).astype(np.int32), np.concatenate(values))


def observed_marks(exam: Exam) -> Marks:
    """A category for zero, full marks and each score seen between; too many scores are binned."""
    values = [np.ones(1)] * exam.n_items
    partial = np.flatnonzero((exam.score > 1e-5) & (exam.score < 1 - 1e-5))
    partial = partial[np.argsort(exam.item[partial], kind="stable")]
    items, firsts = np.unique(exam.item[partial], return_index=True)
    for item, scores in zip(items, np.split(exam.score[partial], firsts)[1:], strict=True):
        seen = np.unique(scores.round(6))
        if len(seen) >= MOST_STEPS:
            seen = np.setdiff1d(np.round(seen * MOST_STEPS), [0, MOST_STEPS]) / MOST_STEPS
        values[item] = np.append(seen, 1)
    return marks_from(values)
