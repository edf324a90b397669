"""The penalised marginal likelihood of the item parameters, as a function of one vector."""

from itertools import combinations_with_replacement

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import expit, logit

from cdm_cli.exam import Exam, Floats
from cdm_cli.models.contract import Runtime
from cdm_cli.models.irt.answers import Block, answer_blocks
from cdm_cli.models.irt.curves import Curves, ability_grid
from cdm_cli.models.irt.penalty import GUESS_LOGIT, INTERCEPT, SLOPE
from cdm_cli.models.marginal.blocks import sum_blocks
from cdm_cli.models.marginal.em import Point
from cdm_cli.models.marginal.levels import Levels

DAMPING = 1e-3  # keeps the EM step finite for a parameter that no answer bears on


class Likelihood:
    """The vector holds the slopes (one in all for Rasch), the intercepts, then the logits of any guesses."""

    def __init__(
        self, exam: Exam, kind: str, full_marks_only: bool, n_nodes: int, penalty: float, runtime: Runtime
    ) -> None:
        self.levels = levels = Levels.seen_in(exam, exam.subjective & (not full_marks_only))
        self.blocks = answer_blocks(exam, levels, full_marks_only)
        self.nodes, self.log_prior = ability_grid(n_nodes)
        self.runtime = runtime

        # Where each parameter is in the vector; -1 where there is none.
        self.slope_at = np.zeros(exam.n_items, int) if kind == "rasch" else np.arange(exam.n_items)
        self.intercept_at = _number(levels.rank > 0, self.slope_at.max() + 1)
        self.guess_at = _number(~exam.subjective & (kind == "3pl"), self.intercept_at.max() + 1)
        self.size = int(max(self.intercept_at.max(), self.guess_at.max())) + 1
        # For each level, the parameters that `Curves.derivatives` are taken by.
        self.by_level = [
            self.slope_at[levels.item],
            self.intercept_at,
            np.roll(self.intercept_at, -1),
            self.guess_at[levels.item],
        ]

        self.strength = penalty
        n_intercepts = (levels.highest - levels.lowest)[levels.item[levels.rank > 0]]
        self.priors = [
            # Where items far outnumber examinees, loose slopes would stand in for the intercepts,
            # with every ability pushed to one side.
            (SLOPE, np.unique(self.slope_at), 1 + exam.n_items / (4 * exam.n_examinees)),
            # A graded item's intercepts are meant to lie far apart.
            (INTERCEPT, self.intercept_at[levels.rank > 0], 1 / n_intercepts**2),
            (GUESS_LOGIT, self.guess_at[self.guess_at >= 0], 1.0),
        ]

    def start(self) -> Floats:
        """Slopes of 1, and intercepts that about match the share of answers at or above each level."""
        levels = self.levels
        counts = 0.5 + np.sum([block.chosen.sum(axis=0) for block in self.blocks], axis=0)
        below = np.cumsum(counts) - counts
        share_below = (below - below[levels.lowest][levels.item]) / levels.sum_by_item(counts)[levels.item]
        parameters = np.full(self.size, GUESS_LOGIT.mean)
        parameters[self.slope_at] = 1
        parameters[self.intercept_at[levels.rank > 0]] = -1.2 * logit(share_below[levels.rank > 0])
        return parameters

    def curves(self, parameters: Floats) -> Curves:
        intercept = np.where(self.intercept_at >= 0, parameters[self.intercept_at], 0)
        guess = np.where(self.guess_at >= 0, expit(np.clip(parameters[self.guess_at], -30, 30)), 0)
        return Curves(self.levels, parameters[self.slope_at], intercept, guess, self.nodes)

    def e_step(self, parameters: Floats) -> Point | None:
        curves = self.curves(parameters)
        if curves.gap.min() < 1e-9:
            return None
        log_chance = np.log(curves.chance)

        def count(block: Block) -> tuple[Floats, float]:
            posterior, log_likelihood = block.posterior(log_chance, self.log_prior)
            return block.chosen.T @ posterior, log_likelihood

        counts, log_likelihood = sum_blocks(count, self.blocks, self.runtime)
        penalty, gradient, precision = self.penalty(parameters)
        derivatives = curves.derivatives()
        for at, derivative in zip(self.by_level, derivatives, strict=False):
            gradient += np.bincount(at + 1, np.vecdot(counts, derivative), self.size + 1)[1:]

        expected = self.levels.sum_by_item(counts)[self.levels.item] * curves.chance
        pairs = combinations_with_replacement(range(len(derivatives)), 2)
        products = {(a, b): np.vecdot(expected * derivatives[a], derivatives[b]) for a, b in pairs}
        information = self.assemble(products, precision + DAMPING)
        return Point(parameters, log_likelihood, log_likelihood - penalty, gradient, splu(information).solve)

    def assemble(self, products: dict[tuple[int, int], np.ndarray], diagonal: Floats) -> sparse.csc_array:
        """A symmetric matrix over the parameters, from each level's products of pairs of derivatives."""
        everything = np.arange(self.size)
        entries = [(diagonal, everything, everything)]
        for (a, b), product in products.items():
            entries += [
                (product, self.by_level[row], self.by_level[column]) for row, column in {(a, b), (b, a)}
            ]
        value, row, column = map(np.concatenate, zip(*entries, strict=True))
        real = (row >= 0) & (column >= 0)
        return sparse.csc_array((value[real], (row[real], column[real])), (self.size, self.size))

    def penalty(self, parameters: Floats) -> tuple[float, Floats, Floats]:
        """The penalty, the gradient of its negative, and the precision that it lends each parameter."""
        total, gradient, precision = 0.0, np.zeros(self.size), np.zeros(self.size)
        for prior, at, weight in self.priors:
            if len(at):
                part, gradient[at], precision[at] = prior.penalty(parameters[at], np.full(len(at), weight))
                total += part
        return self.strength * total, -self.strength * gradient, self.strength * precision


def _number(present: np.ndarray, first: int) -> np.ndarray:
    return np.where(present, first + np.cumsum(present) - 1, -1)
