import numpy as np

from cdm_cli.exam import Exam
from cdm_cli.report.slip_figures import MAP_ROWS, draw_slip_figures, slip_map
from cdm_cli.runs.slips import random_slips, slip_metrics


def drawn(folder, exam, names, labels=None):
    results = {name: random_slips(exam, np.random.default_rng(n)) for n, name in enumerate(names)}
    metrics = {name: slip_metrics(exam, slips, labels) for name, slips in results.items()}
    draw_slip_figures(folder, exam, results, metrics)
    return {path.name for path in folder.iterdir() if path.read_bytes().startswith(b"\x89PNG")}


def test_the_map_runs_from_weak_to_strong_and_skips_full_marks():
    exam = Exam.from_matrix(np.array([[0, 1, 1], [0, 1, 0], [1, 1, 0.5]]))
    shown = slip_map(exam, np.arange(9) / 10, np.arange(3))
    half = MAP_ROWS // 2
    assert shown[:, 0].tolist() == [0.3] * half + [0.0] * half
    assert np.isnan(shown[:, 1]).all()
    assert shown[:, 2].tolist() == [0.5] * half + [0.8] * half


def test_labels_add_the_detection_curves(tmp_path):
    exam = Exam.from_matrix(np.random.default_rng(0).integers(2, size=(20, 60)).astype(float))
    labels = np.arange(100), exam.score[:100] == 0
    names = ["$a^$", "b", "c", "d"]
    assert drawn(tmp_path, exam, names, labels) == {"validity.png", "slip_map.png", "detection.png"}


def test_an_exam_without_a_lost_mark_is_drawn(tmp_path):
    assert drawn(tmp_path, Exam.from_matrix(np.ones((2, 1))), ["random"]) == {"validity.png", "slip_map.png"}
