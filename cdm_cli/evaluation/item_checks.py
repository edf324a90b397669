"""Checks of the items against the answers, and against copies of the exam simulated from a fitted model."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtri

from cdm_cli.exam import Exam, Floats, Mask
from cdm_cli.models.contract import Replicates, Runtime

COPIES = 100
MOST_ANSWERS = 100_000  # a larger exam is checked on a sample of its examinees
MOST_PAIRED_ITEMS = 100  # SRMSR is taken over the items with the most answers
FEWEST_ANSWERS = 10  # for an item, or a pair of items, to be judged
ABILITY_GROUPS = 5
NOTABLE_GAP = 0.05  # with thousands of examinees, far smaller misfit is significant


def rest_scores(exam: Exam) -> Floats:
    """For each answer, how far above the item means the examinee's other answers lie."""
    centred = exam.score - exam.item_means()[exam.item]
    total = np.bincount(exam.examinee, centred, exam.n_examinees)
    return (total[exam.examinee] - centred) / np.maximum(exam.answers_per_examinee - 1, 1)[exam.examinee]


def correlations_by_item(exam: Exam, first: Floats, second: Floats) -> Floats:
    """Pearson's correlation of two [answer] arrays within each item; NaN where either does not vary."""

    def mean(values: Floats) -> Floats:
        return np.bincount(exam.item, values, exam.n_items) / np.maximum(exam.answers_per_item, 1)

    first, second = first - mean(first)[exam.item], second - mean(second)[exam.item]
    spreads = np.sqrt([mean(first**2), mean(second**2)])
    return mean(first * second) / np.where(spreads > 1e-12, spreads, np.nan).prod(axis=0)


def rest_correlations(exam: Exam) -> Floats:
    return correlations_by_item(exam, exam.score, rest_scores(exam))


def reversed_items(exam: Exam, rest_correlation: Floats) -> Mask:
    """Items on which weak examinees do significantly better than strong ones, as under a wrong key."""
    level = 0.05 * min(1, 40 / exam.n_items)  # or a large bank would have many by chance
    fisher_z = np.arctanh(rest_correlation * (1 - 1e-9)) * np.sqrt(np.maximum(exam.answers_per_item - 3, 0))
    return (fisher_z < ndtri(level)) & (exam.answers_per_item >= FEWEST_ANSWERS)


def constant_items(exam: Exam) -> Mask:
    """Items on which several examinees all got the same score."""
    differs = np.abs(exam.score - exam.item_means()[exam.item]) > 1e-9
    return (np.bincount(exam.item, differs, exam.n_items) == 0) & (exam.answers_per_item > 1)


@dataclass(frozen=True)
class ModelFit:
    srmsr: float | None  # root mean square gap between observed and expected item correlations
    srmsr_by_chance: float | None  # its mean over exams that truly come from the model
    gap: Floats  # [item], root mean square gap between observed and expected scores by ability group
    p_value: Floats  # [item], the share of copies with as large a gap
    misfits: Mask  # [item]; one exam in 20 that truly comes from the model has any


def check_model_fit(model: Replicates, exam: Exam, rng: np.random.Generator, runtime: Runtime) -> ModelFit:
    """A posterior predictive check. Row 0 of each statistic is the exam, and the others are its copies."""
    if exam.n_answers > MOST_ANSWERS:
        count = max(1, exam.n_examinees * MOST_ANSWERS // exam.n_answers)
        exam = exam.with_examinees(rng.choice(exam.n_examinees, count, replace=False))

    def statistics(copy_rng: np.random.Generator | None) -> tuple[Floats, Floats]:
        copy = exam if copy_rng is None else replace(exam, score=model.replicate(exam, copy_rng))
        return _scores_by_ability(copy), _item_correlations(copy)

    runtime.progress("Checking the fit", 0, None)
    curves, correlations = map(
        np.array, zip(*runtime.map(statistics, [None, *rng.spawn(COPIES)]), strict=True)
    )
    gaps = np.sqrt(np.mean((curves - curves[1:].mean(axis=0)) ** 2, axis=2))
    judged = np.where(exam.answers_per_item >= FEWEST_ANSWERS, 1, np.nan)
    # An item must stand out against the worst item of each copy, or long exams would be flagged by chance.
    excess = np.nan_to_num(judged * gaps / np.maximum(gaps[1:].mean(axis=0), 1e-9))
    misfits = (excess[0] > np.quantile(excess[1:].max(axis=1), 0.95)) & (gaps[0] >= NOTABLE_GAP)
    return ModelFit(
        *_srmsr(correlations), judged * gaps[0], judged * np.mean(gaps >= gaps[0], axis=0), misfits
    )


def _scores_by_ability(exam: Exam) -> Floats:
    """[item, group]: the mean score in equal groups of those who answered, from weakest to strongest."""
    order = np.argsort(exam.item + rest_scores(exam).round(9) / 4, kind="stable")
    item, counts = exam.item[order], exam.answers_per_item
    rank = np.arange(exam.n_answers) - (np.cumsum(counts) - counts)[item]
    group, size = item * ABILITY_GROUPS + rank * ABILITY_GROUPS // counts[item], exam.n_items * ABILITY_GROUPS
    means = np.bincount(group, exam.score[order], size) / np.maximum(np.bincount(group, minlength=size), 1)
    return means.reshape(exam.n_items, ABILITY_GROUPS)


def _item_correlations(exam: Exam) -> Floats:
    """[pair of items], over those who answered both; NaN where too few did or a score does not vary."""
    items = np.argsort(-exam.answers_per_item, kind="stable")[:MOST_PAIRED_ITEMS]
    column = np.full(exam.n_items, -1)
    column[items] = np.arange(len(items))
    scores, answered = np.zeros((2, exam.n_examinees, len(items) + 1))  # the last column takes other items
    scores[exam.examinee, column[exam.item]], answered[exam.examinee, column[exam.item]] = exam.score, 1
    both, sums = answered.T @ answered, scores.T @ answered
    variation = both * ((scores**2).T @ answered) - sums**2
    defined = (both >= FEWEST_ANSWERS) & (variation > 1e-6) & (variation.T > 1e-6)
    spread = np.sqrt(np.where(defined, variation * variation.T, np.nan))
    return ((both * (scores.T @ scores) - sums * sums.T) / spread)[np.triu_indices(len(items), 1)]


def _srmsr(correlations: Floats) -> tuple[float | None, float | None]:
    defined = ~np.isnan(correlations)
    correlations = correlations[:, defined[0] & (defined[1:].mean(axis=0) > 0.5)]
    if not correlations.size:
        return None, None
    squares = (correlations - np.nanmean(correlations[1:], axis=0)) ** 2
    return float(np.sqrt(squares[0].mean())), float(np.sqrt(np.nanmean(squares[1:])))
