"""Rows of a wide table that are no examinee: maxima, averages, remarks and repeated headers."""

import re
import warnings
from collections.abc import Callable

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.layout import closing_remarks
from cdm_cli.data.table import Table
from cdm_cli.data.values import Kind
from cdm_cli.data.words import fold
from cdm_cli.exam import Floats, Mask

_LABEL_COLUMNS = 4  # a row's label is its first text, within these
# Also people's names and initials, so the numbers must bear these out.
_CHECKED: dict[str, Callable[..., Floats]] = {
    "min": np.nanmin,
    "sum": np.nansum,
    "media": np.nanmean,
    "sd": np.nanstd,
    "std": np.nanstd,
}
_KEY_WORDS = {"key", "answerkey", "correctanswer", "skill", "skills", "topic", "type"}


def _label_kind(text: str) -> str:
    if text[-1:].isdecimal():
        return ""
    word = fold(re.sub(r"\(.*\)", "", text))
    if word in words.MAXIMUM_WORDS:
        return "maximum"
    if word in words.MAX_WORDS or word in _CHECKED:
        return word
    return "summary" if words.names_a_statistic(text) or word in _KEY_WORDS else ""


def _labels(table: Table, rows: np.ndarray, columns: list[int]) -> np.ndarray:
    """What each row's first text says that the row is; "" for nothing special."""
    if not columns:
        return np.full(len(rows), "")
    codes = table.block(rows, columns)
    first = np.argmax(table.values.kind[codes] == Kind.TEXT, axis=1)
    distinct, position = np.unique(codes[np.arange(len(rows)), first], return_inverse=True)
    labels = np.array([_label_kind(text) for text in table.texts[distinct]], str)[position]
    # A word in a column that has it again and again, such as a grade of Average, labels nothing.
    beside_a_name = (first > 0) & (codes[:, 0] > 0)
    return np.where(beside_a_name | ((np.bincount(position)[position] > 2) & (first > 0)), "", labels)


def labelled_rows(table: Table, rows: np.ndarray) -> Mask:
    """Rows that are labelled beyond doubt as maxima or statistics."""
    columns = list(range(min(_LABEL_COLUMNS, table.n_columns)))
    return np.isin(_labels(table, rows, columns), ["maximum", "summary"])


def drop_special_rows(
    table: Table,
    rows: np.ndarray,
    above: np.ndarray,
    header_row: int | None,
    items: list[int],
    spare: list[int],
) -> tuple[np.ndarray, list[int], list[int]]:
    """The examinees' rows, the rows left out, and the rows of maxima. `above` are the rows over the header."""
    labels = _labels(table, rows, spare[:_LABEL_COLUMNS])
    has_scores = table.has_numbers(rows, items).any(axis=1)
    is_maximum = (labels == "maximum") & has_scores
    aside = np.isin(labels, ["maximum", "summary"]) & ~is_maximum
    if header_row is not None:
        aside |= (table.codes[rows] == table.codes[header_row]).all(axis=1)
    filled = (table.kinds(rows, items) != Kind.BLANK).any(axis=1)
    if spare:
        aside |= closing_remarks(table, rows, filled, spare[0])
        nameless = ~table.block(rows, spare).any(axis=1)
        aside |= (
            nameless & ~has_scores & (np.cumsum(has_scores & ~is_maximum) == 0)
        )  # a second row of headings
    else:
        nameless = np.zeros(len(rows), bool)
        lone_text = ((table.codes[rows] > 0).sum(axis=1) == 1) & (table.kinds(rows, [0])[:, 0] == Kind.TEXT)
        aside |= closing_remarks(table, rows, ~lone_text, 0)

    ordinary = ~aside & ~is_maximum & (labels == "") & ~nameless
    doubtful = np.flatnonzero(~aside & ~is_maximum & ~ordinary & has_scores)[:50].tolist()
    for at in doubtful:
        marks, rest = table.numbers([rows[at]], items)[0], table.numbers(rows[ordinary], items)
        on_top, at_foot = not ordinary[:at].any(), not ordinary[at:].any()
        if labels[at] in words.MAX_WORDS:
            is_pupil = (table.kinds([rows[at]], spare) == Kind.TEXT).sum() > 1 and labels[at] == "max"
            highest = np.nanmax(rest, axis=0, initial=0)
            if (
                (on_top or at_foot)
                and not is_pupil
                and not (marks < highest).any()
                and not (marks <= 0).any()
            ):
                # At the foot it may be the highest marks that anybody got, which are not the maxima.
                is_maximum[at] = (on_top and len(rest) > 0) or (len(rest) > 0 and (marks > highest).any())
                aside[at] = not is_maximum[at] and len(rest) > 0
            elif at_foot and len(rest) and not is_pupil:
                aside[at] = np.array_equal(np.nan_to_num(marks), highest)
        elif at_foot and len(rest) > 1:
            statistics = [_CHECKED[labels[at]]] if labels[at] else [np.nanmean, np.nansum]
            aside[at] = any(_is_statistic(marks, rest, statistic) for statistic in statistics)
    last = np.flatnonzero(ordinary & has_scores)[-1:]
    if len(last) and ordinary.sum() > 4 and len(items) > 2:
        ordinary[last] = False
        aside[last] = _sums_up(table, rows[last[0]], rows[ordinary], items)

    above_labels = _labels(table, above, spare[:_LABEL_COLUMNS])
    maxima_above = np.isin(above_labels, ["maximum", *words.MAX_WORDS]) & table.has_numbers(above, items).all(
        axis=1
    )
    return (
        rows[~aside & ~is_maximum],
        [*above[~maxima_above].tolist(), *rows[aside].tolist()],
        [*above[maxima_above].tolist(), *rows[is_maximum].tolist()],
    )


def _sums_up(table: Table, row: int, others: np.ndarray, items: list[int]) -> bool:
    """Whether a last row holds the means or sums of those above, in numbers that are nobody's marks."""
    items = items[:50]
    marks, rest = table.numbers([row], items)[0], table.numbers(others, items)
    unusual = ~(rest == marks).any(axis=0) & (marks > 0)
    return unusual.sum() > 2 and any(
        _is_statistic(marks, rest, statistic) for statistic in (np.nanmean, np.nansum)
    )


def _is_statistic(marks: Floats, rest: Floats, statistic: Callable[..., Floats]) -> bool:
    with warnings.catch_warnings(action="ignore"):  # an item that nobody answered has no statistics
        expected = [statistic(rest, axis=0)]
        if statistic is np.nanstd:
            expected.append(np.nanstd(rest, axis=0, ddof=1))
    return any(not (np.abs(marks - values) > 0.0501).any() for values in expected)
