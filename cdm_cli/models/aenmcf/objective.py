"""The AE-NMCF objective, seen from each of its five blocks of variables in turn.

Every matrix has a row per item, examinee or skill, so `examinees` and `skills` are the paper's Uᵀ and Vᵀ.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Exam, Floats, Indices
from cdm_cli.models.aenmcf import probit
from cdm_cli.models.contract import Runtime
from cdm_cli.models.factorisation.blocks import in_blocks
from cdm_cli.models.factorisation.sparse import cell_products, totals, weighted_sums


@dataclass(frozen=True, eq=False)
class Factors:
    links: Floats  # B [item, skill]
    examinees: Floats  # U [examinee, factor]
    items: Floats  # E [item, factor]
    skills: Floats  # V [skill, factor]
    easiness: Floats  # M [item, 1]

    @cached_property
    def loadings(self) -> Floats:
        """BVᵀ [item, factor]: all that the decoder needs of B and V."""
        return self.links @ self.skills


class Block(NamedTuple):
    """One matrix of `Factors`, with the others held still."""

    name: str
    gradient: Callable[[Factors], Floats]
    # For each row, an L such that the diagonal matrix of them bounds the Hessian: a step of 1/L is safe.
    lipschitz: Callable[[Factors], Floats]
    # The terms that involve the block: one sum per row, or a single sum where the rows are coupled.
    loss: Callable[[Factors], Floats]
    floor: float = 1e-9  # the paper's ε


@dataclass(frozen=True, eq=False)
class Objective:
    """−ℓ + ‖W∘(X − EU)‖² + ‖Q∘(B − EV)‖² + γ/2 ‖B‖², and a penalty on M's spread."""

    exam: Exam
    gamma: float
    easiness_penalty: float
    runtime: Runtime

    def value(self, at: Factors) -> float:
        return float(self._links_loss(at).sum() + (self._residuals(at) ** 2).sum() + self._spread(at).sum())

    @property
    def blocks(self) -> tuple[Block, ...]:
        """In the order of a pass."""
        return (
            Block("links", self._links_gradient, self._links_lipschitz, self._links_loss),
            Block("examinees", self._examinees_gradient, self._examinees_lipschitz, self._examinees_loss),
            Block("items", self._items_gradient, self._items_lipschitz, self._items_loss),
            Block("skills", self._skills_gradient, self._skills_lipschitz, self._skills_loss),
            Block(
                "easiness", self._easiness_gradient, self._easiness_lipschitz, self._easiness_loss, -np.inf
            ),
        )

    # B

    def _links_loss(self, at: Factors) -> Floats:
        penalties = self._gap_squares(at) + self.gamma / 2 * _squares(at.links)
        return self._per_item(self._decoder_losses(at)) + penalties

    def _links_gradient(self, at: Factors) -> Floats:
        gradient = self._loadings_gradient(at) @ at.skills.T
        gradient += self.gamma * at.links
        gradient[self._links] += 2 * self._link_gaps(at)
        return gradient

    def _links_lipschitz(self, at: Factors) -> Floats:
        proficiency_squares = (at.examinees @ (at.skills.T @ at.skills) * at.examinees).sum(axis=1)
        return self._over_examinees(proficiency_squares) + 2 + self.gamma

    # U

    def _examinees_loss(self, at: Factors) -> Floats:
        losses = self._decoder_losses(at) + self._residuals(at) ** 2
        return totals(self.exam.examinee, losses, self.exam.n_examinees)

    def _examinees_gradient(self, at: Factors) -> Floats:
        decoder = self._sum_items(self._decoder_slopes(at), at.loadings)
        return decoder + 2 * self._sum_items(self._residuals(at), at.items)

    def _examinees_lipschitz(self, at: Factors) -> Floats:
        squares = _squares(at.loadings) + 2 * _squares(at.items)
        return self._sum_items(self._ones, squares[:, None])[:, 0]

    # E

    def _items_loss(self, at: Factors) -> Floats:
        return self._per_item(self._residuals(at) ** 2) + self._gap_squares(at)

    def _items_gradient(self, at: Factors) -> Floats:
        item, skill = self._links
        linked = weighted_sums(self.exam.n_items, item, self._link_gaps(at), at.skills, skill)
        return 2 * (self._sum_examinees(self._residuals(at), at.examinees) - linked)

    def _items_lipschitz(self, at: Factors) -> Floats:
        return 2 * (self._over_examinees(_squares(at.examinees)) + self._q @ _squares(at.skills))

    # V

    def _skills_loss(self, at: Factors) -> Floats:
        return np.array([self._decoder_losses(at).sum() + self._gap_squares(at).sum()])

    def _skills_gradient(self, at: Factors) -> Floats:
        item, skill = self._links
        linked = weighted_sums(self.exam.n_skills, skill, self._link_gaps(at), at.items, item)
        return at.links.T @ self._loadings_gradient(at) - 2 * linked

    def _skills_lipschitz(self, at: Factors) -> Floats:
        # The decoder couples the skills, but B ≥ 0 gives (Σ b d)² ≤ (Σ b)(Σ b d²), which parts them.
        decoder = (at.links.sum(axis=1) * self._over_examinees(_squares(at.examinees))) @ at.links
        return decoder + 2 * _squares(at.items) @ self._q

    # M

    def _easiness_loss(self, at: Factors) -> Floats:
        return np.array([self._decoder_losses(at).sum() + self._spread(at).sum()])

    def _easiness_gradient(self, at: Factors) -> Floats:
        pull = self.easiness_penalty * (at.easiness - at.easiness.mean())
        return self._per_item(self._decoder_slopes(at))[:, None] + pull

    def _easiness_lipschitz(self, at: Factors) -> Floats:
        return self.exam.answers_per_item.astype(float) + self.easiness_penalty

    # The terms, and sums over the answers

    def _decode(self, at: Factors, term: Callable[[Floats, Floats], Floats]) -> Floats:
        """`term(Δ, score)` for every answer."""
        exam, terms = self.exam, np.empty(self.exam.n_answers)
        loadings, easiness = at.loadings, at.easiness[:, 0]

        def decode_block(_: slice, cells: slice) -> None:
            item = exam.item[cells]
            delta = cell_products(at.examinees, exam.examinee[cells], loadings, item) + easiness.take(item)
            terms[cells] = term(delta, exam.score[cells])

        in_blocks(decode_block, exam.row_starts, self.runtime)
        return terms

    def _decoder_losses(self, at: Factors) -> Floats:
        return self._decode(at, lambda delta, score: probit.losses_and_derivatives(delta, score)[0])

    def _decoder_slopes(self, at: Factors) -> Floats:
        return self._decode(at, probit.slopes)

    def _loadings_gradient(self, at: Factors) -> Floats:
        return self._sum_examinees(self._decoder_slopes(at), at.examinees)

    def _residuals(self, at: Factors) -> Floats:
        return cell_products(at.examinees, self.exam.examinee, at.items, self.exam.item) - self.exam.score

    def _link_gaps(self, at: Factors) -> Floats:
        """B − EV at the ones of the Q-matrix."""
        item, skill = self._links
        return at.links[item, skill] - cell_products(at.items, item, at.skills, skill)

    def _gap_squares(self, at: Factors) -> Floats:
        return totals(self._links[0], self._link_gaps(at) ** 2, self.exam.n_items)

    def _spread(self, at: Factors) -> Floats:
        return self.easiness_penalty / 2 * _squares(at.easiness - at.easiness.mean())

    def _per_item(self, values: Floats) -> Floats:
        return totals(self.exam.item, values, self.exam.n_items)

    def _sum_examinees(self, weights: Floats, vectors: Floats) -> Floats:
        """For each item, the weighted sum of the vectors of those who answered it."""
        return weighted_sums(self.exam.n_items, self.exam.item, weights, vectors, self.exam.examinee)

    def _sum_items(self, weights: Floats, vectors: Floats) -> Floats:
        """For each examinee, the weighted sum of the vectors of the items they answered."""
        return weighted_sums(self.exam.n_examinees, self.exam.examinee, weights, vectors, self.exam.item)

    def _over_examinees(self, values: Floats) -> Floats:
        return self._sum_examinees(self._ones, values[:, None])[:, 0]

    @cached_property
    def _ones(self) -> Floats:
        return np.ones(self.exam.n_answers)

    @cached_property
    def _q(self) -> Floats:
        return self.exam.q_matrix.astype(float)

    @cached_property
    def _links(self) -> tuple[Indices, Indices]:
        item, skill = np.nonzero(self.exam.q_matrix)
        return item.astype(np.int32), skill.astype(np.int32)


def _squares(matrix: Floats) -> Floats:
    """Each row's squared length."""
    return np.einsum("ij,ij->i", matrix, matrix)
