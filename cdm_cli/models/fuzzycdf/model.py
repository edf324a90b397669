"""The fitted model: draws of the slips, guesses and σ², and all that can be done with them."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np

from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Floats
from cdm_cli.models.contract import Columns, Diagnosis, FitRecord, Model, Runtime, Simulation, Slips
from cdm_cli.models.fuzzycdf import scoring
from cdm_cli.models.fuzzycdf.equations import ExamineePriors, Structure, expected_score, item_mastery
from cdm_cli.models.fuzzycdf.examinee_moves import LANES
from cdm_cli.models.fuzzycdf.sampler import Chain, Layout
from cdm_cli.models.fuzzycdf.settings import Settings
from cdm_cli.models.fuzzycdf.simulation import made_up_exam, sit
from cdm_cli.models.sampling.chains import VARIANCE, Plan, run_chains, spread_evenly
from cdm_cli.models.slip_posterior import paper_slips, where_possible

_BURN_IN = 500
# The cap on sweeps after burn-in: this much work, in units of `Layout.cost`, within these bounds.
_WORK_PER_CHAIN, _CAP_RANGE = 400_000_000, (1_500, 20_000)


@dataclass(frozen=True, eq=False)
class FuzzyCDF(Model):
    settings_type = Settings
    estimate_meaning = (
        "the degree to which the examinee has mastered the skill, from not at all to fully, "
        "judged from their answers on it and from their general ability"
    )
    slip_methods: ClassVar[tuple[str, ...]] = ("posterior", "paper")

    slip_draws: np.ndarray  # [item, draw], float32
    guess_draws: np.ndarray  # [item, draw]
    variance_draws: np.ndarray  # [draw]; 1, and unused, without subjective items
    # Means and standard deviations, from many more draws than are stored.
    slip: Floats  # [item]
    slip_se: Floats
    guess: Floats
    guess_se: Floats
    variance: float
    examinee_priors: Floats  # [(θ, log a, b), (mean, sd)]
    prediction: str
    scoring_key: int  # fixes the random numbers that examinees share

    @classmethod
    def fit(
        cls, exam: Exam, settings: Settings, rng: np.random.Generator, runtime: Runtime
    ) -> tuple[Self, FitRecord]:
        structure = Structure.of(exam)
        layout = Layout.of(exam, structure)
        variance = [VARIANCE] if exam.subjective.any() else []
        plan = Plan(
            method="Markov chain Monte Carlo (Metropolis-Hastings and slice sampling within Gibbs)",
            names=variance + [f"{kind}[{item}]" for item in exam.items for kind in ("slip", "guess")],
            n_global=len(variance),
            n_answers=layout.cost,
            burn_in=_BURN_IN,
            cap=int(np.clip(_WORK_PER_CHAIN // layout.cost, *_CAP_RANGE)),
        )
        start = partial(Chain, layout, structure, settings.priors)
        draws, record = run_chains(start, plan, settings, rng, runtime)
        mean, sd = draws.mean(axis=(0, 1), dtype=float), draws.std(axis=(0, 1), dtype=float)
        stored = _representative(draws, LANES).T
        slips, guesses = slice(len(variance), None, 2), slice(len(variance) + 1, None, 2)
        model = cls(
            slip_draws=stored[slips].copy(),
            guess_draws=stored[guesses].copy(),
            variance_draws=stored[0].copy() if variance else np.ones(LANES, np.float32),
            slip=mean[slips],
            slip_se=sd[slips],
            guess=mean[guesses],
            guess_se=sd[guesses],
            variance=float(mean[0]) if variance else 1.0,
            examinee_priors=settings.priors.of_examinees(),
            prediction=settings.prediction,
            scoring_key=int(rng.integers(2**63)),
        )
        return model, record

    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        return self._diagnosis(self._posterior(exam, cells, runtime), exam, cells)

    def score_with_slips(self, exam: Exam, cells: Cells, runtime: Runtime) -> tuple[Diagnosis, Slips]:
        both = self._posterior(exam, Cells(*np.hstack([cells, exam.cells])), runtime)
        asked, answered = np.split(both.cells, [len(cells.item)], axis=1)
        return self._diagnosis(both._replace(cells=asked), exam, cells), _posterior_slips(answered, exam)

    def _diagnosis(self, posterior: scoring.Posterior, exam: Exam, cells: Cells) -> Diagnosis:
        predicted = posterior.cells[1].astype(float)
        if self.prediction == "plug_in":
            mastery = self._point_mastery(posterior, exam, cells)
            predicted = expected_score(mastery, self.slip[cells.item], self.guess[cells.item])
        named = posterior.skills[:3, :, : exam.n_skills].astype(float)
        return Diagnosis(
            predicted, posterior.ability, dict(zip(("estimate", "lower", "upper"), named, strict=True))
        )

    def item_columns(self) -> Columns:
        return {"slip": self.slip, "slip_se": self.slip_se, "guess": self.guess, "guess_se": self.guess_se}

    def slips(self, exam: Exam, method: str, runtime: Runtime) -> Slips:
        require(method in self.slip_methods, f"Choose a method from: {', '.join(self.slip_methods)}.")
        posterior = self._posterior(exam, exam.cells, runtime)
        if method == "posterior":
            return _posterior_slips(posterior.cells, exam)
        mastery, item = self._point_mastery(posterior, exam, exam.cells), exam.item
        return paper_slips(
            mastery, self.slip[item], self.guess[item], exam.score, exam.subjective[item], self.variance
        )

    @classmethod
    def simulate(cls, design: Exam, rng: np.random.Generator) -> Simulation:
        return made_up_exam(design, rng)

    def replicate(self, design: Exam, rng: np.random.Generator) -> Floats:
        draw = rng.integers(len(self.variance_draws))
        parameters = self.slip_draws[:, draw], self.guess_draws[:, draw], self.variance_draws[draw]
        return sit(design, self.examinee_priors, *parameters, design.max_score > 1, rng).score

    def _posterior(self, exam: Exam, cells: Cells, runtime: Runtime) -> scoring.Posterior:
        arrays = self.slip_draws, self.guess_draws, (2 * self.variance_draws) ** -0.5
        draws = scoring.ItemDraws(*(np.ascontiguousarray(each, np.float32) for each in arrays))
        return scoring.posterior(
            exam, cells, draws, ExamineePriors.of(self.examinee_priors), self.scoring_key, runtime
        )

    def _point_mastery(self, posterior: scoring.Posterior, exam: Exam, cells: Cells) -> Floats:
        if self.prediction == "plug_in":
            return item_mastery(posterior.skills[3], Structure.of(exam), cells)
        return posterior.cells[0].astype(float)


def _posterior_slips(means: np.ndarray, exam: Exam) -> Slips:
    mastery, _, p_slip, p_guess = means.astype(float)
    return where_possible(mastery, p_slip, p_guess, exam.score)


def _representative(draws: np.ndarray, count: int) -> np.ndarray:
    """A few draws [draw, parameter], each moved to the quantile that its rank stands for among all of them.

    This keeps how the parameters vary together, and takes the luck of thinning out of each one's spread.
    """
    ranks = spread_evenly(draws, count).argsort(axis=0, kind="stable").argsort(axis=0)
    quantiles = spread_evenly(np.sort(draws.reshape(1, -1, draws.shape[2]), axis=1), count)
    return np.take_along_axis(quantiles, ranks, axis=0)
