"""Nothing finished is lost, nothing unfinished is taken for finished, and the message names the cause."""

import errno
import json
import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from cdm_cli.errors import InputError
from cdm_cli.runs import folder as run_folder
from cdm_cli.runs.saved import newest_run, open_run
from cdm_cli.runs.train import train
from tests.support import REPOSITORY, cdm, settings, start_cdm, wait_for


@pytest.mark.parametrize(
    ("sent", "exit_status", "recorded"),
    [
        (signal.SIGINT, 130, "interrupted"),
        (signal.SIGTERM, 130, "interrupted"),
        (signal.SIGKILL, -9, "running"),
    ],
)
def test_a_run_cut_short_never_looks_finished(tmp_path, sent, exit_status, recorded):
    endless = ["model=fuzzycdf", "model.iterations=100000000"]
    with start_cdm("train", *endless, "--out", "outputs/cut", cwd=tmp_path) as process:
        wait_for(tmp_path / "outputs/cut/config.yaml")
        process.send_signal(sent)
        assert process.wait(60) == exit_status
    assert json.loads((tmp_path / "outputs/cut/run.json").read_text())["status"] == recorded
    assert recorded in cdm("predict", "outputs/cut", cwd=tmp_path, status=2).stderr


def test_a_run_is_unfinished_until_its_last_file_is_on_disk(tmp_path, monkeypatch):
    """Fail at each file in turn, as a full disk would; the run before it stays the newest."""
    monkeypatch.chdir(tmp_path)
    finished = train(settings("item_mean"), None)
    flush = run_folder.os.fsync
    for failing in range(len(open_run(finished).record["files"])):
        calls = iter(range(100))

        def full_disk(file, calls=calls, failing=failing):
            if next(calls) == failing:
                raise OSError(errno.ENOSPC, "No space left on device")
            flush(file)

        monkeypatch.setattr(run_folder.os, "fsync", full_disk)
        with pytest.raises(OSError, match="No space"):
            train(settings("item_mean"), tmp_path / f"outputs/{failing}")
        with pytest.raises(InputError, match=r"unfinished.*failed"):
            open_run(tmp_path / f"outputs/{failing}")
        assert newest_run() == finished


def test_a_write_that_the_system_refuses_is_named(tmp_path):
    def small_files_only():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    arguments = ["train", "model=item_mean", "--out", "run"]
    result = cdm(
        *arguments, cwd=tmp_path, status=1, env={"PYTHONDONTWRITEBYTECODE": "1"}, preexec_fn=small_files_only
    )
    assert "File too large" in result.stderr
    assert json.loads((tmp_path / "run/run.json").read_text())["status"] == "failed"


def test_twenty_runs_in_one_second_get_twenty_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with ThreadPoolExecutor(20) as pool:
        folders = list(pool.map(lambda seed: train(settings("item_mean", seed=seed), None), range(20)))
    assert [open_run(folder).config["seed"] for folder in folders] == list(range(20))


def test_only_one_of_twenty_gets_a_named_folder(tmp_path):
    with ThreadPoolExecutor(20) as pool:
        claims = [pool.submit(run_folder.claim, tmp_path / "out") for _ in range(20)]
    assert [type(claim.exception()) for claim in claims].count(InputError) == 19


@pytest.mark.parametrize("name", ["model.npz", "exam.npz", "config.yaml", "run.json"])
def test_a_truncated_file_is_named(tmp_path, name):
    path = train(settings("item_mean"), tmp_path / "run") / name
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    message = cdm("predict", "run", cwd=tmp_path, status=2).stderr
    assert "damaged" in message and name in message
    assert not (tmp_path / "outputs").exists()


def test_a_newer_format_is_refused(tmp_path):
    path = train(settings("item_mean"), tmp_path / "run") / "run.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"format_version": 99}))
    assert "newer" in cdm("predict", "run", cwd=tmp_path, status=2).stderr


@pytest.mark.slow
def test_an_install_that_can_write_no_cache_still_trains(tmp_path):
    """Files stand where the cache folders would go, which stops root too."""
    install = tmp_path / "install"
    for part in ("cdm_cli", "conf", "datasets/demo"):
        shutil.copytree(REPOSITORY / part, install / part, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(REPOSITORY / "datasets/catalogue.yaml", install / "datasets")
    for package in list(install.rglob("__init__.py")):
        (package.parent / "__pycache__").touch()
    (tmp_path / "home").touch()
    before = sorted(install.rglob("*"))
    homeless = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR"], str(tmp_path / "home"))
    arguments = ["train", "model=fuzzycdf", "model.iterations=40", "--out", "run"]
    result = cdm(*arguments, cwd=tmp_path, env=homeless | {"PYTHONPATH": str(install)})
    assert "Compiling" in result.stderr
    assert open_run(tmp_path / "run").has("report.html")
    assert sorted(install.rglob("*")) == before
