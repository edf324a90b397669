"""Prediction error, and how well proficiency ranks the answers."""

import numpy as np

from cdm_cli.exam import Exam, Floats

METRICS = ("rmse", "mae", "acc", "auc", "krc", "doa")
Metrics = dict[str, float | None]


def metrics(answers: Exam, predicted: Floats, estimate: Floats | None = None) -> Metrics:
    """All of METRICS for predictions [answer] and proficiency [examinee, skill]; None where undefined."""
    error = predicted - answers.score
    objective = ~answers.subjective[answers.item]
    right, chance = answers.score[objective] == 1, predicted[objective]
    krc, doa = (None, None) if estimate is None else _ranking_by_skill(answers, estimate)
    return {
        "rmse": float(np.sqrt(np.mean(error**2))),
        "mae": float(np.mean(np.abs(error))),
        "acc": float(np.mean((chance >= 0.5) == right)) if objective.any() else None,
        "auc": concordance(chance, right),
        "krc": krc,
        "doa": doa,
    }


def _ranking_by_skill(answers: Exam, estimate: Floats) -> tuple[float | None, float | None]:
    """KRC and DOA, each the mean over the skills for which it is defined."""
    krc, doa = [], []
    for skill in range(answers.n_skills):
        chosen = answers.q_matrix[:, skill][answers.item]
        proficiency, item = estimate[answers.examinee[chosen], skill], answers.item[chosen]
        level = np.unique(answers.score[chosen].round(9), return_inverse=True)[1]
        # For KRC the objective items are one pool. Marks on different subjective items do not compare.
        pool = np.where(answers.subjective[item], item + 1, 0)
        krc.append(concordance(proficiency, level, pool, _mark_weights(pool, level)))
        doa.append(concordance(proficiency, level, item))
    return _mean_of_defined(krc), _mean_of_defined(doa)


def _mark_weights(pool: np.ndarray, level: np.ndarray) -> Floats:
    """Weights under which a pool counts by its answers, and each pair of marks within it counts the same."""
    levels = level.max(initial=0) + 1
    marks, mark, count = np.unique(
        pool.astype(np.int64) * levels + level, return_inverse=True, return_counts=True
    )
    n_marks = np.bincount(marks // levels)
    per_pair = np.bincount(pool) / np.maximum(n_marks * (n_marks - 1) / 2, 1)
    return np.sqrt(per_pair)[pool] / count[mark]


def _mean_of_defined(values: list[float | None]) -> float | None:
    defined = [value for value in values if value is not None]
    return float(np.mean(defined)) if defined else None


def concordance(
    value: Floats, level: np.ndarray, group: np.ndarray | None = None, weight: Floats | None = None
) -> float | None:
    """Among pairs in one group at different levels, the share that `value` orders alike, ties as half.

    With two levels this is the AUC. Each pair is counted at the highest bit in which its levels differ,
    so the cost is that of one AUC per bit.
    """
    order = np.argsort(value)
    value, level = value[order], level[order].astype(np.int64)
    weight = np.ones(len(value)) if weight is None else weight[order]
    bits = int(level.max(initial=0)).bit_length()
    code = level if group is None else (group[order].astype(np.int64) << bits) + level
    agreeing = pairs = 0.0
    for bit in range(bits):
        block = code >> (bit + 1)
        by_block = np.argsort(block.astype(np.min_scalar_type(block.max())), kind="stable")
        block, higher = block[by_block], (level[by_block] >> bit) & 1
        new_block = np.diff(block, prepend=-1) != 0
        ties = np.flatnonzero(new_block | (np.diff(value[by_block], prepend=np.nan) != 0))
        high = np.add.reduceat(weight[by_block] * higher, ties)
        low = np.add.reduceat(weight[by_block] * (1 - higher), ties)
        starts = np.flatnonzero(new_block[ties])
        low_before = np.cumsum(low) - low
        low_before -= np.repeat(low_before[starts], np.diff(starts, append=len(low)))
        agreeing += high @ (low_before + low / 2)
        pairs += np.add.reduceat(high, starts) @ np.add.reduceat(low, starts)
    return float(agreeing / pairs) if pairs else None
