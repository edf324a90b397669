"""The chance that an answer was a slip or a guess, given the chance of mastery. Arguments broadcast."""

import numpy as np
from scipy.special import expit

from cdm_cli.exam import Floats, Mask
from cdm_cli.models.contract import Slips

_TINY = 1e-300


def coherent_slips(mastery: Floats, slip: Floats, guess: Floats, score: Floats) -> Slips:
    """Bayes' rule on the paper's Fig. 8.

    `mastery` is Fig. 8's chance before this answer is seen: a draw of η, or a posterior without the answer.
    """
    p_slip = _share(mastery * slip, (1 - mastery) * (1 - guess))
    p_guess = _share((1 - mastery) * guess, mastery * (1 - slip))
    return where_possible(mastery, p_slip, p_guess, score)


def paper_slips(
    mastery: Floats,
    slip: Floats,
    guess: Floats,
    score: Floats,
    subjective: Mask | bool = False,
    variance: float = 1.0,
) -> Slips:
    """Eq. 18-29 of Liu et al. as printed. They count the prior twice, so they are not calibrated."""

    def posterior(prior: Floats, path: Floats, other_path: Floats) -> Floats:
        objective = _share(path * prior, other_path * (1 - prior))
        log_prior_odds = np.log(np.maximum(prior, _TINY)) - np.log(np.maximum(1 - prior, _TINY))
        log_density_ratio = ((score - other_path) ** 2 - (score - path) ** 2) / (2 * variance)
        return np.where(subjective, expit(log_prior_odds + log_density_ratio), objective)

    p_slip = posterior(slip, mastery * slip, (1 - mastery) * (1 - guess))
    p_guess = posterior(guess, (1 - mastery) * guess, mastery * (1 - slip))
    return where_possible(mastery, p_slip, p_guess, score)


def where_possible(mastery: Floats, p_slip: Floats, p_guess: Floats, score: Floats) -> Slips:
    """Full marks cannot be a slip, nor zero a guess."""
    return Slips(mastery, np.where(score < 1, p_slip, np.nan), np.where(score > 0, p_guess, np.nan))


def _share(part: Floats, rest: Floats) -> Floats:
    return part / np.maximum(part + rest, _TINY)
