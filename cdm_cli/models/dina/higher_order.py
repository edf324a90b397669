"""The structured prior for many skills: they are independent given one general ability."""

import numpy as np
from scipy import sparse
from scipy.special import expit, log_softmax

from cdm_cli.exam import Cells, Exam, Floats, Mask
from cdm_cli.models.dina.evidence import Block, Posterior
from cdm_cli.models.dina.propagation import infer
from cdm_cli.models.dina.simulation import masters_cells

NODES = np.linspace(-3.5, 3.5, 16)
LOG_WEIGHT = log_softmax(-(NODES**2) / 2)
PRIOR_MEAN = np.array([[2.5], [0.0]])  # of a skill's slope and of its intercept
PRIOR_SD = np.array([[1.0], [1.0]])
UNIT = 10  # slopes and intercepts are stored in this unit, so that one step limit suits all parameters


class HigherOrder:
    """P(skill | ability) = logistic(slope * ability + intercept). The slopes come first."""

    block_size = 512
    method = "a higher-order prior on the skills, with belief propagation"

    def __init__(self, needs: Mask) -> None:
        self.needs = sparse.csr_array(needs)  # [group, skill]
        self.n_parameters = 2 * int(needs.any(axis=0).sum())

    def start(self) -> Floats:
        return np.repeat(PRIOR_MEAN, self.needs.shape[1]) / UNIT

    def posterior(self, parameters: Floats, block: Block, log_ratio: Floats) -> Posterior:
        return self._infer(parameters, block, log_ratio, np.empty((2, 0, 0)))

    def slope(
        self, parameters: Floats, tally: Floats, exam: Exam, penalty: float
    ) -> tuple[float, Floats, Floats]:
        (examinees, masters), chance = tally, expit(_logits(parameters, NODES))
        design = np.stack([NODES, np.ones_like(NODES)])
        excess = (UNIT * parameters.reshape(2, -1) - PRIOR_MEAN) / PRIOR_SD
        gradient = design @ (masters - examinees * chance).T - penalty * excess / PRIOR_SD
        information = design**2 @ (examinees * chance * (1 - chance)).T + (penalty + 0.01) / PRIOR_SD**2
        return -penalty * (excess**2).sum() / 2, UNIT * gradient.ravel(), UNIT**2 * information.ravel()

    def skills(self, parameters: Floats, block: Block, log_ratio: Floats) -> tuple[Floats, Floats]:
        skills = np.zeros((2, block.n_examinees, self.needs.shape[1]))
        self._infer(parameters, block, log_ratio, skills)
        return skills[0], skills[1]

    def draw_mastery(self, parameters: Floats, n: int, cells: Cells, rng: np.random.Generator) -> Mask:
        logits = _logits(parameters, rng.choice(NODES, n, p=np.exp(LOG_WEIGHT))).T
        return masters_cells(rng.random(logits.shape) < expit(logits), self.needs.toarray(), cells)

    def _infer(self, parameters: Floats, block: Block, log_ratio: Floats, skills: Floats) -> Posterior:
        starts = np.searchsorted(block.examinee, np.arange(block.n_examinees + 1))
        odds = np.exp(_logits(parameters, NODES))
        mastery, tally = np.empty(len(log_ratio)), np.zeros((2, *odds.shape))
        groups = self.needs.indptr, self.needs.indices
        log_likelihood = infer(
            starts, block.group, log_ratio, *groups, odds, LOG_WEIGHT, mastery, tally, skills
        )
        return Posterior(log_likelihood, mastery, tally)


def _logits(parameters: Floats, ability: Floats) -> Floats:
    """[skill, ability]"""
    slope, intercept = UNIT * parameters.reshape(2, -1, 1)
    return np.clip(slope * ability + intercept, -30, 30)
