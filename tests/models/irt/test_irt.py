from dataclasses import replace

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit
from scipy.stats import norm

from cdm_cli.config import model_settings
from cdm_cli.errors import InputError
from cdm_cli.exam import Cells, Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.models.irt.likelihood import Likelihood
from cdm_cli.models.marginal import covariance
from tests.support import fit

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

SLOPE = np.tile([0.8, 1.3, 1.8], 4)
DIFFICULTY = np.linspace(-1.2, 1.4, 12)
THRESHOLDS = np.array([-1.0, 0.1, 0.9])  # of a last item, out of 3 marks, whose slope is 1.3


def made_up(examinees, seed=0, slope=SLOPE, guess=0.0, missing=0.1):
    rng = np.random.default_rng(seed)
    ability = rng.normal(size=(examinees, 1))
    right = rng.random((examinees, 12)) < guess + (1 - guess) * expit(slope * (ability - DIFFICULTY))
    marks = (rng.random((examinees, 1)) < expit(1.3 * (ability - THRESHOLDS))).sum(axis=1)
    scores = np.column_stack([right, marks / 3])
    scores[rng.random(scores.shape) < missing] = np.nan
    return Exam.from_matrix(scores)


@pytest.mark.parametrize("kind", ["rasch", "2pl", "3pl"])
def test_the_gradient_matches_finite_differences(kind):
    likelihood = Likelihood(made_up(30), kind, False, 21, 1.0, Runtime())
    at = likelihood.start() + np.random.default_rng(0).normal(0, 0.1, likelihood.size)
    steps = 1e-5 * np.eye(len(at))
    numeric = [
        (likelihood.e_step(at + h).objective - likelihood.e_step(at - h).objective) / 2e-5 for h in steps
    ]
    assert likelihood.e_step(at).gradient == pytest.approx(numeric, abs=1e-5)


def test_scoring_matches_integration_over_the_reported_parameters():
    model, _ = fit("irt", made_up(500, guess=0.2), kind="3pl")
    items = model.item_columns()

    def right(i, ability):
        chance = expit(items["discrimination"][i] * (ability - items["difficulty"][i]))
        return items["guess"][i] + (1 - items["guess"][i]) * chance

    def at_least(marks, ability):
        return expit(items["discrimination"][12] * (ability - items[f"threshold_{marks}"][12]))

    def integral(of):
        def joint(t):
            return norm.pdf(t) * right(2, t) * (1 - right(7, t)) * (at_least(2, t) - at_least(3, t))

        return quad(lambda t: of(t) * joint(t), -9, 9)[0] / quad(joint, -9, 9)[0]

    scores = np.full((1, 13), np.nan)
    scores[0, [2, 7, 12]] = 1, 0, 2 / 3
    diagnosis = model.score(Exam.from_matrix(scores), Cells(np.array([0, 0]), np.array([5, 12])), Runtime())
    expected = [
        integral(lambda t: right(5, t)),
        integral(lambda t: sum(at_least(k, t) for k in (1, 2, 3)) / 3),
    ]
    assert diagnosis.ability[0] == pytest.approx(integral(lambda t: t), abs=1e-5)
    assert diagnosis.predicted == pytest.approx(expected, abs=1e-5)


def test_rasch_gives_logits_and_learns_the_spread_of_abilities():
    exam = made_up(8000, slope=1.3)
    model, record = fit("irt", exam, kind="rasch")
    assert np.all(model.item_columns()["discrimination"] == 1)
    assert model.item_columns()["difficulty"][:12] == pytest.approx(1.3 * DIFFICULTY, abs=0.12)
    assert 1.0 < model.score(exam, exam.cells, Runtime()).ability.std() < 1.3
    assert record.figures["n_parameters"] == 12 + 3 + 1


def test_the_3pl_finds_guessing_and_only_on_objective_items():
    exam = made_up(15_000, slope=2.0, guess=0.3)
    model, record = fit("irt", exam, kind="3pl")
    guess = model.item_columns()["guess"]
    assert guess[6:12] == pytest.approx(0.3, abs=0.05)
    assert np.isnan(guess[12])
    assert record.figures["bic"] < fit("irt", exam)[1].figures["bic"]


def test_partial_credit_as_wrong_is_the_fit_to_full_marks():
    exam = made_up(300)
    binary = Exam.from_matrix(np.floor(exam.to_matrix()))
    predicted = fit("irt", exam, partial_credit="wrong")[0].score(exam, exam.cells, Runtime()).predicted
    assert predicted == pytest.approx(fit("irt", binary)[0].score(binary, exam.cells, Runtime()).predicted)


@pytest.mark.slow
@pytest.mark.parametrize(("kind", "slope"), [("2pl", SLOPE), ("rasch", 1.3)])
def test_standard_errors_match_the_spread_of_repeated_exams(kind, slope):
    fits = [
        fit("irt", made_up(800, seed, slope), kind=kind, penalty=0)[0].item_columns() for seed in range(60)
    ]
    for column in ["difficulty", "threshold_1", "threshold_3", *["discrimination"] * (kind == "2pl")]:
        spread = np.std([each[column] for each in fits], axis=0, ddof=1)
        ratio = np.mean([each[f"{column}_se"] for each in fits], axis=0) / spread
        assert np.nanmean(ratio) == pytest.approx(1, abs=0.2 if "threshold" in column else 0.08)


@pytest.mark.parametrize("kind", ["rasch", "2pl", "3pl"])
def test_item_by_item_standard_errors_are_a_little_below_the_joint_ones(kind, monkeypatch):
    exam = made_up(2000)
    joint, _ = fit("irt", exam, kind=kind)
    monkeypatch.setattr(covariance, "MAX_JOINT_PARAMETERS", 0)
    alone, record = fit("irt", exam, kind=kind)
    ratio = (alone.threshold_se / joint.threshold_se)[~np.isnan(joint.threshold_se)]
    assert "each item alone" in record.notes[0]
    assert np.all((ratio > 0.7) & (ratio <= 1))


def test_replicates_have_the_fitted_exams_marks_means_and_spread():
    exam = made_up(6000)
    again = replace(exam, score=fit("irt", exam)[0].replicate(exam, np.random.default_rng(0)))
    assert set(again.score) == set(exam.score)
    assert again.item_means() == pytest.approx(exam.item_means(), abs=0.025)
    assert again.examinee_means().std() == pytest.approx(exam.examinee_means().std(), abs=0.01)


def test_a_constant_item_is_finite_by_default_and_flagged_without_the_penalty():
    scores = made_up(25).to_matrix()
    scores[:, 0] = 1
    exam = Exam.from_matrix(scores)
    assert -8 < fit("irt", exam)[0].item_columns()["difficulty"][0] < -2
    assert any("no finite estimate" in note for note in fit("irt", exam, penalty=0)[1].notes)


def test_a_small_class_on_a_long_exam_keeps_its_scale_and_gets_a_fine_grid():
    rng = np.random.default_rng(0)
    exam = Exam.from_matrix((rng.logistic(size=(30, 900)) < rng.normal(size=(30, 1))).astype(float))
    model, _ = fit("irt", exam)
    ability, finer = (
        m.score(exam, exam.cells, Runtime()).ability for m in (model, replace(model, n_nodes=1001))
    )
    assert ability == pytest.approx(finer, abs=0.002)
    assert ability.std() == pytest.approx(1, abs=0.2)


def test_a_handful_of_examinees_on_very_many_items_stay_centred():
    rng = np.random.default_rng(0)
    right = rng.logistic(size=(5, 1500)) < np.linspace(-1, 1, 5)[:, None] + rng.normal(size=1500)
    exam = Exam.from_matrix(right.astype(float))
    ability = fit("irt", exam)[0].score(exam, exam.cells, Runtime()).ability
    assert ability == pytest.approx(np.linspace(-1, 1, 5), abs=0.5)


@pytest.mark.parametrize("setting", [{"kind": "4pl"}, {"nodes": 3}])
def test_bad_settings_are_refused_by_name(setting):
    with pytest.raises(InputError, match=f"model.{next(iter(setting))} must"):
        model_settings("irt", **setting)
