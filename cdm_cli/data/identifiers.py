"""Which columns say who the examinee is."""

import numpy as np
import pandas as pd

from cdm_cli.data import words
from cdm_cli.data.limits import within_limit
from cdm_cli.data.messages import listed, quoted, refusal
from cdm_cli.data.names import counts_up, key, score_headers
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.table import Table
from cdm_cli.data.values import Kind
from cdm_cli.data.words import fold
from cdm_cli.errors import InputError, require
from cdm_cli.exam import Indices

_NO_NAME = ("", "-", "--")


def declared_id_columns(table: Table, header: list[str], settings: DataSettings) -> list[int] | None:
    """The columns of data.id_column: None if it is unset, and no columns for `none`."""
    if not settings.id_columns:
        return None
    keys, columns = [key(text) for text in header], []
    for wanted in settings.id_columns:
        found = [column for column, text in enumerate(keys) if text == key(wanted)]
        if not found and wanted.lower() == "none":
            return []
        number = int(wanted) - 1 - table.first_column if wanted.isdecimal() else -1
        # Where items are numbered too, 1 is still the first column.
        found = [number] if 0 <= number < table.n_columns else found
        require(
            len(found) == 1,
            f"data.id_column={quoted(wanted)} must name one column of {table.name}, by header or by number "
            f"from 1. It has {listed(list(filter(None, header)), 20) or 'no header'}.",
        )
        columns += found
    return columns


def require_no_item(table: Table, header: list[str], id_columns: list[int], q_matrix: QMatrix) -> None:
    """A run's data.id_column=2 may fall on an item in a file of new examinees."""
    taken = [header[c] for c in id_columns if q_matrix.named and q_matrix.index.find(header[c])[0] >= 0]
    require(
        not taken,
        f"data.id_column points at {listed(taken)} of {table.name}, which is an item. "
        "Set it to the identifiers' column, or to null to have that found.",
    )


def find_id_columns(table: Table, header: list[str], rows: np.ndarray, spare: list[int]) -> list[int]:
    """Among the columns that hold no item: the best by its header, or else the only candidate, if any."""
    filled = {
        c: np.mean([text not in (*_NO_NAME, "anonymous") for text in table.column(rows, c)]) for c in spare
    }
    folded = {c: fold(header[c]) for c in spare if filled[c] > 0}
    if "starttime" in folded.values():  # Microsoft Forms, whose ID only counts the responses
        folded = {c: word for c, word in folded.items() if word != "id"}

    def named(rank: frozenset[str]) -> list[list[int]]:
        return [[c] for c, word in folded.items() if word in rank]

    first, last = named(words.FIRST_NAME_WORDS), named(words.LAST_NAME_WORDS)
    last = [columns for columns in last if folded[columns[0]] != "name"] or last
    full_name = [first[0] + last[0]] if len(first) == len(last) == 1 else []
    numbers = [named(rank) for rank in words.ID_RANKS]
    names = [full_name or named(words.NAME_WORDS), *map(named, words.LOGIN_RANKS), first + last]
    whole = [[option for option in rank if max(filled[c] for c in option) == 1] for rank in numbers + names]
    if any(whole[: len(numbers)]):
        return _only(table, header, next(filter(None, whole)))
    if any(whole):  # two pupils may share a name, and their logins then tell them apart
        return _only(table, header, max(filter(None, whole), key=lambda rank: _count(table, rows, rank[0])))
    is_answer = [name != text for name, text in zip(score_headers(header), header, strict=True)]
    likely = [c for c in folded if filled[c] > 0.5 and not is_answer[c]]
    candidates = [[c] for c in likely if _could_identify(table, header[c], rows, c)]
    if len(candidates) > 1:
        candidates = [c for c in candidates if not counts_up(table.column(rows, c[0]))] or candidates
    options = next(filter(None, [*numbers, *names, candidates]), None)
    return _only(table, header, options) if options else []


def _count(table: Table, rows: np.ndarray, columns: list[int]) -> int:
    return len(pd.DataFrame(table.block(rows, columns)).drop_duplicates())


def _could_identify(table: Table, header: str, rows: np.ndarray, column: int) -> bool:
    if fold(header) not in words.COUNTER_WORDS and words.names_a_detail(header):
        return False
    if (table.kinds(rows, [column]) == Kind.TEXT).mean() > 0.5:
        return _count(table, rows, [column]) * 2 > len(rows) or column == 0
    leads = column == 0 and header.isalpha() and _count(table, rows, [column]) == len(rows)
    return leads or numbers_identify(table, rows, column)


def numbers_identify(table: Table, rows: np.ndarray, column: int) -> bool:
    """Whether numbers can only be identifiers: no item's marks count up, or look like 007 or 20417."""
    texts = table.column(rows, column)
    if not all(text.isdecimal() for text in texts):
        return False
    distinct = len(set(texts))
    return (
        (len(texts) > 2 and counts_up(texts))
        or (distinct == len(texts) >= 20)
        or (
            distinct * 2 > len(texts)
            and all(float(text) > 100 or (text[0] == "0" and len(text) > 1) for text in texts)
        )
    )


def _only(table: Table, header: list[str], options: list[list[int]]) -> list[int]:
    if len(options) > 1:
        names = [header[option[0]] or f"column {option[0] + 1}" for option in options]
        raise InputError(
            f"In {table.name}, {listed(names)} could each identify the examinees. Choose one with "
            "data.id_column, by its header or its number from 1; a list such as [1,2] joins several."
        )
    return options[0]


def read_examinees(table: Table, rows: np.ndarray, columns: list[int]) -> tuple[Indices, list[str]]:
    """Each row's examinee, and the identifiers in order of appearance. Spaces join several columns."""
    if len(columns) == 1:
        examinee, names = table.distinct(rows, columns[0])
    else:
        joined = [" ".join(filter(None, parts)) for parts in table.texts[table.block(rows, columns)].tolist()]
        positions, distinct = pd.factorize(np.array(joined, object))
        examinee, names = positions.astype(np.int32), distinct.tolist()
    within_limit(table.name, len(names), "examinees")
    nameless = rows[np.array([name in _NO_NAME for name in names], bool)[examinee]]
    if len(nameless):
        raise refusal(
            f"{table.name} has rows with no identifier in column {table.letter(columns[0])}",
            map(table.where, nameless),
            len(nameless),
            "Fill it in, or choose another column with data.id_column. If the row is no examinee, delete it, "
            "or label it Points possible or Average.",
        )
    return examinee, names
