"""Reading a Q-matrix: its header, its rows of items, and what each column holds."""

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.item_rows import ItemRows
from cdm_cli.data.layout import closing_remarks, header_of, rows_left_out
from cdm_cli.data.limits import within_limit
from cdm_cli.data.merged_header import join_header_rows
from cdm_cli.data.messages import listed, refusal
from cdm_cli.data.names import counts_up, split_maximum
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.skills import only_ticks, read_skills, ticks
from cdm_cli.data.table import TOP_ROWS, Table
from cdm_cli.data.values import Kind
from cdm_cli.data.words import fold
from cdm_cli.errors import require
from cdm_cli.exam import Floats, numbered

_MAXIMUM_WORDS = words.MAXIMUM_WORDS | words.MAX_WORDS | {"mark", "score", "totalmarks", "totalpoints"}
_HEADER_WORDS = words.ITEM_WORDS | words.TYPE_WORDS | words.SKILL_LIST_WORDS | _MAXIMUM_WORDS


def read_q_matrix(table: Table) -> QMatrix:
    within_limit(table.name, table.n_columns - 3, "skills")
    table = join_header_rows(table, words.ITEM_WORDS)
    tick = ticks(table, range(min(TOP_ROWS, table.n_rows)), range(table.n_columns))
    header_row = _find_header(table, tick)
    first = _first_bare_row(table, tick) if header_row is None else header_row + 1
    rows = np.arange(first, table.n_rows)
    require(len(rows), f"{table.name} has no items. It needs a row for each item, below the header.")
    header = [""] * table.n_columns if header_row is None else header_of(table, header_row, rows)
    item_column = _item_column(table, header, rows)
    aside = (
        np.zeros(len(rows), bool) if item_column is None else _no_item(table, rows, item_column, header_row)
    )
    titles = range(first if header_row is None else header_row)
    notes = [*table.notes, *rows_left_out(table, [*titles, *rows[aside]], "of the Q-matrix")]
    rows = rows[~aside]
    if item_column is None:
        item, items = np.arange(len(rows), dtype=np.int32), list(numbered(len(rows)))
    else:
        item, items = table.distinct(rows, item_column)
    within_limit(table.name, len(items), "items")

    described = ItemRows(table, rows, item, items)
    type_column = _column_headed(described, header, words.TYPE_WORDS, "type")
    maximum_words = _MAXIMUM_WORDS | set(filter(words.names_maxima, map(fold, header)))
    maximum_column = _column_headed(described, header, maximum_words, "max_score")
    others = [c for c in range(table.n_columns) if c not in (item_column, type_column, maximum_column)]
    skills, needs = read_skills(described, None if header_row is None else header, others, notes)
    in_names = np.array([split_maximum(name, hints=False)[1] for name in items])
    return QMatrix(
        name=table.name,
        items=tuple(items),
        skills=tuple(skills),
        needs=needs,
        subjective=np.full(len(items), np.nan) if type_column is None else described.types(type_column),
        max_score=in_names if maximum_column is None else described.maxima(maximum_column),
        named=item_column is not None,
        notes=tuple(notes),
        form=table.form,
    )


def _find_header(table: Table, tick: Floats) -> int | None:
    """The fullest row of headings above the first full row of ticks. `tick` is of the top rows."""
    best, best_count = None, 0
    for row in range(len(tick)):
        count = len(set(table.row(row)) - {""})
        if _has_headings(table, tick, row):
            best, best_count = (row, count) if count > best_count else (best, best_count)
        elif (tick[row] == 1).any() and (table.codes[row] > 0).mean() > 0.5:
            break
    return best


def _has_headings(table: Table, tick: Floats, row: int) -> bool:
    cells, ticked = table.row(row), (tick == 1).any(axis=0)
    filled = list(filter(None, cells))
    if len(filled) > 1 and any(fold(text) in _HEADER_WORDS for text in filled):
        return True
    names = np.isnan(tick[row]) & (table.kinds([row])[0] == Kind.TEXT)
    if ticked.any() and names[ticked].sum() * 2 >= ticked.sum() + (len(filled) == 1):
        return bool(not (tick[row] == 1).any() or names[ticked].mean() > 0.5)
    # Skills that are only numbered, as pandas writes them.
    numbers = [text for text in filled if text.isdecimal()]
    has_corner = not cells[0] and not only_ticks(tick[1:, 0])
    return row == 0 and counts_up(numbers) and (len(numbers) > 2 or has_corner) and only_ticks(tick[1:, -1])


def _first_bare_row(table: Table, tick: Floats) -> int:
    require(
        (tick == 1).any(),
        f"{table.name} does not look like a Q-matrix. It needs a header such as item,max_score,skills "
        "and a row for each item, or a column of 0 and 1 for each skill.",
    )
    top = np.arange(len(tick))
    is_title = ((table.codes[top] > 0).sum(axis=1) == 1) & np.isnan(tick).any(axis=1)
    is_title &= (table.lengths[top] < table.n_columns) | np.array([" " in table.text(row, 0) for row in top])
    return int(np.argmin(is_title))


def _item_column(table: Table, header: list[str], rows: np.ndarray) -> int | None:
    if found := words.best_ranked(header, (*words.ITEM_RANKS, frozenset({"name", "id", "q"}))):
        return found[0]
    if fold(header[0]) in _HEADER_WORDS:
        return None
    names = table.column(rows, 0)
    if any(header[1:]) and not header[0] and counts_up(names):  # row numbers, perhaps with names beside them
        return int(np.isnan(ticks(table, rows, [1])).all() and fold(header[1]) not in _HEADER_WORDS)
    is_name = np.isnan(ticks(table, rows, [0]))
    return 0 if is_name.mean() >= 0.5 or (len(names) > 2 and counts_up(names)) else None


def _no_item(table: Table, rows: np.ndarray, item_column: int, header_row: int | None) -> np.ndarray:
    """Which rows are totals, further headers or closing remarks."""
    names = table.column(rows, item_column)
    aside = np.array([fold(name) in ("total", "totals", "sum", "summe", "count", "合计") for name in names])
    if header_row is not None:
        aside |= (table.codes[rows] == table.codes[header_row]).all(axis=1)
    aside |= closing_remarks(table, rows, (table.codes[rows] > 0).sum(axis=1) > 1, item_column)
    cells = range(table.n_columns)
    marks_nothing = not (table.has_numbers(rows[:1]) | (ticks(table, rows[:1], cells) == 1)).any()
    aside[0] |= not names[0] and marks_nothing  # a second row of headings
    if len(nameless := rows[~aside & (table.codes[rows, item_column] == 0)]):
        problem = f"{table.name} has rows that name no item"
        raise refusal(problem, map(table.describe, nameless), len(nameless), "Name each, or delete it.")
    require(not aside.all(), f"{table.name} has no items. It needs a row for each item, below the header.")
    return aside


def _column_headed(described: ItemRows, header: list[str], headings: frozenset[str], what: str) -> int | None:
    """Points or Type may also be a skill, and then has ticks below it."""

    def is_skill(column: int) -> bool:
        tick = ticks(described.table, described.rows, [column])
        return "max" not in fold(header[column]) and only_ticks(tick) and 0 < tick.mean() < 1

    found = [c for c, text in enumerate(header) if fold(text) in headings and not is_skill(c)]
    found = [c for c in found if fold(header[c]) == fold(what)] or found
    require(
        len(found) < 2,
        f"{described.table.name} has several columns that could be {what}: "
        f"{listed([header[c] for c in found])}. Call the right one {what}, and delete the others.",
    )
    return found[0] if found else None
