"""The fitted IRT model: fitting, scoring and replication."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Floats, Indices
from cdm_cli.models.contract import Columns, Diagnosis, FitRecord, Model, Runtime
from cdm_cli.models.irt.answers import answer_blocks, posterior_means
from cdm_cli.models.irt.curves import Curves, ability_grid
from cdm_cli.models.irt.likelihood import Likelihood
from cdm_cli.models.irt.standard_errors import nonzero, standard_errors
from cdm_cli.models.marginal.blocks import map_blocks
from cdm_cli.models.marginal.covariance import ITEM_BY_ITEM_NOTE, can_be_joint
from cdm_cli.models.marginal.em import EMSettings, maximise
from cdm_cli.models.marginal.levels import Levels

KINDS = {"rasch": "Rasch", "2pl": "2PL", "3pl": "3PL"}
RUNAWAY = 12  # a slope or an intercept beyond this is on its way to infinity


@dataclass
class Settings(EMSettings):
    kind: str
    partial_credit: str
    nodes: int | None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(self.kind in KINDS, f"model.kind must be rasch, 2pl or 3pl, not '{self.kind}'.")
        require(
            self.partial_credit in ("graded", "wrong"),
            f"model.partial_credit must be graded or wrong, not '{self.partial_credit}'.",
        )
        require(
            self.nodes is None or 11 <= self.nodes <= 1001,
            f"model.nodes must be from 11 to 1001, not {self.nodes}.",
        )


@dataclass(frozen=True, eq=False)
class IRT(Model):
    settings_type = Settings
    needs_q_matrix = False

    kind: str
    full_marks_only: bool
    n_nodes: int
    level_item: Indices  # [level]
    level_score: Floats  # [level]
    slope: Floats  # [item], on a standard normal ability
    intercept: Floats  # [level]
    guess: Floats  # [item]
    slope_se: Floats  # [item]
    threshold_se: Floats  # [level]
    guess_se: Floats  # [item]

    @classmethod
    def fit(
        cls, exam: Exam, settings: Settings, rng: np.random.Generator, runtime: Runtime
    ) -> tuple[Self, FitRecord]:
        full_marks_only = settings.partial_credit == "wrong"
        n_nodes = settings.nodes or _nodes_for(exam)
        likelihood = Likelihood(exam, settings.kind, full_marks_only, n_nodes, settings.penalty, runtime)
        ascent = maximise(likelihood.e_step, likelihood.start(), 2.0, exam, settings, runtime)
        curves, levels = likelihood.curves(ascent.parameters), likelihood.levels

        joint = can_be_joint(exam, likelihood.size)
        errors = standard_errors(likelihood, ascent.parameters, settings.kind == "rasch", joint)
        answered = exam.answers_per_item > 0
        model = cls(
            kind=settings.kind,
            full_marks_only=full_marks_only,
            n_nodes=n_nodes,
            level_item=levels.item,
            level_score=levels.score,
            slope=curves.slope,
            intercept=curves.intercept,
            guess=curves.guess,
            slope_se=np.where(answered, errors.slope, np.nan),
            threshold_se=np.where(answered[levels.item], errors.threshold, np.nan),
            guess_se=np.where(answered, errors.guess, np.nan),
        )

        notes = [] if joint else [ITEM_BY_ITEM_NOTE]
        if not settings.penalty and max(abs(curves.slope).max(), abs(curves.intercept).max()) > RUNAWAY:
            notes.append("Some items have no finite estimate with model.penalty=0: leave the penalty on.")
        graded = " with graded items" if len(levels) > 2 * exam.n_items else ""
        method = f"{KINDS[settings.kind]}{graded}, by accelerated EM on {n_nodes} abilities"
        in_use = np.concatenate([at[answered[levels.item]] for at in likelihood.by_level])
        return model, ascent.record(method, exam, len(np.unique(in_use[in_use >= 0])), notes)

    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        curves, (nodes, log_prior) = self._curves(), ability_grid(self.n_nodes)
        log_chance = np.log(curves.chance)
        blocks = answer_blocks(exam, curves.levels, self.full_marks_only)
        posterior = np.concatenate(
            map_blocks(lambda block: block.posterior(log_chance, log_prior)[0], blocks, runtime)
        )
        expected = curves.levels.sum_by_item(curves.chance * self.level_score[:, None])
        predicted = posterior_means(posterior, cells.examinee, expected, cells.item)
        return Diagnosis(predicted=np.clip(predicted, 0, 1), ability=posterior @ nodes * self._ability_sd)

    def replicate(self, design: Exam, rng: np.random.Generator) -> Floats:
        curves, (_, log_prior) = self._curves(), ability_grid(self.n_nodes)
        node = rng.choice(self.n_nodes, design.n_examinees, p=np.exp(log_prior))
        return curves.levels.draw(curves.chance, design.item, node[design.examinee], rng)

    def item_columns(self) -> Columns:
        levels = Levels(self.level_item, self.level_score)
        discrimination = np.ones_like(self.slope) if self.kind == "rasch" else self.slope
        threshold = -self.intercept / nonzero(discrimination)[levels.item]
        n_thresholds = levels.highest - levels.lowest

        def thresholds(name: str, rank: int, items: np.ndarray) -> Columns:
            level = np.minimum(levels.lowest + rank, levels.highest)
            return {
                name: np.where(items, threshold[level], np.nan),
                f"{name}_se": np.where(items, self.threshold_se[level], np.nan),
            }

        columns = {"discrimination": discrimination}
        if self.kind != "rasch":
            columns["discrimination_se"] = self.slope_se
        columns |= thresholds("difficulty", 1, n_thresholds == 1)
        if self.kind == "3pl":
            columns |= {"guess": np.where(self.guess > 0, self.guess, np.nan), "guess_se": self.guess_se}
        for rank in range(1, n_thresholds.max() + 1):
            if (graded := n_thresholds >= max(2, rank)).any():
                columns |= thresholds(f"threshold_{rank}", rank, graded)
        return columns

    @property
    def _ability_sd(self) -> float:
        """Rasch results are in logits: every discrimination is 1, and the shared slope is abilities' sd."""
        return float(self.slope[0]) if self.kind == "rasch" else 1.0

    def _curves(self) -> Curves:
        levels = Levels(self.level_item, self.level_score)
        return Curves(levels, self.slope, self.intercept, self.guess, ability_grid(self.n_nodes)[0])


def _nodes_for(exam: Exam) -> int:
    """Posteriors narrow with the root of the number of answers, and the grid must keep up with them."""
    long_row = np.quantile(exam.answers_per_examinee, 0.9)
    return 2 * int(np.clip(3.5 * np.sqrt(long_row), 30, 150)) + 1
