"""EM with quasi-Newton acceleration (Lange 1995; Jamshidian and Jennrich 1997).

An E-step gives the exact gradient, and the complete-data information turns that into the EM step.
L-BFGS learns from the last steps how far EM falls short, and a line search keeps every step uphill.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cdm_cli.errors import require
from cdm_cli.exam import Exam, Floats
from cdm_cli.models.contract import FitRecord, Runtime

MEMORY = 20  # steps that the acceleration learns from
PATIENCE = 4  # steps whose gains are added up for the stopping rule
HALVINGS = 20


@dataclass
class EMSettings:
    penalty: float
    tolerance: float
    max_steps: int

    def __post_init__(self) -> None:
        require(0 <= self.penalty <= 1e6, f"model.penalty must be from 0 to 1e6, not {self.penalty}.")
        require(0 < self.tolerance < 1, f"model.tolerance must be between 0 and 1, not {self.tolerance}.")
        require(self.max_steps >= 1, f"model.max_steps must be at least 1, not {self.max_steps}.")


class Point(NamedTuple):
    """What an E-step finds at some parameters."""

    parameters: Floats
    log_likelihood: float
    objective: float  # the log-likelihood less the penalty
    gradient: Floats
    em_step: Callable[[Floats], Floats]  # solves the complete-data information for a gradient


EStep = Callable[[Floats], Point | None]  # None where the parameters are not allowed


@dataclass(frozen=True)
class Ascent:
    parameters: Floats
    log_likelihood: Floats  # [step], from the starting values on
    objective: Floats  # [step]
    converged: bool
    settings: EMSettings

    def record(self, method: str, exam: Exam, n_parameters: int, notes: list[str]) -> FitRecord:
        log_likelihood = float(self.log_likelihood[-1])
        steps = np.arange(len(self.objective))
        history = {"log_likelihood": np.column_stack([steps, self.log_likelihood])}
        if self.settings.penalty:
            history["penalised_log_likelihood"] = np.column_stack([steps, self.objective])
        if steps[-1] == self.settings.max_steps and not self.converged:
            notes = [f"The fit was still improving after {steps[-1]} steps: raise model.max_steps.", *notes]
        n_examinees = max(1, int(np.count_nonzero(exam.answers_per_examinee)))
        return FitRecord(
            method=method,
            stopping_rule=f"{PATIENCE} steps in a row gain less than {self.settings.tolerance:g} per answer "
            f"in all, or {self.settings.max_steps} steps",
            converged=self.converged,
            figures={
                "log_likelihood": log_likelihood,
                "n_parameters": n_parameters,
                "aic": 2 * n_parameters - 2 * log_likelihood,
                "bic": float(np.log(n_examinees)) * n_parameters - 2 * log_likelihood,
                "steps": int(steps[-1]),
            },
            notes=tuple(notes),
            history=history,
        )


def maximise(
    e_step: EStep, start: Floats, longest_step: float, exam: Exam, settings: EMSettings, runtime: Runtime
) -> Ascent:
    """Climb from `start`, moving no parameter by more than `longest_step` at a time."""
    point = e_step(start)
    assert point is not None
    small_gain = settings.tolerance * max(1, exam.n_answers)
    log_likelihood, objective = [point.log_likelihood], [point.objective]
    memory: deque[tuple[Floats, Floats]] = deque(maxlen=MEMORY)
    converged = False
    while not converged and len(objective) <= settings.max_steps:
        runtime.progress("Fitting", len(objective) - 1, None)
        higher = _line_search(e_step, point, _direction(point, memory), longest_step)
        if higher is None:
            if not memory:  # not even EM's own direction leads up
                converged = bool(point.gradient @ point.em_step(point.gradient) < max(small_gain, 0.01))
                break
            memory.clear()
            continue
        move, bend = higher.parameters - point.parameters, point.gradient - higher.gradient
        if move @ bend > 1e-14:
            memory.append((move, bend))
        point = higher
        log_likelihood.append(point.log_likelihood)
        objective.append(point.objective)
        converged = len(objective) > PATIENCE and objective[-1] - objective[-1 - PATIENCE] < small_gain
    return Ascent(point.parameters, np.array(log_likelihood), np.array(objective), converged, settings)


def _direction(point: Point, memory: deque[tuple[Floats, Floats]]) -> Floats:
    """The two loops of L-BFGS, around the EM step."""
    direction, shares = point.gradient, []
    for move, bend in reversed(memory):
        shares.append(move @ direction / (move @ bend))
        direction = direction - shares[-1] * bend
    direction = point.em_step(direction)
    if memory:
        move, bend = memory[-1]
        direction = direction * np.maximum(1, move @ bend / (bend @ point.em_step(bend)))
    for (move, bend), share in zip(memory, reversed(shares), strict=True):
        direction = direction + (share - bend @ direction / (move @ bend)) * move
    return direction


def _line_search(e_step: EStep, point: Point, direction: Floats, longest_step: float) -> Point | None:
    step = direction * longest_step / np.abs(direction).max(initial=longest_step)
    for _ in range(HALVINGS):
        promised = point.gradient @ step
        if promised <= 1e-14 * (1 + abs(point.objective)):  # rounding would hide the gain
            break
        trial = e_step(point.parameters + step)
        if trial is not None and trial.objective > point.objective + 1e-4 * promised:
            return trial
        step = step / 2
    return None
