"""The two ways to give each item's skills: a column of ticks for each skill, or lists of names."""

import re
from collections import Counter

import numpy as np

from cdm_cli.data.layout import require_whole_rows
from cdm_cli.data.limits import within_limit
from cdm_cli.data.messages import listed, quoted, refusal
from cdm_cli.data.names import counts_up
from cdm_cli.data.table import Positions, Table
from cdm_cli.data.values import Kind
from cdm_cli.data.words import TICKS, UNTICKED
from cdm_cli.errors import require
from cdm_cli.exam import Floats, Mask, numbered


def ticks(table: Table, rows: Positions, columns: Positions) -> Floats:
    """[row, column]: 1 for a tick of any kind, 0 for none, NaN for anything else."""
    codes = table.block(rows, columns)
    used = np.zeros(len(table.texts), bool)
    used[codes] = True
    kind, number = table.values
    meaning = np.where((number == 0) | (number == 1), number, np.where(kind == Kind.BLANK, 0, np.nan))
    for code in np.flatnonzero(used & np.isnan(meaning)):
        text = table.texts[code].casefold()
        meaning[code] = 1 if text in TICKS else 0 if text in UNTICKED else np.nan
    return meaning[codes]


def ticked_skills(
    table: Table,
    rows: np.ndarray,
    columns: list[int],
    header: list[str] | None,
    item: np.ndarray,
    items: list[str],
) -> tuple[list[str], Mask]:
    within_limit(table.name, len(columns), "skills")
    skills = (
        [" ".join(header[c].split()) for c in columns] if header else list(numbered(len(columns), "Skill "))
    )
    if nameless := [table.letter(c) for c, skill in zip(columns, skills, strict=True) if not skill]:
        require(
            False, f"{table.name} has no skill name above column {listed(nameless)}. Name it, or delete it."
        )
    twice = [skill for skill, count in Counter(map(str.casefold, skills)).items() if count > 1]
    require(not twice, f"{table.name} has several columns for skill {listed(twice)}. Keep one for each.")
    tick = ticks(table, rows, columns)
    needs = np.zeros((len(items), len(skills)), bool)
    needs[item[::-1]] = tick[::-1] == 1
    wrong = np.argwhere(tick != needs[item])
    if len(wrong):
        faults = (
            f"{table.where(rows[at])}, item {quoted(items[item[at]])}, skill {quoted(skills[k])}: "
            + quoted(table.text(rows[at], columns[k]))
            + (" is neither 0 nor 1" if np.isnan(tick[at, k]) else " differs from the item's earlier row")
            for at, k in wrong
        )
        remedy = (
            "Give each item one row, with 1 or x for a skill that it needs and 0 or a blank otherwise. "
            "Delete columns that are not skills; the maxima go under max_score."
        )
        raise refusal(f"{table.name} has faulty cells", faults, len(wrong), remedy)
    require_whole_rows(table, rows, columns[-1])
    # 0, 1, 2 above the columns is what pandas writes for no names.
    return list(numbered(len(skills), "Skill ")) if skills[0] == "0" and counts_up(skills) else skills, needs


def listed_skills(
    table: Table, rows: np.ndarray, columns: list[int], item: np.ndarray, notes: list[str]
) -> tuple[list[str], Mask]:
    """Skills in order of appearance, or of size where all are numbers. An item's rows add up."""
    cells = table.texts[table.block(rows, columns)]
    distinct = [text for text in dict.fromkeys(cells.ravel().tolist()) if text not in ("", "-")]
    # Where semicolons or separate columns do the separating, a comma is a part of a name.
    by_commas = len(columns) == 1 and not any(re.search(r"[;|\n；]", text) for text in distinct)
    split = {text: _split(text, by_commas) for text in distinct}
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
