"""Wide tables: a row for each examinee and a column for each item."""

import numpy as np

from cdm_cli.data.entries import Entries
from cdm_cli.data.identifiers import declared_id_columns, find_id_columns, read_examinees, require_no_item
from cdm_cli.data.item_columns import find_item_columns, require_examinees_in_rows
from cdm_cli.data.layout import (
    columns_left_out,
    header_of,
    in_order_of_attempts,
    require_whole_rows,
    rows_left_out,
)
from cdm_cli.data.limits import within_limit
from cdm_cli.data.merged_header import join_header_rows
from cdm_cli.data.messages import counted, listed, quoted, refusal
from cdm_cli.data.names import to_maximum
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.special_rows import drop_special_rows, labelled_rows
from cdm_cli.data.table import Table
from cdm_cli.data.values import Kind
from cdm_cli.data.wide_header import find_header
from cdm_cli.data.words import EXAMINEE_WORDS
from cdm_cli.errors import require
from cdm_cli.exam import Indices, numbered


def read_wide(table: Table, q_matrix: QMatrix | None, settings: DataSettings) -> Entries:
    within_limit(table.name, table.n_rows - 1, "examinees")
    within_limit(table.name, table.n_columns - 1, "items")
    table = join_header_rows(table, EXAMINEE_WORDS, q_matrix)
    header_row, first = find_header(table, q_matrix, settings)
    rows = np.arange(first, table.n_rows, dtype=np.int32)
    require(len(rows), f"{table.name} has no answers, only a header.")
    header = None if header_row is None else header_of(table, header_row, rows)
    headings = header or [""] * table.n_columns
    declared = declared_id_columns(table, headings, settings)
    if header and not declared:
        require_examinees_in_rows(table, header, rows, q_matrix)
    if header and declared and q_matrix:
        require_no_item(table, header, declared, q_matrix)
    plain = rows[~labelled_rows(table, rows)]
    found = find_item_columns(table, header, plain if len(plain) else rows, q_matrix, declared)
    spare = sorted(set(range(table.n_columns)) - set(found.columns))
    rows, aside, maximum_rows = drop_special_rows(table, rows, header_row, headings, found.columns)
    require(len(rows), f"{table.name} has no answers, only rows of maxima or averages.")
    require_whole_rows(table, rows, max(found.columns))

    answered = rows[table.has_numbers(rows, found.columns).any(axis=1)]
    id_columns = declared
    if id_columns is None:
        id_columns = find_id_columns(table, headings, answered if len(answered) else rows, spare)
        id_columns = id_columns or spare[: header is None]
    notes = [*found.notes, *rows_left_out(table, aside)]
    if id_columns:
        examinee, examinees = read_examinees(table, rows, id_columns)
        layout = f"wide, with examinees under {listed([headings[c] or table.letter(c) for c in id_columns])}"
    else:
        examinee, examinees = _number_examinees(table, rows, header_row)
        layout = "wide, with examinees numbered from 1"
        if spare:
            notes.append(
                "No column identifies the examinees, so they are numbered; data.id_column can name one."
            )
    notes += columns_left_out(table, headings, rows, {*found.columns, *id_columns})
    if len(rows) > len(set(examinee.tolist())):
        _require_attempts(table, rows, examinee, examinees, settings)
        if settings.attempts != "best":
            order = in_order_of_attempts(table, headings, rows, notes)
            rows, examinee = rows[order], examinee[order]

    n_items = len(found.q_matrix.items)
    maxima = {"its header": np.full(n_items, np.nan)}
    maxima["its header"][found.items] = found.maxima
    for row in maximum_rows:
        maxima[table.where(row)] = np.full(n_items, np.nan)
        maxima[table.where(row)][found.items] = [to_maximum(table.text(row, c)) for c in found.columns]
        notes.append(f"Maxima were read from {table.describe(row)}.")
    kinds = table.kinds(rows, found.columns)
    # A blank that may score zero is an attempt like any other.
    at, place = np.nonzero((kinds != Kind.BLANK) | (settings.blank == "zero" and bool(settings.attempts)))
    cell = rows[at] * np.int32(table.n_columns) + np.array(found.columns, np.int32)[place]
    item, in_file = np.array(found.items, np.int32)[place], np.isin(np.arange(n_items), found.items)
    return Entries(table, layout, found.q_matrix, examinees, examinee[at], item, cell, in_file, maxima, notes)


def _number_examinees(table: Table, rows: np.ndarray, header_row: int | None) -> tuple[Indices, list[str]]:
    """Without identifiers, an empty row among the others is an absent examinee, and keeps its number."""
    numbers = table.row_numbers[rows]
    top = table.row_numbers[rows[0] - 1] if header_row is not None else numbers[0]
    absent = table.empty_rows[(table.empty_rows > top) & (table.empty_rows < numbers[-1])]
    within_limit(table.name, len(rows) + len(absent), "examinees")
    examinee = np.arange(len(rows)) + np.searchsorted(absent, numbers)
    return examinee.astype(np.int32), list(numbered(len(rows) + len(absent)))


def _require_attempts(
    table: Table, rows: np.ndarray, examinee: Indices, examinees: list[str], settings: DataSettings
) -> None:
    if settings.attempts is None:
        repeated = np.flatnonzero(np.bincount(examinee) > 1)
        raise refusal(
            f"{table.name} has several rows for {counted(len(repeated), 'examinee')}",
            (
                f"{quoted(examinees[j])}: rows {listed(table.row_numbers[rows[examinee == j]].tolist())}"
                for j in repeated
            ),
            len(repeated),
            "If these are attempts by one person, set data.attempts=first, last or best. If they are "
            "different people, give each their own identifier, or choose another column with data.id_column.",
        )
