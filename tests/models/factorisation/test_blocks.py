import numpy as np
import pytest

from cdm_cli.exam import Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.models.factorisation import blocks
from tests.support import fit


@pytest.mark.parametrize("name", ["aenmcf", "pmf", "nmf"])
def test_blocks_and_threads_change_no_result(name, monkeypatch):
    rng = np.random.default_rng(0)
    scores = rng.choice([0, 0.5, 1, np.nan], (30, 12))
    scores[[0, 7, 29]] = np.nan
    exam = Exam.from_matrix(scores, np.tile(np.eye(2), (6, 1)))

    def predicted(workers):
        model, _ = fit(name, exam, workers=workers, iterations=3)
        return model.score(exam, exam.cells, Runtime(workers)).predicted

    whole = predicted(1)
    monkeypatch.setattr(blocks, "CELLS_PER_BLOCK", 17)  # fewer than one item's answers
    assert predicted(2) == pytest.approx(whole, abs=1e-9)
