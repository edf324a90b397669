"""Answers as a 0/1 matrix of examinees by levels, and the posterior over abilities that they give."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from cdm_cli.exam import Exam, Floats, Indices
from cdm_cli.models.marginal.blocks import row_blocks
from cdm_cli.models.marginal.levels import Levels

BLOCK_EXAMINEES = 1024
DENSE_SHARE = 0.15  # above this share of ones, a dense product is the faster
NEGLIGIBLE = -200  # log-posteriors stop here, as subnormal numbers are slow


@dataclass(frozen=True)
class Block:
    rows: slice
    examinee: Indices  # [answer], counted from the block's first
    level: Indices  # [answer]
    chosen: np.ndarray | sparse.csr_array  # [examinee, level]

    def posterior(self, log_chance: Floats, log_prior: Floats) -> tuple[Floats, float]:
        """The posterior [examinee, node], and the block's marginal log-likelihood."""
        joint = self.chosen @ log_chance
        joint += log_prior
        peak = joint.max(axis=1, keepdims=True)
        joint -= peak
        np.exp(np.maximum(joint, NEGLIGIBLE, out=joint), out=joint)
        total = joint.sum(axis=1, keepdims=True)
        joint /= total
        return joint, float((peak + np.log(total)).sum())


def answer_blocks(exam: Exam, levels: Levels, full_marks_only: bool) -> list[Block]:
    # A block's counts take a row per level, so a block should hold many more answers than there are levels.
    size = max(BLOCK_EXAMINEES, 16 * len(levels) * exam.n_examinees // max(1, exam.n_answers))
    blocks = []
    for rows in row_blocks(exam.n_examinees, size):
        starts = exam.row_starts[rows.start : rows.stop + 1]
        answers = slice(starts[0], starts[-1])
        score = np.floor(exam.score[answers]) if full_marks_only else exam.score[answers]
        level = levels.nearest(exam.item[answers], score)
        shape = (len(starts) - 1, len(levels))
        chosen = sparse.csr_array((np.ones(len(level)), level, (starts - starts[0]).astype(np.int32)), shape)
        dense = len(level) > DENSE_SHARE * shape[0] * shape[1]
        examinee = exam.examinee[answers] - np.int32(rows.start)
        blocks.append(Block(rows, examinee, level, chosen.toarray() if dense else chosen))
    return blocks


def posterior_means(posterior: Floats, examinee: Indices, curves: Floats, curve: Indices) -> Floats:
    """For each pair of an examinee and a row of `curves` [curve, node], the curve's posterior mean."""
    if len(posterior) * len(curves) < 16 * len(examinee):
        return (posterior @ curves.T)[examinee, curve]
    parts = row_blocks(len(examinee), 2048)
    return np.concatenate([np.vecdot(posterior[examinee[part]], curves[curve[part]]) for part in parts])
