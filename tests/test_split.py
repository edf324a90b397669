from dataclasses import replace

import numpy as np

from cdm_cli.exam import Cells, Exam
from cdm_cli.split import hold_out


def ragged_exam():
    rng = np.random.default_rng(0)
    scores = rng.integers(0, 2, (4000, 7)).astype(float)
    scores[rng.random(scores.shape) < rng.random((4000, 1))] = np.nan
    return Exam.from_matrix(scores)


def test_each_examinee_keeps_their_share_and_at_least_one_answer():
    exam = ragged_exam()
    kept = exam.with_answers(~hold_out(exam, 0.3, np.random.default_rng(1))).answers_per_examinee
    answered = exam.answers_per_examinee
    assert np.all(np.abs(kept - 0.3 * answered) < 1)
    assert np.all(kept[answered > 0] >= 1)
    assert abs(kept[answered == 5].mean() - 1.5) < 0.07  # rounded at random, not always one way


def test_the_split_ignores_scores_and_favours_no_item():
    exam = ragged_exam()
    held_out = hold_out(exam, 0.5, np.random.default_rng(1))
    assert np.array_equal(
        held_out, hold_out(replace(exam, score=1 - exam.score), 0.5, np.random.default_rng(1))
    )
    assert np.ptp(np.bincount(exam.item, held_out) / exam.answers_per_item) < 0.06
    assert not hold_out(exam, 1.0, np.random.default_rng(1)).any()


def test_cells_and_examinees_are_picked_as_in_the_dense_table():
    exam = ragged_exam()
    dense, chosen = exam.to_matrix(), np.array([3999, 5, 17, 0])
    np.testing.assert_array_equal(exam.with_examinees(chosen).to_matrix(), dense[chosen])
    position = exam.find(Cells(*np.indices(dense.shape).reshape(2, -1)))
    np.testing.assert_array_equal(np.where(position < 0, np.nan, exam.score[position]), dense.ravel())
