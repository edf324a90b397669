"""The compiled posterior, sampler and scoring against plain NumPy and brute force."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logsumexp
from scipy.stats import norm

from cdm_cli.config import model_settings
from cdm_cli.exam import Cells, Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.models.fuzzycdf_pooled import layout as layouts
from cdm_cli.models.fuzzycdf_pooled.lanes import padded, zeros
from cdm_cli.models.fuzzycdf_pooled.marks import observed_marks
from cdm_cli.models.fuzzycdf_pooled.posterior import log_posterior
from cdm_cli.models.fuzzycdf_pooled.work import work_for
from tests.support import fit

Q_MATRIX = np.array([[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 1], [1, 1, 1]], bool)
MAXIMA = np.array([1, 1, 3, 2, 1])


def small_exam(examinees=21, seed=0):
    rng = np.random.default_rng(seed)
    scores = rng.binomial(MAXIMA, expit(rng.normal(size=(examinees, 1)) + np.zeros(5))) / MAXIMA
    scores[rng.random(scores.shape) < 0.15] = np.nan
    return Exam.from_matrix(scores, Q_MATRIX, MAXIMA > 1, MAXIMA)


def mark_chances(levels, rate, discrimination, thresholds, slip, guess):
    """P(earned, given) as [..., earned, given], from the documented story. `levels` is [..., skill]."""
    level = (logsumexp(rate * levels, axis=-1) - np.log(levels.shape[-1])) / rate
    at_least = expit((discrimination * level)[..., None] - thresholds)
    earned = -np.diff(at_least, prepend=1, append=0)
    steps = at_least.shape[-1]
    marks, stops, same = np.arange(steps + 1)[:, None], np.arange(steps), np.eye(steps + 1)
    slipped, guessed = same[np.minimum(marks, stops)].mean(1), same[np.maximum(marks, stops + 1)].mean(1)
    slip, guess = (np.asarray(each)[..., None, None] for each in (slip, guess))
    return earned[..., None] * ((1 - slip - guess) * same + slip * slipped + guess * guessed)


@pytest.fixture(params=["dense", "sparse"])
def posterior(request, monkeypatch):
    monkeypatch.setattr(layouts, "_DENSE_FROM", 0 if request.param == "dense" else 2)
    exam = small_exam()
    layout = layouts.lay_out(exam, observed_marks(exam), model_settings("fuzzycdf_pooled").priors)

    def evaluate(values):
        position, slope = zeros((2, len(values)))
        position[:] = values
        return log_posterior(position, layout, work_for(layout), slope, True), slope

    return evaluate, np.random.default_rng(1).normal(0, 0.6, padded(layout.sections[-1]))


def test_the_gradient_is_the_slope_of_the_value(posterior):
    evaluate, position = posterior
    nudges = 0.02 * np.eye(len(position))
    numeric = [(evaluate(position + each)[0] - evaluate(position - each)[0]) / 0.04 for each in nudges]
    np.testing.assert_allclose(evaluate(position)[1], numeric, rtol=0.005, atol=0.005)


@pytest.mark.parametrize("dense_from", [0, 2])
def test_the_sampler_matches_importance_sampling_from_the_prior(monkeypatch, dense_from):
    monkeypatch.setattr(layouts, "_DENSE_FROM", dense_from)
    monkeypatch.setattr("cdm_cli.models.fuzzycdf_pooled.model.DRAWS", 8000)
    scores = np.array([[1, 1, 2 / 3], [1, 0, np.nan], [1, 0, 1 / 3], [0, 0, 0]])
    q_matrix, maxima = Q_MATRIX[:3], MAXIMA[:3]
    model, _ = fit(
        "fuzzycdf_pooled", Exam.from_matrix(scores, q_matrix, maxima > 1, maxima), iterations=12_000
    )

    rng, n = np.random.default_rng(0), 400_000
    centre, doubt, log_spread = model_settings("fuzzycdf_pooled").priors.table()[:, :, None, None]
    hyper = rng.normal(centre, doubt, (4, 1, n)), np.exp(rng.normal(log_spread, 0.4, (4, 1, n)))
    log_a, intercept, slip, guess = rng.normal(*hyper, (4, 3, n))
    intercept += (q_matrix / q_matrix.sum(axis=1, keepdims=True)) @ rng.normal(0, 0.5, (3, n))
    slip, guess = 0.4 * expit(slip), np.array([[0.6], [0.6], [0.1]]) * expit(guess)
    rising = np.c_[np.zeros(n), np.exp(rng.normal(np.log(4 / 3), 0.8, (n, 2))).cumsum(axis=1)]
    thresholds = [*intercept[:2, :, None], intercept[2, :, None] + rising - rising.mean(1, keepdims=True)]
    spread = 0.5 * np.abs(rng.normal(size=(n, 3))) / np.sqrt(rng.chisquare(3, (n, 1)) / 3)
    weight = np.exp(-np.sum((spread / 2) ** 4, axis=1))
    for row in scores:
        levels = rng.normal(size=(n, 1)) + spread * rng.normal(size=(n, 3))
        for i in np.flatnonzero(~np.isnan(row)):
            item = (2 if maxima[i] > 1 else -2), np.exp(log_a[i]), thresholds[i], slip[i], guess[i]
            weight *= mark_chances(levels[:, q_matrix[i]], *item)[:, :, round(row[i] * maxima[i])].sum(axis=1)

    expected = np.vstack([log_a, np.hstack(thresholds).T, slip, guess, np.log1p(spread.T)])
    found = np.vstack(
        [np.log(model.discrimination), model.thresholds, model.slip, model.guess, np.log1p(model.spread)]
    )
    mean = np.average(expected, 1, weight)
    sd = np.sqrt(np.average((expected - mean[:, None]) ** 2, 1, weight))
    np.testing.assert_array_less(abs(found.mean(axis=1) - mean), 0.08 * sd)
    np.testing.assert_allclose(found.std(axis=1), sd, rtol=0.1)


def test_scoring_and_slips_match_integration_over_the_levels():
    exam = small_exam(60)
    model, _ = fit("fuzzycdf_pooled", exam, iterations=60)
    drawn = ("discrimination", "thresholds", "slip", "guess")
    model = replace(
        model,
        spread=np.repeat(np.float32([[0.9], [0.3], [0.6]]), 128, axis=1),
        **{name: getattr(model, name)[:, :1].repeat(128, axis=1) for name in drawn},
    )
    exam = exam.with_examinees(np.arange(6))
    cells = Cells(*np.indices((6, 5), dtype=np.int32).reshape(2, -1))
    diagnosis, slips = model.score_with_slips(exam, cells, Runtime())

    rng = np.random.default_rng(0)
    ability = rng.permutation(norm.ppf((np.arange(100_000) + 0.5) / 100_000))
    levels = ability[:, None] + model.spread[:, 0] * rng.normal(size=(len(ability), 3))

    def chances(i, own):
        thresholds = np.split(model.thresholds[:, 0], model.step_starts[1:-1])[i]
        rate = 2 if MAXIMA[i] > 1 else -2
        return mark_chances(
            own, rate, model.discrimination[i, 0], thresholds, model.slip[i, 0], model.guess[i, 0]
        )

    def marks_expected(table):
        return table.sum(axis=1) @ np.arange(table.shape[2])

    tables = [chances(i, levels[:, Q_MATRIX[i]]) for i in range(5)]
    shares = [
        sum(marks_expected(chances(i, levels[:, [k]])) for i in np.flatnonzero(needs)) / MAXIMA[needs].sum()
        for k, needs in enumerate(Q_MATRIX.T)
    ]
    for j in range(6):
        own = np.flatnonzero(exam.examinee == j)
        given = {a: (exam.item[a], round(exam.score[a] * MAXIMA[exam.item[a]])) for a in own}
        weight = np.prod([tables[i][:, :, mark].sum(axis=1) for i, mark in given.values()], axis=0)
        weight /= weight.sum()
        assert diagnosis.ability[j] == pytest.approx(weight @ ability, abs=0.05)
        predicted = [weight @ marks_expected(table) for table in tables] / MAXIMA
        np.testing.assert_allclose(diagnosis.predicted[5 * j : 5 * j + 5], predicted, atol=0.012)
        found = {name: column[j] for name, column in diagnosis.proficiency.items()}
        np.testing.assert_allclose(found["estimate"], shares @ weight, atol=0.012)
        for name, level in (("lower", 0.05), ("upper", 0.95)):
            np.testing.assert_allclose((shares < found[name][:, None]) @ weight, level, atol=0.025)
        gap = levels - levels.mean(axis=1, keepdims=True)
        np.testing.assert_allclose(found["p_strength"], weight @ (gap > 0.2), atol=0.05)
        for a, (i, mark) in given.items():
            earned = tables[i][:, :, mark] / tables[i][:, :, mark].sum(axis=1, keepdims=True)
            assert np.nan_to_num(slips.p_slip[a]) == pytest.approx(
                weight @ earned[:, mark + 1 :].sum(1), abs=0.02
            )
            assert np.nan_to_num(slips.p_guess[a]) == pytest.approx(
                weight @ earned[:, :mark].sum(1), abs=0.02
            )
