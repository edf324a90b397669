"""The pooled model on simulated and published exams."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks import pooled_truth as truth
from cdm_cli.config import model_settings
from cdm_cli.errors import InputError
from cdm_cli.evaluation.metrics import metrics
from cdm_cli.models.contract import Runtime
from cdm_cli.models.fuzzycdf_pooled import PooledFuzzyCDF
from tests.support import fit, fixed_split, held_out_rmse, published

NAME = "fuzzycdf_pooled"


def simulated(*shape, seed=0):
    rng = np.random.default_rng(seed)
    design = truth.design(*shape, rng, graded=True)
    made = PooledFuzzyCDF.simulate(design, rng)
    return replace(design, score=made.score), made


def test_the_default_fit_converges_and_its_slips_are_calibrated():
    exam, made = simulated(800, 24, 3)
    model, record = fit(NAME, exam)
    assert record.converged and record.figures["rhat_max"] <= 1.05 and record.figures["ess_min"] >= 200
    assert model.distinct.all()
    wrong = ~exam.subjective[exam.item] & (exam.score == 0)
    p_slip = model.slips(exam, "posterior", Runtime()).p_slip[wrong]
    assert (
        abs(np.bincount((p_slip * 10).astype(int), p_slip - made.slipped[wrong])).sum() / wrong.sum() <= 0.03
    )


def test_only_the_skill_that_stands_apart_is_distinct():
    rng = np.random.default_rng(0)
    exam = replace(truth.design(600, 32, 4, rng), q_matrix=np.eye(4, dtype=bool)[np.arange(32) % 4])
    levels = rng.normal(size=(600, 1)) + np.array([0, 0, 1, 0]) * rng.normal(size=(600, 4))
    right = 1.6 * levels @ exam.q_matrix.T + rng.normal(size=32) > rng.logistic(size=(600, 32))
    assert fit(NAME, replace(exam, score=right.ravel() * 1.0))[0].distinct.tolist() == [
        False,
        False,
        True,
        False,
    ]


def test_a_large_exam_is_calibrated_on_a_sample_and_says_so():
    exam, _ = simulated(300, 8, 2)
    model, record = fit(NAME, exam, iterations=40, answers_per_item=100)
    assert "100 of the 300 examinees" in record.notes[-1]
    assert model.score(exam, exam.cells, Runtime()).ability.shape == (300,)


@pytest.mark.parametrize(
    ("settings", "key"),
    [
        ({"answers_per_item": 0}, "model.answers_per_item"),
        ({"priors": {"skill_spread": float("nan")}}, "model.priors.skill_spread"),
        ({"priors": {"slip": {"typical": 0.5}}}, "model.priors.slip.typical"),
    ],
)
def test_bad_settings_are_named(settings, key):
    with pytest.raises(InputError, match=key):
        model_settings(NAME, **settings)


@pytest.mark.slow
@pytest.mark.parametrize("source", truth.SOURCES)
def test_estimates_rank_as_well_as_the_better_of_subscore_and_total(source):
    results = truth.trials(truth.SOURCES[source], (300, 24, 4), 20)
    estimate, subscore, total = truth.rank_correlations(results)
    assert np.all(estimate >= np.maximum(subscore, total) - 0.01)
    if source == "one ability":
        assert truth.share_flagged(results) < 0.02 and truth.share_distinct(results) <= 0.025


@pytest.mark.slow
def test_intervals_cover_in_small_classes():
    assert 0.87 <= truth.coverage(truth.trials(truth.prior, (30, 10, 3), 200, graded=True)) <= 0.93


@pytest.mark.slow
@pytest.mark.parametrize("name", ["frcsub", "ecpe", "class"])
def test_the_default_matches_a_long_exact_run(name, monkeypatch):
    # With more stored draws, the luck of scoring does not drown the difference between the two fits.
    monkeypatch.setattr("cdm_cli.models.fuzzycdf_pooled.model.DRAWS", 512)
    exam = simulated(30, 24, 4)[0] if name == "class" else published(name)
    default, _ = fit(NAME, exam)
    exact, record = fit(NAME, exam, seed=1, exact=True, iterations=3000, burn_in=500)
    assert record.converged and "Metropolis" in record.method
    found, expected = (each.score(exam, exam.cells, Runtime()).proficiency for each in (default, exact))
    gaps = {column: np.sqrt(np.mean((found[column] - expected[column]) ** 2)) for column in found}
    assert gaps["estimate"] < 0.01 and gaps["lower"] < 0.025 and gaps["upper"] < 0.025
    np.testing.assert_array_equal(default.distinct, exact.distinct)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "split", "most"),
    [
        ("frcsub", "train80", 0.338),
        ("frcsub", "train20", 0.384),
        ("math1", "train80", 0.393),
        ("math1", "train20", 0.403),
        ("math2", "train80", 0.401),
        ("math2", "train20", 0.414),
        ("junyi", "authors", 0.435),
        ("slp_bio", "authors", 0.409),
        ("slp_eng", "authors", 0.395),
        ("slp_his", "authors", 0.360),
    ],
)
def test_accuracy_on_the_fixed_splits(name, split, most):
    train, test = fixed_split(name, split)
    assert held_out_rmse(fit(NAME, train)[0], train, test) <= most


@pytest.mark.slow
def test_accuracy_on_a_sparse_bank():
    train, test = fixed_split("assist09", "authors")
    model, _ = fit(NAME, train, iterations=300)
    assert metrics(test, model.score(train, test.cells, Runtime()).predicted)["auc"] >= 0.785
