"""Markov moves for one item's slip and guess, given its examinees' mastery."""

import numpy as np
from numpy import float32, uint64

from cdm_cli.models.compiled import kernel
from cdm_cli.models.sampling.fast_math import HALF, INLINE, ONE, ZERO, log32, subkey, uniform

_SUMS = INLINE | {"fastmath": INLINE["fastmath"] | {"reassoc"}}
_LEAST_LIKELIHOOD = float32(1e-9)  # four of these still fit in a float32
_WINDOW = 8.0  # over the root of the number of answers: several standard deviations
_MOST_SHRINKS = 60

Moments = tuple[float, float, float, float, float, float]


@kernel(**INLINE)
def _likelihood(score: float32, mastery: float32, guess: float32, rise: float32) -> float32:
    right = guess + rise * mastery
    return ONE if score < ZERO else max(right if score > HALF else ONE - right, _LEAST_LIKELIHOOD)


@kernel(**_SUMS)
def objective_log_likelihood(score: np.ndarray, mastery: np.ndarray, slip: float, guess: float) -> float:
    """Eq. 10 for one item, with one logarithm for every four answers."""
    floor, rise = float32(guess), float32(1 - slip - guess)
    quarter = uint64(len(score) // 4)
    rest = ONE
    for answer in range(uint64(4) * quarter, uint64(len(score))):
        rest *= _likelihood(score[answer], mastery[answer], floor, rise)
    total = np.float64(log32(rest))
    for first in range(quarter):
        product = ONE
        for part in range(4):
            index = uint64(first) + uint64(part) * quarter  # unsigned, so no test for a negative index
            product *= _likelihood(score[index], mastery[index], floor, rise)
        total += log32(product)
    return total


@kernel(**_SUMS)
def moments(score: np.ndarray, mastery: np.ndarray) -> Moments:
    """All that Eq. 11 needs: the sums of 1, η, η², y, yη and y² over an item's answers."""
    count = eta = eta_eta = y = y_eta = y_y = 0.0
    for answer in range(len(score)):
        answered = np.float64(score[answer] >= ZERO)
        x, value = answered * mastery[answer], answered * score[answer]
        count, eta, eta_eta = count + answered, eta + x, eta_eta + x * x
        y, y_eta, y_y = y + value, y_eta + value * x, y_y + value * value
    return count, eta, eta_eta, y, y_eta, y_y


@kernel(**INLINE)
def squared_error(sums: Moments, slip: float, guess: float) -> float:
    count, eta, eta_eta, y, y_eta, y_y = sums
    rise = 1 - slip - guess
    fitted = guess * guess * count + 2 * guess * rise * eta + rise * rise * eta_eta
    return max(y_y - 2 * (guess * y + rise * y_eta) + fitted, 0.0)


@kernel(**INLINE)
def _log_prior(value: float, beta: np.ndarray) -> float:
    v, w, least, most = beta[0], beta[1], beta[2], beta[3]
    return (v - 1) * log32(float32(value - least)) + (w - 1) * log32(float32(most - value))


@kernel(**INLINE)
def log_likelihood(
    score: np.ndarray, mastery: np.ndarray, sums: Moments, precision: float, slip: float, guess: float
) -> float:
    if precision > 0:
        return -0.5 * precision * squared_error(sums, slip, guess)
    return objective_log_likelihood(score, mastery, slip, guess)


@kernel(**INLINE)
def move_item(
    score: np.ndarray, mastery: np.ndarray, pair: np.ndarray, betas: np.ndarray, precision: float, key: uint64
) -> float:
    """Slice-sample `pair`, the slip and the guess (Neal 2003). Returns a subjective item's squared error.

    `precision` is 1 / σ² for a subjective item and 0 for an objective one. `betas` holds the two priors.
    """
    sums = moments(score, mastery) if precision > 0 else (0.0, 0.0, 0.0, 0.0, 0.0, 0.0)
    window = _WINDOW / np.sqrt(len(score) + 1)
    likelihood = log_likelihood(score, mastery, sums, precision, pair[0], pair[1])
    for which in range(2):
        noise, beta, current = subkey(key, which), betas[which], pair[which]
        level = likelihood + _log_prior(current, beta) + log32(uniform(noise, 0))
        left = current - window * uniform(noise, 1)
        left, right = max(left, beta[2]), min(left + window, beta[3])
        for attempt in range(2, _MOST_SHRINKS):
            pair[which] = left + (right - left) * uniform(noise, attempt)
            trial = log_likelihood(score, mastery, sums, precision, pair[0], pair[1])
            if trial + _log_prior(pair[which], beta) >= level:
                likelihood = trial
                break
            left, right = (pair[which], right) if pair[which] < current else (left, pair[which])
            pair[which] = current
    return squared_error(sums, pair[0], pair[1])
