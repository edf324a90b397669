"""PMF and NMF, which differ only in whether the factors may be negative."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import inf, sqrt
from typing import ClassVar, Self

import numpy as np

from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Floats
from cdm_cli.models.contract import Diagnosis, FitRecord, Model, Runtime
from cdm_cli.models.factorisation import stopping
from cdm_cli.models.factorisation.alternating import Problem, Sides, by_examinee, by_item

_PENALTY_LADDER = 1.5 ** -np.arange(14.0)  # as shares of the penalty that silences any noise
_PAST_THE_BEST = 5e-4  # in RMSE: this far above the best so far, weaker penalties are not tried


@dataclass
class Settings(stopping.Settings):
    offsets: bool
    penalty: float | None
    offset_penalty: float

    def __post_init__(self) -> None:
        super().__post_init__()
        for key in ("penalty", "offset_penalty"):
            value = getattr(self, key)
            require(
                value is None or 0 < value < inf, f"model.{key} must be a finite number above 0, not {value}."
            )


@dataclass(frozen=True, eq=False)
class Factorisation(Model):
    settings_type = Settings
    needs_q_matrix = False
    non_negative: ClassVar[bool]

    offsets: bool
    intercept: float  # 0 without offsets
    penalty: float
    offset_penalty: float
    items: Floats  # [item, the factors and then any offset]
    average_examinee: Floats  # stands in for an examinee without answers

    @classmethod
    def fit(
        cls, exam: Exam, settings: Settings, rng: np.random.Generator, runtime: Runtime
    ) -> tuple[Self, FitRecord]:
        start = rng.uniform(0 if cls.non_negative else -1, 1, (exam.n_items, settings.rank))

        def problem_with(penalty: float) -> Problem:
            return Problem(cls.non_negative, settings.offsets, penalty, settings.offset_penalty)

        if settings.penalty is None or settings.iterations is None:
            penalties = _penalties_to_try(exam) if settings.penalty is None else [settings.penalty]
            validation = stopping.Validation.split(exam, settings, rng, runtime)
            problem, stop = _choose(map(problem_with, penalties), start, validation)
        else:
            problem, stop = problem_with(settings.penalty), stopping.Stop(settings.iterations)

        states = problem.passes(by_examinee(exam), by_item(exam), start, runtime)
        sides, history = stopping.run_passes(
            states, stop.passes, lambda at: problem.objective(at, exam), runtime
        )
        model = cls(
            offsets=settings.offsets,
            intercept=sides.intercept,
            penalty=problem.penalty,
            offset_penalty=settings.offset_penalty,
            items=_filled(sides, exam).items,
            average_examinee=sides.examinees[exam.answers_per_examinee > 0].mean(axis=0),
        )
        method = f"alternating {'non-negative ' if cls.non_negative else ''}least squares"
        return model, stop.record(method, settings, history, penalty=problem.penalty)

    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        problem = Problem(self.non_negative, self.offsets, self.penalty, self.offset_penalty)
        examinees = problem.solve(by_examinee(exam), self.items, self.intercept, runtime)
        examinees[exam.answers_per_examinee == 0] = self.average_examinee
        return Diagnosis(problem.fitted(Sides(examinees, self.items, self.intercept), cells).clip(0, 1))


def _penalties_to_try(exam: Exam) -> list[float]:
    """Strongest first. A penalty wipes out any pattern whose singular value is smaller, and pure noise with
    the largest spread that scores allow, one half, has singular values up to about `strongest`."""
    strongest = (sqrt(exam.n_answers / exam.n_items) + sqrt(exam.n_answers / exam.n_examinees)) / 2
    return (strongest * _PENALTY_LADDER).tolist()


def _choose(
    problems: Iterator[Problem], start: Floats, validation: stopping.Validation
) -> tuple[Problem, stopping.Stop]:
    """The penalty and the number of passes that best predict the answers set aside."""
    rows = by_examinee(validation.kept), by_item(validation.kept)

    def best_stop(problem: Problem) -> stopping.Stop:
        return validation.best_stop(
            problem.passes(*rows, start, validation.runtime),
            lambda sides: problem.fitted(_filled(sides, validation.kept), validation.aside.cells).clip(0, 1),
            f"Trying a penalty of {problem.penalty:.3g}",
        )

    best = next(problems)
    lowest = best_stop(best)
    for problem in problems:
        stop = best_stop(problem)
        if stop.rmse is None or lowest.rmse is None or stop.rmse > lowest.rmse + _PAST_THE_BEST:
            break
        if stop.rmse < lowest.rmse - stopping.WORTHWHILE_GAIN:
            best, lowest = problem, stop
    return best, lowest


def _filled(sides: Sides, exam: Exam) -> Sides:
    """An item that nobody answered is taken for an average one; left at zero, it could predict no marks."""
    answered = exam.answers_per_item > 0
    return sides._replace(items=np.where(answered[:, None], sides.items, sides.items[answered].mean(axis=0)))
