"""A file's cells as text, before anything is known about what they mean."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from typing import Self

import numpy as np
import pandas as pd

from cdm_cli.data.limits import within_limit
from cdm_cli.data.messages import quoted
from cdm_cli.data.values import Kind, Values, read_values
from cdm_cli.data.writing import unprotect
from cdm_cli.errors import require
from cdm_cli.exam import Floats, Indices

TOP_ROWS = 60  # how far down a header is looked for
_ROWS_AT_ONCE = 500  # small batches die young, which keeps the garbage collector idle
_CELLS_AT_ONCE = 1_000_000
_PADDING = " \t\r\n\0\x0b\x0c\x1a\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u2060\u3000\ufeff"
_TEXT_FORMULA = re.compile(r'="([^"]*)"')  # how some exports keep 007 from becoming 7

Position = int | np.integer
Positions = Sequence[int] | np.ndarray


@dataclass(frozen=True, eq=False)
class Table:
    """The rows that hold anything. Cells are positions in `texts`, so each text is parsed once."""

    name: str  # the file, as messages call it
    form: str  # how it was decoded, for `cdm check`
    texts: np.ndarray  # texts[0] is the empty text
    values: Values
    codes: Indices  # [row, column]
    row_numbers: Indices  # [row], as a spreadsheet shows them
    lengths: Indices  # [row], how many cells the file gave
    empty_rows: Indices  # the numbers of rows that have cells, all empty
    first_column: int = 0  # empty columns to the left are cut off
    spaced: bool = False  # separated by spaces, so that an empty cell leaves no trace
    notes: tuple[str, ...] = ()
    parts: dict[int, str] = field(default_factory=dict)  # where several files are stacked: first row, name

    @property
    def n_rows(self) -> int:
        return self.codes.shape[0]

    @property
    def n_columns(self) -> int:
        return self.codes.shape[1]

    def row(self, row: Position) -> list[str]:
        return self.texts[self.codes[row]].tolist()

    def text(self, row: Position, column: Position) -> str:
        return self.texts[self.codes[row, column]]

    def column(self, rows: Positions, column: int) -> list[str]:
        return self.texts[self.codes[rows, column]].tolist()

    def block(self, rows: Positions, columns: Positions) -> Indices:
        return self.codes[np.ix_(np.asarray(rows, int), np.asarray(columns, int))]

    def kinds(self, rows: Positions, columns: Positions | None = None) -> np.ndarray:
        return self.values.kind[self.codes[rows] if columns is None else self.block(rows, columns)]

    def numbers(self, rows: Positions, columns: Positions) -> Floats:
        return self.values.number[self.block(rows, columns)]

    def has_numbers(self, rows: Positions, columns: Positions | None = None) -> np.ndarray:
        return self.kinds(rows, columns) >= Kind.NUMBER

    def distinct(self, rows: Positions, column: int) -> tuple[Indices, list[str]]:
        """Each row's position among the column's distinct texts, and those, in order of appearance."""
        positions, codes = pd.factorize(self.codes[rows, column])
        merged, texts = pd.factorize(self.texts[codes])
        return merged.astype(np.int32)[positions], texts.tolist()

    def where(self, row: int) -> str:
        if not self.parts:
            return f"row {self.row_numbers[row]}"
        starts = list(self.parts)
        return f"row {self.row_numbers[row]} of {self.parts[starts[bisect_right(starts, row) - 1]]}"

    def letter(self, column: int) -> str:
        """A column as a spreadsheet calls it."""
        letters, number = "", self.first_column + int(column) + 1
        while number:
            number, last = divmod(number - 1, 26)
            letters = chr(ord("A") + last) + letters
        return letters

    def describe(self, row: int) -> str:
        """A row's place and its first text."""
        return f"{self.where(row)} ({quoted(next(filter(None, self.row(row))))})"

    def with_cells(self, row: int, cells: list[str]) -> Self:
        """With other texts in one row."""
        texts, codes, lengths = np.array(cells, object), self.codes.copy(), self.lengths.copy()
        codes[row], lengths[row] = (len(self.texts) + np.arange(len(cells))) * (texts != ""), len(cells)
        values = self.values.joined(read_values(texts, []))
        return replace(self, texts=np.append(self.texts, texts), values=values, codes=codes, lengths=lengths)

    def with_rows(self, rows: Positions) -> Self:
        return replace(
            self, codes=self.codes[rows], row_numbers=self.row_numbers[rows], lengths=self.lengths[rows]
        )


def build_table(name: str, form: str, rows: Iterable[Sequence[str]], missing_codes: list[str]) -> Table:
    texts, cells, lengths = _encode(name, rows)
    width = int(lengths.max(initial=0))
    row_numbers = np.flatnonzero(lengths).astype(np.int32) + 1
    lengths = lengths[lengths > 0]
    within_limit(name, len(lengths) * width, "cells")
    codes = np.zeros((len(lengths), width), np.int32)
    codes[np.arange(width) < lengths[:, None]] = cells
    del cells
    codes[(texts == "")[codes]] = 0
    filled, used = codes.any(axis=1), np.flatnonzero(codes.any(axis=0))
    require(len(used), f"{name} is empty: there are no answers or items in it.")
    codes = codes[:, used[0] : used[-1] + 1]
    return Table(
        name=name,
        form=form,
        texts=texts,
        values=read_values(texts, missing_codes),
        codes=np.ascontiguousarray(codes if filled.all() else codes[filled]),
        row_numbers=row_numbers[filled],
        lengths=lengths[filled] - np.int32(used[0]),
        empty_rows=row_numbers[~filled & (lengths >= used[-1] + 1)],
        first_column=int(used[0]),
    )


def stack(name: str, tables: list[Table]) -> Table:
    """Tables with the same first row, one below the other."""
    first = tables[0]
    for table in tables:
        require(table.row(0) == first.row(0), f"{table.name} and {first.name} must have the same header.")
    parts = [first, *(table.with_rows(range(1, table.n_rows)) for table in tables[1:])]
    text_starts = np.cumsum([0, *(len(part.texts) for part in parts)]).tolist()
    row_starts = np.cumsum([0, *(part.n_rows for part in parts)]).tolist()
    return replace(
        first,
        name=name,
        texts=np.concatenate([part.texts for part in parts]),
        values=first.values.joined(*(part.values for part in parts[1:])),
        codes=np.vstack([(p.codes + at) * (p.codes > 0) for p, at in zip(parts, text_starts, strict=False)]),
        row_numbers=np.concatenate([part.row_numbers for part in parts]),
        lengths=np.concatenate([part.lengths for part in parts]),
        parts={start: part.name for start, part in zip(row_starts, parts, strict=False)},
    )


def _encode(name: str, rows: Iterable[Sequence[str]]) -> tuple[np.ndarray, Indices, Indices]:
    """The cleaned texts, every cell's position among them, and each row's length.

    Texts are told apart by their 64-bit hashes, since looking each one up in a large dict is several
    times slower. Among a million different texts, the chance that any two collide is 3 in 100 million.
    """
    texts, known = [""], np.array([hash("")])
    cells, lengths, total = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)], 0
    for batch in _batches(iter(rows), lengths):
        within_limit(name, total := total + len(batch), "cells")
        n_known = len(known)
        positions, known = pd.factorize(np.append(known, np.fromiter(map(hash, batch), np.int64, len(batch))))
        cells.append(positions[n_known:].astype(np.int32))
        # New texts are numbered in order of appearance, so each raises the highest position so far.
        is_new = np.diff(np.maximum.accumulate(positions[n_known - 1 :])) > 0
        texts += [_clean(batch[at]) for at in np.flatnonzero(is_new).tolist()]
    return np.array(texts, object), np.concatenate(cells), np.concatenate(lengths)


def _batches(rows: Iterator[Sequence[str]], lengths: list[Indices]) -> Iterator[list[str]]:
    """The cells, many at a time. Adds the rows' lengths to `lengths`."""
    batch: list[str] = []
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        lengths.append(np.fromiter(map(len, some), np.int32, len(some)))
        batch += chain.from_iterable(some)
        if len(batch) >= _CELLS_AT_ONCE:
            yield batch
            batch = []
    yield batch


def _clean(text: str) -> str:
    text = text.strip(_PADDING)
    if not text.isascii():  # macOS may store é as e and an accent, and the two must match
        text = unicodedata.normalize("NFC", text)
    if not text.startswith(("'", "=")):
        return text
    wrapped = _TEXT_FORMULA.fullmatch(text)
    return wrapped[1] if wrapped else unprotect(text)
