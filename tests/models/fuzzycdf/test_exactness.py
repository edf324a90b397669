"""The compiled code against plain NumPy and brute force."""

from dataclasses import replace
from functools import cache

import numba
import numpy as np
import pytest
from scipy import stats
from scipy.special import expit

from cdm_cli.config import model_settings
from cdm_cli.exam import Cells, Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.models.fuzzycdf.equations import Structure, item_mastery
from cdm_cli.models.fuzzycdf.examinee_moves import LANES
from cdm_cli.models.fuzzycdf.item_moves import log_likelihood, moments
from cdm_cli.models.fuzzycdf.sampler import Chain, Layout
from cdm_cli.models.slip_posterior import coherent_slips, paper_slips
from tests.support import fit

# No two alike and none at its default, so a prior that is ignored or swapped shows.
PRIORS = {
    "ability": {"mean": 0.3, "sd": 1.2},
    "log_discrimination": {"mean": 0.2, "sd": 0.7},
    "difficulty": {"mean": -0.2, "sd": 0.8},
    "slip": {"v": 1.5, "w": 3.0, "min": 0.02, "max": 0.5},
    "guess": {"v": 2.0, "w": 2.5, "min": 0.05, "max": 0.4},
    "precision": {"shape": 5.0, "scale": 4.0},
}
# The third skill has no answers from the last examinee, and the fourth no items.
Q_MATRIX = np.array([[1, 0, 0, 0], [1, 1, 1, 0], [1, 1, 0, 0], [0, 1, 1, 0]], bool)
SUBJECTIVE = np.array([False, False, True, True])
SCORES = np.array([[1, 1, 0.9, 0.6], [0, np.nan, 0.1, 0.25], [1, np.nan, 0.4, np.nan]])
TINY = Exam.from_matrix(SCORES, Q_MATRIX, SUBJECTIVE)
EVERY_CELL = Cells(*np.indices(SCORES.shape, dtype=np.int32).reshape(2, -1))


def plain_mastery(alpha, q_matrix, subjective):
    columns = [
        (np.max if union else np.min)(alpha[..., q], axis=-1)
        for q, union in zip(q_matrix, subjective, strict=True)
    ]
    return np.stack(columns, axis=-1)


def plain_log_likelihood(scores, mean, variance, subjective):
    gaussian = -((scores - mean) ** 2) / (2 * variance) - np.log(variance) / 2
    return np.where(
        np.isnan(scores), 0, np.where(subjective, gaussian, np.log(np.where(scores == 1, mean, 1 - mean)))
    )


def from_priors(rng, count, examinees, q_matrix, subjective, priors):
    """Every unknown, each [count, examinee or 1, ...]."""

    def normal(name, columns):
        return rng.normal(*priors[name].values(), (count, examinees, columns))

    def beta(name):
        v, w, least, most = priors[name].values()
        return least + (most - least) * rng.beta(v, w, (count, 1, len(q_matrix)))

    theta, slip, guess, skills = normal("ability", 1), beta("slip"), beta("guess"), q_matrix.shape[1]
    a, b = np.exp(normal("log_discrimination", skills)), normal("difficulty", skills)
    alpha = expit(1.7 * a * (theta - b))
    eta = plain_mastery(alpha, q_matrix, subjective)
    variance = 1 / rng.gamma(*priors["precision"].values(), (count, 1, 1))
    mean = (1 - slip) * eta + guess * (1 - eta)
    own = {"theta": theta, "a": a, "b": b, "alpha": alpha, "eta": eta, "mean": mean}
    return own | {"slip": slip, "guess": guess, "variance": variance}


@cache
def brute_force():
    """The tiny exam's posterior, as draws from the prior resampled by their likelihood."""
    rng = np.random.default_rng(0)
    draws = from_priors(rng, 600_000, 3, Q_MATRIX, SUBJECTIVE, PRIORS)
    weight = np.exp(
        plain_log_likelihood(SCORES, draws["mean"], draws["variance"], SUBJECTIVE).sum(axis=(1, 2))
    )
    assert weight.sum() ** 2 / (weight**2).sum() > 10_000
    chosen = rng.choice(len(weight), 100_000, p=weight / weight.sum())
    return {name: values[chosen] for name, values in draws.items()}


@cache
def tiny_model():
    return fit("fuzzycdf", TINY, priors=PRIORS, iterations=4000)[0]


@numba.njit
def compiled_log_likelihood(score, mastery, precision, slip, guess):
    return log_likelihood(score, mastery, moments(score, mastery), precision, slip, guess)


def start_chain(exam, priors, lanes, rng):
    structure = Structure.of(exam)
    return Chain(
        Layout.of(exam, structure, lanes), structure, model_settings("fuzzycdf", priors=priors).priors, rng
    )


@pytest.mark.parametrize("lanes", [1, LANES])
def test_shared_parameters_match_brute_force(lanes):
    draws = start_chain(TINY, PRIORS, lanes, np.random.default_rng(1)).advance(40_000, False)[100:]
    exact = brute_force()
    pairs = np.stack([exact["slip"], exact["guess"]], axis=-1).reshape(-1, 8)
    expected = np.column_stack([exact["variance"].ravel(), pairs])
    assert np.all(abs(draws.mean(axis=0) - expected.mean(axis=0)) < 0.04 * expected.std(axis=0))
    np.testing.assert_allclose(draws.std(axis=0), expected.std(axis=0), rtol=0.04)


def test_scoring_matches_brute_force():
    diagnosis, exact = tiny_model().score(TINY, EVERY_CELL, Runtime()), brute_force()
    np.testing.assert_allclose(diagnosis.predicted, exact["mean"].mean(axis=0).ravel(), atol=0.012)
    np.testing.assert_allclose(diagnosis.ability, exact["theta"].mean(axis=0).ravel(), atol=0.06)
    np.testing.assert_allclose(diagnosis.proficiency["estimate"], exact["alpha"].mean(axis=0), atol=0.02)
    for column, level in [("lower", 0.05), ("upper", 0.95)]:
        np.testing.assert_allclose(
            (exact["alpha"] < diagnosis.proficiency[column]).mean(axis=0), level, atol=0.015
        )


def test_slips_match_brute_force():
    slips, exact = tiny_model().slips(TINY, "posterior", Runtime()), brute_force()
    expected = coherent_slips(exact["eta"], exact["slip"], exact["guess"], SCORES)
    for name, values in vars(slips).items():
        np.testing.assert_allclose(values, getattr(expected, name).mean(axis=0)[TINY.cells], atol=0.02)


def test_the_papers_estimates_plug_in_posterior_means():
    model = replace(tiny_model(), prediction="plug_in")
    mean = {name: values.mean(axis=0) for name, values in brute_force().items()}
    eta = plain_mastery(expit(1.7 * mean["a"] * (mean["theta"] - mean["b"])), Q_MATRIX, SUBJECTIVE)
    predicted = model.score(TINY, EVERY_CELL, Runtime()).predicted
    np.testing.assert_allclose(
        predicted, ((1 - mean["slip"]) * eta + mean["guess"] * (1 - eta)).ravel(), atol=0.02
    )
    expected = paper_slips(eta, mean["slip"], mean["guess"], SCORES, SUBJECTIVE, mean["variance"])
    for name, values in vars(model.slips(TINY, "paper", Runtime())).items():
        np.testing.assert_allclose(values, getattr(expected, name)[TINY.cells], atol=0.04)


def test_a_long_exam_is_scored_without_underflow():
    items, right = 1500, 930
    exam = Exam.from_matrix((np.arange(items) < right).astype(float)[None], np.ones((items, 1)))
    fixed = {"slip_draws": np.full((items, LANES), 0.1), "guess_draws": np.full((items, LANES), 0.2)}
    found = replace(tiny_model(), **fixed).score(exam, exam.cells, Runtime()).proficiency
    alpha = from_priors(np.random.default_rng(0), 400_000, 1, Q_MATRIX[:1, :1], [False], PRIORS)[
        "alpha"
    ].ravel()
    weights = stats.binom.pmf(right, items, 0.2 + 0.7 * alpha)
    quantiles = np.quantile(alpha, [0.05, 0.95], weights=weights, method="inverted_cdf")
    expected = [np.average(alpha, weights=weights), *quantiles]
    np.testing.assert_allclose(
        [found[name].item() for name in ("estimate", "lower", "upper")], expected, atol=0.004
    )


@pytest.mark.parametrize("lanes", [1, LANES])
def test_the_chains_state_gives_the_plain_likelihood(lanes):
    rng = np.random.default_rng(2)
    scores = np.where(SUBJECTIVE, rng.random((301, 4)), rng.integers(2, size=(301, 4)))
    scores[:, 2:][rng.random((301, 2)) < 0.3] = np.nan
    scores[::7, 0] = np.nan
    exam = Exam.from_matrix(scores, np.c_[np.ones(4), Q_MATRIX[:, 1:3]], SUBJECTIVE)
    chain = start_chain(exam, PRIORS, lanes, rng)
    chain.advance(20, False)
    state, layout = chain.state, chain.layout

    a, b = (each.reshape(-1, 3, lanes).transpose(0, 2, 1).reshape(-1, 3)[:301] for each in (state.a, state.b))
    alpha = expit(1.7 * a * (state.theta.reshape(-1, 1)[:301] - b))
    eta = plain_mastery(alpha, exam.q_matrix, SUBJECTIVE)
    np.testing.assert_array_equal(item_mastery(alpha, chain.structure, exam.cells), eta[exam.cells])
    variance, slip, guess = state.shared[0], state.shared[1::2], state.shared[2::2]
    expected = plain_log_likelihood(scores, (1 - slip) * eta + guess * (1 - eta), variance, SUBJECTIVE).sum(
        axis=0
    )
    expected += SUBJECTIVE * exam.answers_per_item * np.log(variance) / 2  # the same for any slip and guess
    for item in range(4):
        own = slice(*layout.item_starts[item : item + 2])
        arrays = layout.score[own].ravel(), state.mastery[own].ravel()
        found = compiled_log_likelihood(*arrays, SUBJECTIVE[item] / variance, slip[item], guess[item])
        assert found == pytest.approx(expected[item], rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("lanes", [1, LANES])
def test_simulation_based_calibration(lanes):
    """The truth's rank among the draws is uniform (Talts et al. 2018)."""
    # These keep Eq. 6's Gaussian scores above zero, where real scores are.
    priors = PRIORS | {
        "slip": {"v": 1.0, "w": 2.0, "min": 0.0, "max": 0.3},
        "guess": {"v": 0.8, "w": 2.0, "min": 0.35, "max": 0.6},
        "precision": {"shape": 20.0, "scale": 15.0},
    }
    q_matrix, subjective = np.tile(Q_MATRIX[:, :3], (6, 1)), np.arange(24) >= 22
    rng, ranks = np.random.default_rng(3), []
    for _ in range(500):
        truth = {
            name: values[0] for name, values in from_priors(rng, 1, 12, q_matrix, subjective, priors).items()
        }
        gaussian = rng.normal(truth["mean"], np.sqrt(truth["variance"]))
        scores = np.where(subjective, gaussian, rng.random(gaussian.shape) < truth["mean"])
        scores[1:][rng.random((11, 24)) < 0.2] = np.nan
        chain = start_chain(Exam.from_matrix(scores, q_matrix, subjective), priors, lanes, rng)
        chain.advance(300, True)
        state, draws = chain.state, []
        for _ in range(19):
            shared = chain.advance(60, False)[-1]
            draws.append([*shared[[0, 1, 2, 47, 48]], state.theta[0, 0], state.a[0, 0], state.b[1, 0]])
        slip, guess = truth["slip"][0], truth["guess"][0]
        shared = [truth["variance"].item(), slip[0], guess[0], slip[23], guess[23]]
        ranks.append(
            (np.array(draws) < [*shared, truth["theta"][0, 0], truth["a"][0, 0], truth["b"][0, 1]]).sum(
                axis=0
            )
        )
    for column in np.transpose(ranks):
        assert stats.chisquare(np.bincount(column // 2, minlength=10)).pvalue > 0.001
