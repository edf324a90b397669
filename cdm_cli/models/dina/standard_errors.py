"""Standard errors of the slips and guesses."""

import numpy as np
from scipy import sparse

from cdm_cli.exam import Floats
from cdm_cli.models.dina.evidence import outcome_logs
from cdm_cli.models.dina.likelihood import Likelihood
from cdm_cli.models.dina.patterns import FreeWeights
from cdm_cli.models.marginal.covariance import can_be_joint, covariance

OCCUPIED = 0.5  # a pattern with fewer expected examinees is on the boundary, and its weight is taken as known


def standard_errors(likelihood: Likelihood, parameters: Floats) -> tuple[Floats, Floats, bool]:
    """Those of the slips and of the guesses, and whether they allow for all other parameters."""
    exam, population, n_items = likelihood.exam, likelihood.population, likelihood.exam.n_items
    slip, guess, amplitudes = likelihood.unpack(parameters)
    log_ratio = outcome_logs(slip, guess)[1]
    chance = np.stack([guess, 1 - slip])  # [state, item]
    derivative = np.stack([-1 / (1 - chance), 1 / chance], axis=2).reshape(2, -1)  # [state, outcome]

    weights = amplitudes**2 / (amplitudes @ amplitudes)
    occupied = np.flatnonzero(weights * exam.n_examinees > OCCUPIED)
    occupied = occupied[occupied != weights.argmax()]  # the weights sum to 1, so one is not free
    joint = isinstance(population, FreeWeights) and can_be_joint(exam, 2 * n_items + len(occupied))

    information = 0
    for block in likelihood.blocks:
        evidence, answers = block.outcomes @ log_ratio, block.outcomes.tocoo()
        mastery = population.posterior(amplitudes, block, evidence).mastery[answers.row]
        gradient = np.stack([1 - mastery, mastery]) * derivative[:, answers.col]  # [state, answer]
        column = answers.col // 2 + n_items * np.array([[0], [1]])
        row = block.examinee[answers.row] if joint else np.arange(answers.nnz)
        shape = (block.n_examinees if joint else answers.nnz, 2 * n_items)
        gradients = sparse.coo_array((gradient.ravel(), (np.tile(row, 2), column.ravel())), shape)
        if isinstance(population, FreeWeights) and joint:
            by_weight = (
                population.pattern_posterior(amplitudes, block, evidence)[:, occupied] - weights[occupied]
            )
            gradients = np.hstack([gradients.toarray(), by_weight])
        information = information + gradients.T @ gradients

    items = np.arange(2 * n_items)
    # However few the answers, a chance's variance is no more than the uniform distribution's 1/12.
    precision = np.ravel(
        likelihood.prior_answers / (likelihood.prior_chance * (1 - likelihood.prior_chance)) + 12
    )
    if joint:
        precision = np.append(precision, np.zeros(len(occupied)))
    slot = np.arange(len(precision)) if joint else items // n_items
    guess_se, slip_se = np.sqrt(covariance(information, precision, slot)(items, items)).reshape(2, -1)
    answered = exam.answers_per_item > 0
    return np.where(answered, slip_se, np.nan), np.where(answered, guess_se, np.nan), joint
