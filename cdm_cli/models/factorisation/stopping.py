"""Choosing the number of passes on answers set aside from the training answers."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple, TypeVar

import numpy as np

from cdm_cli.errors import require
from cdm_cli.exam import Exam, Floats
from cdm_cli.models.contract import FitRecord, Runtime
from cdm_cli.split import hold_out

State = TypeVar("State")

WORTHWHILE_GAIN = 1e-4  # in RMSE
_PATIENCE = 3  # checks in a row without such a gain
_SETTLED = 1e-4  # the share of the objective that a pass may still remove
_PASSES_UNCHECKED = 10  # where no answer can be spared


@dataclass
class Settings:
    """The settings that every factorisation has."""

    rank: int
    iterations: int | None
    max_iterations: int
    validation_ratio: float

    def __post_init__(self) -> None:
        for key in ("rank", "iterations", "max_iterations"):
            value = getattr(self, key)
            require(value is None or value >= 1, f"model.{key} must be at least 1, not {value}.")
        require(
            0 < self.validation_ratio < 1,
            f"model.validation_ratio must lie between 0 and 1, not {self.validation_ratio}.",
        )


class Stop(NamedTuple):
    passes: int
    rmse: float | None = None  # on the answers set aside, where there were any
    capped: bool = False  # whether it was still falling at `max_iterations`

    def record(self, method: str, settings: Settings, history: Floats, **figures: float) -> FitRecord:
        """Converged: predictions had stopped improving or, where they did not decide, the objective had."""
        if settings.iterations is None and self.rmse is not None:
            reason, converged = "as best predicted answers set aside from training", not self.capped
            note = f"Predictions were still improving at pass {self.passes}. Raise model.max_iterations."
        else:
            reason = "as set" if settings.iterations else "as no answers could be set aside to choose by"
            last = history[-2:, 1]
            converged = len(last) == 2 and bool(last[0] - last[1] <= _SETTLED * last[0])
            note = f"The objective was still falling at pass {self.passes}, though more passes may overfit."
        return FitRecord(
            method=method,
            stopping_rule=f"stopped at pass {self.passes}, {reason}",
            converged=converged,
            figures={"iterations": self.passes, "validation_rmse": self.rmse, **figures},
            notes=() if converged else (note,),
            history={"objective": history},
        )


@dataclass(frozen=True)
class Validation:
    kept: Exam
    aside: Exam
    settings: Settings
    runtime: Runtime

    @classmethod
    def split(
        cls, exam: Exam, settings: Settings, rng: np.random.Generator, runtime: Runtime
    ) -> "Validation":
        aside = hold_out(exam, 1 - settings.validation_ratio, rng)
        return cls(exam.with_answers(~aside), exam.with_answers(aside), settings, runtime)

    def best_stop(self, states: Iterator[State], predict: Callable[[State], Floats], stage: str) -> Stop:
        """Follow a fit to `kept` until its predictions of `aside` stop improving, or for the passes set."""
        fixed, cap = self.settings.iterations, self.settings.max_iterations
        if not self.aside.n_answers:
            return Stop(fixed or min(cap, _PASSES_UNCHECKED))
        best, lowest, misses, next_check = 0, np.inf, 0, fixed or 1
        for done, state in enumerate(islice(states, fixed or cap), 1):
            self.runtime.progress(stage, done, fixed)
            if done < next_check:
                continue
            next_check = min(cap, int(1.5 * done) + 1)
            rmse = float(np.sqrt(np.mean((predict(state) - self.aside.score) ** 2)))
            if rmse < lowest - WORTHWHILE_GAIN:
                best, lowest, misses = done, rmse, 0
            elif (misses := misses + 1) == _PATIENCE:
                break
        return Stop(best, lowest, capped=fixed is None and best == cap)


def run_passes(
    states: Iterator[State], passes: int, objective: Callable[[State], float], runtime: Runtime
) -> tuple[State, Floats]:
    """The state after so many passes, and the objective after each as [point, (pass, value)]."""
    history = np.empty((passes, 2))
    for done, state in enumerate(islice(states, passes), 1):
        history[done - 1] = done, objective(state)
        runtime.progress("Fitting", done, passes)
    return state, history
