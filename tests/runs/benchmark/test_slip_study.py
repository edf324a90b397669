import numpy as np
import pandas as pd
import pytest

from cdm_cli.exam import Exam
from cdm_cli.runs.benchmark.slip_study import detection_by_sheets
from cdm_cli.runs.benchmark.tables import settling_step


def test_detection_is_averaged_over_groups_of_subjective_answers():
    exam = Exam.from_matrix(np.zeros((200, 2)), subjective=np.array([False, True]))
    slipped = (exam.examinee % 100 < 10) | (exam.item == 0)
    p_slip = np.where(exam.examinee < 100, slipped, ~slipped).astype(float)  # right, and then all wrong
    found = detection_by_sheets(exam, p_slip, slipped)
    assert (found["n_labels"], found["n_slips"]) == (100, 10)
    assert [found[name][19] for name in ("precision", "recall", "f")] == pytest.approx([1 / 4, 1 / 2, 1 / 3])
    assert "k" not in detection_by_sheets(exam, p_slip, np.zeros_like(slipped))


def test_a_curve_has_settled_once_it_stays_near_its_end():
    assert settling_step(pd.DataFrame({"step": [1, 2, 3, 4, 5], "value": [100, 0, 5, 0.5, 0]})) == 4
    assert settling_step(pd.DataFrame({"step": [7], "value": [1.0]})) == 7
