"""Tables that name cells of an exam: --test, --pairs and --labels."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.files import read_table
from cdm_cli.data.layout import find_named_columns, header_of
from cdm_cli.data.messages import quoted, refusal
from cdm_cli.data.names import ItemIndex
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.skills import ticks
from cdm_cli.data.table import Table
from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Indices, Mask

_HEADINGS = {
    "examinee": (*words.ID_RANKS, words.NAME_WORDS, *words.LOGIN_RANKS),
    "item": words.ITEM_RANKS,
    "slip": (frozenset({"slip"}), frozenset({"slipped", "isslip", "label"})),
}


def read_cells(path: Path, exam: Exam, settings: DataSettings | None = None) -> Cells:
    """The cells that an `examinee,item` table names, in its order."""
    table, rows, columns = _open(path, ["examinee", "item"], exam, settings)
    return _find_cells(table, rows, columns, exam)


def read_labels(path: Path, exam: Exam, settings: DataSettings | None = None) -> tuple[Cells, Mask]:
    """The cells of an `examinee,item,slip` table, each once, and which of them are slips."""
    table, rows, columns = _open(path, ["examinee", "item", "slip"], exam, settings)
    cells = _find_cells(table, rows, columns, exam)
    slip = ticks(table, rows, columns[2:])[:, 0]
    _, first, position = np.unique(exam.cell_keys(cells), return_index=True, return_inverse=True)
    unclear = np.isnan(slip) | (table.kinds(rows, columns[2:])[:, 0] == 0)
    if len(wrong := np.flatnonzero(unclear | (slip != slip[first][position]))):
        faults = (
            f"{table.where(rows[at])}: {quoted(table.text(rows[at], columns[2]))} "
            + (
                "is neither 0 nor 1"
                if unclear[at]
                else f"contradicts {table.where(rows[first[position[at]]])}"
            )
            for at in wrong
        )
        raise refusal(
            f"{table.name} has faulty labels", faults, len(wrong), "Give each cell one slip, 0 or 1."
        )
    first.sort()
    return Cells(cells.examinee[first], cells.item[first]), slip[first] == 1


def _open(
    path: Path, headings: list[str], exam: Exam, settings: DataSettings | None
) -> tuple[Table, np.ndarray, list[int]]:
    """The table, its rows of cells, and the column for each heading."""
    table = read_table(Path(path).expanduser(), replace(settings or DataSettings(), missing=None), "cells")
    if found := find_named_columns(table, *(_HEADINGS[heading] for heading in headings)):
        rows = np.arange(found[0] + 1, table.n_rows)
        header = header_of(table, found[0], rows)
        columns = [words.best_ranked(header, _HEADINGS[heading])[0] for heading in headings]
    else:
        require(
            table.n_columns == len(headings) and table.text(0, 0) in exam.examinees,
            f"{table.name} needs the header {','.join(headings)}, and a row for each cell.",
        )
        rows, columns = np.arange(table.n_rows), list(range(len(headings)))
    require(len(rows), f"{table.name} names no cells: it has only a header.")
    return table, rows, columns


def _find_cells(table: Table, rows: np.ndarray, columns: list[int], exam: Exam) -> Cells:
    index = ItemIndex(exam.items)
    position, names = table.distinct(rows, columns[1])
    item = np.array([index.find(name)[0] for name in names], np.int32)[position]
    examinee = _find_examinees(table, rows, columns[0], exam)
    if len(wrong := np.flatnonzero((examinee < 0) | (item < 0))):
        faults = (
            f"{table.where(rows[at])}: there is no "
            + (
                f"examinee {quoted(table.text(rows[at], columns[0]))}"
                if examinee[at] < 0
                else f"item {quoted(table.text(rows[at], columns[1]))}"
            )
            for at in wrong
        )
        remedy = (
            f"Name them as the scores do, such as {quoted(exam.examinees[0])} and {quoted(exam.items[0])}."
        )
        raise refusal(f"{table.name} names cells that the exam does not have", faults, len(wrong), remedy)
    return Cells(examinee, item)


def _find_examinees(table: Table, rows: np.ndarray, column: int, exam: Exam) -> Indices:
    """Identifiers are matched exactly: 007 is not 7."""
    known = {name: position for position, name in enumerate(exam.examinees)}
    position, names = table.distinct(rows, column)
    return np.array([known.get(name, -1) for name in names], np.int32)[position]
