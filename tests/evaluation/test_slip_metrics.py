from itertools import permutations

import numpy as np
import pytest

from cdm_cli.evaluation.slip_metrics import detection_at_k, internal_validity
from cdm_cli.exam import Exam
from cdm_cli.runs.slips import random_slips


def test_internal_validity_is_pearsons_correlation_over_the_answers_that_apply():
    rng = np.random.default_rng(0)
    scores = rng.integers(0, 3, (40, 4)) / 2
    exam = Exam.from_matrix(scores)
    slips = random_slips(exam, rng)
    found = internal_validity(exam, slips)
    for item, column in enumerate(scores.T):
        lost, won = column < 1, column > 0
        slip, guess = slips.p_slip[item::4], slips.p_guess[item::4]
        assert found["slip"][item] == pytest.approx(np.corrcoef(scores.mean(1)[lost], slip[lost])[0, 1])
        assert found["guess"][item] == pytest.approx(np.corrcoef(scores.mean(1)[won], 1 - guess[won])[0, 1])


def test_tied_answers_count_as_the_mean_over_their_orders():
    p_slip, is_slip = np.array([0.5, 0.9, 0.5, np.nan, 0.5, 0.0]), np.array([1, 0, 0, 0, 1, 1], bool)
    hits = np.mean([is_slip[[1, *tied, 5, 3]].cumsum() for tied in permutations([0, 2, 4])], axis=0)
    found = detection_at_k(p_slip, is_slip)
    precision, recall = hits / np.arange(1, 7), hits / 3
    assert found["precision"] == pytest.approx(precision) and found["recall"] == pytest.approx(recall)
    assert found["f"][1:] == pytest.approx(2 / (1 / precision[1:] + 1 / recall[1:]))
