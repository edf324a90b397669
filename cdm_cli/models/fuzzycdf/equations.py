"""Eq. 1-6 in plain NumPy, and the form in which the kernels take the Q-matrix and the priors."""

from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from cdm_cli.exam import Cells, Exam, Floats, Mask


class Structure(NamedTuple):
    """Item i needs `skills[starts[i]:starts[i + 1]]`. Items that need none share an unnamed last skill."""

    starts: np.ndarray  # unsigned, which spares the kernels a test for negative indices
    skills: np.ndarray
    subjective: Mask
    n_skills: int

    @classmethod
    def of(cls, exam: Exam) -> Self:
        needs = sparse.csr_array(np.column_stack([exam.q_matrix, ~exam.q_matrix.any(axis=1)]))
        starts, skills = needs.indptr.astype(np.uint32), needs.indices.astype(np.uint32)
        return cls(starts, skills, exam.subjective.astype(bool), exam.n_skills + 1)


class ExamineePriors(NamedTuple):
    theta_mean: np.float32
    theta_sd: np.float32
    log_a_mean: np.float32
    log_a_sd: np.float32
    b_mean: np.float32
    b_sd: np.float32

    @classmethod
    def of(cls, table: Floats) -> Self:
        return cls(*table.astype(np.float32).ravel())

    def draw_proficiency(self, examinees: int, skills: int, rng: np.random.Generator) -> Floats:
        """Eq. 1 for fresh examinees, [examinee, skill]."""
        theta = rng.normal(self.theta_mean, self.theta_sd, (examinees, 1))
        a = rng.lognormal(self.log_a_mean, self.log_a_sd, (examinees, skills))
        b = rng.normal(self.b_mean, self.b_sd, (examinees, skills))
        return expit(1.7 * a * (theta - b))


def item_mastery(proficiency: np.ndarray, structure: Structure, cells: Cells) -> Floats:
    """Eq. 2-4: the weakest skill that an objective item needs, and the strongest for a subjective one."""
    first, needed = structure.starts[cells.item], np.diff(structure.starts)[cells.item]
    sign = np.where(structure.subjective[cells.item], -1.0, 1.0)
    least = np.full(len(sign), np.inf)
    for place in range(needed.max(initial=0)):
        skill = structure.skills[first + np.minimum(place, needed - 1)]
        np.minimum(least, sign * proficiency[cells.examinee, skill], out=least)
    return sign * least


def expected_score(mastery: Floats, slip: Floats, guess: Floats) -> Floats:
    """Eq. 16, which is also the mean of Eq. 5 and 6."""
    return (1 - slip) * mastery + guess * (1 - mastery)
