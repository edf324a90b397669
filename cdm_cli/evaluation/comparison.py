"""Comparing models over repeated splits that they share."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr

from cdm_cli.exam import Floats

LOWER_IS_BETTER = ("rmse", "mae")
SIGNIFICANCE = 0.05


class PairedTest(NamedTuple):
    pairs: int
    difference: float
    se: float
    p: float  # two-sided; NaN where the differences give no measure of their spread


def paired_test(differences: Floats, test_to_train: float = 0.0) -> PairedTest:
    """The paired t-test, with Nadeau and Bengio's (2003) correction for splits that overlap.

    `test_to_train` is the number of test answers per training answer; 0 gives the plain test.
    """
    differences = differences[~np.isnan(differences)]
    n = len(differences)
    mean = float(differences.mean()) if n else np.nan
    if n < 2:
        return PairedTest(n, mean, np.nan, np.nan)
    se = float(differences.std(ddof=1) * np.sqrt(1 / n + test_to_train))
    if se < 1e-12:
        return PairedTest(n, mean, 0.0, 1.0 if abs(mean) < 1e-12 else np.nan)
    return PairedTest(n, mean, se, float(2 * stdtr(n - 1, -abs(mean) / se)))


def holm(p: Floats) -> Floats:
    """P-values adjusted for being several, by Holm's method. NaN stays, and does not count."""
    order = np.argsort(p)[: np.isfinite(p).sum()]
    adjusted = np.full(len(p), np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(len(order), 0, -1)))
    return adjusted


def best_of(scores: pd.DataFrame, metric: str) -> str:
    """The best column of [seed, model]. One that lacks seeds cannot win, as it may lack the hard ones."""
    means = scores.loc[:, scores.count() == scores.count().max()].mean()
    return str(means.idxmin() if metric in LOWER_IS_BETTER else means.idxmax())


def compare_with(scores: pd.DataFrame, against: str, test_to_train: float) -> pd.DataFrame:
    """A row for each other column of [seed, model]: its scores less those of `against`, seed by seed."""
    differences = scores.drop(columns=against).sub(scores[against], axis=0)
    columns = [differences[name].to_numpy(float) for name in differences]
    tests = pd.DataFrame(
        [paired_test(each, test_to_train) for each in columns], differences.columns, PairedTest._fields
    )
    return tests.assign(
        p_holm=holm(tests["p"].to_numpy(float)), p_uncorrected=[paired_test(each).p for each in columns]
    )
