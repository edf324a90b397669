"""Standard errors from the cross-products of gradients (the empirical information)."""

from collections.abc import Callable

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from cdm_cli.exam import Exam, Floats

MAX_JOINT_PARAMETERS = 1000
EXAMINEES_PER_PARAMETER = 4  # with fewer, the joint cross-products are close to singular
RIDGE = 1e-8
ITEM_BY_ITEM_NOTE = (
    "Standard errors take each item alone, as there are too many parameters for this many examinees "
    "to treat jointly. They may be somewhat too small."
)


def can_be_joint(exam: Exam, n_parameters: int) -> bool:
    n_examinees = np.count_nonzero(exam.answers_per_examinee)
    return n_parameters <= min(MAX_JOINT_PARAMETERS, n_examinees / EXAMINEES_PER_PARAMETER)


def covariance(
    information: np.ndarray | sparse.sparray, prior_precision: Floats, slot: np.ndarray
) -> Callable[[np.ndarray, np.ndarray], Floats]:
    """A look-up for entries of the inverse information, by pairs of parameters.

    `slot` numbers the parameters within each diagonal block, so one solve per slot inverts every block.
    """
    matrix = sparse.csc_array(information) + sparse.diags_array(prior_precision + RIDGE)
    matrix = matrix + sparse.diags_array(1e-12 * matrix.diagonal())
    units = np.zeros((len(slot), slot.max() + 1))
    units[np.arange(len(slot)), slot] = 1
    inverse = splu(sparse.csc_array(matrix)).solve(units)
    return lambda first, second: inverse[first, slot[second]]
