"""`cdm check`: show how the user's files were read. It fits nothing."""

from contextlib import suppress
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from cdm_cli.cli.console import print_table, stderr, stdout
from cdm_cli.data.marks import UnknownMaxima
from cdm_cli.data.messages import counted, listed
from cdm_cli.data.reader import Reading, read_exam
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.writing import csv_text, write_table
from cdm_cli.errors import InputError, require
from cdm_cli.exam import Exam, Floats

ROWS_SHOWN = 60
TEMPLATE = "q-matrix-to-fill-in"


def check(settings: DataSettings, out: Path | None) -> None:
    out = out and out.expanduser()
    require(
        not (out and out.exists()), f"{out} exists already, and is never written over. Choose another --out."
    )
    folder = out.parent if out and out.parent.is_dir() else Path()
    try:
        reading = read_exam(
            Path(str(settings.scores)), Path(settings.q_matrix) if settings.q_matrix else None, settings
        )
    except UnknownMaxima as error:
        if not settings.q_matrix:
            _offer_q_matrix(error.items, error.max_score, folder)
        raise
    _show(reading)
    exam = reading.exam
    if out:
        _save_answers(exam, out)
        stdout.print(f"\nSaved {counted(exam.n_answers, 'answer')}, scaled to 0..1, in {out}")
    if not exam.skills and not settings.q_matrix:
        _offer_q_matrix(exam.items, exam.max_score, folder)


def _show(reading: Reading) -> None:
    exam = reading.exam
    for line in reading.files:
        stdout.print(line)
    sizes = zip(
        (exam.n_examinees, exam.n_items, exam.n_skills, exam.n_answers),
        ("examinee", "item", "skill", "answer"),
        strict=True,
    )
    stdout.print(f"\n{', '.join(counted(*size) for size in sizes)}", style="bold")
    stdout.print(f"Examinees: {listed(exam.examinees)}")
    means, types = exam.item_means(), np.where(exam.subjective, "subjective", "objective")
    items = [
        [
            name,
            types[i],
            f"{exam.max_score[i]:g}",
            exam.answers_per_item[i],
            means[i],
            "; ".join(exam.skills[k] for k in np.flatnonzero(exam.q_matrix[i])),
        ]
        for i, name in enumerate(exam.items[:ROWS_SHOWN])
    ]
    header = ["item", "type", "max_score", "answers", "mean", "skills"][: 6 if exam.skills else 5]
    print_table(_title("Items", exam.n_items), header, (row[: len(header)] for row in items), digits=2)
    if exam.skills:
        skills = zip(exam.skills[:ROWS_SHOWN], exam.q_matrix.sum(axis=0), strict=False)
        print_table(_title("Skills", exam.n_skills), ["skill", "items"], skills)
    if reading.notes:
        stdout.print()
    for note in reading.notes:  # how the files were read is this command's result
        stdout.print(note)


def _title(what: str, total: int) -> str:
    return what if total <= ROWS_SHOWN else f"{what}: the first {ROWS_SHOWN} of {total:,}"


def _save_answers(exam: Exam, out: Path) -> None:
    answers = pd.DataFrame(
        {
            "examinee": pd.Categorical.from_codes(exam.examinee, list(exam.examinees)),
            "item": pd.Categorical.from_codes(exam.item, list(exam.items)),
            "score": exam.score,
        }
    )
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        _write_new(answers, out)
    except OSError as error:
        raise InputError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from error


def _write_new(frame: pd.DataFrame, path: Path) -> None:
    """Never over another file, and never left half written."""
    path.touch(exist_ok=False)
    try:
        write_table(frame, path)
    except BaseException:
        path.unlink()
        raise


def _offer_q_matrix(items: tuple[str, ...], max_score: Floats, folder: Path) -> None:
    template = pd.DataFrame({"item": items, "type": "", "max_score": max_score, "skills": ""})
    text = csv_text(template)
    stdout.print("\nThere is no Q-matrix. Here is one to fill in:", style="bold")
    stdout.print("\n".join(text.splitlines()[: ROWS_SHOWN + 1] + ["..."] * (len(items) > ROWS_SHOWN)))
    try:
        for number in count(1):
            path = folder / (f"{TEMPLATE}.csv" if number == 1 else f"{TEMPLATE}-{number}.csv")
            with suppress(FileExistsError):
                _write_new(template, path)
            if path.is_file() and path.read_bytes().decode("utf-8-sig", "replace") == text:
                break
    except OSError as error:
        stderr.print(f"It could not be saved in {folder.absolute()}: {error.strerror}.", style="yellow")
    else:
        stdout.print(f"\nIt is saved as {path}")
    stdout.print(
        "List each item's skills with semicolons between them, complete max_score, and pass the file with "
        "--q-matrix. A blank type is worked out from the scores."
    )
