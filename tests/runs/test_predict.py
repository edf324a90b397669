import shutil

import numpy as np
import pandas as pd
import pytest

from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError
from cdm_cli.models import MODELS
from cdm_cli.runs import predict as predicting
from cdm_cli.runs.saved import open_run
from cdm_cli.runs.settings import ScoringSettings
from cdm_cli.runs.train import train
from tests.support import INPUTS, fit, fixed_split, held_out_rmse, settings

SCORES, Q_MATRIX = INPUTS / "scores.csv", INPUTS / "q.csv"


def predicted(run, out, scores=None, pairs=None):
    chosen = ScoringSettings(DataSettings(scores=scores and str(scores)), seed=0, workers=1)
    return open_run(predicting.predict(run, chosen, pairs, out), ("predict",))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("irt")
    train(settings("irt", SCORES, Q_MATRIX, train_ratio=0.8), folder / "run")
    return open_run(shutil.move(folder / "run", folder / "moved"))


@pytest.mark.parametrize("name", MODELS)
def test_scored_as_new_a_training_examinee_gets_what_training_gave(tmp_path, name):
    run = open_run(train(settings(name, SCORES, Q_MATRIX), tmp_path / "run"))
    (tmp_path / "one.csv").write_text("student,Q8,Q7,Q6,Q5,Q4,Q2,Q1\ns06,3,1,0,2,0,1,1\n")
    alone = predicted(run, tmp_path / "alone", tmp_path / "one.csv")
    for table in ("predictions.csv", "examinees.csv", "proficiency.csv"):
        if run.has(table):
            new = alone.table(table).drop(columns="split", errors="ignore").query("examinee == 's06'")
            old = run.table(table).query("examinee == 's06'")[new.columns].reset_index(drop=True)
            new = new.dropna(subset="observed") if "observed" in new else new
            pd.testing.assert_frame_equal(new.reset_index(drop=True), old, atol=1e-6, check_dtype=False)
    unanswered = alone.table("predictions.csv").set_index("item").loc["Q3"]
    assert np.isnan(unanswered.observed) and 0 <= unanswered.predicted <= 1 and unanswered.split == ""


def test_without_a_file_the_held_out_and_unanswered_cells_are_predicted(tmp_path, run):
    table = predicted(run, tmp_path / "out").table("predictions.csv")
    held_out = run.table("predictions.csv").query("split == 'test'")
    np.testing.assert_allclose(table.dropna(subset="observed").predicted, held_out.predicted, atol=1e-6)
    assert table[table.observed.isna()][["examinee", "item"]].values.tolist() == [
        ["s06", "Q3"],
        ["s10", "Q8"],
    ]


def test_pairs_are_predicted_in_their_order_and_must_exist(tmp_path, run):
    (tmp_path / "pairs.csv").write_text("examinee,item\ns30,Q2\n007,Q8\n")
    table = predicted(run, tmp_path / "out", pairs=tmp_path / "pairs.csv").table("predictions.csv")
    assert table[["examinee", "item", "observed"]].values.tolist() == [
        ["s30", "Q2", 0],
        ["007", "Q8", 1.5 / 8],
    ]
    (tmp_path / "pairs.csv").write_text("examinee,item\ns30,Q9\n")
    with pytest.raises(InputError, match="Q9"):
        predicted(run, tmp_path / "refused", pairs=tmp_path / "pairs.csv")
    assert not (tmp_path / "refused").exists()


def test_too_many_cells_ask_for_pairs(tmp_path, run, monkeypatch):
    monkeypatch.setattr(predicting, "MOST_CELLS", 1)
    with pytest.raises(InputError, match="--pairs"):
        predicted(run, tmp_path / "out")


@pytest.mark.slow
@pytest.mark.parametrize("name", MODELS)
def test_examinees_that_a_model_never_saw_are_predicted_almost_as_well(name):
    seen, test = fixed_split("frcsub", "train80")
    order = np.random.default_rng(0).permutation(seen.n_examinees)
    new, others = order[:107], order[107:]
    errors = [
        held_out_rmse(fit(name, exam)[0], seen.with_examinees(new), test.with_examinees(new))
        for exam in (seen, seen.with_examinees(others))
    ]
    assert errors[1] == pytest.approx(errors[0], abs=0.01)
