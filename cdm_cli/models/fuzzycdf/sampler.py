"""One Markov chain over all of the model's parameters, and the layout of the answers that chains share."""

from dataclasses import astuple
from typing import NamedTuple, Self

import numpy as np
from numpy import float32, uint64
from scipy import sparse

from cdm_cli.exam import Exam
from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf.equations import ExamineePriors, Structure
from cdm_cli.models.fuzzycdf.examinee_moves import (
    LANES,
    Block,
    aligned_zeros,
    answer_terms,
    link_rows,
    move_examinees,
    refresh,
    theta_step,
    width,
)
from cdm_cli.models.fuzzycdf.item_moves import move_item
from cdm_cli.models.fuzzycdf.settings import Priors
from cdm_cli.models.sampling.fast_math import TIGHT, new_key, subkey

_ANSWERS_PER_WIDE_ROW = 16  # a row of LANES cells costs about as much as this many single answers
_ALWAYS_WIDE_ROWS = 500  # too little work to be worth compiling the other kernel for
_PRECISION_RANGE = (1e-12, 1e12)


class Layout(NamedTuple):
    """Examinees in blocks of LANES, or alone where answers are sparse. A row is one item in one block."""

    block_starts: np.ndarray  # [block + 1], in rows
    row_item: np.ndarray  # [row]
    row_place: np.ndarray  # [row]: where the row is in arrays that are ordered by item
    item_starts: np.ndarray  # [item + 1], in places
    score: np.ndarray  # [place, lane]; -1 for no answer
    answers: np.ndarray  # [block, lane]: how many each examinee gave
    slots: int  # pairs of a block and a skill that it needs

    @property
    def cost(self) -> int:
        """The work of a sweep, counted in answers swept one at a time."""
        rows, lanes = self.score.shape
        return max(rows, 1) * (_ANSWERS_PER_WIDE_ROW if lanes == LANES else 1)

    @classmethod
    def of(cls, exam: Exam, structure: Structure, lanes: int | None = None) -> Self:
        def rows(lanes: int) -> sparse.csr_array:
            shape = (-(-exam.n_examinees // lanes), exam.n_items)
            return sparse.csr_array(
                (np.ones(exam.n_answers, bool), (exam.examinee // lanes, exam.item)), shape
            )

        if lanes is None:
            affordable = max(exam.n_answers / _ANSWERS_PER_WIDE_ROW, _ALWAYS_WIDE_ROWS)
            lanes = LANES if rows(LANES).nnz <= affordable else 1
        table = rows(lanes)
        blocks = table.shape[0]
        place = np.empty(table.nnz, np.int32)
        place[np.argsort(table.indices, kind="stable")] = np.arange(table.nnz, dtype=np.int32)
        places = sparse.csr_array((place, table.indices, table.indptr), table.shape)
        score = aligned_zeros(table.nnz, lanes)
        score[:] = -1
        score[place if lanes == 1 else places[exam.examinee // lanes, exam.item], exam.examinee % lanes] = (
            exam.score
        )
        needs = sparse.csr_array((np.ones(len(structure.skills), bool), structure.skills, structure.starts))
        return cls(
            block_starts=table.indptr.astype(np.int64),
            row_item=table.indices.astype(np.uint32),
            row_place=place,
            item_starts=np.r_[0, np.bincount(table.indices, minlength=exam.n_items).cumsum()],
            score=score,
            answers=np.bincount(exam.examinee, minlength=blocks * lanes)
            .astype(float32)
            .reshape(blocks, lanes),
            slots=(table @ needs).nnz,
        )


class State(NamedTuple):
    theta: np.ndarray  # [block, lane]
    a: np.ndarray  # [slot, lane]
    b: np.ndarray  # [slot, lane]
    mastery: np.ndarray  # [place, lane]
    shared: np.ndarray  # σ², then each item's slip and guess


class Chain:
    def __init__(
        self, layout: Layout, structure: Structure, priors: Priors, rng: np.random.Generator
    ) -> None:
        self.layout, self.structure, self.rng = layout, structure, rng
        self.priors = ExamineePriors.of(priors.of_examinees())
        self.betas = np.array([astuple(priors.slip), astuple(priors.guess)])
        subjective_places = np.repeat(structure.subjective, np.diff(layout.item_starts))
        self.precision_shape = priors.precision.shape + (layout.score[subjective_places] >= 0).sum() / 2
        self.precision_rate = 1 / priors.precision.scale
        blocks, lanes = layout.answers.shape
        self.block = Block.allocate(structure, int(np.diff(layout.block_starts).max()), lanes)

        def from_prior(rows: int, mean: float32, sd: float32) -> np.ndarray:
            values = rng.standard_normal(dtype=float32, out=aligned_zeros(rows, lanes))
            return np.add(mean, sd * values, out=values)

        log_a = from_prior(layout.slots, self.priors.log_a_mean, self.priors.log_a_sd)
        # Chains start far apart, but all on the side where mastery helps.
        least, most = self.betas[:, 2], self.betas[:, 3]
        pairs = least + (most - least) * rng.uniform(0.01, 0.5, (len(structure.subjective), 2))
        self.state = State(
            theta=from_prior(blocks, self.priors.theta_mean, self.priors.theta_sd),
            a=np.exp(log_a, out=log_a),
            b=from_prior(layout.slots, self.priors.b_mean, self.priors.b_sd),
            mastery=aligned_zeros(*layout.score.shape),
            shared=np.r_[rng.uniform(0.02, 0.2), pairs.ravel()],
        )

    def advance(self, sweeps: int, burning_in: bool) -> np.ndarray:
        """σ², if any item is subjective, and each slip and guess. No move needs tuning in burn-in."""
        draws = np.empty((sweeps, len(self.state.shared)), float32)
        gammas = self.rng.standard_gamma(self.precision_shape, sweeps)
        _sweep(
            *(self.state, self.block, self.layout, self.structure),
            *(self.priors, self.betas, self.precision_rate, gammas, new_key(self.rng), draws),
        )
        return draws if self.structure.subjective.any() else draws[:, 1:]


@kernel(**TIGHT)
def _sweep(
    state: State,
    block: Block,
    layout: Layout,
    structure: Structure,
    priors: ExamineePriors,
    betas: np.ndarray,
    precision_rate: float,
    gammas: np.ndarray,
    key: uint64,
    draws: np.ndarray,
) -> None:
    """Fill each row of `draws` with the shared parameters after one more sweep."""
    lanes, shared = width(block.wide), state.shared
    for sweep in range(len(draws)):
        examinee_key, item_key = subkey(key, 2 * sweep), subkey(key, 2 * sweep + 1)
        precision = 1 / shared[0]
        weight = float32(np.sqrt(precision / 2))
        slot = 0
        for number in range(len(state.theta)):
            rows = slice(layout.block_starts[number], layout.block_starts[number + 1])
            items, places = layout.row_item[rows], layout.row_place[rows]
            slots = link_rows(block, structure, items)
            theta, a, b = state.theta[number], state.a[slot : slot + slots], state.b[slot : slot + slots]
            slot += slots
            for row in range(len(items)):
                item, score = items[row], layout.score[places[row]]
                subjective = structure.subjective[item]
                slip, guess = float32(shared[2 * item + 1]), float32(shared[2 * item + 2])
                for lane in range(lanes):
                    terms = answer_terms(score[lane], subjective, slip, guess, weight)
                    block.base[row, lane], block.slope[row, lane] = terms
            for lane in range(lanes):
                block.step[lane] = theta_step(priors, layout.answers[number, lane])
            refresh(block, len(items), theta, a, b)
            move_examinees(block, len(items), priors, theta, a, b, subkey(examinee_key, number))
            for row in range(len(items)):
                mastery = state.mastery[places[row]]
                for lane in range(lanes):
                    mastery[lane] = block.mastery[row, lane]

        error = 0.0
        scores, masteries = layout.score.reshape(layout.score.size), state.mastery.reshape(layout.score.size)
        for item in range(len(structure.subjective)):
            own = slice(layout.item_starts[item] * lanes, layout.item_starts[item + 1] * lanes)
            pair, noise = shared[2 * item + 1 : 2 * item + 3], subkey(item_key, item)
            error += move_item(
                scores[own], masteries[own], pair, betas, precision * structure.subjective[item], noise
            )
        precision = gammas[sweep] / (precision_rate + error / 2)
        shared[0] = 1 / min(max(precision, _PRECISION_RANGE[0]), _PRECISION_RANGE[1])
        for parameter in range(len(shared)):
            draws[sweep, parameter] = shared[parameter]
