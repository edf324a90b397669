import json
import shutil

import numpy as np
import pandas as pd
import pytest
import yaml

from tests.support import DEMO, cdm


def record(folder):
    return json.loads((folder / "run.json").read_text())


def test_the_default_run_writes_the_whole_folder(tmp_path):
    result = cdm("train", cwd=tmp_path)
    (folder,) = tmp_path.glob("outputs/*/*")
    headers = {
        "predictions": "examinee,item,observed,predicted,split",
        "proficiency": "examinee,skill,estimate,lower,upper,n_answers",
        "examinees": "examinee,n_answers,mean_score,ability",
        "items": "item,type,max_score,n_answers,mean_score",
        "skills": "skill,n_items,reliability,distinct",
    }
    for name, header in headers.items():
        assert (folder / f"{name}.csv").read_text().startswith(header)
    run = record(folder)
    assert (run["status"], run["model"], run["converged"]) == ("done", "fuzzycdf_pooled", True)
    assert run["held_out_share"] == pytest.approx(0.2, abs=0.01)
    assert f"{run['held_out_share']:.1%}" in result.stdout and "Can I trust this?" in result.stdout
    assert (folder / "report.html").exists()

    test = pd.read_csv(folder / "predictions.csv").query("split == 'test'")
    rmse = json.loads((folder / "metrics.json").read_text())["test"]["rmse"]
    assert rmse == pytest.approx(np.sqrt(np.mean((test.observed - test.predicted) ** 2)))
    assert rmse < run["item_mean_metrics"]["test"]["rmse"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["model=fuzycdf"], "Did you mean 'fuzzycdf'"),
        (["model=fuzzycdf", "model.chans=4"], "Did you mean 'chains'"),
        (["model=fuzzycdf", "+model.chans=4"], "model.chans"),
        (["model=fuzzycdf", "model.chains=0"], "model.chains"),
        (["model=item_mean", "train_ratio=1.5"], "train_ratio"),
        (["model=item_mean", "train_ratio=nan"], "train_ratio"),
        (["model=item_mean", "seed=x"], "seed"),
        (["model=item_mean", "--scores", "absent.csv"], "absent.csv"),
        (["model=item_mean", "seed=1,2"], "-m"),
        (["model=item_mean", "hydra/launcher=joblib"], "-m"),
        (["-m", "model=item_mean", "train_ratio=0.5,2"], "train_ratio"),
        (["marks.csv"], "KEY=VALUE"),
        (["data.blank=zero"], "go with --scores"),
        (["-m", "model=irt,dina", "--test", DEMO / "q.csv"], "examinee,item"),
        (["model=dina", "--scores", DEMO / "scores.csv", "data.max_score=observed"], "--q-matrix"),
    ],
)
def test_bad_settings_exit_2_and_leave_no_folder(tmp_path, arguments, words):
    result = cdm("train", *arguments, cwd=tmp_path, status=2)
    assert words in result.stderr and len(result.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())


def test_a_tilde_in_out_is_the_home_folder(tmp_path):
    cdm("train", "model=item_mean", "report=false", "--out=~/run", cwd=tmp_path, env={"HOME": str(tmp_path)})
    assert (tmp_path / "run/run.json").exists() and not (tmp_path / "~").exists()


def test_a_folder_that_holds_anything_is_left_alone(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    assert (
        "already holds" in cdm("train", "model=item_mean", "--out", tmp_path, cwd=tmp_path, status=2).stderr
    )
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]


def test_a_teachers_run_uses_every_answer_whatever_the_files_are_called(tmp_path):
    scores = shutil.copy(DEMO / "scores.csv", tmp_path / "成绩 (1), é=[2] ${x} 'a'.csv")
    files = ["--scores", scores, "--q-matrix", DEMO / "q.csv"]
    cdm("train", "model=item_mean", "report=false", *files, "--out", "a,b ${y}", cwd=tmp_path)
    config = yaml.safe_load((tmp_path / "a,b ${y}/config.yaml").read_text("utf-8"))
    assert (config["train_ratio"], config["data"]["scores"]) == (1.0, str(scores))
    cdm("predict", "a,b ${y}", "--scores", scores, cwd=tmp_path)

    cdm("train", "-m", "model=item_mean", *files, "--out", "sweep, ${z} 'é'", cwd=tmp_path)
    summary = pd.read_csv(tmp_path / "sweep, ${z} 'é'/summary.csv")
    assert summary[["status", "data", "train_ratio"]].values.tolist() == [["done", scores.name, 0.8]]


def test_a_users_experiment_is_composed_and_shown(tmp_path):
    (tmp_path / "mine/experiment").mkdir(parents=True)
    (tmp_path / "mine/experiment/half.yaml").write_text(
        "# @package _global_\ndefaults:\n  - override /model: irt\ntrain_ratio: 0.5\nmodel:\n  penalty: 0\n"
    )
    shown = cdm("train", "seed=3", "--config-dir", "mine", "experiment=half", "--cfg", "job", cwd=tmp_path)
    config = yaml.safe_load(shown.stdout)
    assert (config["seed"], config["train_ratio"]) == (3, 0.5)
    assert (config["model"]["name"], config["model"]["penalty"]) == ("irt", 0)

    (tmp_path / "mine/train.yaml").write_text("seed: 1\n")
    assert "built-in" in cdm("train", "--config-dir", "mine", cwd=tmp_path, status=2).stderr
    assert not (tmp_path / "outputs").exists()
