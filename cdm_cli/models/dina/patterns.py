"""Free class weights, on the ideal answer patterns in place of the far more numerous skill profiles."""

from typing import Self

import numpy as np
from scipy.special import beta

from cdm_cli.exam import Cells, Exam, Floats, Mask
from cdm_cli.models.dina.evidence import Block, Posterior
from cdm_cli.models.dina.halves import cut_in_two

MAX_SKILLS = 20  # every profile is listed once, to find its pattern
BLOCK_CELLS = 2**17  # examinees times the patterns of both halves
# The prior adds up to one examinee per pattern, and fades once there are this many answers for each.
PRIOR_EXAMINEES = 1.0
ANSWERS_PER_PATTERN = 20


class FreeWeights:
    """The parameters are the square roots of the patterns' weights, up to a common factor.

    On that scale a weight of 0 is an ordinary point, which plain EM takes thousands of steps to near.
    """

    def __init__(self, needs: Mask, pattern: np.ndarray, cores: np.ndarray, n_items: int) -> None:
        used = np.flatnonzero(needs.any(axis=0))
        profiles, masks = np.arange(len(pattern)), _masks(needs)
        self.ideal = ((cores[:, None] & masks) == masks).astype(float)  # [pattern, group]
        self.halves = cut_in_two(self.ideal, masks, n_items)
        # A pattern's weight is shared evenly among its profiles.
        self.skill_share = np.full((len(cores), needs.shape[1]), 0.5)  # [pattern, skill]
        for bit, skill in enumerate(used):
            self.skill_share[:, skill] = np.bincount(pattern, profiles >> bit & 1) / np.bincount(pattern)
        # In the prior every number of mastered skills is equally likely, so skills go together.
        n_mastered = np.arange(len(used) + 1)
        chance = beta(n_mastered + 1, len(used) - n_mastered + 1)
        self.prior = np.bincount(pattern, chance[np.bitwise_count(profiles)])

        self.block_size = max(64, BLOCK_CELLS // max(sum(len(half.ideal) for half in self.halves), 64))
        self.n_parameters = len(profiles) - 1
        self.method = f"free weights on {len(cores):,} ideal patterns"

    @classmethod
    def within(cls, needs: Mask, n_items: int, max_patterns: int) -> Self | None:
        """None if the Q-matrix has more patterns than that, or too many skills to list the profiles."""
        n_used = int(needs.any(axis=0).sum())
        if n_used > MAX_SKILLS:
            return None
        # A profile's core is the union of the groups that it masters. Equal cores are equal patterns.
        core = np.zeros(2**n_used, np.int32)
        core[_masks(needs)] = _masks(needs)
        for bit in range(n_used):
            halves = core.reshape(-1, 2, 2**bit)
            halves[:, 1] |= halves[:, 0]
        cores = np.flatnonzero(core == np.arange(len(core)))
        if len(cores) > max_patterns:
            return None
        return cls(needs, np.searchsorted(cores, core), cores, n_items)

    def start(self) -> Floats:
        return np.sqrt((self.prior + 1 / len(self.prior)) / 2)

    def posterior(self, parameters: Floats, block: Block, log_ratio: Floats) -> Posterior:
        left, right = self.halves
        weights = np.zeros((len(left.ideal), len(right.ideal)))
        weights[left.row, right.row] = _weights(parameters)
        on_left, on_right, log_scale = self._likelihoods(block, log_ratio)
        joint_left, joint_right = weights @ on_right * on_left, weights.T @ on_left * on_right
        marginal = joint_left.sum(axis=0)
        mastery = np.vstack([left.ideal.T @ joint_left, right.ideal.T @ joint_right]) / marginal
        tally = (on_left @ (on_right / marginal).T)[left.row, right.row]
        return Posterior(float((log_scale + np.log(marginal)).sum()), mastery.ravel()[block.place], tally)

    def slope(
        self, parameters: Floats, tally: Floats, exam: Exam, penalty: float
    ) -> tuple[float, Floats, Floats]:
        weights, length = _weights(parameters), parameters @ parameters
        fade = 1 + (exam.n_answers / len(weights) / ANSWERS_PER_PATTERN) ** 4
        added = penalty * PRIOR_EXAMINEES * len(weights) / fade * self.prior
        total = exam.n_examinees + added.sum()
        gradient = 2 * parameters / length * (tally + added / weights - total)
        return added @ np.log(weights / self.prior), gradient, np.full(len(weights), 4 * total / length)

    def skills(self, parameters: Floats, block: Block, log_ratio: Floats) -> tuple[Floats, Floats]:
        posterior = self.pattern_posterior(parameters, block, log_ratio)
        settled = (self.skill_share == 0) | (self.skill_share == 1)
        return posterior @ self.skill_share, posterior @ settled

    def pattern_posterior(self, parameters: Floats, block: Block, log_ratio: Floats) -> Floats:
        """[examinee, pattern]"""
        (left, right), (on_left, on_right, _) = self.halves, self._likelihoods(block, log_ratio)
        joint = (on_left[left.row] * on_right[right.row]).T * _weights(parameters)
        return joint / joint.sum(axis=1, keepdims=True)

    def draw_mastery(self, parameters: Floats, n: int, cells: Cells, rng: np.random.Generator) -> Mask:
        pattern = rng.choice(len(parameters), n, p=_weights(parameters))
        return self.ideal[pattern[cells.examinee], cells.item] == 1

    def _likelihoods(self, block: Block, log_ratio: Floats) -> tuple[Floats, Floats, Floats]:
        """Those of the two halves, and the log of the factor [examinee] that they leave out."""
        by_group = np.zeros((self.ideal.shape[1], block.n_examinees))
        by_group.ravel()[block.place] = log_ratio
        (on_left, left_peak), (on_right, right_peak) = (half.likelihood(by_group) for half in self.halves)
        return on_left, on_right, left_peak + right_peak


def _weights(parameters: Floats) -> Floats:
    return parameters**2 / (parameters @ parameters) + 1e-30


def _masks(needs: Mask) -> np.ndarray:
    """Each group's skills as bits, over the skills that some item needs."""
    in_use = needs[:, needs.any(axis=0)]
    return in_use @ (1 << np.arange(in_use.shape[1]))
