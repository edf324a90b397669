"""An examinee's factors from their own answers, with the items held still."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from cdm_cli.exam import Cells, Exam, Floats
from cdm_cli.models.aenmcf import probit
from cdm_cli.models.aenmcf.objective import Factors
from cdm_cli.models.contract import Runtime
from cdm_cli.models.factorisation.blocks import in_blocks
from cdm_cli.models.factorisation.regression import regress_rows
from cdm_cli.models.factorisation.sparse import cell_products

_MAX_STEPS = 100
_WIDENING = 0.5  # as a share of the factors' mean variance


@dataclass(frozen=True, eq=False)
class FoldIn:
    """Minimises the objective's terms in u ≥ 0, plus ½ (u − centre)ᵀ precision (u − centre).

    That last term does for one examinee what stopping early does in training, and makes the minimum unique.
    """

    loadings: Floats  # BVᵀ [item, factor]
    item_factors: Floats  # E [item, factor]
    easiness: Floats  # M [item]
    centre: Floats  # [factor], the training examinees' mean
    precision: Floats  # [factor, factor]

    @staticmethod
    def from_training(factors: Factors, exam: Exam) -> "FoldIn":
        """The penalty is the training examinees' distribution, widened so that no direction is closed."""
        examinees = factors.examinees[exam.answers_per_examinee > 0]
        centre = examinees.mean(axis=0)
        covariance = (examinees - centre).T @ (examinees - centre) / len(examinees)
        covariance += (_WIDENING * covariance.diagonal().mean() + 1e-3) * np.eye(len(centre))
        return FoldIn(
            factors.loadings, factors.items, factors.easiness[:, 0], centre, np.linalg.inv(covariance)
        )

    def expected_scores(self, examinees: Floats, cells: Cells) -> Floats:
        return ndtr(
            cell_products(examinees, cells.examinee, self.loadings, cells.item) + self.easiness[cells.item]
        )

    def examinee_factors(self, exam: Exam, runtime: Runtime, tolerance: float = 1e-9) -> Floats:
        examinees = np.empty((exam.n_examinees, len(self.centre)))

        def solve(rows: slice, _: slice) -> None:
            examinees[rows] = self._newton(exam.with_examinees(np.arange(rows.start, rows.stop)), tolerance)

        in_blocks(solve, exam.row_starts, runtime)
        return examinees

    def _newton(self, exam: Exam, tolerance: float) -> Floats:
        """Each step is a regression with two rows per answer: one for the decoder, one for the encoder."""
        design = np.vstack([self.loadings, self.item_factors])
        column = np.column_stack([exam.item, exam.item + exam.n_items]).ravel()
        weight, target = np.full(len(column), 2.0), np.repeat(exam.score, 2)
        non_negative = np.ones(len(self.centre), bool)
        easiness = self.easiness[exam.item]

        trial = best = np.tile(self.centre, (exam.n_examinees, 1))
        lowest = np.full(exam.n_examinees, np.inf)
        for _ in range(_MAX_STEPS):
            reach = cell_products(trial, exam.examinee, self.loadings, exam.item)
            losses, slope, curvature = probit.losses_and_derivatives(reach + easiness, exam.score)
            losses += (cell_products(trial, exam.examinee, self.item_factors, exam.item) - exam.score) ** 2
            away = trial - self.centre
            loss = (
                np.bincount(exam.examinee, losses, exam.n_examinees)
                + (away @ self.precision * away).sum(1) / 2
            )
            improved = loss <= lowest * (1 + 1e-12) + 1e-12
            best, lowest = np.where(improved[:, None], trial, best), np.where(improved, loss, lowest)

            weight[::2] = np.maximum(curvature, 1e-9)
            target[::2] = reach - slope / weight[::2]
            newton = regress_rows(
                2 * exam.row_starts, column, weight, target, design, self.precision, self.centre, non_negative
            )
            trial = np.where(improved[:, None], newton, (best + trial) / 2)  # halve a step that overshot
            if np.abs(trial - best).max(initial=0) < tolerance:
                break
        return trial
