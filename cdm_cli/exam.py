"""The one data type: who answered which item with what score, and what each item needs."""

import hashlib
import json
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.int32]
Mask = NDArray[np.bool_]


class Cells(NamedTuple):
    """Cells of the examinee-by-item table, as positions in `Exam.examinees` and `Exam.items`."""

    examinee: Indices
    item: Indices


@dataclass(frozen=True, eq=False)
class Exam:
    """Answers are stored sparsely: one entry per answered cell, sorted by examinee and then item.

    An examinee or an item may have no answers, and a skill no items. Without a Q-matrix there are no skills.
    """

    examinees: tuple[str, ...]
    items: tuple[str, ...]
    skills: tuple[str, ...]
    q_matrix: Mask  # [item, skill]
    subjective: Mask  # [item]; an objective item scores only 0 or 1, but see `typed_by`
    max_score: Floats  # [item], in marks
    examinee: Indices  # [answer]
    item: Indices  # [answer]
    score: Floats  # [answer], as a share of the item's maximum
    untyped: Mask | bool = False  # [item]: no file gave its type, which therefore follows its scores

    def __post_init__(self) -> None:
        if np.any(np.diff(self.cell_keys(self.cells)) <= 0):
            raise ValueError("answers must be unique, and sorted by examinee and then item")

    @classmethod
    def from_matrix(
        cls,
        scores: Floats,
        q_matrix: np.ndarray | None = None,
        subjective: Mask | None = None,
        max_score: Floats | None = None,
    ) -> Self:
        """An exam numbered from 1, from [examinee, item] scores in 0..1 with NaN for no answer."""
        n_examinees, n_items = scores.shape
        q_matrix = np.zeros((n_items, 0)) if q_matrix is None else q_matrix
        examinee, item = np.nonzero(~np.isnan(scores))
        return cls(
            examinees=numbered(n_examinees),
            items=numbered(n_items),
            skills=numbered(q_matrix.shape[1], "Skill "),
            q_matrix=q_matrix.astype(bool),
            subjective=((scores > 0) & (scores < 1)).sum(axis=0) > 0 if subjective is None else subjective,
            max_score=np.ones(n_items) if max_score is None else np.asarray(max_score, float),
            examinee=examinee.astype(np.int32),
            item=item.astype(np.int32),
            score=scores[examinee, item].astype(float),
        )

    @property
    def n_examinees(self) -> int:
        return len(self.examinees)

    @property
    def n_items(self) -> int:
        return len(self.items)

    @property
    def n_skills(self) -> int:
        return len(self.skills)

    @property
    def n_answers(self) -> int:
        return len(self.score)

    @property
    def cells(self) -> Cells:
        return Cells(self.examinee, self.item)

    @cached_property
    def answers_per_examinee(self) -> NDArray[np.int64]:
        return np.bincount(self.examinee, minlength=self.n_examinees)

    @cached_property
    def answers_per_item(self) -> NDArray[np.int64]:
        return np.bincount(self.item, minlength=self.n_items)

    @cached_property
    def row_starts(self) -> NDArray[np.int64]:
        """Examinee j's answers are those from `row_starts[j]` up to `row_starts[j + 1]`."""
        return np.concatenate([[0], np.cumsum(self.answers_per_examinee)])

    @cached_property
    def measured(self) -> Mask:
        """[skill]: whether any item needs it."""
        return self.q_matrix.sum(axis=0) > 0

    def examinee_means(self) -> Floats:
        """Each examinee's mean score; NaN without answers."""
        with np.errstate(invalid="ignore"):
            return np.bincount(self.examinee, self.score, self.n_examinees) / self.answers_per_examinee

    def item_means(self) -> Floats:
        """Each item's mean score; NaN without answers."""
        with np.errstate(invalid="ignore"):
            return np.bincount(self.item, self.score, self.n_items) / self.answers_per_item

    def cell_keys(self, cells: Cells) -> NDArray[np.int64]:
        """One number per cell, in the order that answers are stored in."""
        return cells.examinee.astype(np.int64) * self.n_items + cells.item

    def find(self, cells: Cells) -> NDArray[np.int64]:
        """Each cell's position among the answers, or -1 where it has no answer."""
        keys, wanted = np.append(self.cell_keys(self.cells), -1), self.cell_keys(cells)
        position = np.searchsorted(keys[:-1], wanted)
        return np.where(keys[position] == wanted, position, -1)

    def typed_by(self, seen: Mask | bool = True) -> Self:
        """Call an untyped item subjective if it has partial credit among the `seen` answers alone."""
        partial = self.item[seen & (self.score > 0) & (self.score < 1)]
        has_partial = np.bincount(partial, minlength=self.n_items) > 0
        return replace(self, subjective=np.where(self.untyped, has_partial, self.subjective))

    def with_answers(self, keep: Mask) -> Self:
        """The same examinees and items, with only some of the answers."""
        return replace(self, examinee=self.examinee[keep], item=self.item[keep], score=self.score[keep])

    def with_examinees(self, chosen: np.ndarray) -> Self:
        """Only the examinees at these positions, in this order."""
        counts = self.answers_per_examinee[chosen]
        offsets = self.row_starts[chosen] - (np.cumsum(counts) - counts)
        answers = np.repeat(offsets, counts) + np.arange(counts.sum())
        return replace(
            self,
            examinees=tuple(self.examinees[j] for j in chosen),
            examinee=np.repeat(np.arange(len(chosen), dtype=np.int32), counts),
            item=self.item[answers],
            score=self.score[answers],
        )

    def to_matrix(self) -> Floats:
        """Scores as [examinee, item], NaN for no answer. Dense, so only for small or full exams."""
        matrix = np.full((self.n_examinees, self.n_items), np.nan)
        matrix[self.examinee, self.item] = self.score
        return matrix

    def checksum(self) -> str:
        """SHA-256 of the content, whatever files it was read from."""
        digest = hashlib.sha256(json.dumps([self.examinees, self.items, self.skills]).encode())
        for array in (self.q_matrix, self.subjective, self.max_score, self.examinee, self.item, self.score):
            digest.update(np.ascontiguousarray(array).data)
        return digest.hexdigest()


def numbered(count: int, prefix: str = "") -> tuple[str, ...]:
    return tuple(f"{prefix}{number}" for number in range(1, count + 1))
