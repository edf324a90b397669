"""Answers, gathered by examinee and group. Items that need the same skills are one group."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np
from scipy import sparse

from cdm_cli.exam import Cells, Exam, Floats, Indices, Mask
from cdm_cli.models.marginal.blocks import row_blocks


@dataclass(frozen=True)
class Block:
    """Some examinees. An entry is one examinee and one group; entries are sorted by examinee."""

    n_examinees: int
    examinee: Indices  # [entry], counted from the block's first
    group: Indices  # [entry]
    answered: Mask  # [entry]; false where only a prediction is wanted
    outcomes: sparse.csr_array  # [entry, 2 * item + right], 1 for each answer
    answer_entry: Indices  # [answer of the block]
    cells: np.ndarray  # which of the wanted cells are this block's
    cell_entry: Indices  # [cell of the block]

    @cached_property
    def place(self) -> np.ndarray:
        """Each entry's position in a flattened table of groups by examinees."""
        return self.group.astype(np.int64) * self.n_examinees + self.examinee

    @cached_property
    def by_outcome(self) -> sparse.csc_array:
        return self.outcomes.T


class Posterior(NamedTuple):
    log_likelihood: float  # relative to the likelihood under no mastery at all
    mastery: Floats  # [entry]
    tally: Floats  # what the population needs for its own gradient; adds up over blocks


class Population(Protocol):
    """How skill profiles are distributed, given a vector of parameters."""

    block_size: int
    n_parameters: int  # as counted for AIC and BIC
    method: str

    def start(self) -> Floats: ...

    def posterior(self, parameters: Floats, block: Block, log_ratio: Floats) -> Posterior:
        """`log_ratio` [entry] is the log-likelihood of the answers with mastery less that without."""

    def slope(
        self, parameters: Floats, tally: Floats, exam: Exam, penalty: float
    ) -> tuple[float, Floats, Floats]:
        """The log-prior, the objective's gradient, and the diagonal of the complete-data information."""

    def skills(self, parameters: Floats, block: Block, log_ratio: Floats) -> tuple[Floats, Floats]:
        """Each [examinee, skill]: P(mastery), and the chance that the skill decides some item."""

    def draw_mastery(self, parameters: Floats, n: int, cells: Cells, rng: np.random.Generator) -> Mask:
        """Whether `n` fresh examinees master the cells, whose `item` is a group."""


def group_items(q_matrix: Mask) -> tuple[Mask, Indices]:
    """The distinct rows of the Q-matrix [group, skill], and each item's group."""
    needs, group = np.unique(q_matrix, axis=0, return_inverse=True)
    return needs, group.astype(np.int32)


def evidence_blocks(exam: Exam, group: Indices, size: int, wanted: Cells | None = None) -> list[Block]:
    wanted = wanted or Cells(exam.examinee[:0], exam.item[:0])
    n_groups = np.int64(group.max() + 1)
    order = np.argsort(wanted.examinee, kind="stable")
    cell_starts = np.append(0, np.cumsum(np.bincount(wanted.examinee, minlength=exam.n_examinees)))

    def build(rows: slice) -> Block:
        answers = slice(exam.row_starts[rows.start], exam.row_starts[rows.stop])
        cells = order[cell_starts[rows.start] : cell_starts[rows.stop]]
        examinee = np.append(exam.examinee[answers], wanted.examinee[cells]) - rows.start
        item = np.append(exam.item[answers], wanted.item[cells])
        keys, entry = np.unique(examinee * n_groups + group[item], return_inverse=True)
        answer_entry, cell_entry = np.split(entry.astype(np.int32), [answers.stop - answers.start])
        outcome = 2 * exam.item[answers] + (exam.score[answers] == 1)
        outcomes = sparse.csr_array(
            (np.ones(len(outcome)), (answer_entry, outcome)), (len(keys), 2 * exam.n_items)
        )
        return Block(
            n_examinees=rows.stop - rows.start,
            examinee=(keys // n_groups).astype(np.int32),
            group=(keys % n_groups).astype(np.int32),
            answered=np.diff(outcomes.indptr) > 0,
            outcomes=outcomes,
            answer_entry=answer_entry,
            cells=cells,
            cell_entry=cell_entry,
        )

    return [build(rows) for rows in row_blocks(exam.n_examinees, size)]


def outcome_logs(slip: Floats, guess: Floats) -> tuple[Floats, Floats]:
    """Each [2 * item + right]: the log-chance without mastery, and what mastery adds to it."""
    without = np.log(np.column_stack([1 - guess, guess])).ravel()
    return without, np.log(np.column_stack([slip, 1 - slip])).ravel() - without
