"""FuzzyCDF on simulated and published exams."""

from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

from cdm_cli.config import model_settings
from cdm_cli.errors import InputError
from cdm_cli.exam import Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.models.fuzzycdf import FuzzyCDF
from cdm_cli.models.fuzzycdf.equations import Structure
from cdm_cli.models.fuzzycdf.sampler import Layout
from cdm_cli.split import hold_out
from tests.support import fit, fixed_split, held_out_rmse, published, shared_file


@cache
def simulated():
    rng = np.random.default_rng(0)
    q_matrix = np.eye(4, dtype=bool)[np.arange(24) % 4] | (rng.random((24, 4)) < 0.15)
    subjective = np.arange(24) >= 20
    design = Exam.from_matrix(np.zeros((1500, 24)), q_matrix, subjective, np.where(subjective, 6, 1))
    truth = FuzzyCDF.simulate(design, rng)
    exam = replace(design, score=truth.score)
    return exam, truth, *fit("fuzzycdf", exam)


def test_the_default_fit_converges():
    record = simulated()[3]
    assert record.converged and record.figures["rhat_max"] <= 1.05 and record.figures["ess_min"] >= 200
    assert set(record.history) == {"rhat_max", "rhat_variance"}


def test_simulated_skills_are_recovered_within_their_intervals():
    exam, truth, model, _ = simulated()
    found = model.score(exam, exam.cells, Runtime()).proficiency
    assert np.corrcoef(found["estimate"].ravel(), truth.proficiency.ravel())[0, 1] > 0.85
    covered = (found["lower"] <= truth.proficiency) & (truth.proficiency <= found["upper"])
    assert covered.mean() == pytest.approx(0.9, abs=0.025)


def test_slip_probabilities_are_calibrated_and_the_papers_are_not():
    exam, truth, model, _ = simulated()
    wrong = ~exam.subjective[exam.item] & (exam.score == 0)

    def calibration_error(method):
        p_slip = model.slips(exam, method, Runtime()).p_slip[wrong]
        return abs(np.bincount((p_slip * 10).astype(int), p_slip - truth.slipped[wrong])).sum() / wrong.sum()

    assert calibration_error("posterior") <= 0.03 < calibration_error("paper")
    assert not truth.slipped[exam.score == 1].any()


def test_replicates_resemble_the_exam():
    exam, _, model, _ = simulated()
    again = replace(exam, score=model.replicate(exam, np.random.default_rng(0)))
    np.testing.assert_allclose(again.item_means(), exam.item_means(), atol=0.06)
    assert again.examinee_means().std() == pytest.approx(exam.examinee_means().std(), rel=0.08)


def test_an_objective_exam_has_no_variance_to_report():
    exam = Exam.from_matrix(np.eye(3), np.array([[1], [1], [0]]))  # the last item needs no skill
    model, record = fit("fuzzycdf", exam, iterations=40)
    assert "variance" not in record.traces and "rhat_variance" not in record.history
    assert np.isfinite(model.score(exam, exam.cells, Runtime()).predicted).all()


def test_sparse_answers_are_not_stored_densely():
    rng = np.random.default_rng(0)
    exam = Exam.from_matrix(np.where(rng.random((600, 900)) < 0.01, 1.0, np.nan), np.ones((900, 1)))
    assert Layout.of(exam, Structure.of(exam)).score.size == exam.n_answers


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"chains": 0}, "model.chains"),
        ({"prediction": "mode"}, "model.prediction"),
        ({"priors": {"ability": {"sd": 0}}}, "model.priors.ability.sd"),
        ({"priors": {"difficulty": {"mean": float("nan")}}}, "model.priors.difficulty.mean"),
        ({"priors": {"slip": {"min": 0.7}}}, "model.priors.slip"),
        ({"priors": {"guess": {"w": -1}}}, "model.priors.guess.w"),
        ({"priors": {"precision": {"scale": float("inf")}}}, "model.priors.precision.scale"),
    ],
)
def test_bad_settings_are_named(settings, key):
    with pytest.raises(InputError, match=key):
        model_settings("fuzzycdf", **settings)


@pytest.mark.slow
@pytest.mark.parametrize(("name", "rmse"), [("frcsub", 0.356), ("math1", 0.402), ("math2", 0.407)])
def test_published_exams_match_the_reference(name, rmse):
    train, test = fixed_split(name, "train80")
    reference = pd.read_csv(shared_file(f"reference/fuzzycdf-{name}-train80.csv"))
    model, record = fit("fuzzycdf", train)
    assert record.converged
    assert held_out_rmse(model, train, test) == pytest.approx(rmse, abs=0.003)
    columns = model.item_columns()
    for kind in ("slip", "guess"):
        assert np.all(abs(columns[kind] - reference[kind]) < 0.4 * reference[f"{kind}_sd"] + 1e-4)
        np.testing.assert_allclose(columns[f"{kind}_se"], reference[f"{kind}_sd"], rtol=0.25, atol=1e-4)


@pytest.mark.slow
def test_stronger_examinees_are_the_likelier_slippers_on_math1():
    exam = published("math1")
    p_slip = fit("fuzzycdf", exam)[0].slips(exam, "posterior", Runtime()).p_slip
    answers = pd.DataFrame({"p_slip": p_slip, "level": exam.examinee_means()[exam.examinee]})
    correlations = answers.groupby(exam.item).corr()["level"][:, "p_slip"].to_numpy()
    assert correlations.mean() >= 0.7 and np.all(correlations[exam.subjective] > 0)


@pytest.mark.slow
def test_new_examinees_are_predicted_as_well_as_known_ones():
    exam, rng = published("frcsub"), np.random.default_rng(0)
    held_out, order = hold_out(exam, 0.8, rng), rng.permutation(exam.n_examinees)
    train, test = exam.with_answers(~held_out), exam.with_answers(held_out)
    new = train.with_examinees(order[:107]), test.with_examinees(order[:107])
    unseen, seen = (fit("fuzzycdf", each)[0] for each in (train.with_examinees(order[107:]), train))
    assert held_out_rmse(unseen, *new) == pytest.approx(held_out_rmse(seen, *new), abs=0.01)
