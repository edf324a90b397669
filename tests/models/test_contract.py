"""What every model must do."""

import copy
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from cdm_cli.exam import Cells, Exam
from cdm_cli.models import MODELS, model_class
from cdm_cli.models.contract import DetectsSlips, Replicates, Runtime, Simulates
from tests.support import fit, quick

pytestmark = [pytest.mark.parametrize("name", MODELS), pytest.mark.filterwarnings("error::RuntimeWarning")]


def made_up(examinees=40, items=12, skills=3, missing=0.15, seed=0):
    rng = np.random.default_rng(seed)
    q_matrix = rng.random((items, skills)) < 1 / skills / 2
    q_matrix[np.arange(items), np.arange(items) % skills] = True
    marks = np.where(np.arange(items) % 4 == 3, 4, 1)
    chance = 1 / (1 + np.exp(-1.5 * rng.normal(size=(examinees, 1)) + rng.normal(size=items)))
    scores = rng.binomial(marks, chance) / marks
    scores[rng.random(scores.shape) < missing] = np.nan
    return Exam.from_matrix(scores, q_matrix, marks > 1, marks)


def awkward():
    """Absent, perfect and zero examinees; constant, unanswered and oddly marked items; an unused skill."""
    exam = made_up()
    scores = exam.to_matrix()
    scores[:, 7] = np.random.default_rng(1).random(40)
    scores[:, 3] = np.where(scores[:, 3] > 0.5, 0.875, 0.25)
    scores[1], scores[2] = 1, 0
    scores[:, 0], scores[:, 1], scores[:, 2], scores[:, 11] = 1, 0, np.nan, 0.5
    scores[0] = np.nan
    return Exam.from_matrix(scores, np.c_[exam.q_matrix, np.zeros(12)], exam.subjective, exam.max_score)


def quick_fit(name, exam, **options):
    return fit(name, exam, **options, **quick(name))


@cache
def fitted(name):
    return quick_fit(name, made_up())[0]


def every_cell(exam):
    return Cells(*np.indices((exam.n_examinees, exam.n_items), dtype=np.int32).reshape(2, -1))


def by_examinee(model, exam, workers=1):
    """Everything that scoring gives, as one row per examinee."""
    diagnosis = model.score(exam, every_cell(exam), Runtime(workers))
    parts = [diagnosis.predicted, diagnosis.ability, *diagnosis.proficiency.values()]
    return np.hstack([part.reshape(exam.n_examinees, -1) for part in parts if part is not None])


def assert_shares(values):
    assert np.all((values >= 0) & (values <= 1))


def test_a_seed_fixes_the_result_for_any_number_of_workers(name):
    exam = made_up()
    again, _ = quick_fit(name, exam, workers=3)
    np.testing.assert_equal(again.to_arrays(), fitted(name).to_arrays())
    np.testing.assert_array_equal(by_examinee(again, exam, workers=3), by_examinee(fitted(name), exam))


def test_inputs_are_untouched(name):
    exam = made_up()
    model, _ = quick_fit(name, exam)
    before = copy.deepcopy(model.to_arrays())
    by_examinee(model, exam)
    assert exam.checksum() == made_up().checksum()
    np.testing.assert_equal(model.to_arrays(), before)


def test_saving_and_loading_is_exact(name, tmp_path):
    np.savez(tmp_path / "model.npz", allow_pickle=False, **fitted(name).to_arrays())
    loaded = model_class(name).from_arrays(dict(np.load(tmp_path / "model.npz")))
    np.testing.assert_array_equal(by_examinee(loaded, made_up()), by_examinee(fitted(name), made_up()))


def test_an_examinee_gets_the_same_result_in_any_company(name):
    exam = made_up(examinees=70, seed=5)
    together = by_examinee(fitted(name), exam)
    for chosen in ([11], [69, 3, 40], np.arange(70)[::-1]):
        apart = by_examinee(fitted(name), exam.with_examinees(np.array(chosen)))
        np.testing.assert_allclose(apart, together[chosen], rtol=0, atol=1e-6)


def test_a_prediction_does_not_depend_on_which_cells_are_asked_for(name):
    exam, model = made_up(), fitted(name)
    cells, chosen = every_cell(exam), np.array([301, 7, 455, 8, 7])
    some = model.score(exam, Cells(cells.examinee[chosen], cells.item[chosen]), Runtime()).predicted
    np.testing.assert_allclose(some, model.score(exam, cells, Runtime()).predicted[chosen], rtol=0, atol=1e-6)
    assert model.score(exam, Cells(cells.examinee[:0], cells.item[:0]), Runtime()).predicted.shape == (0,)


def test_scoring_with_slips_is_scoring_and_slips(name):
    exam, model = made_up(), fitted(name)
    if not isinstance(model, DetectsSlips):
        pytest.skip("has no slips")
    apart = model.score(exam, every_cell(exam), Runtime()), model.slips(exam, "posterior", Runtime())
    together = model.score_with_slips(exam, every_cell(exam), Runtime())
    np.testing.assert_equal([vars(each) for each in together], [vars(each) for each in apart])


def test_a_missing_answer_is_not_a_wrong_one(name):
    exam = made_up(examinees=150, missing=0.5)
    predicted = quick_fit(name, exam)[0].score(exam, every_cell(exam), Runtime()).predicted
    assert predicted.mean() == pytest.approx(exam.score.mean(), abs=0.07)


def test_new_examinees_may_have_marks_that_training_never_saw(name):
    exam = made_up()
    unseen = replace(exam, score=np.where(exam.subjective[exam.item], 0.3, exam.score))
    assert np.isfinite(by_examinee(fitted(name), unseen)).all()


SHAPES = {
    "awkward": awkward,
    "class of 5": lambda: made_up(examinees=5),
    "one examinee": lambda: made_up(examinees=1),
    "one item": lambda: made_up(items=1, skills=1),
    "one skill": lambda: made_up(skills=1),
    "1500 items": lambda: made_up(examinees=5, items=1500),
    "123 skills": lambda: made_up(examinees=20, items=150, skills=123),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_odd_exams_give_valid_results(name, shape):
    exam = SHAPES[shape]()
    model, record = quick_fit(name, exam)
    diagnosis = model.score(exam, every_cell(exam), Runtime())
    assert record.method and record.stopping_rule
    assert_shares(diagnosis.predicted)
    assert diagnosis.ability is None or np.isfinite(diagnosis.ability).all()
    assert bool(diagnosis.proficiency) == model.needs_q_matrix
    for column in diagnosis.proficiency.values():
        assert column.shape == (exam.n_examinees, exam.n_skills)
        assert_shares(column[:, exam.q_matrix.any(axis=0)])
    if "lower" in diagnosis.proficiency:
        assert not np.any(diagnosis.proficiency["lower"] > diagnosis.proficiency["upper"])
    assert all(column.shape == (exam.n_items,) for column in model.item_columns().values())
    assert all(column.shape == (exam.n_skills,) for column in model.skill_columns().values())

    for method in model.slip_methods if isinstance(model, DetectsSlips) else ():
        slips = model.slips(exam, method, Runtime())
        np.testing.assert_array_equal(np.isnan(slips.p_slip), exam.score == 1)
        np.testing.assert_array_equal(np.isnan(slips.p_guess), exam.score == 0)
        assert_shares(np.r_[slips.mastery, slips.p_slip[exam.score < 1], slips.p_guess[exam.score > 0]])
    if isinstance(model, Replicates):
        assert_shares(model.replicate(exam, np.random.default_rng(0)))
    if isinstance(model, Simulates):
        marks = model.simulate(exam, np.random.default_rng(0)).score * exam.max_score[exam.item]
        np.testing.assert_allclose(marks, marks.round())
