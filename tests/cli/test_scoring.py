"""simulate, train, predict and detect-slip, one after another as a user runs them."""

import json

import pandas as pd
import pytest

from tests.support import DEMO, cdm


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("home")
    cdm(
        "simulate",
        "model=dina",
        "examinees=600",
        "items=24",
        "skills=3",
        "missing=0.1",
        "--out",
        "exam",
        cwd=folder,
    )
    files = ["--scores", "exam/scores.csv", "--q-matrix", "exam/q.csv"]
    cdm("train", "model=dina", "report=false", "data.missing=abs", *files, "--out", "outputs/run", cwd=folder)
    return folder


def test_the_simulated_skills_are_recovered(home):
    both = pd.read_csv(home / "outputs/run/proficiency.csv").merge(
        pd.read_csv(home / "exam/true_proficiency.csv")
    )
    assert len(both) == 1800
    assert ((both.estimate > 0.5) == (both.value > 0.5)).mean() > 0.9


def test_predict_uses_the_newest_run_and_reads_files_as_it_did(home):
    (home / "late.csv").write_text("examinee,Q2,Q1,Q3\n=late,1,abs,0\n")
    result = cdm("predict", "--scores", "late.csv", "--out", "late", cwd=home)
    assert "outputs/run" in result.stderr
    assert pd.read_csv(home / "late/examinees.csv").values.tolist() == [["'=late", 2, 0.5]]
    assert "abs" in cdm("predict", "data.missing=-9", "--scores", "late.csv", cwd=home, status=2).stderr


def test_slips_are_found_far_more_often_than_at_random(home):
    found = {}
    for method in ("posterior", "random"):
        options = ["--labels", "exam/true_slips.csv", "--method", method, "--top", 3, "--out", method]
        assert "Likeliest guesses" in cdm("detect-slip", "outputs/run", *options, cwd=home).stdout
        found[method] = json.loads((home / method / "metrics.json").read_text())
    assert found["posterior"]["k"] == list(range(1, 51))
    assert found["posterior"]["precision"][-1] > 0.9 > 0.5 > found["random"]["precision"][-1]
    assert found["posterior"]["ac_slip"] > 0.5 > 0.1 > abs(found["random"]["ac_slip"])
    slips = pd.read_csv(home / "posterior/slips.csv")
    assert list(slips) == ["examinee", "item", "observed", "mastery", "p_slip", "p_guess"]
    assert slips.p_slip.isna().equals(slips.observed == 1) and slips.p_guess.isna().equals(
        slips.observed == 0
    )
    assert len(list((home / "posterior").glob("*.png"))) == 3


def test_a_model_without_slips_names_those_that_have_them(tmp_path):
    cdm("train", "model=item_mean", "report=false", cwd=tmp_path)
    assert "fuzzycdf_pooled, fuzzycdf, dina" in cdm("detect-slip", cwd=tmp_path, status=2).stderr
    assert "fuzzycdf_pooled, fuzzycdf, dina" in cdm("simulate", "model=irt", cwd=tmp_path, status=2).stderr


def test_a_test_is_planned_on_the_users_own_items(tmp_path):
    cdm("simulate", "model=dina", "examinees=9", "--q-matrix", DEMO / "q.csv", "--out", "plan", cwd=tmp_path)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "plan/q.csv"), pd.read_csv(DEMO / "q.csv"))
    assert pd.read_csv(tmp_path / "plan/scores.csv").shape == (9, 25)
