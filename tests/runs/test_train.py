"""The pipelines, for every model."""

import numpy as np
import pandas as pd
import pytest

from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError
from cdm_cli.models import MODELS
from cdm_cli.models.contract import DetectsSlips, Runtime
from cdm_cli.runs.predict import predict
from cdm_cli.runs.report import write_page
from cdm_cli.runs.saved import open_run
from cdm_cli.runs.settings import ScoringSettings
from cdm_cli.runs.slips import detect_slips
from cdm_cli.runs.train import fit_and_assess, read_inputs, train
from tests.support import INPUTS, published, settings

SCORES, Q_MATRIX = INPUTS / "scores.csv", INPUTS / "q.csv"
AWKWARD = sorted(path.stem for path in (INPUTS / "runs").iterdir())


def awkward_settings(name, file, **keys):
    path = INPUTS / f"runs/{file}.csv"
    return settings(name, *((SCORES, path) if file.startswith("q-") else (path, Q_MATRIX)), **keys)


def assessed(chosen):
    reading, held_out = read_inputs(chosen)
    return fit_and_assess(reading.exam, held_out, chosen, Runtime())


@pytest.mark.parametrize("name", MODELS)
def test_held_out_scores_change_no_result(tmp_path, name):
    marks = pd.read_csv(SCORES, dtype={"student": str}, keep_default_na=False, na_values="")
    held_out = [(row, item) for row in range(0, 30, 2) for item in ("Q2", "Q7")]
    pd.DataFrame([(marks.student[row], item) for row, item in held_out], columns=["examinee", "item"]).to_csv(
        tmp_path / "test.csv", index=False
    )
    for row, item in held_out:
        marks.loc[row, item] = {"Q2": 1 - marks.Q2[row], "Q7": 4.75}[item]
    marks.to_csv(tmp_path / "changed.csv", index=False)

    first, second = (
        assessed(settings(name, scores, Q_MATRIX, test=str(tmp_path / "test.csv"), check_fit=True))
        for scores in (SCORES, tmp_path / "changed.csv")
    )
    assert first.metrics["test"] != second.metrics["test"]
    np.testing.assert_equal(first.model.to_arrays(), second.model.to_arrays())
    for table in first.tables:
        pd.testing.assert_frame_equal(
            *(each.tables[table].drop(columns="observed", errors="ignore") for each in (first, second))
        )


@pytest.mark.parametrize("name", ["fuzzycdf_pooled", "fuzzycdf", "dina", "irt"])
def test_held_out_partial_credit_does_not_decide_a_type(tmp_path, name):
    pd.read_csv(Q_MATRIX).drop(columns="type").to_csv(tmp_path / "q.csv", index=False)
    (tmp_path / "test.csv").write_text("examinee,item\n007,Q4\n")
    marks = pd.read_csv(SCORES, dtype=str, keep_default_na=False)
    marks.loc[marks.student == "007", "Q4"] = "1"  # out of 2
    marks.to_csv(tmp_path / "changed.csv", index=False)

    chosen = (
        settings(name, scores, tmp_path / "q.csv", test=str(tmp_path / "test.csv"))
        for scores in (SCORES, tmp_path / "changed.csv")
    )
    first, second = (open_run(train(each, tmp_path / f"run{n}")) for n, each in enumerate(chosen))
    assert second.exam.subjective.tolist() == [False] * 6 + [True] * 2
    np.testing.assert_equal(first.model.to_arrays(), second.model.to_arrays())


@pytest.mark.parametrize(("cell", "words"), [("s06,Q3", "no answer"), ("s06,Q99", "Q99")])
def test_a_test_cell_must_have_an_answer(tmp_path, cell, words):
    (tmp_path / "test.csv").write_text(f"examinee,item\n{cell}\n")
    with pytest.raises(InputError, match=words):
        train(settings("item_mean", SCORES, Q_MATRIX, test=str(tmp_path / "test.csv")), tmp_path / "run")
    assert not (tmp_path / "run").exists()


@pytest.mark.slow
@pytest.mark.parametrize("file", AWKWARD)
@pytest.mark.parametrize("name", MODELS)
def test_every_command_works_on_awkward_files(tmp_path, name, file):
    chosen = awkward_settings(name, file, check_fit=True)
    run = open_run(train(chosen, tmp_path / "run"))
    write_page(run, Runtime())
    as_new = ScoringSettings(DataSettings(scores=chosen.data.scores), seed=0, workers=1)
    for each in (run, open_run(predict(run, as_new, None, tmp_path / "new"), ("predict",))):
        assert each.table("predictions.csv").predicted.between(0, 1).all()
    if isinstance(run.model, DetectsSlips):
        _, slips, _ = detect_slips(run, as_new, "posterior", None, tmp_path / "slips")
        assert slips.p_slip[slips.observed < 1].between(0, 1).all()


@pytest.mark.parametrize("name", MODELS)
def test_an_item_that_everyone_got_right_is_predicted_high_and_named(name):
    training = assessed(awkward_settings(name, "scores-item-everyone-got-right"))
    assert training.tables["predictions"].query("item == 'Q1'").predicted.mean() > 0.65
    assert any("Q1" in finding and "tells nothing" in finding for finding in training.trust.findings)


@pytest.mark.parametrize("name", ["fuzzycdf_pooled", "fuzzycdf", "dina", "aenmcf"])
def test_more_marks_give_higher_estimates_and_fewer_answers_wider_intervals(name):
    table = assessed(awkward_settings(name, "scores-perfect-and-zero")).tables["proficiency"]
    table = table.assign(width=table.upper - table.lower).set_index("examinee")
    top, bottom, once = (table.loc[who].set_index("skill") for who in ("top", "bottom", "once"))
    assert (top.estimate > bottom.estimate).all()
    assert table.width.isna().all() or ((once.width > top.width) & (once.width > bottom.width)).all()


def test_what_has_no_answers_keeps_its_row():
    examinees = assessed(awkward_settings("dina", "scores-absent-examinee")).tables["examinees"]
    absent = examinees.set_index("examinee").loc["absent-1"]
    assert absent.n_answers == 0 and np.isnan(absent.mean_score)
    items = assessed(awkward_settings("dina", "scores-item-nobody-answered")).tables["items"]
    assert items.set_index("item").loc["Q2", ["n_answers", "flag"]].tolist() == [0, "unanswered"]


def test_nobody_is_diagnosed_on_a_skill_that_no_item_uses():
    training = assessed(awkward_settings("dina", "q-skill-no-item-uses"))
    assert "Statistics" not in set(training.tables["proficiency"].skill)
    assert training.tables["skills"].set_index("skill").n_items["Statistics"] == 0
    assert any("Statistics" in finding and "Not measured" in finding for finding in training.trust.findings)


@pytest.mark.slow
@pytest.mark.parametrize(
    "data", ["demo", "frcsub", "math1", "math2", "junyi", "slp_bio", "slp_his", "slp_eng", "ecpe", "assist09"]
)
@pytest.mark.parametrize("name", MODELS)
def test_every_model_runs_on_every_data_set(name, data):
    published(data)  # skips where the files are absent
    training = assessed(settings(name, data={"name": data}))
    assert training.tables["predictions"].predicted.between(0, 1).all()
    assert training.metrics["test"]["auc"] > 0.55
