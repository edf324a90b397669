"""Reading a Q-matrix: the items, with each one's skills and perhaps its type and maximum."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cdm_cli.data import words
from cdm_cli.data.layout import closing_remarks, header_of
from cdm_cli.data.limits import within_limit
from cdm_cli.data.messages import counted, listed, quoted, refusal
from cdm_cli.data.names import ItemIndex, counts_up, split_maximum
from cdm_cli.data.skills import listed_skills, ticked_skills, ticks
from cdm_cli.data.table import TOP_ROWS, Table
from cdm_cli.data.values import Kind, to_number
from cdm_cli.data.words import fold
from cdm_cli.errors import InputError, require
from cdm_cli.exam import Exam, Floats, Mask, numbered

_MAXIMUM_WORDS = words.MAXIMUM_WORDS | words.MAX_WORDS | {"mark", "score", "totalmarks", "totalpoints"}
_HEADER_WORDS = words.ITEM_WORDS | words.TYPE_WORDS | words.SKILL_LIST_WORDS | _MAXIMUM_WORDS


@dataclass(frozen=True, eq=False)
class QMatrix:
    name: str  # where it came from, as messages call it
    items: tuple[str, ...]
    skills: tuple[str, ...]
    needs: Mask  # [item, skill]
    subjective: Floats  # [item]: 1, 0, or NaN where no type is given
    max_score: Floats  # [item]; NaN where none is given
    named: bool = True  # otherwise the items are matched by position
    trained: bool = False  # a fitted run's items, of which a file may hold any subset
    notes: tuple[str, ...] = ()
    form: str = ""

    @classmethod
    def of_run(cls, exam: Exam) -> Self:
        subjective = exam.subjective.astype(float)
        return cls(
            "the run", exam.items, exam.skills, exam.q_matrix, subjective, exam.max_score, trained=True
        )

    @classmethod
    def unknown(cls, items: tuple[str, ...]) -> Self:
        nothing = np.full(len(items), np.nan)
        return cls("no Q-matrix", items, (), np.zeros((len(items), 0), bool), nothing, nothing)

    @cached_property
    def index(self) -> ItemIndex:
        return ItemIndex(self.items)

    @property
    def shape(self) -> str:
        return f"{len(self.items)} x {len(self.skills)} (items by skills)"


def read_q_matrix(table: Table) -> QMatrix:
    header_row = _find_header(table)
    first = _first_bare_row(table) if header_row is None else header_row + 1
    rows = np.arange(first, table.n_rows)
    require(len(rows), f"{table.name} has no items. It needs a row for each item, below the header.")
    within_limit(table.name, table.n_columns - 3, "skills")
    header = [""] * table.n_columns if header_row is None else header_of(table, header_row, rows)
    item_column = _item_column(table, header, rows)
    rows, left_out = _item_rows(table, rows, item_column, header_row)
    left_out = [*range(first - (header_row is not None)), *left_out]
    notes = list(table.notes)
    if left_out:
        notes.append(f"Left out of the Q-matrix: {'; '.join(map(table.describe, left_out[:8]))}.")
    if item_column is None:
        item, items = np.arange(len(rows), dtype=np.int32), list(numbered(len(rows)))
    else:
        item, items = table.distinct(rows, item_column)
    within_limit(table.name, len(items), "items")
    layout = _Layout(table, header, rows, item, items)
    others = [c for c in range(table.n_columns) if c != item_column]
    type_column = layout.single(others, words.TYPE_WORDS, "type")
    maximum_column = layout.single(others, _MAXIMUM_WORDS, "max_score")
    others = [c for c in others if c not in (type_column, maximum_column)]
    skills, needs = layout.skills(others, header_row is not None, notes)
    q_matrix = QMatrix(
        name=table.name,
        items=tuple(items),
        skills=tuple(skills),
        needs=needs,
        subjective=layout.types(type_column),
        max_score=layout.maxima(maximum_column),
        named=item_column is not None,
        notes=tuple(notes),
        form=table.form,
    )
    require_skills(q_matrix)
    return q_matrix


def require_skills(q_matrix: QMatrix) -> None:
    lacking = [q_matrix.items[i] for i in np.flatnonzero(~q_matrix.needs.any(axis=1))]
    require(
        not (lacking and q_matrix.skills),
        f"{q_matrix.name} gives no skill for {counted(len(lacking), 'item')}: {listed(lacking, 20)}. "
        "Mark at least one skill for each, or delete its row to leave the item out.",
    )


def _find_header(table: Table) -> int | None:
    """The fullest of the top rows that has a known heading, or that has names above the columns of ticks."""
    top = np.arange(min(TOP_ROWS, table.n_rows))
    tick = ticks(table, top, range(table.n_columns))
    ticked = (tick == 1).any(axis=0)
    best, best_count = None, 0
    for row in top.tolist():
        cells = table.row(row)
        labels = np.isnan(tick[row]) & (table.kinds([row])[0] == Kind.TEXT)
        filled = list(filter(None, cells))
        numbers = [text for text in filled if text.isdecimal()]
        if (
            (len(filled) > 1 and any(fold(text) in _HEADER_WORDS for text in filled))
            or (ticked.any() and labels[ticked].mean() > 0.5)
            or (row == 0 and counts_up(numbers) and len(numbers) > 2 and _only_ticks(tick[1:, -1]))
            or (row == 0 and cells[0] == "" and counts_up(cells[1:]) and np.isnan(tick[1:, 0]).any())
        ):
            if len(set(filled)) > best_count and not (best is not None and (tick[row] == 1).any()):
                best, best_count = row, len(set(filled))
            elif best is not None and best_count * 2 > table.n_columns:
                break
        elif best is not None or (tick[row] == 1).any():
            if best is None or best_count * 2 > table.n_columns:
                break
    return best


def _only_ticks(tick: Floats) -> bool:
    return not np.isnan(tick).any()


def _first_bare_row(table: Table) -> int:
    top = np.arange(min(TOP_ROWS, table.n_rows))
    tick = ticks(table, top, range(table.n_columns))
    require(
        (tick == 1).any(),
        f"{table.name} does not look like a Q-matrix. It needs a header such as item,max_score,skills "
        "and a row for each item, or a column of 0 and 1 for each skill.",
    )
    is_title = ((table.codes[top] > 0).sum(axis=1) == 1) & np.isnan(tick).any(axis=1)
    is_title &= (table.lengths[top] < table.n_columns) | np.array([" " in table.text(row, 0) for row in top])
    return int(np.argmin(is_title))


def _item_column(table: Table, header: list[str], rows: np.ndarray) -> int | None:
    if found := words.best_ranked(header, (*words.ITEM_RANKS, frozenset({"name", "id", "q"}))):
        return found[0]
    if fold(header[0]) in _HEADER_WORDS:
        return None
    names = table.column(rows, 0)
    if (
        not header[0] and any(header) and counts_up(names)
    ):  # row numbers, with the names beside them or not at all
        beside = np.isnan(ticks(table, rows, [1])).all() and fold(header[1]) not in _HEADER_WORDS
        return int(beside)
    is_name = np.isnan(ticks(table, rows, [0]))
    return 0 if is_name.mean() >= 0.5 or (len(names) > 2 and counts_up(names)) else None


def _item_rows(
    table: Table, rows: np.ndarray, item_column: int | None, header_row: int | None
) -> tuple[np.ndarray, list[int]]:
    """The rows of items, and those of totals, repeated headers and closing remarks."""
    if item_column is None:
        return rows, []
    names = table.column(rows, item_column)
    aside = np.array([words.names_a_statistic(name) or fold(name) == "sum" for name in names])
    if header_row is not None:
        aside |= (table.codes[rows] == table.codes[header_row]).all(axis=1)
    aside |= closing_remarks(table, rows, (table.codes[rows] > 0).sum(axis=1) > 1, item_column)
    nameless = [row for row, name, skip in zip(rows, names, aside, strict=True) if not (name or skip)]
    if nameless:
        faults = map(table.describe, nameless)
        raise refusal(
            f"{table.name} has rows that name no item", faults, len(nameless), "Name each, or delete it."
        )
    require(not aside.all(), f"{table.name} has no items. It needs a row for each item, below the header.")
    return rows[~aside], rows[aside].tolist()


@dataclass(frozen=True)
class _Layout:
    """A Q-matrix whose header and items are known. An item may have several rows."""

    table: Table
    header: list[str]
    rows: np.ndarray
    item: np.ndarray  # [row]
    items: list[str]

    def single(self, columns: list[int], known: frozenset[str], what: str) -> int | None:
        """The column with one of these headers. Points or Type may also be a skill, with ticks below it."""
        found = [c for c in columns if fold(self.header[c]) in known]
        found = [c for c in found if fold(self.header[c]) == fold(what)] or [
            c for c in found if "max" in fold(self.header[c]) or not self._is_ticked(c)
        ]
        require(
            len(found) < 2,
            f"{self.table.name} has several columns that could be {what}: "
            f"{listed([self.header[c] for c in found])}. Call the right one {what}, and delete the others.",
        )
        return found[0] if found else None

    def _is_ticked(self, column: int) -> bool:
        tick = ticks(self.table, self.rows, [column])
        return _only_ticks(tick) and 0 < tick.mean() < 1

    def types(self, column: int | None) -> Floats:
        if column is None:
            return np.full(len(self.items), np.nan)
        meanings = dict.fromkeys(words.OBJECTIVE_WORDS, 0.0) | dict.fromkeys(words.SUBJECTIVE_WORDS, 1.0)
        given = np.array([meanings.get(fold(text), np.nan) for text in self.table.column(self.rows, column)])
        remedy = "Write objective (right or wrong) or subjective (partial credit), or leave it blank."
        return per_item(self.table, self.rows, column, self.item, self.items, given, "type", remedy)

    def maxima(self, column: int | None) -> Floats:
        if column is None:
            return np.array([split_maximum(name, hints=False)[1] for name in self.items])
        return read_maxima(self.table, self.rows, column, self.item, self.items)

    def skills(self, columns: list[int], has_header: bool, notes: list[str]) -> tuple[list[str], Mask]:
        table, header, rows = self.table, self.header, self.rows
        tick = dict(zip(columns, ticks(table, rows, columns).T, strict=True))
        filled = {c: table.codes[rows, c] > 0 for c in columns}
        lists = [c for c in columns if _heads_a_list(header[c], tick[c], table.has_numbers(rows, [c]).any())]
        ticked = []
        for c in columns:
            word, is_text = fold(header[c]), np.isnan(tick[c]) & (table.kinds(rows, [c])[:, 0] == Kind.TEXT)
            if c in lists or (has_header and not header[c] and not filled[c].any()):
                continue
            if word in words.ITEM_DETAIL_WORDS | words.COUNTER_WORDS | words.ITEM_WORDS and has_header:
                if word in ("total", "sum") or not _only_ticks(tick[c]) or counts_up(table.column(rows, c)):
                    continue
            if not (
                is_text.any() and (is_text == filled[c]).all() and len(set(table.column(rows, c)) - {""}) > 1
            ):
                ticked.append(c)
        if any(tick[c].any() for c in ticked) and not (
            lists and not any(_only_ticks(tick[c]) for c in ticked)
        ):
            used = ticked
            skills, needs = ticked_skills(
                table, rows, ticked, header if has_header else None, self.item, self.items
            )
        elif lists:
            # Skill 1, Skill 2 ... are one list; of Topic and Skills, the one that says skill is meant.
            used = [c for c in lists if "skill" in fold(header[c])] or lists
            require(
                len({fold(header[c]).rstrip("0123456789") for c in used}) == 1,
                f"{table.name} has several columns that could list skills: "
                f"{listed([header[c] for c in used])}. Call the right one skills.",
            )
            skills, needs = listed_skills(table, rows, used, self.item, notes)
        else:
            used, skills, needs = [], [], np.zeros((len(self.items), 0), bool)
        unused = [
            header[c] or f"column {table.letter(c)}" for c in columns if c not in used and filled[c].any()
        ]
        if unused and not skills:
            raise InputError(
                f"{table.name} shows no skills in {listed(unused)}. Call the column that lists them skills, "
                "or give each skill a column of 0 and 1."
            )
        if unused:
            notes.append(f"Columns left out of the Q-matrix: {listed(unused)}.")
        if not skills:
            notes.append("The Q-matrix marks no skills, so only models that need none can be fitted.")
        return skills, needs


def _heads_a_list(header: str, tick: Floats, has_numbers: bool) -> bool:
    """Skills or Skill 2 above names. Above numbers, Skill 2 is a column of ticks, right or wrong."""
    word = fold(header)
    if word in words.SKILL_LIST_WORDS:
        return not _only_ticks(tick) or not tick.any()
    return (
        word.rstrip("0123456789") in words.SKILL_LIST_WORDS
        and not _only_ticks(tick)
        and not has_numbers
        and not (tick == 1).any()
    )


def read_maxima(table: Table, rows: np.ndarray, column: int, item: np.ndarray, items: list[str]) -> Floats:
    position, texts = table.distinct(rows, column)
    given = np.array([to_number(re.sub(r"^/|\s*(pts?|points?|marks?)$", "", text)) for text in texts])
    given = np.where(given > 0, given, np.nan)[position]
    return per_item(
        table, rows, column, item, items, given, "maximum", "Write one number above 0 for each item."
    )


def per_item(
    table: Table,
    rows: np.ndarray,
    column: int,
    item: np.ndarray,
    items: list[str],
    given: Floats,
    what: str,
    remedy: str,
) -> Floats:
    """One value for each item from a column's, which are NaN where blank or not understood. Rows must agree."""
    values = np.full(len(items), np.nan)
    values[item[~np.isnan(given)][::-1]] = given[~np.isnan(given)][::-1]
    wrong = np.flatnonzero((given != values[item]) & (table.kinds(rows, [column])[:, 0] != Kind.BLANK))
    if len(wrong):
        faults = (
            f"{table.where(rows[at])}, item {quoted(items[item[at]])}: {quoted(table.text(rows[at], column))} "
            + (f"is no {what}" if np.isnan(given[at]) else "differs from its earlier row")
            for at in wrong
        )
        raise refusal(
            f"{table.name} has a faulty {what} in column {table.letter(column)}", faults, len(wrong), remedy
        )
    return values
