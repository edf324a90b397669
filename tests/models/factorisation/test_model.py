import numpy as np
import pytest

from cdm_cli.config import model_settings
from cdm_cli.errors import InputError
from cdm_cli.exam import Cells, Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.split import hold_out
from tests.support import fit, fixed_split, held_out_rmse

both = pytest.mark.parametrize("name", ["pmf", "nmf"])
both_forms = pytest.mark.parametrize("offsets", [True, False])


def rank_two(noise):
    rng = np.random.default_rng(0)
    scores = 0.1 + 0.8 * rng.dirichlet([0.5, 0.5], 120) @ rng.random((2, 25))
    return np.clip(scores + noise * rng.normal(size=scores.shape), 0, 1)


def split(scores):
    exam = Exam.from_matrix(scores)
    held_out = hold_out(exam, 0.7, np.random.default_rng(1))
    return exam.with_answers(~held_out), exam.with_answers(held_out)


@both
@both_forms
def test_planted_factors_are_recovered_down_to_the_noise(name, offsets):
    train, test = split(rank_two(noise=0.02))
    assert held_out_rmse(fit("item_mean", train)[0], train, test) > 0.08
    assert held_out_rmse(fit(name, train, offsets=offsets)[0], train, test) < 0.025


@both
def test_pure_noise_is_not_fitted(name):
    train, test = split(np.random.default_rng(0).integers(2, size=(200, 30)).astype(float))
    assert held_out_rmse(fit(name, train)[0], train, test) < 0.52
    assert held_out_rmse(fit(name, train, penalty=0.1, iterations=50)[0], train, test) > 0.55


def test_plain_pmf_on_a_full_matrix_shrinks_the_singular_values_by_the_penalty():
    scores = rank_two(noise=0.05)
    exam = Exam.from_matrix(scores)
    model, record = fit("pmf", exam, offsets=False, rank=2, penalty=1.0, iterations=300)
    left, values, right = np.linalg.svd(scores, full_matrices=False)
    expected = left[:, :2] * (values[:2] - 1) @ right[:2]
    assert model.score(exam, exam.cells, Runtime()).predicted == pytest.approx(expected.ravel(), abs=1e-6)
    minimum = np.sum((scores - expected) ** 2) + 2 * np.sum(values[:2] - 1)
    assert record.history["objective"][-1, 1] == pytest.approx(minimum)


@both
@both_forms
def test_set_iterations_are_run_exactly_and_never_raise_the_objective(name, offsets):
    model, record = fit(name, split(rank_two(noise=0.1))[0], offsets=offsets, rank=3, iterations=15)
    done, objective = record.history["objective"].T
    assert done.tolist() == list(range(1, 16))
    assert np.diff(objective).max() <= 1e-9
    assert model.items.shape == (25, 3 + offsets)
    assert (model.items[:, :3].min() >= 0) == (name == "nmf")


@both
@both_forms
def test_an_examinee_or_item_without_answers_is_taken_for_average(name, offsets):
    scores = rank_two(noise=0.05)
    scores[0], scores[:, 0] = np.nan, np.nan
    exam = Exam.from_matrix(scores)
    cells = Cells(*np.indices(scores.shape, dtype=np.int32).reshape(2, -1))
    predicted = (
        fit(name, exam, offsets=offsets)[0].score(exam, cells, Runtime()).predicted.reshape(scores.shape)
    )
    assert predicted[0, 1:] == pytest.approx(exam.item_means()[1:], abs=0.03)
    assert predicted[1:, 0] == pytest.approx(exam.examinee_means()[1:], abs=0.03)


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("rank", 0),
        ("iterations", 0),
        ("max_iterations", -1),
        ("validation_ratio", np.nan),
        ("penalty", 0),
        ("offset_penalty", np.inf),
    ],
)
def test_bad_settings_are_refused_by_name(key, value):
    with pytest.raises(InputError, match=f"model.{key} must"):
        model_settings("pmf", **{key: value})


@pytest.mark.slow
@both
@pytest.mark.parametrize("data", ["frcsub", "math1", "math2"])
@pytest.mark.parametrize("part", ["train80", "train20"])
def test_they_beat_the_item_mean(name, data, part):
    train, test = fixed_split(data, part)
    ours, baseline = (held_out_rmse(fit(each, train)[0], train, test) for each in (name, "item_mean"))
    assert ours < baseline


@pytest.mark.parametrize("name", ["aenmcf", "pmf", "nmf"])
def test_new_examinees_are_predicted_as_well_as_those_seen_in_training(name):
    train, test = fixed_split("frcsub", "train80")
    new, known = np.split(np.random.default_rng(0).permutation(train.n_examinees), [train.n_examinees // 5])
    saw_them, did_not = (
        held_out_rmse(fit(name, exam)[0], train.with_examinees(new), test.with_examinees(new))
        for exam in (train, train.with_examinees(known))
    )
    assert did_not < saw_them + 0.01
