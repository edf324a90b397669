"""Rows of a wide table that are no examinee: maxima, averages, remarks and repeated headers.

Max, Min and Marks are also people, so a label alone is not enough to take a row out.
"""

import re
import warnings
from collections.abc import Callable
from functools import partial

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.layout import closing_remarks
from cdm_cli.data.names import to_maximum
from cdm_cli.data.table import Positions, Table
from cdm_cli.data.values import Kind
from cdm_cli.data.words import fold
from cdm_cli.errors import require
from cdm_cli.exam import Floats, Mask

Statistic = Callable[..., Floats | np.floating]

_SPREADS: list[Statistic] = [np.nanstd, partial(np.nanstd, ddof=1)]
# Labels that the row's numbers must bear out; "" is a row without any label.
_CHECKED: dict[str, list[Statistic]] = {
    "min": [np.nanmin],
    "sum": [np.nansum],
    "media": [np.nanmean],
    "sd": _SPREADS,
    "std": _SPREADS,
    "": [np.nanmean, np.nansum],
}
_MAYBE_MAXIMA = words.MAX_WORDS | {"marks", "points", "puntos", "pontos"}
_HEADING_WORDS = {"key", "skill", "skills", "topic", "type"}
_NEVER_PEOPLE = {"answerkey", "correctanswer", "weight", "weighting"}
_MOST_CHECKED = 50


def _meaning(text: str) -> str:
    """maxima, maybe maxima, summary, maybe summary, headings, a key of _CHECKED, or "" for a name."""
    if text[-1:].isdecimal() or not (word := fold(re.sub(r"\(.*\)", "", text))):
        return ""
    if word in _MAYBE_MAXIMA:
        return "maybe maxima"
    if words.names_maxima(word):
        return "maxima"
    if word in _HEADING_WORDS:
        return "headings"
    if word in _CHECKED:
        return word
    if word in _NEVER_PEOPLE or words.names_a_statistic(text):
        return "summary"
    return "maybe summary" if words.mentions_an_average(text) else ""


def _meanings(table: Table, rows: Positions, columns: Positions) -> np.ndarray:
    codes = table.block(rows, columns)
    distinct, position = np.unique(codes * (table.values.kind[codes] == Kind.TEXT), return_inverse=True)
    return np.array([_meaning(text) for text in table.texts[distinct]], object)[position]


def labelled_rows(table: Table, rows: np.ndarray) -> Mask:
    """A first guess at the rows of maxima and statistics, for use before the columns are known."""
    meanings = _meanings(table, rows, sorted({0, min(1, table.n_columns - 1), table.n_columns - 1}))
    return ((meanings == "maxima") | (meanings == "summary")).any(axis=1)


def _labels(table: Table, rows: np.ndarray, header: list[str], spare: list[int]) -> np.ndarray:
    """What each row is labelled as. A row that also has a name or a number of its own is somebody's."""
    labels = np.full(len(rows), "", object)
    naming = [column for column in spare if _holds_names(table, rows, header[column], column)]
    has_name = np.zeros(len(rows), bool)
    for column in reversed(spare if len(spare) <= _MOST_CHECKED else sorted({*spare[:4], *naming})):
        meanings = _meanings(table, rows, [column])[:, 0]
        labels = np.where(meanings == "", labels, meanings)
        if column in naming:
            has_name |= (meanings == "") & ~np.isin(table.texts[table.codes[rows, column]], ["", "-"])
    return np.where(has_name, "", labels)


def _holds_names(table: Table, rows: np.ndarray, heading: str, column: int) -> bool:
    if fold(heading) in words.EXAMINEE_WORDS:
        return True
    if fold(heading) not in words.COUNTER_WORDS and words.names_a_detail(heading):
        return False
    codes = table.codes[rows, column]
    return len(np.unique(codes[table.values.kind[codes] == Kind.TEXT])) * 2 > len(rows)


def drop_special_rows(
    table: Table, rows: np.ndarray, header_row: int | None, header: list[str], items: list[int]
) -> tuple[np.ndarray, list[int], list[int]]:
    """The examinees' rows, the rows left out (titles too), and the rows of maxima."""
    spare = sorted(set(range(table.n_columns)) - set(items))
    labels = _labels(table, rows, header, spare)
    has_scores = table.has_numbers(rows, items).any(axis=1)
    nameless = np.logical_and(~table.block(rows, spare).any(axis=1), bool(spare))
    is_maximum = _maxima_at_the_top(table, rows, items, labels, nameless)
    is_maximum |= (labels == "maxima") & has_scores
    aside = (labels == "summary") | (((labels == "maxima") | (labels == "headings")) & ~has_scores)
    for at in np.flatnonzero(labels == "maybe summary"):  # an average has decimals that nobody's marks have
        marks, rest = table.numbers([rows[at]], items)[0], table.numbers(rows[labels == ""], items)
        aside[at] = ((marks % 1 > 0) & ~(rest == marks).any(axis=0)).any()
    if header_row is not None:
        aside |= (table.codes[rows] == table.codes[header_row]).all(axis=1)
    aside |= nameless & (np.cumsum(has_scores & ~is_maximum) == 0)  # a second row of headings
    if spare:
        aside |= closing_remarks(table, rows, (table.kinds(rows, items) != Kind.BLANK).any(axis=1), spare[0])
    else:
        lone_text = ((table.codes[rows] > 0).sum(axis=1) == 1) & (table.kinds(rows, [0])[:, 0] == Kind.TEXT)
        aside |= closing_remarks(table, rows, ~lone_text, 0)

    aside &= ~is_maximum
    ordinary = ~aside & ~is_maximum & ((labels == "") | (labels == "headings")) & ~nameless
    if (ordinary & has_scores).any():
        first, last = np.flatnonzero(ordinary & has_scores)[[0, -1]]
        at_an_end = (np.arange(len(rows)) < first) | (np.arange(len(rows)) > last)
        if (labels[last + 1 :] == "summary").any():
            for at in np.flatnonzero(is_maximum & (np.arange(len(rows)) > last)):
                aside[at] = _may_be_highest(table, rows[at], rows[ordinary], items)
            is_maximum &= ~aside
        for at in np.flatnonzero(at_an_end & has_scores & ~(aside | is_maximum))[:_MOST_CHECKED]:
            marks, rest = table.numbers([rows[at]], items)[0], table.numbers(rows[ordinary], items)
            if labels[at] != "maybe maxima":
                aside[at] = (
                    at > last and len(rest) > 1 and _is_statistic(marks, rest, _CHECKED.get(labels[at], []))
                )
            elif not (marks < (highest := np.nanmax(rest, axis=0, initial=0))).any():
                if not (at > last and (labels[last + 1 :] == "summary").any()):
                    _require_no_pupil_called_max(table, rows[at], rows[ordinary], spare)
                # At the foot it may be the highest marks that anybody got, which are not the maxima.
                is_maximum[at] = at < first or (marks > highest).any()
                aside[at] = not is_maximum[at]
        if ordinary.sum() > 4:
            aside[last] = _sums_up(table, rows[last], rows[:last][ordinary[:last]], items)

    above = np.arange(rows[0] if header_row is None else header_row)
    meanings = _meanings(table, above, spare)
    maxima_above = ((meanings == "maxima") | (meanings == "maybe maxima")).any(axis=1)
    maxima_above &= table.has_numbers(above, items).all(axis=1)
    return (
        rows[~aside & ~is_maximum],
        [*above[~maxima_above].tolist(), *rows[aside].tolist()],
        [*above[maxima_above].tolist(), *rows[is_maximum].tolist()],
    )


def _maxima_at_the_top(
    table: Table, rows: np.ndarray, items: list[int], labels: np.ndarray, nameless: Mask
) -> Mask:
    """Rows above all examinees that hold /5 or (5) for each item, or that are labelled Total marks."""
    found = np.zeros(len(rows), bool)
    for at, row in enumerate(rows[:_MOST_CHECKED]):
        if not (labels[at] or nameless[at]):
            break
        if not np.isnan([to_maximum(table.text(row, column)) for column in items]).any():
            is_total = any(fold(text) in ("totalmarks", "totalpoints") for text in table.row(row))
            found[at] = is_total or (not table.has_numbers([row], items).any() and labels[at] != "summary")
    return found


def _may_be_highest(table: Table, row: int, others: np.ndarray, items: list[int]) -> bool:
    """Beside averages, Max score may be the highest that anybody got."""
    is_plain_max = any(re.fullmatch(r"max(imum)?(score|mark)s?", fold(text)) for text in table.row(row))
    return is_plain_max and _is_statistic(
        table.numbers([row], items)[0], table.numbers(others, items), [np.nanmax]
    )


def _require_no_pupil_called_max(table: Table, row: int, others: np.ndarray, spare: list[int]) -> None:
    for column in spare:
        if table.text(row, column) in ("Max", "Marks"):
            require(
                not all(name.isalpha() for name in table.column(others, column)),
                f"In {table.name}, {table.describe(row)} could be the maxima or an examinee with top marks. "
                "Call it Points possible, or add an initial to the name.",
            )


def _sums_up(table: Table, row: int, others: np.ndarray, items: list[int]) -> bool:
    """Whether a last row holds the means or sums of those above, in numbers that are nobody's marks."""
    items = items[:_MOST_CHECKED]
    marks, rest = table.numbers([row], items)[0], table.numbers(others, items)
    unusual = ~(rest == marks).any(axis=0) & (marks > 0)
    return unusual.sum() > 2 and _is_statistic(marks, rest, _CHECKED[""])


def _is_statistic(marks: Floats, rest: Floats, statistics: list[Statistic]) -> bool:
    """To as many decimals as the row shows."""
    decimals = next((d for d in range(1, 7) if not (np.abs(np.round(marks, d) - marks) > 1e-12).any()), 7)
    with warnings.catch_warnings(action="ignore"):  # an item that nobody answered has no statistics
        errors = [np.abs(marks - statistic(rest, axis=0)) for statistic in statistics]
    return any(not (error > 0.501 * 10.0**-decimals).any() for error in errors)
