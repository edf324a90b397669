"""Which columns of a wide table hold which items."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.identifiers import numbers_identify
from cdm_cli.data.messages import counted, listed, quoted
from cdm_cli.data.names import counts_up, key, score_headers, split_maximum
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.table import TOP_ROWS, Table
from cdm_cli.data.values import Kind
from cdm_cli.errors import InputError, require
from cdm_cli.exam import numbered

_LIKE_AN_ITEM = re.compile(r"(q|item|question|task|problem|aufgabe|frage|第)[\W_]*\d", re.IGNORECASE)


@dataclass(frozen=True)
class ItemColumns:
    q_matrix: QMatrix
    columns: list[int]
    items: list[int]  # each column's position in the Q-matrix
    maxima: list[float]  # each column's, from its header
    notes: list[str] = field(default_factory=list)


def find_item_columns(
    table: Table, header: list[str] | None, rows: np.ndarray, q_matrix: QMatrix | None, ids: list[int] | None
) -> ItemColumns:
    """`ids` are the identifier columns, if the user has named them."""
    if header is None:
        return _without_header(table, rows, q_matrix, ids)
    names = ["" if column in (ids or ()) else name for column, name in enumerate(score_headers(header))]
    if q_matrix is None or not q_matrix.named:
        if q_matrix:
            _require_right_way_round(table, header, rows, q_matrix)
        return _by_position(table, len(rows), names, _score_columns(table, names, rows, ids), q_matrix)
    columns_of = _match(table, names, q_matrix)
    if (
        counts_up(q_matrix.items)
        and (not columns_of or "0" in names)
        and len(columns_of) < len(q_matrix.items)
    ):
        # Row numbers in place of names, as R and pandas write them, say no more than the order does.
        columns = _score_columns(table, names, rows, ids)
        numbers = [
            int(found[1])
            for c in columns
            if (found := re.search(r"(\d{1,9})\D*$", split_maximum(names[c])[0]))
        ]
        if len(columns) == len(q_matrix.items) and (
            numbers == sorted(numbers) or len(set(numbers)) < len(columns)
        ):
            return _by_position(table, len(rows), names, columns, q_matrix)
    lacking = [item for position, item in enumerate(q_matrix.items) if position not in columns_of]
    if not columns_of or (lacking and not q_matrix.trained):
        raise _lacking_items(table, header, rows, q_matrix, lacking, set(columns_of.values()))
    items = sorted(columns_of)
    columns = [columns_of[item] for item in items]
    maxima = [q_matrix.index.maximum(names[columns_of[item]], item) for item in items]
    return ItemColumns(q_matrix, columns, items, maxima)


def require_examinees_in_rows(
    table: Table, header: list[str], rows: np.ndarray, q_matrix: QMatrix | None
) -> None:
    """Refuse a table whose rows are labelled more like items than its columns are."""
    labels = table.column(rows[:TOP_ROWS], 0)
    turned = all(map(_LIKE_AN_ITEM.match, labels)) and not any(map(_LIKE_AN_ITEM.match, header[1:]))
    if q_matrix and q_matrix.named:
        turned = words.fold(header[0]) in words.ITEM_WORDS and tuple(labels) == q_matrix.items
    require(
        not turned or words.fold(header[0]) in words.EXAMINEE_WORDS,
        f"{table.name} seems to have a row for each item. Turn it, so that each examinee has a row. "
        f"If {listed(labels, 3)} are examinees, say so with data.id_column.",
    )


def _match(table: Table, names: list[str], q_matrix: QMatrix) -> dict[int, int]:
    """Each item's column."""
    found: dict[int, dict[bool, list[int]]] = defaultdict(lambda: defaultdict(list))
    for column, name in enumerate(names):
        item, partly = q_matrix.index.find(name)
        if item >= 0:
            found[item][partly].append(column)
    matches = {item: columns[False] or columns[True] for item, columns in found.items()}
    for item, columns in matches.items():
        require(
            len(columns) == 1,
            f"{table.name} has several columns for item {quoted(q_matrix.items[item])}: "
            f"{listed([f'{table.letter(c)}: {names[c]}' for c in columns])}. Keep one, or rename the others.",
        )
    return {item: columns[0] for item, columns in matches.items()}


def _lacking_items(
    table: Table, header: list[str], rows: np.ndarray, q_matrix: QMatrix, lacking: list[str], used: set[int]
) -> InputError:
    if not used:
        _require_right_way_round(table, header, rows, q_matrix)
    others = [name for column, name in enumerate(header) if name and column not in used]
    remedy = "Give each item the same name in both, or delete its row from the Q-matrix."
    if q_matrix.trained:
        remedy = "Head each column with an item's name, as in training."
    return InputError(
        f"{table.name} has no column for {counted(len(lacking), 'item')} of {q_matrix.name}: "
        f"{listed(lacking, 20)}.{f' Its other columns are {listed(others, 20)}.' if others else ''} {remedy}"
    )


def _require_right_way_round(table: Table, header: list[str], rows: np.ndarray, q_matrix: QMatrix) -> None:
    if q_matrix.skills and not counts_up(q_matrix.skills):
        require(
            not set(map(key, q_matrix.skills)) <= set(map(key, header)),
            f"{q_matrix.name} seems to have a row for each skill. Turn it, so that each item has a row.",
        )
    if q_matrix.named and not counts_up(q_matrix.items):
        require(
            any(q_matrix.index.find(text)[0] < 0 for text in table.column(rows[: len(q_matrix.items)], 0)),
            f"{table.name} seems to have a row for each item. Turn it, so that each examinee has a row.",
        )


def _score_columns(table: Table, names: list[str], rows: np.ndarray, ids: list[int] | None) -> list[int]:
    """With no list of items to go by: the columns of numbers that are no identifier, total or the like."""
    kinds = table.kinds(rows)
    n_texts, n_truths = (kinds == Kind.TEXT).sum(axis=0), (kinds == Kind.TRUTH).sum(axis=0)
    n_numbers = (kinds >= Kind.NUMBER).sum(axis=0) - n_truths
    named = [c for c, name in enumerate(names) if not _is_detail(name, c, len(names))]
    if ids is None and named[:1] == [0] and (n_texts[0] * 2 > len(rows) or numbers_identify(table, rows, 0)):
        named = named[1:]
    if n_numbers[named].any():
        n_texts = n_texts + n_truths  # beside marks, true and false are a flag such as Late
    columns = [
        c for c in named if n_texts[c] <= 2 * n_numbers[c] or split_maximum(names[c], hints=False)[1] > 0
    ]
    require(
        columns and (kinds[:, columns] >= Kind.NUMBER).any(),
        f"{table.name} has no answers: no column holds scores. They must be numbers, under the items' names.",
    )
    marks = np.nan_to_num(table.numbers(rows[:1000], columns))
    is_total = np.isclose(2 * marks, marks.sum(axis=1, keepdims=True)).all(axis=0) & (marks.max(axis=0) > 1)
    if len(columns) > 3 and len(marks) > 4 and is_total.sum() == 1:
        columns.pop(int(np.argmax(is_total)))
    return columns


def _is_detail(name: str, column: int, n_columns: int) -> bool:
    if words.fold(name) in words.COUNTER_WORDS and words.fold(name):
        return column == 0
    return words.names_a_detail(name) and not (n_columns == 2 and column == 1 and name)


def _by_position(
    table: Table, n_rows: int, names: list[str], columns: list[int], q_matrix: QMatrix | None
) -> ItemColumns:
    headers = [names[column] for column in columns]
    split = [split_maximum(header) for header in headers]
    stems = Counter(stem for stem, _ in split)  # in Q2 (1), Q2 (2) the numbers are parts, not maxima
    split = [
        pair if stems[pair[0]] == 1 else split_maximum(h, hints=False)
        for pair, h in zip(split, headers, strict=True)
    ]
    items = tuple(" ".join(stem.split()) for stem, _ in split)
    twice = [item for item, count in Counter(items).items() if count > 1]
    require(
        not twice, f"{table.name} has several columns called {listed(twice)}. Give each item its own name."
    )
    maxima, positions = [maximum for _, maximum in split], list(range(len(columns)))
    if q_matrix is None:
        return ItemColumns(QMatrix.unknown(items), columns, positions, maxima)
    require(
        len(items) == len(q_matrix.items),
        f"{table.name} is {n_rows} x {len(items)} (examinees by items: {listed(items)}), but "
        f"{q_matrix.name} is {q_matrix.shape}, and is matched by position. Give it a row for each item, "
        "or a first column that names them.",
    )
    note = f"The Q-matrix was matched by position, to {listed(items)}."
    return ItemColumns(
        q_matrix if q_matrix.trained else replace(q_matrix, items=items), columns, positions, maxima, [note]
    )


def _without_header(
    table: Table, rows: np.ndarray, q_matrix: QMatrix | None, ids: list[int] | None
) -> ItemColumns:
    if q_matrix:
        _require_right_way_round(table, [], rows, q_matrix)
    is_text = (table.kinds(rows) == Kind.TEXT).mean(axis=0) > 0.5
    names = [column for column in (0, 1, 2, 3, table.n_columns - 1) if is_text[column : column + 1].any()]
    ids = sorted(
        {*names, *(_numeric_id_column(table, rows, q_matrix, len(set(names))) if ids is None else ids)}
    )
    columns = [column for column in range(table.n_columns) if column not in ids]
    require(columns, f"{table.name} has no answers: no column holds scores.")
    if q_matrix:
        _require_fit(table, len(rows), len(columns), bool(ids), q_matrix)
    first = [table.text(rows[0], column) for column in columns]
    require(
        len(rows) == 1 or len(columns) < 3 + bool(ids) or not counts_up(first),
        f"In {table.name}, {table.where(rows[0])} counts up, so it could be the items' numbers or "
        "somebody's marks. Give the table a header, with the identifiers under the heading examinee.",
    )
    q_matrix, notes = q_matrix or QMatrix.unknown(numbered(len(columns))), []
    if q_matrix.named and not counts_up(q_matrix.items):
        notes.append(
            f"The scores have no header, so their columns were taken to be {listed(q_matrix.items)}."
        )
    return ItemColumns(q_matrix, columns, list(range(len(columns))), [np.nan] * len(columns), notes)


def _require_fit(table: Table, n_rows: int, n_columns: int, has_ids: bool, q_matrix: QMatrix) -> None:
    shapes = f"{table.name} is {n_rows} x {n_columns} with no header, and {q_matrix.name} is {q_matrix.shape}"
    turned = "It seems to have a row for each item: turn it. " if n_rows == len(q_matrix.items) else ""
    require(
        n_columns == len(q_matrix.items),
        f"{shapes}, so they do not fit. {turned}The scores need a row for each examinee and a column "
        "for each item. Add a header with the items' names, or name the identifiers with data.id_column.",
    )
    require(
        n_rows != n_columns or n_rows == 1 or has_ids,
        f"{shapes}, so the scores could be read either way round. Add a header with the items' names.",
    )


def _numeric_id_column(table: Table, rows: np.ndarray, q_matrix: QMatrix | None, n_names: int) -> list[int]:
    """The first column of a table with no header, if its numbers are identifiers."""
    if q_matrix and table.n_columns - n_names == len(q_matrix.items):
        return []
    if numbers_identify(table, rows, 0):
        return [0]
    texts = table.column(rows, 0)
    numbers = table.numbers(rows, range(table.n_columns))
    stands_out = np.nanmax(numbers[:, 0], initial=0) > np.nanmax(numbers[:, 1:], initial=1)
    if len(set(texts)) < len(texts) or len(texts) < 3 or not stands_out or not all(map(str.isdecimal, texts)):
        return []
    require(
        q_matrix,
        f"The first column of {table.name} could be identifiers or an item's scores. "
        "Set data.id_column=1 or data.id_column=none.",
    )
    return [0]
