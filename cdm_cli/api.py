"""For notebooks: the command line's pipelines, with data frames in place of folders."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict, dataclass, fields
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias
from warnings import warn

import numpy as np
import pandas as pd

from cdm_cli.config import model_settings, typed
from cdm_cli.data.catalogue import dataset_names, load_dataset
from cdm_cli.data.cells import read_cells
from cdm_cli.data.reader import Reading, read_exam, read_new_examinees
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.writing import write_table
from cdm_cli.errors import InputError, require
from cdm_cli.exam import Exam, Mask
from cdm_cli.models.contract import FitRecord, Model
from cdm_cli.runs.execution import run_work
from cdm_cli.runs.predict import cells_to_predict, score
from cdm_cli.runs.saved import open_run
from cdm_cli.runs.settings import TrainSettings
from cdm_cli.runs.train import choose_test_cells, fit_and_assess

__all__ = ["Exam", "Fitted", "InputError", "Results", "fit", "load", "predict"]

Table: TypeAlias = str | PathLike[str] | pd.DataFrame


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Results:
    """The tables of a run folder, under their files' names."""

    predictions: pd.DataFrame
    examinees: pd.DataFrame
    proficiency: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fitted(Results):
    items: pd.DataFrame
    skills: pd.DataFrame
    metrics: pd.DataFrame  # a row for train and, where cells were held out, test
    findings: tuple[str, ...]
    record: FitRecord
    model: Model
    exam: Exam
    held_out: Mask


@dataclass(frozen=True, eq=False, kw_only=True)
class _LoadedExam(Exam):
    read_with: DataSettings  # `predict` reads new examinees in the same way


def load(scores: Table, q_matrix: Table | None = None, **data: Any) -> Exam:
    """A published data set by name, or your own files or data frames. Keywords are the `data.*` keys."""
    settings = typed(DataSettings, data)
    if isinstance(scores, str) and scores in dataset_names() and q_matrix is None:
        require(not data, f"{scores} is a published data set, which takes no reading settings.")
        return _exam_of(load_dataset(scores))
    q_table = nullcontext() if q_matrix is None else _as_file(q_matrix, "q_matrix")
    with _as_file(scores, "scores") as scores_file, q_table as q_file:
        exam = _exam_of(read_exam(scores_file, q_file, settings))
    return _LoadedExam(**{each.name: getattr(exam, each.name) for each in fields(exam)}, read_with=settings)


def fit(
    exam: Exam,
    model: str = "fuzzycdf_pooled",
    *,
    train_ratio: float = 1.0,
    seed: int = 0,
    workers: int | None = None,
    **model_keys: Any,
) -> Fitted:
    """Fit a model as `cdm train` does. Further keywords are the `model.*` keys."""
    settings = TrainSettings(
        model={"name": model, **asdict(model_settings(model, **model_keys))},
        data=DataSettings(),
        train_ratio=train_ratio,
        test=None,
        seed=seed,
        workers=workers,
        report=False,
        check_fit=True,
    )
    held_out = choose_test_cells(exam, settings)
    training = run_work(lambda runtime: fit_and_assess(exam, held_out, settings, runtime), workers)
    if not training.fit.converged:
        warn(" ".join(["The fit did not converge.", *training.fit.notes]), stacklevel=2)
    return Fitted(
        **training.tables,
        metrics=pd.DataFrame(training.metrics, dtype=float).T,
        findings=training.trust.findings,
        record=training.fit,
        model=training.model,
        exam=training.exam,
        held_out=held_out,
    )


def predict(
    fitted: Fitted | str | PathLike[str],
    scores: Table | None = None,
    pairs: Table | None = None,
    *,
    workers: int | None = None,
    **data: Any,
) -> Results:
    """Score as `cdm predict` does, against a result of `fit` or a run's folder."""
    run = fitted if isinstance(fitted, Fitted) else open_run(Path(fitted).expanduser())
    if isinstance(run, Fitted):
        inherited = asdict(run.exam.read_with) if isinstance(run.exam, _LoadedExam) else {}
    else:
        inherited = run.config["data"]
    settings = typed(DataSettings, inherited | data)
    exam, held_out = run.exam, run.held_out
    if scores is not None:
        with _as_file(scores, "scores") as path:
            exam = _exam_of(read_new_examinees(path, exam, settings))
        held_out = np.zeros(exam.n_answers, bool)
    if pairs is None:
        cells = cells_to_predict(exam, held_out, with_answered=scores is not None)
    else:
        with _as_file(pairs, "pairs") as path:
            cells = read_cells(path, exam, settings)
    model = run.model
    return Results(**run_work(lambda runtime: score(model, exam, held_out, cells, runtime), workers))


def _exam_of(reading: Reading) -> Exam:
    for note in reading.notes:
        warn(note, stacklevel=3)
    return reading.exam


@contextmanager
def _as_file(table: Table, name: str) -> Iterator[Path]:
    """A data frame goes through the same reader as a file. A named or text index is its first column."""
    if not isinstance(table, pd.DataFrame):
        yield Path(table).expanduser()
        return
    if any(table.index.names) or not pd.api.types.is_integer_dtype(table.index):
        unnamed = "item" if name == "q_matrix" else "examinee"
        table = table.reset_index(names=[each or unnamed for each in table.index.names])
    with TemporaryDirectory() as folder:
        write_table(table, Path(folder, f"{name}.csv"))
        yield Path(folder, f"{name}.csv")
