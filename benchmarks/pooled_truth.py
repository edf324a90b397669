"""Whether the pooled model recovers simulated truth, also from models other than its own."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy.special import expit
from scipy.stats import spearmanr

from benchmarks.commands import print_markdown
from cdm_cli.config import model_settings
from cdm_cli.evaluation.trust import CONFIDENT
from cdm_cli.exam import Exam, Floats
from cdm_cli.models.contract import Columns, Runtime
from cdm_cli.models.fuzzycdf_pooled import PooledFuzzyCDF
from cdm_cli.models.fuzzycdf_pooled.layout import gap_centres, shift_weights
from cdm_cli.models.fuzzycdf_pooled.parameters import natural_items
from cdm_cli.models.fuzzycdf_pooled.settings import (
    GAP_DOUBT,
    SKILL_SPREAD_CEILING,
    SKILL_SPREAD_FREEDOM,
    SPREAD_DOUBT,
)
from cdm_cli.models.fuzzycdf_pooled.simulation import sit_exam, whole_marks

# Scores the cells of a design, and gives the truth [examinee, skill].
Source = Callable[[Exam, np.random.Generator], tuple[Floats, Floats]]


def design(examinees: int, items: int, skills: int, rng: np.random.Generator, graded: bool = False) -> Exam:
    """Every item needs one skill, and about a third need a second."""
    q_matrix = np.eye(skills, dtype=bool)[np.arange(items) % skills]
    q_matrix[np.arange(items), rng.integers(skills, size=items)] |= rng.random(items) < 0.4
    marks = np.where(graded & (np.arange(items) % 5 == 4), 4, 1)
    return Exam.from_matrix(np.zeros((examinees, items)), q_matrix, marks > 1, marks)


def compensatory(correlation: float) -> Source:
    def source(exam: Exam, rng: np.random.Generator) -> tuple[Floats, Floats]:
        general, own = (
            rng.normal(size=(exam.n_examinees, 1)),
            rng.normal(size=(exam.n_examinees, exam.n_skills)),
        )
        skills = correlation**0.5 * general + (1 - correlation) ** 0.5 * own
        level = skills @ (exam.q_matrix.T / exam.q_matrix.sum(axis=1))
        chance = expit(rng.uniform(1, 2.2, exam.n_items) * (level - rng.normal(0, 0.8, exam.n_items)))
        return (rng.random(chance.shape) < chance).ravel() * 1.0, skills

    return source


def dina(exam: Exam, rng: np.random.Generator) -> tuple[Floats, Floats]:
    mastered = rng.normal(size=(exam.n_examinees, 1)) + rng.normal(size=(exam.n_examinees, exam.n_skills)) > 0
    slip, guess = rng.uniform(0.05, 0.25, (2, exam.n_items))
    chance = np.where(~mastered @ exam.q_matrix.T, guess, 1 - slip)
    return (rng.random(chance.shape) < chance).ravel() * 1.0, mastered * 1.0


def simulator(exam: Exam, rng: np.random.Generator) -> tuple[Floats, Floats]:
    made = PooledFuzzyCDF.simulate(exam, rng)
    return made.score, made.proficiency


def prior(exam: Exam, rng: np.random.Generator) -> tuple[Floats, Floats]:
    priors, marks = model_settings("fuzzycdf_pooled").priors, whole_marks(exam)
    centre, doubt, log_spread = priors.table()[:, :, None]
    unbounded = rng.normal(
        rng.normal(centre, doubt), np.exp(rng.normal(log_spread, SPREAD_DOUBT)), (4, exam.n_items)
    )
    unbounded[1] += shift_weights(exam.q_matrix) @ rng.normal(size=exam.n_skills)
    items = natural_items(unbounded, rng.normal(gap_centres(marks), GAP_DOUBT), exam.subjective, marks)
    while True:
        scale = priors.skill_spread * np.sqrt(SKILL_SPREAD_FREEDOM / rng.chisquare(SKILL_SPREAD_FREEDOM))
        spreads = np.abs(rng.normal(0, scale, exam.n_skills))
        if np.sum((spreads / SKILL_SPREAD_CEILING) ** 4) < rng.exponential():
            made = sit_exam(exam, items, marks, spreads, rng)
            return made.score, made.proficiency


class Trial(NamedTuple):
    exam: Exam
    truth: Floats
    model: PooledFuzzyCDF
    found: Columns


def trials(
    source: Source, shape: tuple[int, int, int], count: int, graded: bool = False, **settings: Any
) -> list[Trial]:
    def trial(seed: int) -> Trial:
        rng = np.random.default_rng(seed)
        exam = design(*shape, rng, graded)
        score, truth = source(exam, rng)
        exam = replace(exam, score=score)
        model, _ = PooledFuzzyCDF.fit(exam, model_settings("fuzzycdf_pooled", **settings), rng, Runtime())
        return Trial(exam, truth, model, model.score(exam, exam.cells, Runtime()).proficiency)

    return Runtime(2).map(trial, range(count))


def rank_correlations(results: list[Trial]) -> Floats:
    """[(estimate, subscore, total), skill]: Spearman's with the truth, averaged over the exams."""

    def of(trial: Trial) -> list[list[float]]:
        scores, q_matrix = trial.exam.to_matrix(), trial.exam.q_matrix
        rivals = trial.found["estimate"], scores @ q_matrix, scores @ np.ones(q_matrix.shape)
        return [
            [spearmanr(*pair).statistic for pair in zip(each.T, trial.truth.T, strict=True)]
            for each in rivals
        ]

    return np.mean([of(trial) for trial in results], axis=0)


def coverage(results: list[Trial]) -> float:
    return float(np.mean([(t.found["lower"] <= t.truth) & (t.truth <= t.found["upper"]) for t in results]))


def share_flagged(results: list[Trial]) -> float:
    return float(
        np.mean([np.fmax(t.found["p_strength"], t.found["p_weakness"]) >= CONFIDENT for t in results])
    )


def share_distinct(results: list[Trial]) -> float:
    return float(np.mean([trial.model.distinct for trial in results]))


SOURCES = {
    "compensatory, skills correlate 0.3": compensatory(0.3),
    "compensatory, 0.8": compensatory(0.8),
    "DINA": dina,
    "one ability": compensatory(1),
}


def ranking_rows() -> Iterator[list[str]]:
    for name, source in SOURCES.items():
        for examinees in (30, 300):
            results = trials(source, (examinees, 24, 4), 20)
            by_skill = rank_correlations(results)
            lead = (by_skill[0] - by_skill[1:].max(axis=0)).min()
            correlations = *(f"{each:.3f}" for each in by_skill.mean(axis=1)), f"{lead:+.3f}"
            yield [
                name,
                str(examinees),
                *correlations,
                f"{share_distinct(results):.0%}",
                f"{share_flagged(results):.1%}",
            ]


def coverage_rows() -> Iterator[list[str]]:
    for name, source in {"the prior": prior, "`cdm simulate`": simulator}.items():
        for shape, count in (((30, 10, 3), 200), ((300, 24, 4), 20)):
            yield [
                name,
                f"{count} of {shape[0]} × {shape[1]}",
                f"{coverage(trials(source, shape, count, True)):.1%}",
            ]


def main() -> None:
    header = [
        "truth",
        "examinees",
        "estimate",
        "subscore",
        "total",
        "least lead",
        "skills `distinct`",
        "flagged",
    ]
    print_markdown(header, ranking_rows())
    print_markdown(["exams drawn from", "exams", "90% intervals cover"], coverage_rows())


if __name__ == "__main__":
    main()
