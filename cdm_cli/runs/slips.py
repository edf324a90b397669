"""Slip and guess detection on a finished run."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cdm_cli.data.cells import read_labels
from cdm_cli.errors import InputError, require
from cdm_cli.evaluation.slip_metrics import average_correlation, detection_at_k, internal_validity
from cdm_cli.exam import Exam, Mask
from cdm_cli.models import models_that
from cdm_cli.models.contract import DetectsSlips, Progress, Runtime, Slips, no_progress
from cdm_cli.report.slip_figures import draw_slip_figures
from cdm_cli.runs.execution import run_work
from cdm_cli.runs.folder import check_free, recorded, write_json
from cdm_cli.runs.predict import read_examinees
from cdm_cli.runs.saved import SavedRun, save_config
from cdm_cli.runs.settings import ScoringSettings
from cdm_cli.runs.tables import slip_table
from cdm_cli.runs.train import find_answers, write_tables

Labels = tuple[np.ndarray, Mask]  # positions among the answers, and whether each was a slip


def detect_slips(
    run: SavedRun,
    settings: ScoringSettings,
    method: str,
    labels_file: Path | None,
    out: Path | None,
    progress: Progress = no_progress,
) -> tuple[Path, pd.DataFrame, dict[str, Any]]:
    """Write the folder, and give it with its table of slips and its metrics."""
    check_free(out)
    model = slip_detector(run, method)
    reading, description = read_examinees(run, settings)
    exam = reading.exam
    labels = _read_labels(labels_file, exam, settings) if labels_file else None

    with recorded(out, "detect-slip") as (folder, record):
        record |= description | {"method": method, "converged": run.record["converged"]}

        def work(runtime: Runtime) -> tuple[Path, pd.DataFrame, dict[str, Any]]:
            baseline = random_slips(exam, np.random.default_rng(settings.seed))
            slips = baseline if method == "random" else model.slips(exam, method, runtime)
            results = {method: slips, "random": baseline}
            metrics = {name: slip_metrics(exam, each, labels) for name, each in results.items()}
            table = slip_table(exam, slips)
            save_config(folder, asdict(settings))
            write_tables(folder, {"slips": table, "validity": validity_table(exam, slips)})
            write_json(folder / "metrics.json", metrics[method])
            draw_slip_figures(folder, exam, results, metrics)
            return folder, table, metrics[method]

        return run_work(work, settings.workers, progress)


def slip_detector(run: SavedRun, method: str) -> DetectsSlips:
    model, name = run.model, run.record["model"]
    if not isinstance(model, DetectsSlips):
        raise InputError(
            f"{name} has no slips or guesses. Train one of: {', '.join(models_that(DetectsSlips))}."
        )
    methods = (*model.slip_methods, "random")
    require(
        method in methods, f"--method {method} does not apply to {name}. Choose from: {', '.join(methods)}."
    )
    return model


def random_slips(exam: Exam, rng: np.random.Generator) -> Slips:
    """The paper's baseline: a uniform random number for each answer."""
    return Slips(
        mastery=np.full(exam.n_answers, np.nan),
        p_slip=np.where(exam.score < 1, rng.random(exam.n_answers), np.nan),
        p_guess=np.where(exam.score > 0, rng.random(exam.n_answers), np.nan),
    )


def slip_metrics(exam: Exam, slips: Slips, labels: Labels | None = None) -> dict[str, Any]:
    metrics = {
        f"ac_{kind}": average_correlation(each) for kind, each in internal_validity(exam, slips).items()
    }
    if labels is None:
        return metrics
    position, is_slip = labels
    counts = {"n_labels": len(is_slip), "n_slips": int(is_slip.sum())}
    return {**metrics, **counts, **detection_at_k(slips.p_slip[position], is_slip)}


def validity_table(exam: Exam, slips: Slips) -> pd.DataFrame:
    correlations = {f"{kind}_correlation": each for kind, each in internal_validity(exam, slips).items()}
    return pd.DataFrame({"item": exam.items} | correlations)


def _read_labels(path: Path, exam: Exam, settings: ScoringSettings) -> Labels:
    cells, is_slip = read_labels(path, exam, settings.data)
    return find_answers(exam, cells, path), is_slip
