"""What is known about the items before any score is read: names, skills, and perhaps types and maxima."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cdm_cli.data.messages import counted, listed
from cdm_cli.data.names import ItemIndex
from cdm_cli.errors import require
from cdm_cli.exam import Exam, Floats, Mask


@dataclass(frozen=True, eq=False)
class QMatrix:
    name: str  # where it came from, as messages call it
    items: tuple[str, ...]
    skills: tuple[str, ...]
    needs: Mask  # [item, skill]
    subjective: Floats  # [item]: 1, 0, or NaN where no type is given
    max_score: Floats  # [item]; NaN where none is given
    named: bool = True  # otherwise the items are matched by position
    trained: bool = False  # a fitted run's items, of which a file may hold any subset
    notes: tuple[str, ...] = ()
    form: str = ""  # how its file was decoded

    def __post_init__(self) -> None:
        lacking = [self.items[i] for i in np.flatnonzero(~self.needs.any(axis=1))] if self.skills else []
        require(
            self.trained or not lacking,
            f"{self.name} gives no skill for {counted(len(lacking), 'item')}: {listed(lacking, 20)}. "
            "Mark at least one skill for each, or delete its row to leave the item out.",
        )

    @classmethod
    def of_run(cls, exam: Exam) -> Self:
        types = exam.subjective.astype(float)
        return cls("the run", exam.items, exam.skills, exam.q_matrix, types, exam.max_score, trained=True)

    @classmethod
    def unknown(cls, items: tuple[str, ...]) -> Self:
        nothing = np.full(len(items), np.nan)
        return cls("no Q-matrix", items, (), np.zeros((len(items), 0), bool), nothing, nothing)

    @cached_property
    def index(self) -> ItemIndex:
        return ItemIndex(self.items)

    @property
    def shape(self) -> str:
        return f"{len(self.items)} x {len(self.skills)} (items by skills)"
