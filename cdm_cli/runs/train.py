"""Training: files, Exam, split, fitted model, tables, page."""

from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd

from cdm_cli.data.catalogue import load_dataset
from cdm_cli.data.cells import read_cells
from cdm_cli.data.reader import Reading, read_exam
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.writing import write_table
from cdm_cli.errors import require
from cdm_cli.evaluation.item_checks import check_model_fit
from cdm_cli.evaluation.metrics import Metrics, metrics
from cdm_cli.evaluation.trust import Trust, assess
from cdm_cli.exam import Cells, Exam, Floats, Mask
from cdm_cli.models import model_class
from cdm_cli.models.contract import (
    DetectsSlips,
    FitRecord,
    Model,
    Progress,
    Replicates,
    Runtime,
    Slips,
    no_progress,
)
from cdm_cli.models.item_mean import item_means
from cdm_cli.runs import tables
from cdm_cli.runs.execution import run_work
from cdm_cli.runs.folder import Record, check_free, recorded, with_checksums, write_json
from cdm_cli.runs.report import write_page
from cdm_cli.runs.saved import SavedRun, save_config, save_exam, save_model
from cdm_cli.runs.settings import TrainSettings
from cdm_cli.split import hold_out

# Each use of the seed has a stream of its own, so that the split is the same for every model.
SPLIT_STREAM, FIT_STREAM, CHECK_STREAM = range(3)


@dataclass(frozen=True)
class Training:
    """Everything that a training run finds."""

    exam: Exam  # with the item types that were fitted
    model: Model
    fit: FitRecord
    fit_seconds: float
    tables: dict[str, pd.DataFrame]  # by file name, less `.csv`
    metrics: dict[str, Metrics]  # "train" and, where cells were held out, "test"
    item_mean_metrics: dict[str, Metrics]
    trust: Trust
    slips: Slips | None  # of the training answers, where the page will show them


def train(settings: TrainSettings, out: Path | None, progress: Progress = no_progress) -> Path:
    """Write a training run's folder. Bad input is refused before the folder is made."""
    check_free(out)
    reading, held_out = run_work(lambda _: read_inputs(settings), settings.workers)
    with recorded(out, "train") as (folder, record):
        record |= _describe_inputs(settings, reading, held_out)
        save_config(folder, settings.to_dict())

        def work(runtime: Runtime) -> tuple[Record, Slips | None]:
            training = fit_and_assess(reading.exam, held_out, settings, runtime)
            runtime.progress("Writing the results", 0, None)
            save_exam(folder, training.exam, held_out)
            save_model(folder, training.model, training.fit)
            write_tables(folder, training.tables)
            write_json(folder / "metrics.json", training.metrics)
            return _describe_fit(training), training.slips

        description, slips = run_work(work, settings.workers, progress)
        record |= description
        if settings.report:
            run = SavedRun(folder, with_checksums(folder, record))
            run_work(lambda runtime: write_page(run, runtime, slips=slips), settings.workers, progress)
    return folder


def read_data(data: DataSettings) -> Reading:
    if data.scores is None:
        return load_dataset(data.name)
    return read_exam(Path(data.scores), Path(data.q_matrix) if data.q_matrix else None, data)


def read_inputs(settings: TrainSettings) -> tuple[Reading, Mask]:
    reading = read_data(settings.data)
    return reading, choose_test_cells(reading.exam, settings)


def choose_test_cells(exam: Exam, settings: TrainSettings) -> Mask:
    """Which answers are held out. Refuses an exam that the model cannot be fitted to."""
    require(
        exam.n_skills or not model_class(settings.model_name).needs_q_matrix,
        f"{settings.model_name} needs to know which skills each item tests. Give --q-matrix "
        "(`cdm check --scores FILE` makes one to fill in), or choose model=irt.",
    )
    if settings.test is None:
        return hold_out(exam, settings.train_ratio or 1.0, _stream(settings, SPLIT_STREAM))
    path = Path(settings.test)
    held_out = np.zeros(exam.n_answers, bool)
    held_out[find_answers(exam, read_cells(path, exam, settings.data), path)] = True
    require(not held_out.all(), f"{settings.test} holds out every answer, which leaves none to fit on.")
    return held_out


def find_answers(exam: Exam, cells: Cells, named_in: Path) -> np.ndarray:
    """The positions of cells that must have an answer."""
    position = exam.find(cells)
    unanswered = np.flatnonzero(position < 0)
    examples = "; ".join(
        f"examinee {exam.examinees[cells.examinee[n]]}, item {exam.items[cells.item[n]]}"
        for n in unanswered[:3]
    )
    require(
        not examples,
        f"{named_in} names {len(unanswered):,} cell(s) with no answer ({examples}). Remove them.",
    )
    return position


def fit_and_assess(exam: Exam, held_out: Mask, settings: TrainSettings, runtime: Runtime) -> Training:
    """Only the metrics and the `observed` column see the held-out scores."""
    as_fitted = exam.typed_by(~held_out)
    seen = as_fitted.with_answers(~held_out)
    model_type, model_settings = model_class(settings.model_name), settings.model_settings()
    start = perf_counter()
    model, fit = model_type.fit(seen, model_settings, _stream(settings, FIT_STREAM), runtime)
    fit_seconds = perf_counter() - start
    if settings.report and isinstance(model, DetectsSlips):
        diagnosis, slips = model.score_with_slips(seen, exam.cells, runtime)
    else:
        diagnosis, slips = model.score(seen, exam.cells, runtime), None

    model_fit = None
    if settings.check_fit and isinstance(model, Replicates):
        model_fit = check_model_fit(model, seen, _stream(settings, CHECK_STREAM), runtime)
    trust = assess(seen, diagnosis.proficiency, model.skill_columns(), model_fit)

    def metrics_by_split(predicted: Floats, estimate: Floats | None) -> dict[str, Metrics]:
        return {
            split: metrics(exam.with_answers(chosen), predicted[chosen], estimate)
            for split, chosen in (("train", ~held_out), ("test", held_out))
            if chosen.any()
        }

    runtime.progress("Measuring the error", 0, None)
    return Training(
        exam=as_fitted,
        model=model,
        fit=fit,
        fit_seconds=fit_seconds,
        tables={
            "predictions": tables.prediction_table(exam, exam.cells, diagnosis.predicted, held_out),
            "items": tables.item_table(seen, model.item_columns() | trust.item_columns),
            "skills": tables.skill_table(seen, diagnosis, model.skill_columns()),
            **tables.examinee_tables(seen, diagnosis),
        },
        metrics=metrics_by_split(diagnosis.predicted, diagnosis.proficiency.get("estimate")),
        item_mean_metrics=metrics_by_split(item_means(seen)[exam.item], None),
        trust=trust,
        slips=slips,
    )


def write_tables(folder: Path, named_tables: dict[str, pd.DataFrame]) -> None:
    for name, table in named_tables.items():
        write_table(table, folder / f"{name}.csv")


def describe_data(label: str, reading: Reading) -> dict[str, Any]:
    exam = reading.exam
    return {
        "data": label,
        "data_checksum": exam.checksum(),
        "n_examinees": exam.n_examinees,
        "n_items": exam.n_items,
        "n_skills": exam.n_skills,
        "n_answers": exam.n_answers,
        "data_notes": reading.notes,
    }


def _stream(settings: TrainSettings, use: int) -> np.random.Generator:
    return np.random.default_rng([settings.seed, use])


def _describe_inputs(settings: TrainSettings, reading: Reading, held_out: Mask) -> Record:
    return {
        "model": settings.model_name,
        **describe_data(settings.data.label, reading),
        "held_out_share": held_out.mean(),
    }


def _describe_fit(training: Training) -> Record:
    return {
        "method": training.fit.method,
        "stopping_rule": training.fit.stopping_rule,
        "converged": training.fit.converged,
        "fit_seconds": round(training.fit_seconds, 3),
        **training.fit.figures,
        **training.trust.figures,
        "fit_notes": training.fit.notes,
        "findings": training.trust.findings,
        "item_mean_metrics": training.item_mean_metrics,
    }
