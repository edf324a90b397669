"""Holding answers out, for testing and for a model's own validation."""

import numpy as np

from cdm_cli.exam import Exam, Mask


def hold_out(exam: Exam, train_ratio: float, rng: np.random.Generator) -> Mask:
    """Which answers to hold out, so that each examinee keeps `train_ratio` of theirs, and at least one.

    Each share is rounded at random, so that short rows are not all rounded the same way. Scores play no part.
    """
    kept = np.maximum(1, np.floor(train_ratio * exam.answers_per_examinee + rng.random(exam.n_examinees)))
    shuffled = np.argsort(exam.examinee + rng.random(exam.n_answers) / 2, kind="stable")
    place_in_row = np.arange(exam.n_answers) - exam.row_starts[exam.examinee]
    held_out = np.empty(exam.n_answers, bool)
    held_out[shuffled] = place_in_row >= kept[exam.examinee]
    return held_out
