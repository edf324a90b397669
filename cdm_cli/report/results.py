"""What a report is made from: plain arrays and tables, with no paths and no model."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from cdm_cli.evaluation.trust import RELIABLE
from cdm_cli.exam import Exam, Floats, Mask

SMALLEST_CLASS = 5  # the average of fewer people would give their results away


@dataclass(frozen=True)
class Results:
    """All that a handout may draw on."""

    exam: Exam  # the answers that the examinees were diagnosed from
    n_held_out: np.ndarray  # [examinee]
    proficiency: Mapping[str, Floats]  # the columns of proficiency.csv, each [examinee, skill]; or none
    ability: Floats | None
    items: pd.DataFrame  # items.csv and skills.csv, which describe the class that the model was trained on
    skills: pd.DataFrame
    estimate_meaning: str
    has_slips: bool
    converged: bool
    new_examinees: bool  # scored against a model that another class trained

    @cached_property
    def measured(self) -> np.ndarray:
        """The skills that some item tests."""
        return np.flatnonzero(self.exam.measured)

    @property
    def diagnosed(self) -> np.ndarray:
        return self.measured if self.proficiency else self.measured[:0]

    @cached_property
    def has_intervals(self) -> bool:
        return bool(self.proficiency) and not np.isnan(self.proficiency["lower"]).all()

    @property
    def has_profiles(self) -> bool:
        """Whether the model weighs each skill against the examinee's own general level."""
        return "p_strength" in self.proficiency and len(self.measured) > 1

    @property
    def has_chances(self) -> bool:
        """Whether an estimate is the chance of mastery, and so states its own uncertainty."""
        return "cannot_tell" in self.proficiency and not self.has_intervals

    @cached_property
    def class_average(self) -> Floats | None:
        """[skill]; None where it must not be shown."""
        if self.proficiency and self.items["n_answers"].max() >= SMALLEST_CLASS:
            return self.skills["mean_estimate"].to_numpy(float)
        return None

    @cached_property
    def indistinct(self) -> Mask:
        """[skill]: found to be mostly general ability."""
        if "distinct" not in self.skills or len(self.measured) < 2:
            return np.zeros(self.exam.n_skills, bool)
        return ~self.skills["distinct"].to_numpy(bool)

    @cached_property
    def unreliable(self) -> Mask:
        """[skill]: found too rough to judge one person by."""
        if "reliability" not in self.skills:
            return np.zeros(self.exam.n_skills, bool)
        return self.skills["reliability"].to_numpy(float) < RELIABLE

    def skills_of(self, item: int) -> list[str]:
        return [self.exam.skills[skill] for skill in np.flatnonzero(self.exam.q_matrix[item])]


@dataclass(frozen=True)
class Background:
    """How the results came about. It can name examinees and files, so only the full page gets it."""

    record: Mapping[str, Any]  # run.json
    settings: Mapping[str, Any]
    metrics: Mapping[str, Mapping[str, float | None]]  # by split; empty for new examinees
    observed: Floats  # the held-out answers where there are any, and otherwise all
    predicted: Floats
    traces: Mapping[str, np.ndarray]  # each [chain, draw]
    history: Mapping[str, np.ndarray]  # each [point, (step, value)]
