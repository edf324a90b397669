import numpy as np
import pytest

from cdm_cli.data.cells import read_labels
from cdm_cli.data.reader import read_exam
from cdm_cli.data.settings import DataSettings
from cdm_cli.runs.simulate import SimulateSettings, make_exam, simulate


@pytest.mark.parametrize("model", ["fuzzycdf_pooled", "fuzzycdf", "dina"])
@pytest.mark.parametrize(
    ("examinees", "items", "skills", "missing"),
    [(50, 12, 3, 0.0), (40, 200, 5, 0.9), (5, 1, 1, 0.0), (9, 4, 7, 0.3)],
)
def test_a_simulated_exam_reads_back_as_it_was_made(tmp_path, model, examinees, items, skills, missing):
    settings = SimulateSettings(model, examinees, items, skills, subjective=0.25, missing=missing, seed=1)
    folder, _ = simulate(settings, None, tmp_path / "exam")
    made, truth = make_exam(settings)
    read = read_exam(folder / "scores.csv", folder / "q.csv", DataSettings()).exam
    assert read.checksum() == made.checksum()
    assert (read.n_examinees, read.n_items, read.n_skills) == (examinees, items, skills)
    assert read.q_matrix.any(axis=0).all()
    assert read.n_answers / (examinees * items) == pytest.approx(1 - missing, abs=0.15)

    cells, is_slip = read_labels(folder / "true_slips.csv", read)
    np.testing.assert_array_equal(is_slip, truth.slipped[read.find(cells)])
    assert not truth.slipped[made.score == 1].any()
