"""Scoring against a stored model: a run's own examinees, or new ones."""

from dataclasses import asdict
from pathlib import Path
from shutil import copyfile

import numpy as np
import pandas as pd

from cdm_cli.data.cells import read_cells
from cdm_cli.data.reader import Reading, read_new_examinees
from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Mask
from cdm_cli.models.contract import Model, Progress, Runtime, no_progress
from cdm_cli.runs import tables
from cdm_cli.runs.execution import run_work
from cdm_cli.runs.folder import Record, check_free, recorded
from cdm_cli.runs.saved import SavedRun, save_config, save_exam
from cdm_cli.runs.settings import ScoringSettings
from cdm_cli.runs.train import describe_data, write_tables

MOST_CELLS = 5_000_000  # unanswered cells that are predicted without being named in --pairs
# With these, a predict folder makes its report without the training run.
CARRIED_FILES = ("model.npz", "items.csv", "skills.csv")
CARRIED_ENTRIES = ("model", "method", "stopping_rule", "converged", "fit_notes")


def predict(
    run: SavedRun,
    settings: ScoringSettings,
    pairs: Path | None,
    out: Path | None,
    progress: Progress = no_progress,
) -> Path:
    check_free(out)
    model, carried = run.model, [run.file(name) for name in CARRIED_FILES]
    reading, description = read_examinees(run, settings)
    exam = reading.exam
    held_out = np.zeros(exam.n_answers, bool) if settings.data.scores else run.held_out
    if pairs:
        cells = read_cells(pairs, exam, settings.data)
    else:
        cells = cells_to_predict(exam, held_out, with_answered=bool(settings.data.scores))

    with recorded(out, "predict") as (folder, record):
        record |= {key: run.record[key] for key in CARRIED_ENTRIES} | description
        record["training"] = {key: run.record[key] for key in ("data", "n_examinees", "findings")}
        record["n_predictions"] = len(cells.item)

        def work(runtime: Runtime) -> None:
            write_tables(folder, score(model, exam, held_out, cells, runtime))
            save_config(folder, {"model": run.config["model"], **asdict(settings)})
            save_exam(folder, exam, held_out)
            for path in carried:
                copyfile(path, folder / path.name)

        run_work(work, settings.workers, progress)
    return folder


def read_examinees(run: SavedRun, settings: ScoringSettings) -> tuple[Reading, Record]:
    """The new examinees in `data.scores`, or else the run's own; and their entries for run.json."""
    if settings.data.scores is None:
        reading, label = Reading(run.exam, tuple(run.record["data_notes"])), run.record["data"]
    else:
        path = Path(settings.data.scores)
        reading, label = read_new_examinees(path, run.exam, settings.data), path.name
    return reading, {"model": run.record["model"], "run": str(run.folder), **describe_data(label, reading)}


def cells_to_predict(exam: Exam, held_out: Mask, with_answered: bool) -> Cells:
    """Held-out and unanswered cells, and if asked the answered ones too."""
    unanswered = exam.n_examinees * exam.n_items - exam.n_answers
    require(
        unanswered <= MOST_CELLS,
        f"There are {unanswered:,} unanswered cells, and at most {MOST_CELLS:,} are predicted unasked. "
        "Name the ones you want with --pairs, a table of examinee,item.",
    )
    wanted = np.ones((exam.n_examinees, exam.n_items), bool)
    wanted[exam.cells] = held_out | with_answered
    examinee, item = np.nonzero(wanted)
    return Cells(examinee.astype(np.int32), item.astype(np.int32))


def score(
    model: Model, exam: Exam, held_out: Mask, cells: Cells, runtime: Runtime
) -> dict[str, pd.DataFrame]:
    seen = exam.with_answers(~held_out)
    diagnosis = model.score(seen, cells, runtime)
    predictions = tables.prediction_table(exam, cells, diagnosis.predicted)
    return {"predictions": predictions, **tables.examinee_tables(seen, diagnosis)}
