"""The penalised marginal likelihood of slips, guesses and the population, as a function of one vector."""

import numpy as np
from scipy.special import expit, logit

from cdm_cli.exam import Exam, Floats, Indices
from cdm_cli.models.contract import Runtime
from cdm_cli.models.dina.evidence import Block, Population, evidence_blocks, outcome_logs
from cdm_cli.models.marginal.blocks import sum_blocks
from cdm_cli.models.marginal.em import Point

EDGE = 1e-10  # how near a chance may come to 0 or 1
# The prior adds answers from masters and as many from others, and fades once an item has plenty of its own.
PRIOR_ANSWERS = 8.0
PLENTY_OF_ANSWERS = 80
PRIOR_LOGIT_GAP = 1.2  # masters start this far above the item's mean, and the others as far below


class Likelihood:
    """The vector holds an angle per item for non-masters, one for masters, then the population's parameters.

    The chance of full marks is the angle's squared sine. On that scale a slip or a guess of 0 is an ordinary
    point, and the information is the same everywhere.
    """

    def __init__(
        self, exam: Exam, group: Indices, population: Population, penalty: float, runtime: Runtime
    ) -> None:
        self.exam, self.population, self.penalty, self.runtime = exam, population, penalty, runtime
        self.blocks = evidence_blocks(exam, group, population.block_size)
        self.outcome_counts = np.bincount(2 * exam.item + (exam.score == 1), minlength=2 * exam.n_items)

        n, right = exam.answers_per_item, self.outcome_counts[1::2]
        overall = (right.sum() + 1) / (n.sum() + 2)
        mean = (right + 3 * overall) / (n + 3)
        self.prior_chance = expit(logit(mean) + PRIOR_LOGIT_GAP * np.array([[-1], [1]]))  # [state, item]
        self.prior_answers = penalty * PRIOR_ANSWERS / (1 + (n / PLENTY_OF_ANSWERS) ** 3)  # [item]

    def start(self) -> Floats:
        return np.append(np.arcsin(np.sqrt(self.prior_chance)), self.population.start())

    def unpack(self, parameters: Floats) -> tuple[Floats, Floats, Floats]:
        """The slips, the guesses and the population's parameters."""
        angles, population = np.split(parameters, [2 * self.exam.n_items])
        guess, success = EDGE + (1 - 2 * EDGE) * np.sin(angles.reshape(2, -1)) ** 2
        return 1 - success, guess, population

    def e_step(self, parameters: Floats) -> Point:
        slip, guess, population = self.unpack(parameters)
        log_without, log_ratio = outcome_logs(slip, guess)

        def count(block: Block) -> tuple[float, Floats, Floats]:
            posterior = self.population.posterior(population, block, block.outcomes @ log_ratio)
            return posterior.log_likelihood, block.by_outcome @ posterior.mastery, posterior.tally

        log_likelihood, by_masters, tally = sum_blocks(count, self.blocks, self.runtime)
        log_likelihood += log_without @ self.outcome_counts

        counts = np.maximum([self.outcome_counts - by_masters, by_masters], 0)  # [state, outcome]
        added_right = self.prior_answers * self.prior_chance
        added_wrong = self.prior_answers - added_right
        wrong, right = counts[:, 0::2] + added_wrong, counts[:, 1::2] + added_right
        chance = np.stack([guess, 1 - slip])
        log_prior = (added_right * np.log(chance) + added_wrong * np.log1p(-chance)).sum()
        gradient = (right / chance - wrong / (1 - chance)).ravel() * np.sin(2 * parameters[: chance.size])

        population_prior, population_gradient, population_information = self.population.slope(
            population, tally, self.exam, self.penalty
        )
        information = np.append(4 * (right + wrong + 0.1), population_information)
        return Point(
            parameters,
            log_likelihood,
            log_likelihood + log_prior + population_prior,
            np.append(gradient, population_gradient),
            lambda gradient: gradient / information,
        )
