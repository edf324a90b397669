import signal
import time
from contextlib import suppress

import pandas as pd
import psutil
import pytest
from joblib import cpu_count

from tests.support import DEMO, cdm, start_cdm, wait_for

ENDLESS = ["model=fuzzycdf", "model.chains=1", "model.burn_in=10", "model.iterations=100000000,40"]


def is_alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture(scope="module")
def local_sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweep")
    cdm("train", "model=item_mean,pmf", "-m", "train_ratio=0.4,0.8", "--out", "sweep", cwd=folder)
    return folder / "sweep"


def test_a_sweep_has_a_row_and_a_folder_per_job_on_paired_splits(local_sweep):
    summary = pd.read_csv(local_sweep / "summary.csv")
    jobs = [["done", model, ratio] for model in ("item_mean", "pmf") for ratio in (0.4, 0.8)]
    assert summary[["status", "model", "train_ratio"]].values.tolist() == jobs
    assert summary.rmse[3] < summary.rmse[1]
    assert pd.read_csv(local_sweep / "0/predictions.csv").split.equals(
        pd.read_csv(local_sweep / "2/predictions.csv").split
    )
    assert not list(local_sweep.rglob("report.html"))


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_other_launchers_give_the_same_results(tmp_path, local_sweep, launcher):
    both_at_once = [f"hydra/launcher={launcher}", *["hydra.launcher.n_jobs=2"] * (launcher == "joblib")]
    cdm("train", "-m", "model=item_mean,pmf", *both_at_once, "--out", "sweep", cwd=tmp_path)
    for job, same in (("0", "1"), ("1", "3")):
        predictions = (tmp_path / "sweep" / job / "predictions.csv").read_bytes()
        assert predictions == (local_sweep / same / "predictions.csv").read_bytes()
    assert f"workers: {max(1, cpu_count() // 2)}" in (tmp_path / "sweep/0/config.yaml").read_text()


def test_an_experiment_can_hold_the_sweep(tmp_path):
    (tmp_path / "mine/experiment").mkdir(parents=True)
    (tmp_path / "mine/experiment/seeds.yaml").write_text(
        "# @package _global_\nhydra:\n  mode: MULTIRUN\n  sweeper:\n    params:\n      seed: 4,5\n"
    )
    arguments = ["--config-dir", "mine", "experiment=seeds", "model=item_mean", "check_fit=true,false"]
    cdm("train", *arguments, "--out", "sweep", cwd=tmp_path)
    summary = pd.read_csv(tmp_path / "sweep/summary.csv")
    assert summary[["seed", "check_fit"]].values.tolist() == [[4, True], [4, False], [5, True], [5, False]]


def test_a_failed_job_costs_no_other_its_result(tmp_path):
    without_skills = ["--scores", DEMO / "scores.csv", "data.max_score=observed"]
    result = cdm("train", "-m", "model=dina,item_mean", *without_skills, "--out", "s", cwd=tmp_path, status=1)
    assert pd.read_csv(tmp_path / "s/summary.csv").status.tolist() == ["failed", "done"]
    assert "--q-matrix" in result.stderr


@pytest.mark.slow
@pytest.mark.parametrize("launcher", [[], ["hydra/launcher=joblib", "hydra.launcher.n_jobs=2"]])
def test_a_killed_job_costs_no_other_its_result(tmp_path, launcher):
    with start_cdm("train", "-m", *ENDLESS, *launcher, "--out", "s", cwd=tmp_path) as process:
        wait_for(tmp_path / "s/0/config.yaml")
        if launcher:
            wait_for(tmp_path / "s/1/run.json", '"done"')
        for child in psutil.Process(process.pid).children(recursive=True):
            if "LokyProcess" in " ".join(child.cmdline()):
                child.kill()
        assert process.wait(120) == 1
    assert pd.read_csv(tmp_path / "s/summary.csv").status.tolist() == ["failed", "done"]


@pytest.mark.slow
def test_a_cluster_job_that_dies_is_waited_out_with_the_others(tmp_path):
    arguments = ["model=fuzzycdf", "model.chains=1", "model.iterations=100000000,20000"]
    with start_cdm(
        "train", "-m", *arguments, "hydra/launcher=submitit_local", "--out", "s", cwd=tmp_path
    ) as process:
        wait_for(tmp_path / "s/0/config.yaml")
        first = min(
            psutil.Process(process.pid).children(), key=lambda child: (child.create_time(), child.pid)
        )
        for member in [*first.children(recursive=True), first]:
            member.kill()
        assert process.wait(120) == 1
    assert pd.read_csv(tmp_path / "s/summary.csv").status.tolist() == ["failed", "done"]


@pytest.mark.slow
@pytest.mark.parametrize("launcher", ["basic", "joblib", "submitit_local"])
def test_an_interrupted_sweep_stops_its_jobs_and_says_so(tmp_path, launcher):
    with start_cdm(
        "train", "-m", *ENDLESS, f"hydra/launcher={launcher}", "--out", "s", cwd=tmp_path
    ) as process:
        wait_for(tmp_path / "s/0/config.yaml")
        children = psutil.Process(process.pid).children(recursive=True)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        deadline = time.monotonic() + 30
        while any(map(is_alive, children)):
            assert time.monotonic() < deadline, "a job outlived the sweep"
            time.sleep(0.1)
    assert pd.read_csv(tmp_path / "s/summary.csv").status[0] == "interrupted"
