"""Long tables: a row for each answer."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.entries import Entries
from cdm_cli.data.identifiers import declared_id_columns, find_id_columns, read_examinees
from cdm_cli.data.item_rows import ItemRows
from cdm_cli.data.layout import (
    closing_remarks,
    columns_left_out,
    find_named_columns,
    header_of,
    in_order_of_attempts,
    rows_left_out,
)
from cdm_cli.data.limits import within_limit
from cdm_cli.data.messages import counted, listed, quoted, refusal
from cdm_cli.data.names import counts_up, key, natural_order, split_maximum
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.skills import ticked_skills
from cdm_cli.data.table import Table
from cdm_cli.data.values import Kind
from cdm_cli.errors import InputError, require
from cdm_cli.exam import Indices

_SAMPLE = 2000  # rows that show what a column holds
_MAXIMUM_RANKS = (words.MAXIMUM_WORDS | words.MAX_WORDS,)
_SKILL_COLUMN = re.compile(r"q_?matrix[_.]*(.+)", re.IGNORECASE)  # the Item Response Warehouse's


class LongColumns(NamedTuple):
    header_row: int | None
    item: int
    score: int


def find_long_columns(table: Table, q_matrix: QMatrix | None) -> LongColumns | None:
    """None unless the table is long: it has the headings, or three columns with item names in the second."""
    if table.n_columns < 3:
        return None
    if found := find_named_columns(table, words.ITEM_RANKS, words.SCORE_RANKS):
        row, (items, scores) = found
        if q_matrix and sum(text in q_matrix.index.exact for text in table.row(row)) > 1:
            return None  # wide, with details such as Task and Score beside the items
        names = [table.text(row, column) for column in items + scores]
        require(
            len(names) == 2, f"{table.name} must have one item and one score column, not {listed(names)}."
        )
        return LongColumns(row, items[0], scores[0])
    if table.n_columns == 3 and q_matrix and q_matrix.named:
        sample = np.arange(min(_SAMPLE, table.n_rows))
        named = np.array([q_matrix.index.find(text)[0] >= 0 for text in table.column(sample, 1)])
        if (named & (table.kinds(sample, [1])[:, 0] == Kind.TEXT)).sum() > max(1, len(sample) / 2):
            has_header = not named[0] and table.kinds([0], [2])[0, 0] == Kind.TEXT
            return LongColumns(0 if has_header else None, 1, 2)
    return None


def read_long(
    table: Table, columns: LongColumns, q_matrix: QMatrix | None, settings: DataSettings
) -> Entries:
    rows = np.arange(
        0 if columns.header_row is None else columns.header_row + 1, table.n_rows, dtype=np.int32
    )
    require(len(rows), f"{table.name} has no answers, only a header.")
    header = [""] * 3 if columns.header_row is None else header_of(table, columns.header_row, rows)
    shift = int(columns.header_row is not None and header != table.row(columns.header_row))
    item_column, score_column = columns.item + shift, columns.score + shift
    spare = [c for c in range(table.n_columns) if c not in (item_column, score_column)]
    id_columns = declared_id_columns(table, header, settings) or (
        spare
        if len(spare) == 1
        else find_id_columns(table, header, rows[:_SAMPLE], _without_row_ids(table, header, rows, spare))
    )
    require(id_columns, f"No column of {table.name} says who gave each answer. Name it with data.id_column.")
    rows, aside = _answer_rows(table, rows, columns.header_row, id_columns, item_column, score_column)
    notes = rows_left_out(table, [*range(columns.header_row or 0), *aside])
    examinee, examinees = read_examinees(table, rows, id_columns)
    label, labels = table.distinct(rows, item_column)
    within_limit(table.name, len(labels), "items")
    used = {*id_columns, item_column, score_column}
    _require_earned(table, header, rows[:_SAMPLE], label[:_SAMPLE], score_column, sorted({*spare} - used))

    skill_columns = [c for c in spare if _SKILL_COLUMN.fullmatch(header[c])] if q_matrix is None else []
    q_matrix = _with_names(table, q_matrix, labels, notes)
    item_of_label = _match_labels(table, q_matrix, labels, notes)
    item = item_of_label[label]
    if (item_of_label < 0).any():
        rows, examinee, item = rows[item >= 0], examinee[item >= 0], item[item >= 0]
    items = list(q_matrix.items)
    described = ItemRows(table, rows, item, items)
    if skill_columns:
        names = [re.sub(r"^(?=\d+$)", "Skill ", _SKILL_COLUMN.sub(r"\1", text)) for text in header]
        skills, needs = ticked_skills(described, skill_columns, names)
        q_matrix = replace(
            q_matrix, name=table.name, skills=tuple(skills), needs=needs, form="inside the scores"
        )
        used.update(skill_columns)

    in_labels = np.full(len(items), np.nan)
    for text, position in zip(labels, item_of_label.tolist(), strict=True):
        if position >= 0 and not text.isalnum():
            in_labels[position] = q_matrix.index.maximum(text, position)
    maxima = {"its name": in_labels}
    for column in set(words.best_ranked(header, _MAXIMUM_RANKS)) - used:
        maxima[f"column {quoted(header[column])}"] = described.maxima(column)
        used.add(column)
    notes += columns_left_out(table, header, rows, used)

    keep: np.ndarray | slice = slice(None)
    if settings.attempts in ("first", "last"):
        keep = in_order_of_attempts(table, header, rows, notes)
    cell = rows * np.int32(table.n_columns) + np.int32(score_column)
    layout = f"long, with examinees under {listed([header[c] or table.letter(c) for c in id_columns])}"
    in_file = np.bincount(item, minlength=len(items)) > 0
    return Entries(
        table, layout, q_matrix, examinees, examinee[keep], item[keep], cell[keep], in_file, maxima, notes
    )


def _without_row_ids(table: Table, header: list[str], rows: np.ndarray, spare: list[int]) -> list[int]:
    """A database numbers its rows under id, and names the examinee in another column."""

    def repeats(column: int) -> bool:
        return np.bincount(table.codes[rows, column]).max() > 1

    naming = [c for c in spare if words.fold(header[c]) in words.EXAMINEE_WORDS]
    row_ids = [c for c in naming if words.fold(header[c]) == "id" and not repeats(c)]
    return [c for c in spare if c not in row_ids] if row_ids and any(map(repeats, naming)) else spare


def _require_earned(
    table: Table, header: list[str], rows: np.ndarray, item: Indices, score_column: int, others: list[int]
) -> None:
    """Points or Marks may be what each item is worth, with the scores under a heading of their own."""

    def varies(column: int) -> bool:
        return len(np.unique(np.c_[item, table.codes[rows, column]], axis=0)) > len(np.unique(item))

    if words.fold(header[score_column]) in words.MAXIMUM_WORDS and not varies(score_column):
        rivals = [header[c] for c in others if table.has_numbers(rows, [c]).any() and varies(c)]
        require(
            not rivals,
            f"In {table.name}, column {quoted(header[score_column])} is the same for every examinee, so the "
            f"scores may be under {listed(rivals)}. Call the column of marks earned score.",
        )


def _answer_rows(
    table: Table,
    rows: np.ndarray,
    header_row: int | None,
    id_columns: list[int],
    item_column: int,
    score_column: int,
) -> tuple[np.ndarray, list[int]]:
    """The rows of answers, and those of averages, repeated headers and closing remarks."""
    has_item = table.codes[rows, item_column] > 0
    has_score = table.values.kind[table.codes[rows, score_column]] != Kind.BLANK
    aside = closing_remarks(table, rows, has_item | has_score, id_columns[0])
    position, names = table.distinct(rows, id_columns[0])
    heading = None if header_row is None else table.text(header_row, id_columns[0])
    if len(id_columns) == 1:
        summary = [not name[-1:].isdecimal() and words.names_a_statistic(name) for name in names]
        aside |= np.array(summary, bool)[position]
    if heading in names:
        aside |= (table.codes[rows] == table.codes[header_row]).all(axis=1)
    if len(itemless := rows[~aside & ~has_item]):
        faults = map(table.describe, itemless)
        raise refusal(
            f"{table.name} has rows that name no item",
            faults,
            len(itemless),
            "Fill it in, or delete the row.",
        )
    require(not aside.all(), f"{table.name} has no answers.")
    return rows[~aside], rows[aside].tolist()


def _with_names(table: Table, q_matrix: QMatrix | None, labels: list[str], notes: list[str]) -> QMatrix:
    """The exam's items. To meet a bare Q-matrix, those of a long table need an order beyond doubt."""
    if q_matrix and q_matrix.named:
        return q_matrix
    spellings = {key(text): text for text in reversed(labels) if not words.names_a_statistic(text)}
    seen = [text for text in labels if spellings.get(key(text)) == text]
    items = sorted(seen, key=natural_order)
    if q_matrix is None:
        stems = [split_maximum(text, hints=False)[0] for text in items]
        return QMatrix.unknown(tuple(stems if len(set(stems)) == len(stems) else items))
    if set(items) <= set(q_matrix.items) and "0" not in items:
        return q_matrix
    require(
        len(items) == len(q_matrix.items),
        f"{table.name} has {counted(len(items), 'item')}, but {q_matrix.name} is {q_matrix.shape} and names "
        "none. Add an item column to the Q-matrix.",
    )
    require(
        items == seen or counts_up([re.sub(r"^\D*0*(?=\d)", "", item) for item in items]),
        f"{q_matrix.name} names no items, and those of {table.name} have no clear order. "
        "Add an item column to the Q-matrix.",
    )
    notes.append(f"The Q-matrix names no items, so its rows were taken to be {listed(items)}, in that order.")
    return replace(q_matrix, items=tuple(items))


def _match_labels(table: Table, q_matrix: QMatrix, labels: list[str], notes: list[str]) -> Indices:
    item = np.array([q_matrix.index.find(text)[0] for text in labels], np.int32)
    unknown = [text for text, position in zip(labels, item, strict=True) if position < 0]
    unseen = [q_matrix.items[i] for i in np.setdiff1d(np.arange(len(q_matrix.items)), item)]
    strange = [text for text in unknown if not words.names_a_statistic(text)]
    if len(unknown) == len(labels) or (strange and unseen and not q_matrix.trained):
        raise InputError(
            f"{table.name} has answers to {listed(unknown)}, which {q_matrix.name} does not list, "
            f"and none to {listed(unseen)}, which it does. Give each item the same name in both."
        )
    if unknown:
        notes.append(
            f"Left out the answers to {counted(len(unknown), 'item')} not in the exam: {listed(unknown, 30)}."
        )
    return item
