"""The fitted DINA model: fitting, scoring, slips and replication."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit

from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Floats, Indices, Mask
from cdm_cli.models.contract import Columns, Diagnosis, FitRecord, Model, Runtime, Simulation, Slips
from cdm_cli.models.dina.evidence import Block, Population, evidence_blocks, group_items, outcome_logs
from cdm_cli.models.dina.likelihood import Likelihood
from cdm_cli.models.dina.partial_credit import shortfall_chances
from cdm_cli.models.dina.patterns import MAX_SKILLS, FreeWeights
from cdm_cli.models.dina.simulation import simulate
from cdm_cli.models.dina.standard_errors import standard_errors
from cdm_cli.models.marginal.blocks import map_blocks
from cdm_cli.models.marginal.covariance import ITEM_BY_ITEM_NOTE
from cdm_cli.models.marginal.em import EMSettings, maximise
from cdm_cli.models.marginal.levels import Levels
from cdm_cli.models.slip_posterior import coherent_slips, paper_slips

MAX_PATTERNS = 2**14


@dataclass
class Settings(EMSettings):
    partial_credit: str
    max_patterns: int

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.partial_credit in ("expected", "wrong"),
            f"model.partial_credit must be expected or wrong, not '{self.partial_credit}'.",
        )
        require(
            0 <= self.max_patterns <= MAX_PATTERNS,
            f"model.max_patterns must be from 0 to {MAX_PATTERNS}, not {self.max_patterns}.",
        )


@dataclass(frozen=True, eq=False)
class DINA(Model):
    settings_type = Settings
    estimate_meaning = "the probability that the examinee has mastered the skill"
    slip_methods = ("posterior", "paper")

    q_matrix: Mask  # [item, skill]
    higher_order: bool
    population: Floats  # the parameters of `FreeWeights` or of `HigherOrder`
    slip: Floats  # [item]
    guess: Floats  # [item]
    slip_se: Floats  # [item]
    guess_se: Floats  # [item]
    level_item: Indices  # [level]
    level_score: Floats  # [level]
    shortfall: Floats  # [level, state]: each score's chance short of full marks, without and with mastery
    variance: float  # of subjective scores about their expectation; only the paper's slip equations use it

    @classmethod
    def fit(
        cls, exam: Exam, settings: Settings, rng: np.random.Generator, runtime: Runtime
    ) -> tuple[Self, FitRecord]:
        needs, group = group_items(exam.q_matrix)
        population = _population(needs, exam.n_items, settings.max_patterns)
        likelihood = Likelihood(exam, group, population, settings.penalty, runtime)
        ascent = maximise(likelihood.e_step, likelihood.start(), 0.3, exam, settings, runtime)
        slip, guess, parameters = likelihood.unpack(ascent.parameters)
        slip_se, guess_se, joint = standard_errors(likelihood, ascent.parameters)

        mastery = _answer_mastery(population, parameters, likelihood.blocks, slip, guess, runtime)
        levels = Levels.seen_in(exam, exam.subjective & (settings.partial_credit != "wrong"), always=(0, 1))
        model = cls(
            q_matrix=exam.q_matrix.copy(),
            higher_order=not isinstance(population, FreeWeights),
            population=parameters,
            slip=slip,
            guess=guess,
            slip_se=slip_se,
            guess_se=guess_se,
            level_item=levels.item,
            level_score=levels.score,
            shortfall=shortfall_chances(exam, levels, mastery),
            variance=1.0,
        )
        if (written := exam.subjective[exam.item]).any():
            residual = exam.score[written] - model._expected_score(mastery[written], exam.item[written])
            model = replace(model, variance=max(float(np.mean(residual**2)), 1e-4))

        notes = model._notes(exam, settings) + ([] if joint else [ITEM_BY_ITEM_NOTE])
        n_parameters = 2 * int(np.count_nonzero(exam.answers_per_item)) + population.n_parameters
        return model, ascent.record(f"accelerated EM; {population.method}", exam, n_parameters, notes)

    def score(self, exam: Exam, cells: Cells, runtime: Runtime) -> Diagnosis:
        population, needs, group = self._structure()
        log_ratio = outcome_logs(self.slip, self.guess)[1]
        predicted = np.empty(len(cells.item))

        def diagnose(block: Block) -> tuple[Floats, Mask]:
            evidence = block.outcomes @ log_ratio
            if len(block.cells):
                mastery = population.posterior(self.population, block, evidence).mastery[block.cell_entry]
                predicted[block.cells] = self._expected_score(mastery, cells.item[block.cells])
            estimate, decides = population.skills(self.population, block, evidence)
            tested = np.zeros(estimate.shape, bool)
            entry, skill = np.nonzero(needs[block.group] & block.answered[:, None])
            tested[block.examinee[entry], skill] = True
            return np.clip(estimate, 0, 1), ~tested | (decides < 0.5)

        blocks = evidence_blocks(exam, group, population.block_size, cells)
        estimate, cannot_tell = map(np.concatenate, zip(*map_blocks(diagnose, blocks, runtime), strict=True))
        return Diagnosis(predicted, proficiency={"estimate": estimate, "cannot_tell": cannot_tell})

    def score_with_slips(self, exam: Exam, cells: Cells, runtime: Runtime) -> tuple[Diagnosis, Slips]:
        return self.score(exam, cells, runtime), self.slips(exam, "posterior", runtime)

    def slips(self, exam: Exam, method: str, runtime: Runtime) -> Slips:
        require(method in self.slip_methods, f"The method must be posterior or paper, not '{method}'.")
        population, _, group = self._structure()
        blocks = evidence_blocks(exam, group, population.block_size)
        mastery = _answer_mastery(population, self.population, blocks, self.slip, self.guess, runtime)
        # Marks lost by a master and won by anyone else: on an objective item, its slip and its guess.
        won, kept = self._score_by_state()[exam.item].T
        if method == "paper":
            return paper_slips(mastery, 1 - kept, won, exam.score, exam.subjective[exam.item], self.variance)
        # Bayes' rule is about to count each answer, so take it out of its own mastery first.
        own_evidence = outcome_logs(self.slip, self.guess)[1][2 * exam.item + (exam.score == 1)]
        from_the_rest = expit(logit(mastery) - own_evidence)
        return replace(coherent_slips(from_the_rest, 1 - kept, won, exam.score), mastery=mastery)

    @classmethod
    def simulate(cls, design: Exam, rng: np.random.Generator) -> Simulation:
        return simulate(design, rng)

    def replicate(self, design: Exam, rng: np.random.Generator) -> Floats:
        population, _, group = self._structure()
        cells = Cells(design.examinee, group[design.item])
        mastered = population.draw_mastery(self.population, design.n_examinees, cells, rng)
        return self._levels().draw(self._level_chances(), design.item, mastered, rng)

    def item_columns(self) -> Columns:
        return {"slip": self.slip, "slip_se": self.slip_se, "guess": self.guess, "guess_se": self.guess_se}

    def _structure(self) -> tuple[Population, Mask, Indices]:
        needs, group = group_items(self.q_matrix)
        max_patterns = 0 if self.higher_order else len(self.population)
        return _population(needs, len(group), max_patterns), needs, group

    def _levels(self) -> Levels:
        return Levels(self.level_item, self.level_score)

    def _level_chances(self) -> Floats:
        """[level, state]"""
        full = np.column_stack([self.guess, 1 - self.slip])[self.level_item]
        return np.where(self.level_score[:, None] == 1, full, (1 - full) * self.shortfall)

    def _score_by_state(self) -> Floats:
        """[item, state]: the expected score without and with mastery."""
        return self._levels().sum_by_item(self._level_chances() * self.level_score[:, None])

    def _expected_score(self, mastery: Floats, item: Indices) -> Floats:
        without, with_mastery = self._score_by_state().T
        return np.clip(without[item] + mastery * (with_mastery - without)[item], 0, 1)

    def _notes(self, exam: Exam, settings: Settings) -> list[str]:
        notes = []
        if self.higher_order:
            notes.append(
                f"The Q-matrix has more than {settings.max_patterns:,} ideal patterns (model.max_patterns) "
                f"or {MAX_SKILLS} skills, so skills are tied to one general ability in place of free class "
                "weights. Where items need several skills, the likelihood is approximate."
            )
        backward = np.flatnonzero((self.guess > 1 - self.slip) & (exam.answers_per_item > 0))
        if len(backward):
            names = ", ".join(exam.items[i] for i in backward[:10]) + (" ..." if len(backward) > 10 else "")
            notes.append(
                f"Masters do worse than others on {len(backward):,} of the items ({names}): "
                "check their keys and their skills."
            )
        return notes


def _population(needs: Mask, n_items: int, max_patterns: int) -> Population:
    if free := FreeWeights.within(needs, n_items, max_patterns):
        return free
    from cdm_cli.models.dina.higher_order import HigherOrder  # loads numba

    return HigherOrder(needs)


def _answer_mastery(
    population: Population,
    parameters: Floats,
    blocks: list[Block],
    slip: Floats,
    guess: Floats,
    runtime: Runtime,
) -> Floats:
    """[answer]: the chance that the examinee has all of the item's skills, given all their answers."""
    log_ratio = outcome_logs(slip, guess)[1]

    def of_block(block: Block) -> Floats:
        return population.posterior(parameters, block, block.outcomes @ log_ratio).mastery[block.answer_entry]

    return np.clip(np.concatenate(map_blocks(of_block, blocks, runtime)), 0, 1)
