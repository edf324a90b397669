from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from scipy.special import expit

from cdm_cli.exam import Cells, Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.models.dina import DINA, higher_order
from cdm_cli.models.dina.evidence import group_items
from cdm_cli.models.dina.likelihood import Likelihood
from cdm_cli.models.dina.patterns import FreeWeights
from tests.support import fit, published

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
either_prior = pytest.mark.parametrize("max_patterns", [2048, 0], ids=["free", "higher-order"])


def q_matrix(*items):
    return np.array([[skill in item for skill in "abcd"] for item in items])


LOOPED = q_matrix("a", "b", "c", "d", "ab", "bc", "ac", "cd", "abd", "a", "b", "c", "d", "bd")
TREE = q_matrix("a", "a", "ab", "ab", "bcd", "c", "d", "d")  # no loop of shared skills; b is never alone


def made_up(examinees, needs=LOOPED, seed=0, missing=0.1, subjective=2):
    rng = np.random.default_rng(seed)
    cells = np.where(rng.random((examinees, len(needs))) < missing, np.nan, 0)
    marks = np.where(np.arange(len(needs)) < len(needs) - subjective, 1, 5)
    design = Exam.from_matrix(cells, needs, marks > 1, marks)
    truth = DINA.simulate(design, rng)
    return replace(design, score=truth.score), truth


def every_cell(exam):
    return Cells(*np.indices((exam.n_examinees, exam.n_items)).reshape(2, -1))


def enumerated(model, exam):
    """By listing every profile: the log-likelihood, P(skill) and P(item mastered)."""
    profiles = np.array(list(product([False, True], repeat=exam.n_skills)))[:, ::-1]
    ideal = (profiles[:, None] >= exam.q_matrix).all(axis=2)
    if model.higher_order:
        slope, intercept = higher_order.UNIT * model.population.reshape(2, -1, 1)
        chance = expit(slope * higher_order.NODES + intercept)
        prior = np.where(profiles[..., None], chance, 1 - chance).prod(axis=1) @ np.exp(
            higher_order.LOG_WEIGHT
        )
    else:  # patterns are in the order of their first profiles
        _, first, pattern, size = np.unique(
            ideal, axis=0, return_index=True, return_inverse=True, return_counts=True
        )
        weight = model.population**2 / (model.population**2).sum()
        prior = (weight[first.argsort().argsort()] / size)[pattern]
    right, scores = np.where(ideal, 1 - model.slip, model.guess), exam.to_matrix()[:, None]
    joint = prior * np.where(np.isnan(scores), 1, np.where(scores == 1, right, 1 - right)).prod(axis=2)
    posterior = joint / joint.sum(axis=1, keepdims=True)
    return np.log(joint.sum(axis=1)).sum(), posterior @ profiles, posterior @ ideal


@pytest.mark.parametrize(("needs", "max_patterns"), [(LOOPED, 2048), (TREE, 2048), (TREE, 0)])
def test_matches_listing_every_profile(needs, max_patterns):
    exam, _ = made_up(200, needs, subjective=0)
    model, record = fit("dina", exam, max_patterns=max_patterns)
    log_likelihood, skills, items = enumerated(model, exam)
    diagnosis = model.score(exam, every_cell(exam), Runtime())
    predicted = model.guess + items * (1 - model.slip - model.guess)
    assert record.figures["log_likelihood"] == pytest.approx(log_likelihood, abs=1e-4)
    assert diagnosis.proficiency["estimate"] == pytest.approx(skills, abs=1e-4)
    assert diagnosis.predicted == pytest.approx(predicted.ravel(), abs=1e-4)

    slips, mastery = model.slips(exam, "posterior", Runtime()), items[exam.cells]
    assert np.where(exam.score == 0, slips.p_slip, 1 - slips.p_guess) == pytest.approx(mastery, abs=1e-4)


def test_belief_propagation_is_close_where_skills_form_loops():
    exam, _ = made_up(300)
    model, record = fit("dina", exam, max_patterns=0)
    log_likelihood, skills, _ = enumerated(model, exam)
    assert record.converged
    assert "one general ability" in record.notes[0]
    assert record.figures["log_likelihood"] == pytest.approx(log_likelihood, rel=0.005)
    assert np.abs(model.score(exam, exam.cells, Runtime()).proficiency["estimate"] - skills).mean() < 0.01


@either_prior
def test_the_gradient_matches_finite_differences(max_patterns):
    exam, _ = made_up(40, TREE)
    needs, group = group_items(exam.q_matrix)
    population = FreeWeights.within(needs, exam.n_items, max_patterns) or higher_order.HigherOrder(needs)
    likelihood = Likelihood(exam, group, population, 1.0, Runtime())
    at = likelihood.start() * np.random.default_rng(0).uniform(0.8, 1.2, len(likelihood.start()))
    rises = [
        likelihood.e_step(at + h).objective - likelihood.e_step(at - h).objective
        for h in 1e-6 * np.eye(len(at))
    ]
    assert likelihood.e_step(at).gradient == pytest.approx(np.array(rises) / 2e-6, abs=1e-3)


@either_prior
def test_thousands_of_answers_on_few_skills_do_not_overflow(max_patterns):
    rng = np.random.default_rng(0)
    needs = rng.random((4000, 10)) < 0.25
    exam, truth = made_up(12, needs, missing=0, subjective=0)
    model, record = fit("dina", exam, max_patterns=max_patterns, max_steps=5)
    assert -0.7 < record.figures["log_likelihood"] / exam.n_answers < -0.2
    assert model.score(exam, exam.cells, Runtime()).proficiency["estimate"] == pytest.approx(
        truth.proficiency, abs=0.01
    )


@pytest.mark.parametrize(("data", "n_patterns"), [("math1", 188), ("math2", 1195)])
def test_profiles_collapse_to_their_ideal_patterns(data, n_patterns):
    needs, _ = group_items(published(data).q_matrix)
    assert len(FreeWeights.within(needs, 20, n_patterns).ideal) == n_patterns
    assert FreeWeights.within(needs, 20, n_patterns - 1) is None


def test_reaches_the_maximum_on_math1():
    assert fit("dina", published("math1"))[1].figures["log_likelihood"] > -39_903


def test_frcsubs_zero_scorers_cannot_be_told_on_six_skills():
    exam = published("frcsub")
    proficiency = fit("dina", exam)[0].score(exam, exam.cells, Runtime()).proficiency
    zero, perfect = exam.examinee_means() == 0, exam.examinee_means() == 1
    assert np.all(proficiency["cannot_tell"][zero].sum(axis=1) == 6)
    assert proficiency["estimate"][zero][proficiency["cannot_tell"][zero]] == pytest.approx(0.5, abs=0.02)
    assert not proficiency["cannot_tell"][perfect].any()


@either_prior
def test_cannot_tell_a_skill_that_was_not_asked_or_hides_behind_a_missing_one(max_patterns):
    needs = q_matrix(*["a"] * 4, *["ab"] * 4, *["c"] * 4)
    model, _ = fit("dina", made_up(500, needs, subjective=0)[0], max_patterns=max_patterns)
    new = Exam.from_matrix(np.repeat([[0, 0, 0], [1, 0, np.nan], [1, 1, 1], [np.nan] * 3], 4, axis=1), needs)
    cannot_tell = model.score(new, new.cells, Runtime()).proficiency["cannot_tell"]
    np.testing.assert_array_equal(cannot_tell, q_matrix("bd", "cd", "d", "abcd"))


@either_prior
def test_a_handful_of_answers_gives_no_certainty(max_patterns):
    exam = Exam.from_matrix(np.repeat([[1.0], [1], [1], [0], [0]], 8, axis=1), TREE)
    predicted = fit("dina", exam, max_patterns=max_patterns)[0].score(exam, exam.cells, Runtime()).predicted
    assert np.all((predicted > 0.1) & (predicted < 0.95))


@either_prior
def test_recovers_skills_and_calibrates_slips_on_its_own_simulations(max_patterns):
    exam, truth = made_up(3000)
    model, _ = fit("dina", exam, max_patterns=max_patterns)
    estimate = model.score(exam, exam.cells, Runtime()).proficiency["estimate"]
    assert np.mean((estimate > 0.5) == truth.proficiency) > 0.88

    slips, objective = model.slips(exam, "posterior", Runtime()), ~exam.subjective[exam.item]
    mastered = (truth.proficiency[exam.examinee] >= exam.q_matrix[exam.item]).all(axis=1)
    for chance, happened in [(slips.p_slip, truth.slipped), (slips.p_guess, ~mastered)]:
        asked = objective & ~np.isnan(chance)
        errors = np.bincount((10 * chance[asked]).astype(int), chance[asked] - happened[asked])
        assert np.abs(errors).sum() / asked.sum() < 0.03
    lost = ~objective & (exam.score < 1)
    assert slips.p_slip[lost & truth.slipped].mean() > 3 * slips.p_slip[lost & ~truth.slipped].mean()


def test_predictions_are_expected_marks_unless_partial_credit_is_wrong():
    exam, truth = made_up(4000, missing=0)
    last = Cells(np.arange(4000), np.full(4000, 13))
    scores, masters = exam.to_matrix()[:, 13], (truth.proficiency >= LOOPED[13]).all(axis=1)
    predicted = fit("dina", exam)[0].score(exam, last, Runtime()).predicted
    assert [predicted.min(), predicted.max()] == pytest.approx(
        [scores[~masters].mean(), scores[masters].mean()], abs=0.02
    )
    as_wrong = fit("dina", exam, partial_credit="wrong")[0].score(exam, last, Runtime()).predicted
    assert as_wrong.mean() == pytest.approx(np.mean(scores == 1), abs=0.005)


@pytest.mark.slow
@either_prior
def test_standard_errors_match_the_spread_of_replicated_exams(max_patterns):
    exam, _ = made_up(600, subjective=0)
    model, rng = fit("dina", exam, max_patterns=max_patterns)[0], np.random.default_rng(0)
    replicas = (replace(exam, score=model.replicate(exam, rng)) for _ in range(25))
    fits = [
        fit("dina", each, max_patterns=max_patterns, tolerance=1e-6)[0].item_columns() for each in replicas
    ]
    for column, true in [("slip", model.slip), ("guess", model.guess)]:
        errors = np.array([(each[column] - true) / each[f"{column}_se"] for each in fits])
        assert np.sqrt(np.mean(errors**2)) == pytest.approx(1, abs=0.15)


def test_replicates_have_the_fitted_exams_marks_and_means():
    exam, _ = made_up(5000)
    again = replace(exam, score=fit("dina", exam)[0].replicate(exam, np.random.default_rng(0)))
    assert set(again.score) == set(exam.score) == set(np.arange(6) / 5)
    assert again.item_means() == pytest.approx(exam.item_means(), abs=0.025)


def test_a_miskeyed_item_is_named():
    exam, _ = made_up(500)
    _, record = fit("dina", replace(exam, score=np.where(exam.item == 4, 1 - exam.score, exam.score)))
    assert any("1 of the items (5)" in note for note in record.notes)


def test_the_papers_equations_count_the_slip_rate_twice():
    exam, _ = made_up(300)
    model, _ = fit("dina", exam)
    wrong = (exam.score == 0) & ~exam.subjective[exam.item]
    eta, s, g = enumerated(model, exam)[2][exam.cells], model.slip[exam.item], model.guess[exam.item]
    printed = eta * s * s / (eta * s * s + (1 - eta) * (1 - g) * (1 - s))
    assert model.slips(exam, "paper", Runtime()).p_slip[wrong] == pytest.approx(printed[wrong])
