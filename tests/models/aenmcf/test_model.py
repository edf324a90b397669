from dataclasses import replace

import numpy as np
import pytest
from scipy.special import ndtr

from cdm_cli.config import model_settings
from cdm_cli.errors import InputError
from cdm_cli.evaluation.metrics import metrics
from cdm_cli.exam import Exam
from cdm_cli.models.contract import Runtime
from tests.support import fit, fixed_split, held_out_rmse


@pytest.fixture(scope="module")
def planted():
    """Three unrelated skills of ten items each, and a fourth that no item uses. Examinee 0 was absent."""
    rng = np.random.default_rng(0)
    levels, q_matrix = rng.normal(size=(400, 3)), np.repeat(np.eye(3, 4), 10, axis=0)
    chance = ndtr(1.2 * levels @ q_matrix[:, :3].T + np.repeat([-0.8, 0, 0.8], 10))
    scores = (rng.random(chance.shape) < chance).astype(float)
    scores[0] = np.nan
    exam = Exam.from_matrix(scores, q_matrix)
    return fit("aenmcf", exam)[0], exam, levels


def estimate(model, exam):
    return model.score(exam, exam.cells, Runtime()).proficiency["estimate"]


def subscores(exam):
    return exam.to_matrix()[1:].reshape(-1, 3, 10).mean(axis=2)


def test_estimates_tell_distinct_skills_apart_as_well_as_subscores_which_are_ideal_here(planted):
    model, exam, levels = planted
    correlation, ideal = (
        np.corrcoef(each.T, levels[1:].T)[:3, 3:] for each in (estimate(model, exam)[1:, :3], subscores(exam))
    )
    assert correlation.diagonal() == pytest.approx(ideal.diagonal(), abs=0.02)
    assert np.abs(correlation[~np.eye(3, dtype=bool)]).max() < 0.25


def test_an_estimate_is_close_to_the_share_of_marks_on_the_skills_items(planted):
    model, exam, _ = planted
    assert np.abs(estimate(model, exam)[1:, :3] - subscores(exam)).mean(axis=0).max() < 0.06


def test_more_marks_on_a_skills_item_raise_its_estimate(planted):
    model, exam, _ = planted
    on = [replace(exam, score=np.where(exam.item == 12, mark, exam.score)) for mark in (0, 0.5, 1)]
    assert np.all(np.diff([estimate(model, each)[1:, 1] for each in on], axis=0) > 0)


def test_no_evidence_gives_a_neutral_estimate(planted):
    model, exam, _ = planted
    estimates = estimate(model, exam)
    assert (estimates[1:, :3] < estimates[0, :3]).mean(axis=0) == pytest.approx(0.5, abs=0.1)
    assert np.all(estimates[:, 3] == 0.5)


def test_harder_items_have_a_higher_difficulty(planted):
    hard, middling, easy = planted[0].item_columns()["difficulty"].reshape(3, 10)
    assert hard.min() > middling.max() and middling.min() > easy.max()


@pytest.mark.parametrize("step", ["lipschitz", "armijo"])
def test_set_iterations_are_run_exactly_and_their_objective_is_kept(exam, step):
    done, objective = fit("aenmcf", exam, iterations=25, step=step)[1].history["objective"].T
    assert done.tolist() == list(range(1, 26))
    assert np.all(np.diff(objective) < 0)


def test_the_chosen_number_of_passes_gives_the_same_fit_when_it_is_set(exam):
    chosen, record = fit("aenmcf", exam)
    repeated, _ = fit("aenmcf", exam, iterations=record.figures["iterations"])
    assert np.array_equal(estimate(chosen, exam), estimate(repeated, exam))


def test_stopping_early_beats_running_on_where_answers_are_few():
    train, test = fixed_split("junyi", "authors")
    stopped, overfitted = (fit("aenmcf", train, iterations=n)[0] for n in (None, 300))
    assert held_out_rmse(stopped, train, test) < held_out_rmse(overfitted, train, test) - 0.02


@pytest.mark.parametrize(
    ("key", "value"), [("step", "newton"), ("gamma", -1), ("gamma", np.inf), ("easiness_penalty", np.nan)]
)
def test_bad_settings_are_refused_by_name(key, value):
    with pytest.raises(InputError, match=f"model.{key} must"):
        model_settings("aenmcf", **{key: value})


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "highest_rmse", "authors_krc"),
    [
        ("frcsub", 0.355, 0.859),
        ("junyi", 0.46, None),  # 107 test cells: the authors' own KRC moves by 0.05 between seeds
        ("slp_bio", 0.416, 0.654),
        ("slp_eng", 0.435, 0.546),
        ("slp_his", 0.368, None),
    ],
)
def test_the_defaults_do_as_well_as_the_authors_on_their_splits(name, highest_rmse, authors_krc):
    train, test = fixed_split(name, "authors")
    diagnoses = [fit("aenmcf", train, seed)[0].score(train, test.cells, Runtime()) for seed in range(5)]
    results = [metrics(test, each.predicted, each.proficiency["estimate"]) for each in diagnoses]
    assert np.mean([each["rmse"] for each in results]) <= highest_rmse
    assert np.mean([each["krc"] for each in results]) >= (authors_krc or 0.6)
