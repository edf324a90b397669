"""Fitting AE-NMCF, and diagnosing examinees with it."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Floats
from cdm_cli.models.aenmcf.descent import STEPS, passes, starting_point
from cdm_cli.models.aenmcf.fold_in import FoldIn
from cdm_cli.models.aenmcf.objective import Factors, Objective
from cdm_cli.models.contract import Columns, Diagnosis, FitRecord, Model, Runtime
from cdm_cli.models.factorisation import stopping


@dataclass
class Settings(stopping.Settings):
    step: str
    gamma: float
    easiness_penalty: float

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.step in STEPS, f"model.step must be {' or '.join(STEPS)}, not '{self.step}'.")
        for key in ("gamma", "easiness_penalty"):
            value = getattr(self, key)
            require(0 <= value < inf, f"model.{key} must be a finite number, 0 or more, not {value}.")


@dataclass(frozen=True, eq=False)
class AENMCF(FoldIn, Model):
    settings_type = Settings
    estimate_meaning = (
        "roughly the share of marks expected on this exam's items for the skill, "
        "so it reflects how hard those items are"
    )

    skill_factors: Floats  # V [skill, factor]
    # A skill's estimate is Φ(slope × proficiency + intercept), the paper's proficiency being VᵀU.
    estimate_slope: Floats  # [skill]
    estimate_intercept: Floats  # [skill]

    @classmethod
    def fit(
        cls, exam: Exam, settings: Settings, rng: np.random.Generator, runtime: Runtime
    ) -> tuple[Self, FitRecord]:
        seed = rng.integers(2**63)  # the trial fit and the final one start alike

        def objective(answers: Exam) -> Objective:
            return Objective(answers, settings.gamma, settings.easiness_penalty, runtime)

        def descend(answers: Exam) -> Iterator[Factors]:
            start = starting_point(answers, settings.rank, np.random.default_rng(seed))
            return passes(objective(answers), start, STEPS[settings.step])

        if settings.iterations is None:
            validation = stopping.Validation.split(exam, settings, rng, runtime)

            def predict(factors: Factors) -> Floats:
                fold_in = FoldIn.from_training(factors, validation.kept)
                examinees = fold_in.examinee_factors(validation.kept, runtime, tolerance=0.02)
                return fold_in.expected_scores(examinees, validation.aside.cells)

            stop = validation.best_stop(descend(validation.kept), predict, "Choosing when to stop")
        else:
            stop = stopping.Stop(settings.iterations)

        factors, history = stopping.run_passes(descend(exam), stop.passes, objective(exam).value, runtime)
        fold_in = FoldIn.from_training(factors, exam)
        slope, intercept = _estimate_scale(fold_in, factors.skills, exam)
        model = cls(
            **vars(fold_in), skill_factors=factors.skills, estimate_slope=slope, estimate_intercept=intercept
        )
        method = f"block projected gradient with {settings.step.title()} steps"
        return model, stop.record(method, settings, history)

    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        examinees = self.examinee_factors(exam, runtime)
        estimate = ndtr(examinees @ self.skill_factors.T * self.estimate_slope + self.estimate_intercept)
        return Diagnosis(self.expected_scores(examinees, cells), proficiency={"estimate": estimate})

    def item_columns(self) -> Columns:
        """Difficulty is how far below a score of one half the average examinee stands, in probits."""
        return {"difficulty": -(self.loadings @ self.centre + self.easiness)}


def _estimate_scale(fold_in: FoldIn, skills: Floats, exam: Exam) -> tuple[Floats, Floats]:
    """For each skill, the rising line from proficiency to the probit of the expected share of its marks.

    It is exact for the average examinee, and its slope is the regression over the training examinees.
    """
    marks = exam.q_matrix.T * exam.max_score  # [skill, item]
    used = marks.any(axis=1)
    shares = marks[used] / marks[used].sum(axis=1, keepdims=True)
    delta = np.clip(fold_in.loadings @ fold_in.centre + fold_in.easiness, -6, 6)
    level = ndtri(shares @ ndtr(delta))
    # The gradient of `level` in u: each item's loadings, weighted by a ratio of normal densities.
    direction = (shares * np.exp((level[:, None] ** 2 - delta**2) / 2)) @ fold_in.loadings
    spread = skills[used] @ np.linalg.inv(fold_in.precision)
    slope, intercept = np.zeros(exam.n_skills), np.zeros(exam.n_skills)
    slope[used] = np.maximum(0, (spread * direction).sum(axis=1) / (spread * skills[used]).sum(axis=1))
    intercept[used] = level - slope[used] * (skills[used] @ fold_in.centre)
    return slope, intercept
