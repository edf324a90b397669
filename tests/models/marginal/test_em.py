"""What `irt` and `dina` must both do as maximum-likelihood fits."""

import numpy as np
import pandas as pd
import pytest

from cdm_cli.config import model_settings
from cdm_cli.errors import InputError
from cdm_cli.exam import Exam
from cdm_cli.split import hold_out
from tests.support import fit, fixed_split, held_out_rmse, published, shared_file

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
both = pytest.mark.parametrize("name", ["irt", "dina"])
AS_R = {"irt": {"penalty": 0}, "dina": {}}


def made_up(examinees):
    rng = np.random.default_rng(0)
    right = rng.logistic(size=(examinees, 9)) < 1.5 * rng.normal(size=(examinees, 1))
    return Exam.from_matrix(right.astype(float), np.tile(np.eye(3), (3, 1)))


@pytest.mark.parametrize(
    ("name", "data"),
    [*((name, data) for name in AS_R for data in ("frcsub", "ecpe", "ecpe-train50")), ("irt", "math1")],
)
def test_agrees_with_r(name, data):
    exam = fixed_split(*data.split("-"))[0] if "-" in data else published(data)
    model, record = fit(name, exam, **AS_R[name])
    log_likelihoods = pd.read_csv(shared_file("reference/log-likelihood.csv"), index_col="fit").log_likelihood
    assert record.converged
    assert record.figures["log_likelihood"] == pytest.approx(log_likelihoods[f"{name}-{data}"], abs=0.5)
    tolerance = {"rel": 0.03, "abs": 0.03} if name == "irt" else {"abs": 0.01}
    for column, from_r in pd.read_csv(shared_file(f"reference/{name}-{data}.csv"), index_col="item").items():
        assert model.item_columns()[column] == pytest.approx(from_r.to_numpy(), nan_ok=True, **tolerance)


@both
@pytest.mark.parametrize(("penalty", "curve"), [(0, "log_likelihood"), (1, "penalised_log_likelihood")])
def test_no_step_goes_downhill(name, penalty, curve):
    _, record = fit(name, made_up(60), penalty=penalty)
    assert len(record.history[curve]) > 5
    assert np.all(np.diff(record.history[curve][:, 1]) > 0)
    assert record.history["log_likelihood"][-1, 1] == record.figures["log_likelihood"]


@pytest.mark.parametrize(("name", "n_parameters"), [("irt", 18), ("dina", 18 + 2**3 - 1)])
def test_information_criteria_leave_out_absent_examinees_and_unanswered_items(name, n_parameters):
    exam = made_up(60)
    padded = np.pad(exam.to_matrix(), ((0, 7), (0, 1)), constant_values=np.nan)
    model, record = fit(name, Exam.from_matrix(padded, np.vstack([exam.q_matrix, [1, 0, 0]])), penalty=0)
    deviance = -2 * fit(name, exam, penalty=0)[1].figures["log_likelihood"]
    assert record.figures["n_parameters"] == n_parameters
    assert record.figures["aic"] == pytest.approx(deviance + 2 * n_parameters, abs=0.01)
    assert record.figures["bic"] == pytest.approx(deviance + np.log(60) * n_parameters, abs=0.01)
    assert all(np.isnan(values[-1]) for key, values in model.item_columns().items() if key.endswith("_se"))


@both
def test_running_out_of_steps_is_reported(name):
    _, record = fit(name, made_up(200), max_steps=2)
    assert not record.converged
    assert "model.max_steps" in record.notes[0]


@both
def test_many_blocks_give_one_result_for_any_number_of_workers(name):
    exam = made_up(7000)
    np.testing.assert_equal(fit(name, exam, workers=3)[0].to_arrays(), fit(name, exam)[0].to_arrays())


@both
@pytest.mark.parametrize("examinees", [1, 5])
def test_without_a_penalty_a_tiny_class_stays_finite(name, examinees):
    exam = made_up(examinees)
    assert held_out_rmse(fit(name, exam, penalty=0)[0], exam, exam) < 0.5


@both
@pytest.mark.parametrize(
    "setting",
    [
        {"penalty": -1},
        {"penalty": float("nan")},
        {"tolerance": 0},
        {"max_steps": 0},
        {"partial_credit": "half"},
    ],
)
def test_bad_settings_are_refused_by_name(name, setting):
    with pytest.raises(InputError, match=f"model.{next(iter(setting))} must"):
        model_settings(name, **setting)


@pytest.mark.slow
@both
@pytest.mark.parametrize(
    "data", ["frcsub", "math1", "math2", "junyi", "slp_bio", "slp_eng", "slp_his", "ecpe", "assist09"]
)
def test_defaults_converge_and_beat_the_item_mean(name, data):
    exam = published(data)
    held_out = hold_out(exam, 0.8, np.random.default_rng(0))
    train, test = exam.with_answers(~held_out), exam.with_answers(held_out)
    model, record = fit(name, train)
    assert record.converged
    assert held_out_rmse(model, train, test) < held_out_rmse(fit("item_mean", train)[0], train, test)


@both
def test_new_examinees_are_predicted_as_well_as_known_ones(name):
    train, test = fixed_split("frcsub", "train80")
    new, known = np.split(np.random.default_rng(0).permutation(train.n_examinees), [train.n_examinees // 5])
    theirs = train.with_examinees(new), test.with_examinees(new)
    without_them = held_out_rmse(fit(name, train.with_examinees(known))[0], *theirs)
    assert without_them == pytest.approx(held_out_rmse(fit(name, train)[0], *theirs), abs=0.01)
