"""What many tests need: published data, its fixed splits, and a fitted model."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest

from cdm_cli.config import model_settings
from cdm_cli.models import model_class
from cdm_cli.models.contract import Runtime

REPOSITORY = Path(__file__).parent.parent
SHARED = Path(os.environ.get("CDM_SHARED_DIR", REPOSITORY.parent / "shared"))


def shared_file(relative):
    path = SHARED / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative}, which is not ours to distribute")
    return path


@cache
def published(name):
    from cdm_cli.data.catalogue import load_dataset

    if name != "demo":
        os.environ["CDM_DATA_DIR"] = str(shared_file(f"datasets/{name}").parent)
    return load_dataset(name).exam


def fixed_split(name, split):
    """The training and the test part of a published set, such as ("math1", "train80")."""
    from cdm_cli.data.cells import read_cells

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


def cdm(*arguments, cwd, status=0, env=None):
    """Run the command as a user does, and check its exit status."""
    command = [sys.executable, "-m", "cdm_cli", *map(str, arguments)]
    result = subprocess.run(command, cwd=cwd, env=os.environ | (env or {}), capture_output=True, text=True)
    assert result.returncode == status, result.stdout + result.stderr
    assert "Traceback" not in result.stderr, result.stderr
    return result
