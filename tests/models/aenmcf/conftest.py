import numpy as np
import pytest

from cdm_cli.exam import Exam
from cdm_cli.models.aenmcf.objective import Factors, Objective
from cdm_cli.models.contract import Runtime


@pytest.fixture
def exam():
    """Partial credit and gaps, with an examinee, an item and a skill that have nothing."""
    rng = np.random.default_rng(0)
    scores = rng.choice([0, 0, 0.25, 0.5, 1, 1, np.nan], (12, 7))
    scores[3], scores[:, 5] = np.nan, np.nan
    q_matrix = rng.random((7, 4)) < 0.4
    q_matrix[np.arange(7), np.arange(7) % 3], q_matrix[:, 3] = True, False
    return Exam.from_matrix(scores, q_matrix)


@pytest.fixture
def objective(exam):
    return Objective(exam, gamma=2.0, easiness_penalty=1.5, runtime=Runtime())


@pytest.fixture
def factors():
    rng = np.random.default_rng(1)
    positive = (rng.uniform(0.1, 0.8, shape) for shape in [(7, 4), (12, 3), (7, 3), (4, 3)])
    return Factors(*positive, easiness=rng.normal(-1, 1, (7, 1)))
