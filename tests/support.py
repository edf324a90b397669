"""What many tests need: published data, its fixed splits, and a fitted model."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from cdm_cli.config import model_settings
from cdm_cli.data.catalogue import load_dataset
from cdm_cli.data.cells import read_cells
from cdm_cli.models import model_class
from cdm_cli.models.contract import Runtime
from cdm_cli.runs.settings import train_settings

REPOSITORY = Path(__file__).parent.parent
DEMO = REPOSITORY / "datasets/demo"
INPUTS = REPOSITORY / "tests/data/inputs"
SHARED = Path(os.environ.get("CDM_SHARED_DIR", REPOSITORY.parent / "shared"))


def shared_file(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}, which is not ours to distribute")
    return path


@cache
def published(name):
    if name != "demo":
        os.environ["CDM_DATA_DIR"] = str(shared_file(f"datasets/{name}").parent)
    return load_dataset(name).exam


def fixed_split(name, split):
    """The training and the test part of a published set, such as ("math1", "train80")."""
    exam = published(name)
    held_out = np.zeros(exam.n_answers, bool)
    held_out[exam.find(read_cells(shared_file(f"splits/{name}-{split}.csv"), exam))] = True
    return exam.with_answers(~held_out), exam.with_answers(held_out)


def fit(name, exam, seed=0, workers=1, **settings):
    """The fitted model and its FitRecord."""
    rng = np.random.default_rng(seed)
    return model_class(name).fit(exam, model_settings(name, **settings), rng, Runtime(workers))


def held_out_rmse(model, train, test, workers=1):
    predicted = model.score(train, test.cells, Runtime(workers)).predicted
    return float(np.sqrt(np.mean((predicted - test.score) ** 2)))


def settings(name, scores=None, q_matrix=None, **keys):
    """Settings for `train`, with no page and, for a sampler, few sweeps."""
    model = {"name": name, **asdict(model_settings(name, **quick(name)))}
    data = {"scores": scores and str(scores), "q_matrix": q_matrix and str(q_matrix)}
    defaults = {
        "train_ratio": None,
        "test": None,
        "seed": 0,
        "workers": 1,
        "report": False,
        "check_fit": False,
    }
    return train_settings({"model": model, "data": data} | defaults | keys)


def quick(name):
    """A sampler's plumbing can be tested long before it converges."""
    return {"iterations": 120} if hasattr(model_settings(name), "chains") else {}


def command(arguments):
    return [sys.executable, "-m", "cdm_cli", *map(str, arguments)]


def cdm(*arguments, cwd, status=0, env=None, **options):
    """Run the command as a user does, and check its exit status."""
    env = os.environ | (env or {})
    result = subprocess.run(command(arguments), cwd=cwd, env=env, capture_output=True, text=True, **options)
    assert result.returncode == status, result.stdout + result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result


@contextmanager
def start_cdm(*arguments, cwd):
    """The command in the background. Whatever is left of it is killed afterwards."""
    with subprocess.Popen(command(arguments), cwd=cwd, start_new_session=True) as process:
        try:
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def wait_for(path, text=""):
    deadline = time.monotonic() + 180
    while not (path.exists() and text in path.read_text()):
        assert time.monotonic() < deadline, f"{path} never came"
        time.sleep(0.05)
