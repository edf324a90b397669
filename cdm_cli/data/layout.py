"""What tables of every kind share: a header that fits its rows, and remarks above and below them."""

import re
import warnings
from typing import Any

import numpy as np
import pandas as pd

from cdm_cli.data.messages import SHOWN, listed, quoted, refusal
from cdm_cli.data.names import counts_up
from cdm_cli.data.table import TOP_ROWS, Table
from cdm_cli.data.words import EXAMINEE_WORDS, ITEM_WORDS, ORDER_RANKS, best_ranked, fold
from cdm_cli.exam import Floats, Mask


def header_of(table: Table, header_row: int, rows: np.ndarray) -> list[str]:
    """The header, lined up with the rows. A row that runs past it has shifted cells, and is refused."""
    header, length = table.row(header_row), table.lengths[header_row]
    if length == table.n_columns - 1 and len(rows) and (table.lengths[rows] == length + 1).all():
        names = table.column(rows, 0)  # R's write.table gives its row names no heading
        if counts_up(names) or (
            len(set(names)) == len(names) and fold(header[0]) not in EXAMINEE_WORDS | ITEM_WORDS
        ):
            return ["", *header[:-1]]
    if length < table.n_columns and len(longer := rows[table.codes[rows, length:].any(axis=1)]):
        raise refusal(
            f"{table.name} has rows with more cells than the header's {length}",
            (f"{table.describe(row)} has {table.lengths[row]}" for row in longer),
            len(longer),
            "Put cells that hold the separator in quotation marks, or give every column a heading.",
        )
    return header


def require_whole_rows(table: Table, rows: np.ndarray, last_column: int) -> None:
    """A short row has lost a cell, anywhere in it, unless the file drops the empty ends of its rows."""
    lengths = table.lengths[rows]
    short = rows[(lengths <= last_column) & (lengths > 1)]
    if not len(short):
        return
    whole = rows[lengths > last_column]
    keeps_empty_ends = (table.codes[whole, last_column] == 0).any()
    has_blanks = len(short) > 1 or (table.codes[whole, : last_column + 1] == 0).any()
    if table.spaced or keeps_empty_ends or not has_blanks:
        raise refusal(
            f"{table.name} has rows with too few cells, so it is not clear which column each belongs to",
            (
                f"{table.describe(row)} has {table.lengths[row]}, not {table.lengths[rows].max()}"
                for row in short
            ),
            len(short),
            "Check that the file is whole, and give every row a cell for each column; - stands for a blank.",
        )


def closing_remarks(table: Table, rows: np.ndarray, has_data: Mask, name_column: int) -> Mask:
    """Which rows without data are remarks, and not names: they stand apart at the end, or read like prose."""
    remark = np.zeros(len(rows), bool)
    if has_data.all() or not has_data.any():
        return remark
    with_data = np.flatnonzero(has_data)
    names = table.column(rows[with_data[:1000]], name_column)
    most_words = max(len(name.split()) for name in names)
    punctuated = any(re.search(r"^[#*]|: |:$", name) for name in names)
    gaps = np.diff(table.row_numbers[rows], prepend=table.row_numbers[rows[0]]) > 1
    apart = np.cumsum(gaps) > 0 if not gaps[: with_data[-1] + 1].any() else remark.copy()
    for at in np.flatnonzero(~has_data):
        text = table.text(rows[at], name_column) or next(filter(None, table.row(rows[at])))
        at_an_end = not with_data[0] < at < with_data[-1]
        is_prose = (
            len(text.split()) >= most_words + 3
            or text == "```"
            or (not punctuated and re.search(r"^[#*]|: |:$", text))
        )
        remark[at] = (
            (at_an_end and is_prose)
            or (apart[at] and len(text.split()) > most_words)
            or text.startswith("# ")
        )
    return remark


def find_named_columns(
    table: Table, *wanted: tuple[frozenset[str], ...]
) -> tuple[int, list[list[int]]] | None:
    """The first row with a heading for each of the things wanted, and the columns that have them."""
    for row in range(min(TOP_ROWS, table.n_rows)):
        if table.has_numbers([row]).sum() * 2 <= table.n_columns:
            found = [best_ranked(table.row(row), ranks) for ranks in wanted]
            if all(found):
                return row, found
    return None


def rows_left_out(table: Table, rows: list[int], of: str = "of the scores") -> list[str]:
    """A note, if there are any; Excel's `sep=` line is not worth one."""
    rows = sorted(row for row in rows if not table.text(row, 0).startswith("sep="))
    more = f" and {len(rows) - SHOWN:,} more" if len(rows) > SHOWN else ""
    return [f"Left out {of}: {', '.join(map(table.describe, rows[:SHOWN]))}{more}."] if rows else []


def columns_left_out(table: Table, header: list[str], rows: np.ndarray, used: set[int]) -> list[str]:
    names = [
        header[column] or table.letter(column)
        for column in range(table.n_columns)
        if column not in used and (header[column] or table.codes[rows, column].any())
    ]
    return [f"Left out of the scores: column{'s' * (len(names) > 1)} {listed(names, 30)}."] if names else []


def in_order_of_attempts(table: Table, header: list[str], rows: np.ndarray, notes: list[str]) -> np.ndarray:
    """Positions in `rows`, by a column of attempt numbers or of dates, and otherwise from the top."""
    for column in best_ranked(header, ORDER_RANKS)[:1]:
        position, texts = table.distinct(rows, column)
        when = table.numbers(rows, [column])[:, 0]
        if np.isnan(when).all():
            when = _date_ranks(texts)[position]
        if not np.isnan(when).any():
            notes.append(f"Attempts are ordered by column {quoted(header[column])}.")
            return np.argsort(when, kind="stable")
    notes.append("Attempts are taken in the order of the rows, from the top.")
    return np.arange(len(rows))


def _date_ranks(texts: list[str]) -> Floats:
    """NaN unless every text is a date, and their order is the same whether the day or the month is first."""
    readings: list[dict[str, Any]] = [{"dayfirst": False}, {"dayfirst": True}]
    if re.match(r"\d{4}[-/]\d", texts[0]):
        readings = [{"format": "ISO8601"}]
    with warnings.catch_warnings(action="ignore"):  # pandas says which format it settled on
        dates = [pd.to_datetime(pd.Series(texts), errors="coerce", utc=True, **how) for how in readings]
    ranks = [each.rank().to_numpy() for each in dates if each.notna().all()]
    return ranks[0] if ranks and np.array_equal(ranks[0], ranks[-1]) else np.full(len(texts), np.nan)
