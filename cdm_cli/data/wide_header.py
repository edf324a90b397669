"""Where a wide table's header is, if it has one, among any titles above it."""

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.names import counts_up, key, score_headers
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.special_rows import labelled_rows
from cdm_cli.data.table import TOP_ROWS, Table
from cdm_cli.data.values import Kind


def find_header(table: Table, q_matrix: QMatrix | None, settings: DataSettings) -> tuple[int | None, int]:
    """The header's row or None, and the first row below it."""
    row = _by_item_names(table, q_matrix) if q_matrix and q_matrix.named else None
    if row is None:
        row = _by_look(table, q_matrix, settings)
    return (None, _first_bare_row(table)) if row is None else (row, row + 1)


def _by_item_names(table: Table, q_matrix: QMatrix) -> int | None:
    """The row that names most items. Numbers are not counted, since marks would pass for items 1, 2, 3."""
    best, best_count = None, 0
    for row in range(min(TOP_ROWS, table.n_rows)):
        is_text = table.kinds([row])[0] == Kind.TEXT
        texts = [text for text, keep in zip(score_headers(table.row(row)), is_text, strict=True) if keep]
        count = len({q_matrix.index.find(text)[0] for text in texts} - {-1})
        if count > best_count and (count > 1 or table.has_numbers([row]).sum() * 2 < table.n_columns):
            best, best_count = row, count
    return best


def _by_look(table: Table, q_matrix: QMatrix | None, settings: DataSettings) -> int | None:
    """The fullest row of headings above the first row of scores."""
    sample = np.arange(min(TOP_ROWS + 500, table.n_rows))
    kinds, labelled = table.kinds(sample), labelled_rows(table, sample)
    scored = (kinds >= Kind.NUMBER).any(axis=0)
    if not scored.any():
        return int(np.argmax((table.codes[:TOP_ROWS] > 0).sum(axis=1)))
    declared = {key(name) for name in settings.id_columns if not name.isdecimal()}
    best, best_fit = None, (0, False)
    for row in sample[:TOP_ROWS].tolist():
        cells = table.row(row)
        filled = {text for text in cells if text}
        n_texts, n_numbers = (kinds[row, scored] == Kind.TEXT).sum(), (kinds[row] >= Kind.NUMBER).sum()
        wide_enough = len(filled) * 2 > scored.sum() and (
            len(filled) > 1 or not cells[0] or table.n_columns == 1
        )
        has_id = any(words.fold(text) in words.EXAMINEE_WORDS or key(text) in declared for text in filled)
        if wide_enough and (has_id or n_texts > n_numbers or _numbers_items(table, row, sample, q_matrix)):
            if (len(filled), has_id) >= best_fit and not (best_fit[1] and len(filled) == best_fit[0]):
                best, best_fit = row, (len(filled), has_id)
        elif n_numbers * 2 >= scored.sum() and (n_numbers > 1 or best is not None) and not labelled[row]:
            break
    return best


def _numbers_items(table: Table, row: int, sample: np.ndarray, q_matrix: QMatrix | None) -> bool:
    """Whether a row of numbers is a header: it counts up or lists the items, and is nobody's marks."""
    columns = np.flatnonzero(table.has_numbers([row])[0])
    texts = [table.text(row, column) for column in columns]
    lists_items = (
        q_matrix and len(set(texts)) == len(texts) and all(text in q_matrix.index.exact for text in texts)
    )
    if (
        not texts
        or not (counts_up(texts) or lists_items)
        or table.has_numbers(sample[:row]).sum() >= len(texts)
    ):
        return False
    below = table.numbers(sample[row + 1 :], columns)
    stands_out = (table.numbers([row], columns)[0] > np.nanmax(below, axis=0, initial=1)).any()
    has_corner = not table.text(row, 0) and (table.codes[sample[row + 1 :], 0] > 0).all()
    has_corner |= words.fold(table.text(row, 0)) in words.ITEM_WORDS
    if has_corner or len(texts) > 5 or (stands_out and len(texts) > 2 and len(below) > 4):
        return True
    if not (q_matrix and lists_items and len(texts) == len(q_matrix.items) and len(below)):
        return False
    return bool((table.numbers([row], columns)[0] > q_matrix.max_score).any())  # too high to be marks


def _first_bare_row(table: Table) -> int:
    """Skips titles. A name with nothing beside it, in a column of names, is an absent examinee."""
    top = np.arange(min(TOP_ROWS, table.n_rows))
    first = int(np.argmax(table.has_numbers(top).any(axis=1)))
    has_names = table.kinds([first], [0])[0, 0] == Kind.TEXT
    is_title = (table.kinds(top[:first]) == Kind.TEXT).any(axis=1)
    if has_names:
        is_title &= table.lengths[:first] < table.n_columns
    return int(np.flatnonzero(is_title).max(initial=-1)) + 1
