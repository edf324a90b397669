"""The two ways to give each item's skills: a column of ticks for each skill, or lists of names."""

import re
from collections import Counter
from string import digits

import numpy as np
import pandas as pd

from cdm_cli.data import words
from cdm_cli.data.item_rows import ItemRows
from cdm_cli.data.layout import require_whole_rows
from cdm_cli.data.limits import within_limit
from cdm_cli.data.messages import SHOWN, listed, quoted, refusal
from cdm_cli.data.names import counts_up
from cdm_cli.data.table import Positions, Table
from cdm_cli.data.values import Kind
from cdm_cli.data.words import fold
from cdm_cli.errors import require
from cdm_cli.exam import Floats, Mask, numbered

_NOT_SKILLS = words.ITEM_DETAIL_WORDS | words.COUNTER_WORDS | words.ITEM_WORDS
_SAMPLE = 2000  # rows that show which marks are in use


def ticks(table: Table, rows: Positions, columns: Positions, yes: frozenset[str] = words.TICKS) -> Floats:
    """[row, column]: 1 for a tick of any kind, 0 for none, NaN for anything else."""
    block = table.block(rows, columns)
    position, codes = pd.factorize(block.ravel())
    kind, number = table.values.kind[codes], table.values.number[codes]
    meaning = np.where((number == 0) | (number == 1), number, np.where(kind == Kind.BLANK, 0, np.nan))
    for at in np.flatnonzero(kind == Kind.TEXT):
        text = table.texts[codes[at]].casefold()
        meaning[at] = 1 if text in yes else 0 if text in words.UNTICKED | words.TICKS else np.nan
    return meaning[position].reshape(block.shape)


def only_ticks(tick: Floats) -> bool:
    return not np.isnan(tick).any()


def read_skills(
    described: ItemRows, header: list[str] | None, columns: list[int], notes: list[str]
) -> tuple[list[str], Mask]:
    """The skills in these columns, and which each item needs. Ticks come before lists, such as of topics."""
    table, rows = described.table, described.rows
    headings = header or [""] * table.n_columns
    held = {column: _what_it_holds(described, column, header) for column in columns}
    ticked, lists, prose = ([c for c in columns if held[c] == what] for what in ("ticks", "list", "prose"))
    if _ticks_are_meant(described, headings, ticked, lists):
        used = ticked
        skills, needs = ticked_skills(described, used, header)
    else:
        # Skill 1, Skill 2 ... are one list; of Topic and Skills, the one that says skill is meant.
        used = [c for c in lists if "skill" in fold(headings[c])] or lists or prose[: len(columns) == 1]
        require(
            len({re.sub(r"^(primary|secondary|main|other)|s?\d*$", "", fold(headings[c])) for c in used}) < 2,
            f"{table.name} has several columns that could list skills: "
            f"{listed([headings[c] for c in used])}. Call the right one skills.",
        )
        skills, needs = _listed_skills(described, used, notes)
        if not lists and needs.sum(axis=0).max(initial=0) < 2:  # only each item's wording
            used, skills = [], []
    unused = [headings[c] or table.letter(c) for c in columns if c not in used and table.codes[rows, c].any()]
    require(
        skills or not unused,
        f"{table.name} marks no skills in column {listed(unused)}. Call the column that lists them skills, "
        "or give each skill a column of 0 and 1.",
    )
    if unused:
        notes.append(f"Left out of the Q-matrix: column {listed(unused)}.")
    if not skills:
        notes.append("The Q-matrix marks no skills, so only models that need none can be fitted.")
    return skills, needs[:, : len(skills)]


def _ticks_are_meant(described: ItemRows, headings: list[str], ticked: list[int], lists: list[int]) -> bool:
    """Beside a list of skills, ticks may be a flag such as Calculator; beside ticks, a list may be topics."""
    table, rows = described.table, described.rows
    tick = ticks(table, rows, ticked)
    lists = [c for c in lists if table.codes[rows, c].any()]
    if not tick.any() or not lists:
        return bool(tick.any())
    if (tick == 1).any(axis=1).mean() <= 0.5:
        return False
    named = [c for c in lists if fold(headings[c]) not in words.TOPIC_WORDS]
    in_lists = " ".join(fold(text) for c in lists for text in table.column(rows, c))
    if len(rows) > len(described.items) or any(fold(headings[c]) in in_lists for c in ticked):
        return True
    if len(ticked) == 1:
        return not named and only_ticks(tick)
    require(
        not named,
        f"{table.name} could give the skills in column {listed([headings[c] for c in named])} or in columns "
        f"{listed([headings[c] for c in ticked])}. Delete those that are not meant. "
        "Turn it, if its columns are items: each item needs a row.",
    )
    return True


def _what_it_holds(described: ItemRows, column: int, header: list[str] | None) -> str:
    """ticks (right or wrong), list, prose or nothing of use."""
    table, rows = described.table, described.rows
    tick, texts = ticks(table, rows, [column])[:, 0], table.column(rows, column)
    is_text = np.isnan(tick) & (table.kinds(rows, [column])[:, 0] == Kind.TEXT)
    all_text = is_text.any() and is_text.sum() == sum(map(bool, texts))
    if header is None:
        return "prose" if all_text else "ticks"
    word = fold(header[column])
    if word in words.SKILL_LIST_WORDS and not (only_ticks(tick) and tick.any()):
        return "list"
    if word.rstrip(digits) in words.SKILL_LIST_WORDS and all_text:
        return "list"
    if not header[column] and (not any(texts) or counts_up(texts)):
        return "nothing"
    if word == "weight" and (tick == 1).all():  # otherwise a skill, beside Length
        return "nothing"
    if word in _NOT_SKILLS and word and (word in ("total", "sum") or not only_ticks(tick)):
        return "nothing"
    return "prose" if all_text and (is_text.all() or len(set(texts)) > 2) else "ticks"


def ticked_skills(
    described: ItemRows, columns: list[int], header: list[str] | None
) -> tuple[list[str], Mask]:
    table, rows, item = described.table, described.rows, described.item
    within_limit(table.name, len(columns), "skills")
    skills = [" ".join(header[column].split()) for column in columns] if header else []
    if not skills or (skills[0] == "0" and counts_up(skills)):  # 0, 1, 2 is what pandas writes for no names
        skills = list(numbered(len(columns), "Skill "))
    nameless = [table.letter(column) for column, skill in zip(columns, skills, strict=True) if not skill]
    require(
        not nameless, f"{table.name} has no skill name above column {listed(nameless)}. Name or delete it."
    )
    twice = [skill for skill, count in Counter(map(str.casefold, skills)).items() if count > 1]
    require(not twice, f"{table.name} has several columns for skill {listed(twice)}. Keep one for each.")
    require_whole_rows(table, rows, columns[-1])
    needs = np.zeros((len(described.items), len(skills)), bool)
    yes = _marks_for_yes(table, rows[:_SAMPLE], columns)
    wrong: list[tuple[int, int, bool]] = []
    count = 0
    for k, column in enumerate(columns):  # one at a time, as a long table has a row for every answer
        tick = ticks(table, rows, [column], yes)[:, 0]
        needs[item[::-1], k] = tick[::-1] == 1
        faulty = np.flatnonzero(tick != needs[item, k])
        wrong += [(at, k, np.isnan(tick[at])) for at in faulty[:SHOWN]]
        count += len(faulty)
    if wrong:
        faults = (
            f"{described.describe(at)}, skill {quoted(skills[k])}: "
            + quoted(table.text(rows[at], columns[k]))
            + (" is neither 0 nor 1" if unclear else " differs from the item's earlier row")
            for at, k, unclear in sorted(wrong)
        )
        remedy = (
            "Mark a skill that the item needs with 1 or x, and any other with 0 or a blank. "
            "Delete columns that are not skills; the maxima go under max_score."
        )
        raise refusal(f"{table.name} has faulty cells", faults, count, remedy)
    return skills, needs


def _marks_for_yes(table: Table, rows: np.ndarray, columns: list[int]) -> frozenset[str]:
    """A cross marks a skill, but means no beside check marks. Where blanks mean no, x is still a mark."""
    if words.CHECKS.isdisjoint(table.texts[np.unique(table.block(rows, columns))]):
        return words.TICKS
    return words.TICKS - words.CROSSES | ({"x"} if (ticks(table, rows, columns) == 0).any() else set())


def _listed_skills(described: ItemRows, columns: list[int], notes: list[str]) -> tuple[list[str], Mask]:
    """Skills in order of appearance, or of size where all are numbers. An item's rows add up."""
    table, item = described.table, described.item
    filled = table.kinds(described.rows, columns) != Kind.BLANK
    cells = table.texts[table.block(described.rows, columns) * filled]
    distinct = list(filter(None, dict.fromkeys(cells.ravel().tolist())))
    # Where semicolons or separate columns do the separating, a comma is a part of a name.
    by_commas = len(columns) == 1 and not any(re.search(r"[;|\n；]", text) for text in distinct)
    split = _split_compounds({text: _split(text, by_commas) for text in distinct}, notes)
    names: dict[str, str] = {}
    for parts in split.values():
        for part in parts:
            names.setdefault(part.casefold(), part)
    skills = list(names.values())
    if all(skill.isdecimal() for skill in skills):
        skills.sort(key=float)
    within_limit(table.name, len(skills), "skills")
    position = {skill.casefold(): k for k, skill in enumerate(skills)}
    needs = np.zeros((item.max() + 1, len(skills)), bool)
    for i, texts in zip(item, cells, strict=True):
        needs[i, [position[part.casefold()] for text in texts for part in split.get(text, ())]] = True
    uses = Counter(part.casefold() for parts in split.values() for part in parts)
    doubtful = [
        text
        for text, parts in split.items()
        if by_commas and len(parts) > 1 and all(uses[p.casefold()] == 1 and not p.isdecimal() for p in parts)
    ]
    if doubtful:
        notes.append(
            f"In the Q-matrix, {listed(doubtful)} was split into skills at the commas. "
            "To keep a comma within a name, end the name with a semicolon."
        )
    return skills, needs


def _split_compounds(split: dict[str, list[str]], notes: list[str]) -> dict[str, list[str]]:
    """Add/Divide and Add + Divide are two skills, if each of them also stands alone."""
    names = dict.fromkeys(name for parts in split.values() for name in parts)
    known = set(map(str.casefold, names))
    compounds = {
        name: parts
        for name in names
        for parts in (re.split(r" *[/+&,] *| and ", name), name.split())
        if len(parts) > 1 and known.issuperset(map(str.casefold, parts))
    }
    if compounds:
        notes.append(f"In the Q-matrix, {listed(list(compounds))} was read as several of the other skills.")
    return {text: [p for name in parts for p in compounds.get(name, [name])] for text, parts in split.items()}


def _split(text: str, by_commas: bool) -> list[str]:
    if found := re.fullmatch(
        r"\[([^\[\]]*)\]|\{(.*)\}|c\((.*)\)", text, re.DOTALL
    ):  # as Python and R print lists
        text = found[1] or found[2] or found[3] or ""
        if strings := re.findall(r"'([^']+)'|\"([^\"]+)\"", text):
            return [single or double for single, double in strings]
        by_commas = True
    separators = (
        r"[\s,;|]" if re.fullmatch(r"[\d\s,;|]+", text) else r"[;|\n；,，、]" if by_commas else r"[;|\n；]"
    )
    return [name for part in re.split(separators, text) if (name := " ".join(part.split()))]
