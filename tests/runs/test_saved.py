"""Run folders saved by released versions still open. Those under saved/ are never made again."""

import shutil

import numpy as np
import pytest

from cdm_cli import api
from cdm_cli.models import MODELS
from cdm_cli.models.contract import DetectsSlips, Runtime
from cdm_cli.runs.folder import FORMAT_VERSION
from cdm_cli.runs.report import write_page
from cdm_cli.runs.saved import open_run
from tests.support import REPOSITORY

SAVED = REPOSITORY / "tests/runs/saved"
FOLDERS = sorted(str(path.parent.relative_to(SAVED)) for path in SAVED.glob("*/*/run.json"))
TRAINED = [folder for folder in FOLDERS if not folder.endswith("predict")]


def test_every_model_has_a_run_of_the_current_format():
    assert {f"v{FORMAT_VERSION}/{name}" for name in MODELS} <= set(FOLDERS)


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_saved_folder_opens_whole_and_makes_its_report(folder, tmp_path):
    run = open_run(shutil.copytree(SAVED / folder, tmp_path / "run"), ("train", "predict"))
    for name in run.record["files"]:
        run.file(name)
    write_page(run, Runtime())
    assert run.exam.examinees[0] in (run.folder / "report.html").read_text("utf-8")


@pytest.mark.parametrize("folder", TRAINED)
def test_a_saved_run_predicts_what_it_did(folder):
    run = open_run(SAVED / folder)
    stored = run.table("predictions.csv")
    again = api.predict(run.folder, pairs=stored[["examinee", "item"]]).predictions
    # On another processor, rounding sends a few of a sampler's short chains another way.
    tolerance = 0.01 if "chains" in run.config["model"] else 1e-6
    np.testing.assert_allclose(again.predicted, stored.predicted, rtol=0, atol=tolerance)
    if isinstance(run.model, DetectsSlips):
        p_slip = run.model.slips(run.exam, "posterior", Runtime()).p_slip
        np.testing.assert_array_equal(np.isfinite(p_slip), run.exam.score < 1)
