"""Each item's mean score, whoever answers: the baseline that any model must beat."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cdm_cli.exam import Cells, Exam, Floats
from cdm_cli.models.contract import Diagnosis, FitRecord, Model, Runtime


def item_means(exam: Exam) -> Floats:
    """[item]; the mean of all answers for an item that has none."""
    return np.nan_to_num(exam.item_means(), nan=exam.score.mean())


@dataclass
class Settings:
    """There is nothing to set."""


@dataclass(frozen=True, eq=False)
class ItemMean(Model):
    settings_type = Settings
    needs_q_matrix = False

    mean: Floats  # [item]

    @classmethod
    def fit(
        cls, exam: Exam, settings: Settings, rng: np.random.Generator, runtime: Runtime
    ) -> tuple[Self, FitRecord]:
        return cls(item_means(exam)), FitRecord(
            method="item means", stopping_rule="closed form", converged=True
        )

    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        return Diagnosis(predicted=self.mean[cells.item])
