"""How good slip and guess probabilities are: internal validity (Eq. 30-31), and accuracy against labels."""

import numpy as np

from cdm_cli.evaluation.item_checks import correlations_by_item
from cdm_cli.exam import Exam, Floats, Mask
from cdm_cli.models.contract import Slips

LARGEST_K = 50


def internal_validity(exam: Exam, slips: Slips) -> dict[str, Floats]:
    """By item, how the examinees' mean scores correlate with P(slip), and with P(no guess)."""
    mean_score = exam.examinee_means()[exam.examinee]

    def validity(probability: Floats) -> Floats:
        applies = ~np.isnan(probability)
        return correlations_by_item(exam.with_answers(applies), mean_score[applies], probability[applies])

    return {"slip": validity(slips.p_slip), "guess": validity(1 - slips.p_guess)}


def average_correlation(by_item: Floats) -> float | None:
    return None if np.isnan(by_item).all() else float(np.nanmean(by_item))


def detection_at_k(p_slip: Floats, is_slip: Mask) -> dict[str, list]:
    """Precision, recall and F of the K likeliest slips. Tied answers count in equal parts, in any order."""
    _, rank, tied = np.unique(-np.nan_to_num(p_slip, nan=-1), return_inverse=True, return_counts=True)
    k = np.arange(1, min(LARGEST_K, len(p_slip)) + 1)
    found = np.interp(k, np.r_[0, np.cumsum(tied)], np.r_[0, np.cumsum(np.bincount(rank, is_slip))])
    slips = is_slip.sum() or np.nan
    curves = {"k": k, "precision": found / k, "recall": found / slips, "f": 2 * found / (k + slips)}
    return {name: curve.tolist() for name, curve in curves.items()}
