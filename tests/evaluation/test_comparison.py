import numpy as np
import pandas as pd
import pytest
from scipy import stats

from cdm_cli.evaluation.comparison import best_of, compare_with, holm, paired_test


def test_without_overlap_it_is_the_plain_paired_test():
    first, second = np.random.default_rng(0).normal(size=(2, 7))
    assert paired_test(first - second).p == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_the_correction_widens_the_error_as_published():
    test = paired_test(np.array([1.0, 2.0, 3.0, np.nan]), test_to_train=0.25)
    assert test[:3] == pytest.approx((3, 2.0, np.sqrt(1 / 3 + 0.25)))
    assert test.p == pytest.approx(2 * stats.t.sf(2 / np.sqrt(1 / 3 + 0.25), df=2))


def test_equally_good_models_are_seldom_told_apart_though_the_plain_test_often_does():
    rng = np.random.default_rng(0)
    alarms = []
    for _ in range(1000):
        loss_gaps = rng.normal(size=200)  # one exam, split again and again
        by_split = rng.permuted(np.tile(loss_gaps, (10, 1)), axis=1)[:, :40].mean(axis=1)
        alarms.append([paired_test(by_split, overlap).p < 0.05 for overlap in (0.25, 0)])
    corrected, plain = np.mean(alarms, axis=0)
    assert 0.03 < corrected < 0.07
    assert plain > 0.2


@pytest.mark.parametrize(("differences", "p"), [([], np.nan), ([1], np.nan), ([1, 1], np.nan), ([0, 0], 1)])
def test_no_spread_is_no_evidence(differences, p):
    np.testing.assert_equal(paired_test(np.array(differences, float)).p, p)


def test_holm_keeps_order_and_skips_what_is_undefined():
    adjusted = holm(np.array([0.04, np.nan, 0.01, 0.03, 0.9]))
    np.testing.assert_allclose(adjusted, [0.09, np.nan, 0.04, 0.09, 0.9])


def test_a_model_that_missed_the_hard_split_does_not_win():
    scores = pd.DataFrame({"a": [0.3, 0.31, 0.5], "b": [0.32, 0.34, np.nan], "c": [0.4, 0.4, 0.6]})
    assert (best_of(scores, "rmse"), best_of(scores, "auc")) == ("a", "c")
    tests = compare_with(scores, "a", 0.25)
    assert tests["pairs"].to_dict() == {"b": 2, "c": 3}
    assert tests["difference"]["b"] == pytest.approx(0.025)
