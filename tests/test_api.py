import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import cdm_cli
from cdm_cli.runs.saved import open_run
from cdm_cli.runs.train import train
from tests.support import DEMO, settings


def test_files_frames_and_names_load_the_same_exam():
    scores, q_matrix = pd.read_csv(DEMO / "scores.csv"), pd.read_csv(DEMO / "q.csv")
    by_index = scores.set_index("examinee").rename_axis(None), q_matrix.set_index("item").rename_axis(None)
    sources = [("demo",), (DEMO / "scores.csv", str(DEMO / "q.csv")), (scores, q_matrix), by_index]
    assert len({cdm_cli.load(*source).checksum() for source in sources}) == 1


def test_fit_and_predict_give_what_the_commands_write(tmp_path):
    run = open_run(train(settings("dina", seed=3), tmp_path / "run"))
    fitted = cdm_cli.fit(cdm_cli.load("demo"), "dina", train_ratio=0.8, seed=3)
    assert fitted.proficiency.estimate.tolist() == pytest.approx(
        run.table("proficiency.csv").estimate.tolist()
    )
    assert list(fitted.metrics.index) == ["train", "test"]

    new = pd.DataFrame({"examinee": ["007"], "Q1": [1], "Q20": [4]})
    with pytest.warns(UserWarning):  # most items are not in the table
        from_memory, from_folder = (cdm_cli.predict(source, new) for source in (fitted, run.folder))
    pd.testing.assert_frame_equal(from_memory.predictions, from_folder.predictions)
    assert from_memory.predictions.observed.dropna().tolist() == [1, 0.8]
    pairs = pd.DataFrame({"examinee": [fitted.exam.examinees[0]], "item": ["Q2"]})
    assert cdm_cli.predict(fitted, pairs=pairs).predictions.predicted[0] == fitted.predictions.predicted[1]


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_new_examinees_are_read_as_the_training_ones_were():
    scores = pd.read_csv(DEMO / "scores.csv")
    scores.iloc[0, 1:13] = None
    fitted = cdm_cli.fit(cdm_cli.load(scores, DEMO / "q.csv", blank="zero"), "irt", penalty=np.float64(1))
    again = cdm_cli.predict(fitted, scores.head(1)).examinees
    assert (again.n_answers[0], again.ability[0]) == (24, pytest.approx(fitted.examinees.ability[0]))


def test_bad_settings_raise_input_error():
    with pytest.raises(cdm_cli.InputError, match="Did you mean 'rank'"):
        cdm_cli.fit(cdm_cli.load("demo"), "pmf", rnk=2)


def test_the_command_line_starts_without_the_heavy_libraries():
    probe = "import sys, cdm_cli.cli.app; print(sorted({'numpy', 'pandas', 'hydra'} & set(sys.modules)))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "[]"
