"""What every model does, and the further things that some can do."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, Protocol, Self, TypeVar, runtime_checkable

import numpy as np

from cdm_cli.exam import Cells, Exam, Floats, Mask

Columns = dict[str, np.ndarray]
Progress = Callable[[str, int, int | None], None]  # stage, steps done, steps in all if known
Task = TypeVar("Task")
Result = TypeVar("Result")


def no_progress(stage: str, done: int, total: int | None) -> None:
    """The progress callback for when nobody is watching."""


@dataclass(frozen=True)
class Runtime:
    """How work is carried out. No result depends on it."""

    workers: int = 1
    progress: Progress = no_progress

    def map(self, work: Callable[[Task], Result], tasks: Iterable[Task]) -> list[Result]:
        """`work` on each task, on threads, with the results in the tasks' order."""
        pool = ThreadPoolExecutor(self.workers)
        try:
            return list(pool.map(work, tasks))
        finally:
            pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class FitRecord:
    """How a fit went. Travels apart from the model, which is all that scoring needs."""

    method: str
    stopping_rule: str
    converged: bool
    # Figures for run.json, such as rhat_max and ess_min, or log_likelihood and n_parameters.
    figures: Mapping[str, float | int | None] = field(default_factory=dict)
    # What the user should know about this fit, in whole sentences.
    notes: tuple[str, ...] = ()
    # Samplers: a few named parameters' draws, each [chain, draw].
    traces: Mapping[str, np.ndarray] = field(default_factory=dict)
    # Named curves over the fit's steps, each [point, (step, value)]: "objective", "rhat_max" ...
    history: Mapping[str, np.ndarray] = field(default_factory=dict)


@dataclass(frozen=True)
class Diagnosis:
    """What a model makes of some examinees' answers."""

    predicted: Floats  # [cell], the expected score in 0..1
    ability: Floats | None = None  # [examinee]
    # Columns of proficiency.csv, each [examinee, skill]: `estimate` in 0..1, then `lower` and `upper`
    # (a 90% interval) and whatever else the model has. Empty for a model without skills.
    proficiency: Columns = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Model(ABC):
    """A fitted model: a frozen dataclass of arrays, numbers and strings, and nothing else.

    Its fields are saved in model.npz under their own names, so renaming one changes the run format.
    It holds nothing about single examinees: `score` diagnoses training and new examinees alike.
    """

    settings_type: ClassVar[type]  # the dataclass that conf/model/<name>.yaml fills in
    needs_q_matrix: ClassVar[bool] = True
    estimate_meaning: ClassVar[str] = ""  # completes "An estimate is ...", for a teacher

    @classmethod
    @abstractmethod
    def fit(
        cls, exam: Exam, settings: Any, rng: np.random.Generator, runtime: Runtime
    ) -> tuple[Self, FitRecord]:
        """Fit to every answer in `exam`."""

    @abstractmethod
    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        """Diagnose each examinee from their answers in `exam`, and predict `cells` (in any order).

        The items and skills are those of the training exam. An examinee's result depends on their own
        answers alone: not on who else is in `exam`, on their row, or on which cells are asked for.
        """

    def item_columns(self) -> Columns:
        """The model's own columns of items.csv, each [item]; NaN where one does not apply."""
        return {}

    def skill_columns(self) -> Columns:
        """The model's own columns of skills.csv, each [skill]."""
        return {}

    def to_arrays(self) -> Columns:
        return {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray]) -> Self:
        return cls(**{name: array if array.ndim else array.item() for name, array in arrays.items()})


@dataclass(frozen=True)
class Slips:
    """Each is [answer]. `p_slip` is NaN at full marks, and `p_guess` at zero."""

    mastery: Floats
    p_slip: Floats
    p_guess: Floats

    def first(self, count: int) -> "Slips":
        return Slips(self.mastery[:count], self.p_slip[:count], self.p_guess[:count])


@runtime_checkable
class DetectsSlips(Protocol):
    slip_methods: ClassVar[tuple[str, ...]]  # "posterior", and "paper" where Eq. 18-29 apply

    def slips(self, exam: Exam, method: str, runtime: Runtime) -> Slips:
        """For every answer in `exam`, the chance that a lost mark was a slip and a won mark a guess."""

    def score_with_slips(self, exam: Exam, cells: Cells, runtime: Runtime) -> tuple[Diagnosis, Slips]:
        """What `score` and the posterior `slips` give, for the price of one where they share their work."""


@dataclass(frozen=True)
class Simulation:
    score: Floats  # [answer], whole marks as a share of the maximum
    slipped: Mask  # [answer], whether marks were lost in spite of mastery
    proficiency: Floats  # [examinee, skill], the truth on the scale of `estimate`


@runtime_checkable
class Simulates(Protocol):
    @classmethod
    def simulate(cls, design: Exam, rng: np.random.Generator) -> Simulation:
        """Make up believable items and examinees, and score the cells of `design` afresh."""


@runtime_checkable
class Replicates(Protocol):
    def replicate(self, design: Exam, rng: np.random.Generator) -> Floats:
        """Scores [answer] of fresh examinees on the fitted items, under one draw of their parameters."""
