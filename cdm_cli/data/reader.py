"""The user's files in, an Exam out. Every command reads scores through here."""

from dataclasses import dataclass, replace
from pathlib import Path

from cdm_cli.data.answers import to_exam
from cdm_cli.data.files import read_table
from cdm_cli.data.folders import Sources, find_sources, open_q_matrix
from cdm_cli.data.long import find_long_columns, read_long
from cdm_cli.data.marks import read_scores
from cdm_cli.data.messages import listed
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.table import stack
from cdm_cli.data.wide import read_wide
from cdm_cli.exam import Exam


@dataclass(frozen=True)
class Reading:
    exam: Exam
    notes: tuple[str, ...] = ()  # what was left out or assumed, in whole sentences
    files: tuple[str, ...] = ()  # a line on each file: its encoding, separator and layout


def read_exam(scores: Path, q_matrix: Path | None = None, settings: DataSettings | None = None) -> Reading:
    """`scores` is a table, or a Math2015 or EduData folder. Without a Q-matrix the exam has no skills."""
    scores = Path(scores).expanduser()
    sources = find_sources(scores)
    q_path = Path(q_matrix).expanduser() if q_matrix else sources.q_matrix
    settings = replace(
        settings or DataSettings(), scores=str(scores), q_matrix=str(q_path) if q_path else None
    )
    return _read(sources, open_q_matrix(q_path, settings) if q_path else None, settings)


def read_new_examinees(scores: Path, known: Exam, settings: DataSettings | None = None) -> Reading:
    """Answers to any of a fitted exam's items. The result has all of its items, skills, types and maxima."""
    return _read(find_sources(Path(scores).expanduser()), QMatrix.of_run(known), settings or DataSettings())


def _read(sources: Sources, q_matrix: QMatrix | None, settings: DataSettings) -> Reading:
    tables = [read_table(path, settings) for path in sources.scores]
    table = tables[0] if len(tables) == 1 else stack(str(sources.scores[0].parent), tables)
    if long_columns := find_long_columns(table, q_matrix):
        entries = read_long(table, long_columns, q_matrix, settings)
    else:
        entries = read_wide(table, q_matrix, settings)
    if settings.scaled is None and sources.scaled and not (table.values.number > 1).any():
        settings = replace(settings, scaled=True)
    exam = to_exam(entries, read_scores(entries, settings), settings)
    q_matrix, notes = entries.q_matrix, [*table.notes, *entries.notes]
    files = [f"Scores: {', '.join(part.name for part in tables)} ({table.form}; {entries.layout})"]
    if q_matrix.form:
        files.append(f"Q-matrix: {q_matrix.name} ({q_matrix.form})")
    unused = [skill for k, skill in enumerate(exam.skills) if not exam.q_matrix[:, k].any()]
    if unused and not q_matrix.trained:
        notes.append(f"Not measured, as no item needs it: {listed(unused)}.")
    return Reading(exam, (*notes, *q_matrix.notes), tuple(files))
