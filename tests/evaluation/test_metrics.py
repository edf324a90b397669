from itertools import combinations

import numpy as np
import pytest

from cdm_cli.evaluation.metrics import metrics
from cdm_cli.exam import Exam


def share_ordered(low, high):
    return np.mean([(b > a) + (b == a) / 2 for a in low for b in high])


def mean_over_pairs_of_marks(value, score):
    mark_pairs = combinations(np.unique(score), 2)
    return np.mean([share_ordered(value[score == a], value[score == b]) for a, b in mark_pairs])


@pytest.mark.parametrize("seed", range(4))
def test_metrics_equal_their_definitions_over_all_pairs(seed):
    rng = np.random.default_rng(seed)
    marks = np.array([1, 1, 1, 4, 6])
    scores = rng.integers(0, marks + 1, (25, 5)) / marks
    scores[rng.random(scores.shape) < 0.3] = np.nan
    q_matrix = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 0], [0, 1, 0], [1, 0, 0]], bool)
    exam = Exam.from_matrix(scores, q_matrix, subjective=marks > 1)
    predicted, estimate = rng.random(exam.n_answers).round(1), rng.random((25, 3)).round(1)

    krc, doa = [], []
    for skill in range(2):  # no item uses the third
        on_skill = q_matrix[exam.item, skill]
        value, score, item = (
            estimate[exam.examinee, skill][on_skill],
            exam.score[on_skill],
            exam.item[on_skill],
        )
        pools = [pool for pool in (item < 3, item == 3, item == 4) if pool.any()]
        aucs = [mean_over_pairs_of_marks(value[pool], score[pool]) for pool in pools]
        krc.append(np.average(aucs, weights=[pool.sum() for pool in pools]))
        low, high = np.nonzero((item[:, None] == item) & (score[:, None] < score))
        doa.append(np.mean((value[high] > value[low]) + (value[high] == value[low]) / 2))
    chance, right = predicted[exam.item < 3], exam.score[exam.item < 3] == 1

    assert metrics(exam, predicted, estimate) == pytest.approx(
        {
            "rmse": np.linalg.norm(predicted - exam.score) / exam.n_answers**0.5,
            "mae": np.abs(predicted - exam.score).sum() / exam.n_answers,
            "acc": ((chance[right] >= 0.5).sum() + (chance[~right] < 0.5).sum()) / len(right),
            "auc": share_ordered(chance[~right], chance[right]),
            "krc": np.mean(krc),
            "doa": np.mean(doa),
        }
    )


def test_undefined_metrics_are_none():
    all_right = Exam.from_matrix(np.ones((3, 1)), np.ones((1, 1)))
    found = metrics(all_right, np.full(3, 0.8), np.array([[0.1], [0.2], [0.3]]))
    assert (found["acc"], found["auc"], found["krc"], found["doa"]) == (1, None, None, None)
    assert metrics(Exam.from_matrix(np.full((3, 1), 0.5)), np.full(3, 0.5))["acc"] is None
