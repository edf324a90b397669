"""The fitted model: posterior draws of the items and of the skills' spreads."""

import math
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, Self

import numpy as np

from cdm_cli.exam import Cells, Exam, Floats, Indices, Mask
from cdm_cli.models.contract import Columns, Diagnosis, FitRecord, Model, Runtime, Simulation, Slips
from cdm_cli.models.fuzzycdf_pooled.layout import lay_out
from cdm_cli.models.fuzzycdf_pooled.marks import Marks, observed_marks
from cdm_cli.models.fuzzycdf_pooled.parameters import natural_items, parameter_names
from cdm_cli.models.fuzzycdf_pooled.response import (
    Bank,
    Items,
    Singles,
    draw_answers,
    draw_levels,
    rates,
    skills_needed,
)
from cdm_cli.models.fuzzycdf_pooled.sampler import LangevinChain
from cdm_cli.models.fuzzycdf_pooled.scoring import Scorer
from cdm_cli.models.fuzzycdf_pooled.settings import FAMILIES, Settings
from cdm_cli.models.fuzzycdf_pooled.simulation import believable_exam
from cdm_cli.models.sampling.chains import Plan, run_chains, spread_evenly

DRAWS = 128
DISTINCT_SPREAD = 0.45  # a skill is distinct if a sixth of its variance, or more, is its own ...
DISTINCT_CERTAINTY = 0.95  # ... with this posterior probability
_BURN_IN = 150
_EXACT_UP_TO = 200  # answers; the error in energy that a given step makes grows with their square root
_CAP = (1000, 6000)  # sweeps after burn-in; between these, as many as make ...
_CAP_ANSWERS = 250_000_000  # ... this many answers swept
_RELIABILITY_SAMPLE = 1000


@dataclass(frozen=True, eq=False)
class PooledFuzzyCDF(Model):
    settings_type = Settings
    estimate_meaning = "the share of marks the examinee can expect on this exam's questions for the skill"
    slip_methods: ClassVar[tuple[str, ...]] = ("posterior",)

    discrimination: Singles  # [item, draw]
    thresholds: Singles  # [step, draw], on the logit scale
    slip: Singles  # [item, draw]
    guess: Singles  # [item, draw]
    spread: Singles  # [skill, draw]
    step_starts: Indices  # see `Marks`
    step_values: Floats
    tested: Mask  # [skill]: whether any training answer bore on it
    reliability: Floats  # [skill]
    distinct: Mask  # [skill]
    seed: int  # of the random numbers that scoring shares among examinees

    @classmethod
    def fit(
        cls, exam: Exam, settings: Settings, rng: np.random.Generator, runtime: Runtime
    ) -> tuple[Self, FitRecord]:
        sample = calibration_sample(exam, settings.answers_per_item, rng)
        marks = observed_marks(sample)
        layout = lay_out(sample, marks, settings.priors)
        n_skills, used = exam.n_skills, layout.skills.with_own_spread
        names, n_global = parameter_names(exam, marks, used), len(used) + 2 * len(FAMILIES)
        tolerance = 1 if settings.exact else max(1, math.sqrt(sample.n_answers / _EXACT_UP_TO))
        method = f"Langevin Monte Carlo, {'Metropolis-adjusted' if tolerance == 1 else 'approximate'}"
        cap = int(np.clip(_CAP_ANSWERS // max(sample.n_answers, 1), *_CAP))
        plan = Plan(method, names, n_global, 10 * sample.n_answers, _BURN_IN, cap)
        start = partial(LangevinChain, sample, layout, settings.burn_in_or(_BURN_IN), tolerance)
        draws, record = run_chains(start, plan, settings, rng, runtime)

        spreads = draws[:, :, : len(used)] @ (used[:, None] == layout.skills.spread_index)
        unbounded, log_gaps = np.split(spread_evenly(draws, DRAWS)[:, n_global:], [4 * exam.n_items], axis=1)
        items = natural_items(unbounded.reshape(DRAWS, 4, -1), log_gaps, exam.subjective, marks)
        n_items = exam.q_matrix[sample.answers_per_item > 0].sum(axis=0)
        by_name = items._asdict() | {"spread": spread_evenly(spreads, DRAWS)}
        model = cls(
            **{name: np.ascontiguousarray(each.T, np.float32) for name, each in by_name.items()},
            step_starts=marks.starts,
            step_values=marks.values,
            tested=n_items > 0,
            reliability=np.full(n_skills, np.nan),
            distinct=((spreads > DISTINCT_SPREAD).mean(axis=(0, 1)) >= DISTINCT_CERTAINTY) & (n_items > 1),
            seed=int(rng.integers(2**62)),
        )
        reliability = model._scorer(
            calibration_sample(sample, _RELIABILITY_SAMPLE, rng), runtime
        ).reliability()
        if sample.n_examinees < exam.n_examinees and sample.n_answers < exam.n_answers:
            note = (
                f"The items were calibrated on a random {sample.n_examinees:,} of the {exam.n_examinees:,} "
                "examinees, and everyone is diagnosed. Set model.answers_per_item=null to calibrate on all."
            )
            record = replace(record, notes=(*record.notes, note))
        return replace(model, reliability=reliability), record

    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        return self._scorer(exam, runtime).diagnose(cells, self.tested)

    def slips(self, exam: Exam, method: str, runtime: Runtime) -> Slips:
        return self._scorer(exam, runtime).slips()

    def score_with_slips(self, exam: Exam, cells: Cells, runtime: Runtime) -> tuple[Diagnosis, Slips]:
        scorer, explained = self._scorer(exam, runtime), np.empty((exam.n_answers, 3))
        return scorer.diagnose(cells, self.tested, explained), scorer.as_slips(explained)

    @classmethod
    def simulate(cls, design: Exam, rng: np.random.Generator) -> Simulation:
        return believable_exam(design, rng)

    def replicate(self, design: Exam, rng: np.random.Generator) -> Floats:
        draw = rng.integers(self.spread.shape[1])
        items = Items(
            *(each[:, draw] for each in (self.discrimination, self.thresholds, self.slip, self.guess))
        )
        levels = draw_levels(design.n_examinees, self.spread[:, draw], rng)
        return draw_answers(design, levels, items, self._marks, rng)[0]

    def item_columns(self) -> Columns:
        """Difficulties and thresholds are levels: ratios of means, with the delta method's errors."""
        marks = self._marks
        columns: Columns = {}
        for name in ("slip", "guess", "discrimination"):
            draws = getattr(self, name).astype(float)
            columns |= {name: draws.mean(axis=1), f"{name}_se": draws.std(axis=1)}

        def add_level(name: str, logits: np.ndarray, applies: Mask) -> None:
            level = np.where(applies, logits.mean(axis=1) / columns["discrimination"], np.nan)
            error = (logits - level[:, None] * self.discrimination).std(axis=1) / columns["discrimination"]
            columns.update({name: level, f"{name}_se": error})

        intercepts = np.add.reduceat(self.thresholds, marks.starts[:-1]) / marks.counts[:, None]
        add_level("difficulty", intercepts, marks.counts > 0)
        for step in range(marks.counts.max() if marks.counts.max() > 1 else 0):
            logits = self.thresholds[marks.starts[:-1] + np.minimum(step, marks.counts - 1)]
            add_level(f"threshold_{step + 1}", logits, marks.counts > max(step, 1))
        return columns

    def skill_columns(self) -> Columns:
        spread = self.spread.astype(float)
        return {
            "reliability": self.reliability,
            "distinct": self.distinct,
            "spread": spread.mean(axis=1),
            "spread_se": spread.std(axis=1),
        }

    @property
    def _marks(self) -> Marks:
        return Marks(self.step_starts, self.step_values)

    def _scorer(self, exam: Exam, runtime: Runtime) -> Scorer:
        needs = skills_needed(exam.q_matrix)
        bank = Bank(
            self.discrimination,
            self.thresholds,
            self.slip,
            self.guess,
            self.spread,
            self.step_starts,
            self._marks.heights,
            np.cumsum([0, *needs.sum(axis=1)]).astype(np.int32),
            np.nonzero(needs)[1].astype(np.int32),
            rates(exam.subjective),
        )
        return Scorer(bank, self._marks, self.seed, exam, runtime)


def calibration_sample(exam: Exam, per_item: int | None, rng: np.random.Generator) -> Exam:
    """Examinees in random order until every item has about `per_item` answers, or else all of them.

    The choice ignores the scores, so the sample is a fair one.
    """
    fewest = exam.answers_per_item[exam.answers_per_item > 0].min(initial=exam.n_answers)
    if per_item is None or fewest <= per_item:
        return exam
    chosen = rng.permutation(exam.n_examinees)[: math.ceil(exam.n_examinees * per_item / fewest)]
    return exam.with_examinees(np.sort(chosen))
