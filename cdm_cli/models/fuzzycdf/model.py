"""The fitted model: draws of the slips, guesses and σ², and all that can be done with them."""

from dataclasses import dataclass
from functools import partial
from typing import ClassVar, Self

import numpy as np

from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Floats, Mask
from cdm_cli.models.contract import Columns, Diagnosis, FitRecord, Model, Runtime, Simulation, Slips
from cdm_cli.models.fuzzycdf import scoring
from cdm_cli.models.fuzzycdf.equations import ExamineePriors, Structure, expected_score, item_mastery
from cdm_cli.models.fuzzycdf.examinee_moves import LANES
from cdm_cli.models.fuzzycdf.sampler import Chain, Layout
from cdm_cli.models.fuzzycdf.settings import Settings
from cdm_cli.models.sampling.chains import VARIANCE, Plan, run_chains, spread_evenly
from cdm_cli.models.slip_posterior import coherent_slips, paper_slips, where_possible

_BURN_IN = 500
# The cap on sweeps after burn-in is this many answers' worth, within these bounds.
_ANSWERS_SWEPT, _CAP_RANGE = 2_000_000_000, (2_000, 20_000)
_PAPERS_PRIORS = np.array([[0.0, 1.0]] * 3)


@dataclass(frozen=True, eq=False)
class FuzzyCDF(Model):
    settings_type = Settings
    estimate_meaning = (
        "the degree to which the examinee has mastered the skill, from 0 (not at all) to 1 (fully), "
        "judged from their answers on it and from their general ability"
    )
    slip_methods: ClassVar[tuple[str, ...]] = ("posterior", "paper")

    slip_draws: np.ndarray  # [item, draw], float32
    guess_draws: np.ndarray  # [item, draw]
    variance_draws: np.ndarray  # [draw]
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
        plan = Plan(
            method="Markov chain Monte Carlo (Metropolis-Hastings and slice sampling within Gibbs)",
            names=[VARIANCE, *(f"{kind}[{item}]" for item in exam.items for kind in ("slip", "guess"))],
            n_global=1,
            n_answers=exam.n_answers,
            burn_in=_BURN_IN,
            cap=int(np.clip(_ANSWERS_SWEPT // max(exam.n_answers, 1), *_CAP_RANGE)),
        )
        start = partial(Chain, Layout.of(exam, structure), structure, settings.priors)
        draws, record = run_chains(start, plan, settings, rng, runtime)
        mean, sd = draws.mean(axis=(0, 1), dtype=float), draws.std(axis=(0, 1), dtype=float)
        stored = spread_evenly(draws, LANES).T
        model = cls(
            slip_draws=stored[1::2].copy(),
            guess_draws=stored[2::2].copy(),
            variance_draws=stored[0].copy(),
            slip=mean[1::2],
            slip_se=sd[1::2],
            guess=mean[2::2],
            guess_se=sd[2::2],
            variance=float(mean[0]),
            examinee_priors=settings.priors.of_examinees(),
            prediction=settings.prediction,
            scoring_key=int(rng.integers(2**63)),
        )
        return model, record

    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        posterior = self._posterior(exam, cells, runtime)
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
            mastery, _, p_slip, p_guess = posterior.cells.astype(float)
            return where_possible(mastery, p_slip, p_guess, exam.score)
        mastery, item = self._point_mastery(posterior, exam, exam.cells), exam.item
        return paper_slips(
            mastery, self.slip[item], self.guess[item], exam.score, exam.subjective[item], self.variance
        )

    @classmethod
    def simulate(cls, design: Exam, rng: np.random.Generator) -> Simulation:
        slip = rng.uniform(0.05, np.where(design.subjective, 0.3, 0.25))
        guess = np.where(design.subjective, *rng.uniform([[0], [0.05]], [[0.1], [0.3]], (2, design.n_items)))
        return _sit(design, _PAPERS_PRIORS, slip, guess, 0.15**2, np.ones(design.n_items, bool), rng)

    def replicate(self, design: Exam, rng: np.random.Generator) -> Floats:
        draw = rng.integers(len(self.variance_draws))
        parameters = self.slip_draws[:, draw], self.guess_draws[:, draw], self.variance_draws[draw]
        return _sit(design, self.examinee_priors, *parameters, design.max_score > 1, rng).score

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


def _sit(
    design: Exam,
    priors: Floats,
    slip: Floats,
    guess: Floats,
    variance: float,
    whole_marks: Mask,
    rng: np.random.Generator,
) -> Simulation:
    """Fresh examinees answer the design's cells. Eq. 6 is cut to 0..1, and rounded where marks are whole."""
    structure = Structure.of(design)
    proficiency = ExamineePriors.of(priors).draw_proficiency(design.n_examinees, structure.n_skills, rng)
    mastery = item_mastery(proficiency, structure, design.cells)
    slip, guess = slip[design.item], guess[design.item]
    mastered = rng.random(design.n_answers) < mastery
    right = rng.random(design.n_answers) < np.where(mastered, 1 - slip, guess)
    score, slipped = right.astype(float), mastered & ~right

    partial_credit = design.subjective[design.item]
    item, terms = design.item[partial_credit], [each[partial_credit] for each in (mastery, slip, guess)]
    share = rng.normal(expected_score(*terms), np.sqrt(variance)).clip(0, 1)
    most = design.max_score[item]
    share = np.where(whole_marks[item], np.minimum(np.round(share * most), np.floor(most)) / most, share)
    score[partial_credit] = share
    slipped[partial_credit] = rng.random(len(item)) < coherent_slips(*terms, share).p_slip
    return Simulation(score, slipped, proficiency[:, : design.n_skills])
