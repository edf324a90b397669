"""Standard errors of the item parameters, on the scales that items.csv gives them."""

from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from scipy import sparse

from cdm_cli.exam import Floats
from cdm_cli.models.irt.answers import Block, posterior_means
from cdm_cli.models.irt.likelihood import Likelihood
from cdm_cli.models.marginal.covariance import covariance


class StandardErrors(NamedTuple):
    slope: Floats  # [item]
    threshold: Floats  # [level]; NaN at an item's lowest
    guess: Floats  # [item]; NaN without a guess


def standard_errors(likelihood: Likelihood, parameters: Floats, rasch: bool, joint: bool) -> StandardErrors:
    levels, size, curves = likelihood.levels, likelihood.size, likelihood.curves(parameters)
    slope_at, intercept_at, guess_at = likelihood.slope_at, likelihood.intercept_at, likelihood.guess_at
    log_chance, derivatives = np.log(curves.chance), curves.derivatives()
    if rasch and not joint:  # the shared slope would tie all items together: take it as known
        derivatives[0] = np.zeros_like(log_chance)

    def cross_products(block: Block) -> np.ndarray | sparse.csc_array:
        posterior, _ = block.posterior(log_chance, likelihood.log_prior)
        gradients = [posterior_means(posterior, block.examinee, each, block.level) for each in derivatives]
        if not joint:
            pairs = combinations_with_replacement(range(len(gradients)), 2)
            sums = {
                (a, b): np.bincount(block.level, gradients[a] * gradients[b], len(levels)) for a, b in pairs
            }
            return likelihood.assemble(sums, np.zeros(size))
        by_examinee = np.zeros((len(posterior), size + 1))  # the last column takes what has no parameter
        for at, gradient in zip(likelihood.by_level, gradients, strict=False):
            cell = block.examinee.astype(np.int64) * (size + 1) + at[block.level] % (size + 1)
            by_examinee += np.bincount(cell, gradient, by_examinee.size).reshape(by_examinee.shape)
        return by_examinee[:, :size].T @ by_examinee[:, :size]

    slot = np.arange(size)
    if not joint:
        slot[slope_at] = 0
        slot[intercept_at[intercept_at >= 0]] = levels.rank[intercept_at >= 0]
        slot[guess_at[guess_at >= 0]] = 2
    _, _, prior_precision = likelihood.penalty(parameters)
    cov = covariance(sum(map(cross_products, likelihood.blocks)), prior_precision, slot)

    # The delta method, for threshold = -intercept / slope and for guess = logistic(its logit).
    variance = cov(intercept_at, intercept_at)
    if not rasch:
        slope, at = nonzero(curves.slope)[levels.item], slope_at[levels.item]
        threshold = -curves.intercept / slope
        variance = (variance + 2 * threshold * cov(at, intercept_at) + threshold**2 * cov(at, at)) / slope**2
    return StandardErrors(
        slope=_root(cov(slope_at, slope_at), np.full(len(slope_at), not rasch)),
        threshold=_root(variance, intercept_at >= 0),
        guess=curves.guess * (1 - curves.guess) * _root(cov(guess_at, guess_at), guess_at >= 0),
    )


def nonzero(slope: Floats) -> Floats:
    """A flat item has no difficulty: NaN."""
    return np.where(np.abs(slope) > 1e-9, slope, np.nan)


def _root(variance: Floats, present: np.ndarray) -> Floats:
    return np.sqrt(np.where(present & (variance > 0), variance, np.nan))
