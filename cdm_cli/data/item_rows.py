"""Rows that each say something about an item, in a Q-matrix or a long table. An item may have several."""

from dataclasses import dataclass

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.messages import quoted, refusal
from cdm_cli.data.names import to_maximum
from cdm_cli.data.table import Position, Table
from cdm_cli.data.values import Kind
from cdm_cli.exam import Floats, Indices

_EITHER = 0.5
_TYPES = dict.fromkeys(words.OBJECTIVE_WORDS, 0.0) | dict.fromkeys(words.SUBJECTIVE_WORDS, 1.0)
_TYPES |= dict.fromkeys(words.EITHER_TYPE_WORDS, _EITHER)


@dataclass(frozen=True, eq=False)
class ItemRows:
    table: Table
    rows: np.ndarray
    item: Indices  # [row]
    items: list[str]

    def describe(self, at: Position) -> str:
        return f"{self.table.where(self.rows[at])}, item {quoted(self.items[self.item[at]])}"

    def types(self, column: int) -> Floats:
        """1 for subjective, 0 for objective and NaN for a blank."""
        position, texts = self.table.distinct(self.rows, column)
        given = np.array([_TYPES.get(words.fold(text), np.nan) for text in texts])
        remedy = "Write objective (right or wrong) or subjective (partial credit), or leave it blank."
        types = self._one_each(column, given[position], "type", remedy)
        return np.where(types == _EITHER, np.nan, types)

    def maxima(self, column: int) -> Floats:
        position, texts = self.table.distinct(self.rows, column)
        given = np.array([to_maximum(text) for text in texts])
        given[given <= 0] = np.nan
        return self._one_each(column, given[position], "maximum", "Write one number above 0 for each item.")

    def _one_each(self, column: int, given: Floats, what: str, remedy: str) -> Floats:
        """`given` is NaN where a cell is blank or not understood. An item's rows must agree."""
        values, known = np.full(len(self.items), np.nan), ~np.isnan(given)
        values[self.item[known][::-1]] = given[known][::-1]
        filled = self.table.kinds(self.rows, [column])[:, 0] != Kind.BLANK
        if len(wrong := np.flatnonzero(filled & (given != values[self.item]))):
            faults = (
                f"{self.describe(at)}: {quoted(self.table.text(self.rows[at], column))} "
                + ("differs from its earlier row" if known[at] else f"is no {what}")
                for at in wrong
            )
            problem = f"{self.table.name} has a faulty {what} in column {self.table.letter(column)}"
            raise refusal(problem, faults, len(wrong), remedy)
        return values
