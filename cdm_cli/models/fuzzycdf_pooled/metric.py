"""The sampler's metric: a linear map under which the posterior is close to a standard normal.

It is diagonal but for a block on each item's four parameters, which trade off against one another. Burn-in
estimates it from draws and their gradients together, which takes far fewer than draws alone.
"""

from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Exam
from cdm_cli.models.fuzzycdf_pooled.lanes import padded, zeros
from cdm_cli.models.fuzzycdf_pooled.layout import Layout
from cdm_cli.models.fuzzycdf_pooled.response import Singles

_OLD_METRIC_WEIGHT = 2.0  # in draws
_FASTEST = 2.5  # the highest frequency at which one unknown may swing while the others are held still
_CAUTION = 0.6  # shared parameters swing together, and so faster than any one does alone


class Metric(NamedTuple):
    scale: Singles  # [unknown]; zero for the item parameters
    blocks: Singles  # [family, family, padded item]
    blocks_at: int


def _metric(scale: np.ndarray, blocks: np.ndarray, blocks_at: int) -> Metric:
    """From blocks as [item, family, family]."""
    metric = Metric(zeros(len(scale)), zeros((4, 4, len(blocks))), blocks_at)
    metric.scale[:], metric.blocks[:] = scale, blocks.transpose(1, 2, 0)
    metric.scale[blocks_at : blocks_at + 4 * len(blocks)] = 0
    return metric


def first_metric(exam: Exam, layout: Layout) -> Metric:
    """A guess at each unknown's precision, from the number of answers that bear on it."""
    items_at, gaps_at, spreads_at, means_at, log_spreads_at, shifts_at, end = layout.sections
    priors, counts = layout.priors, exam.answers_per_item
    precision = np.ones(padded(end))
    precision[: exam.n_examinees] += 0.3 * exam.answers_per_examinee
    per_skill = counts @ exam.q_matrix
    slots = np.diff(layout.skills.slot_starts)
    precision[layout.skills.slot_starts[0] : items_at] += 0.03 * np.repeat(
        per_skill / np.maximum(slots, 1), slots
    )
    steps = np.diff(layout.answers.step_starts)
    precision[gaps_at:spreads_at] += np.repeat(counts / steps, steps - 1)
    precision[spreads_at:means_at] = layout.skills.spread_scale**-2 + 0.1 * per_skill
    precision[means_at:log_spreads_at] = priors.table[1] ** -2 + exam.n_items * np.exp(-2 * priors.table[2])
    precision[log_spreads_at:shifts_at] = 6 + exam.n_items
    precision[shifts_at:end] += 0.2 * exam.q_matrix.sum(axis=0)
    information = np.outer([0.15, 0.15, 0.01, 0.02], np.pad(counts, (0, padded(len(counts)) - len(counts))))
    spreads = np.exp(priors.table[2])[:, None]
    item_scale = (information + spreads**-2) ** -0.5 / spreads**priors.pooling
    return _metric(precision**-0.5, item_scale.T[:, :, None] * np.eye(4), items_at)


class Moments:
    """Sums over a window of positions and of slopes, the first axis of each array."""

    def __init__(self, metric: Metric) -> None:
        self.old, self.count = metric, 0
        self.items = slice(metric.blocks_at, metric.blocks_at + metric.blocks[0].size)
        self.sums, self.squares = np.zeros((2, 2, len(metric.scale)))
        self.products = np.zeros((2, *metric.blocks.shape))

    def add(self, position: Singles, slope: Singles) -> None:
        both = np.array([position, slope], float)
        items = both[:, self.items].reshape(2, 4, -1)
        self.count += 1
        self.sums += both
        self.squares += both**2
        self.products += items[:, :, None] * items[:, None]

    def metric(self) -> Metric:
        """The geometric mean of the positions' covariance and the inverse of the slopes'."""
        old = np.where(self.old.scale > 0, self.old.scale, 1).astype(float) ** 2
        scatter = np.maximum(self.squares - self.sums**2 / self.count, 0)
        weight = self.count - 1 + _OLD_METRIC_WEIGHT
        variance, stiffness = (scatter + _OLD_METRIC_WEIGHT * np.array([old, 1 / old])) / weight
        scale = np.sqrt(variance) * _narrowing(variance * stiffness)
        scale[self.old.blocks_at :] *= _CAUTION

        sums = self.sums[:, self.items].reshape(2, 4, -1)
        positions, slopes = (self.products - sums[:, :, None] * sums[:, None] / self.count).transpose(
            0, 3, 1, 2
        )
        factor = self.old.blocks.transpose(2, 0, 1).astype(float)
        old = factor @ factor.mT
        root = np.linalg.cholesky((positions + _OLD_METRIC_WEIGHT * old) / weight)
        stiffness = (slopes + _OLD_METRIC_WEIGHT * np.linalg.inv(old)) / weight
        ratios, vectors = np.linalg.eigh(root.mT @ stiffness @ root)
        return _metric(scale, _CAUTION * root @ (vectors * _narrowing(ratios)[:, None]), self.old.blocks_at)


def _narrowing(ratio: np.ndarray) -> np.ndarray:
    """An unknown's scale over its sd, where its variance is `ratio` times that with all others held still."""
    return np.minimum(ratio**-0.25, _FASTEST * ratio**-0.5)
