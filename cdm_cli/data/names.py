"""Item names in headers: the maximum that one may carry, and matching them to a list of items."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import nan

from cdm_cli.data.values import to_number
from cdm_cli.data.words import fold

_NUMBER = r"(\d+(?:[.,]\d+)?)"
_UNIT = r"(?:pts?|points?|marks?|mks?|p|pkt|punkte?|be|puntos?|pontos?|punt[io]|punten|分)\.?"
_LEAD = r"(?:(?:max(?:imum)?|out of|sur|von|total pts|满分)[.:= ]*|/ *)"
_STATED = [
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        rf"(.+?)\s*[(\[（]\s*{_LEAD}{_NUMBER}\s*(?:{_UNIT})?\s*[)\]）]",  # Q1 (max 5)
        rf"(.+?)\s*[(\[（]\s*{_NUMBER}\s*{_UNIT}\s*(?:max)?[)\]）]",  # Gradescope: Q1 (5.0 pts)
        rf"(.+?)\s*\[Total Pts: (?:up to )?{_NUMBER}[^\]]*\].*",  # Blackboard
        rf"(.+?) Points Grade <Numeric MaxPoints:{_NUMBER}[^>]*>",  # Brightspace
        rf"(.+?)[\s,:-]+(?:out of|max\.?:?)\s*{_NUMBER}",
        rf"(.+?)[\s,:-]+{_NUMBER}\s*(?:pts?|points?|marks?)",
        rf"([^/]+?)\s+/{_NUMBER}",  # Moodle: Q. 1 /5.00
    )
]
# These may also be part of a name: Q2 (1), 3/4.
_HINTED = [
    re.compile(rf"(.+?)\s*[(\[（]\s*{_NUMBER}\s*[)\]）]", re.DOTALL),
    re.compile(rf"([^\W\d][^\s/]*(?: \d\w*)?)\s*/\s*{_NUMBER}"),
]
_CANVAS_ID = 1000  # Canvas puts the assignment's number in brackets, and no item is out of so many
_SCORE_COLUMN = re.compile(
    r"(.+) \[(?:score|punktzahl|puntuación|pontuação|punteggio|得分)\]|(?:points|punkte|puntos) [-–] (.+)",
    re.IGNORECASE | re.DOTALL,
)
_MOODLE_GRADE = re.compile(r"(?:[^:]+: )?(.+) \((Real|Percentage|Letter)\)", re.DOTALL)
_FEEDBACK_COLUMN = re.compile(
    r".+ \[(?:feedback|comentarios|commentaires)\]|feedback [-–] .+", re.I | re.DOTALL
)


def split_maximum(header: str, hints: bool = True) -> tuple[str, float]:
    """The name and the maximum in `Q7 (5 pts)`; NaN where there is none."""
    for pattern in _STATED + _HINTED * hints if len(header) < 2000 else []:
        if found := pattern.fullmatch(header):
            maximum = to_number(found[2])
            return found[1], nan if pattern in _HINTED and maximum >= _CANVAS_ID else maximum
    return header, nan


def to_maximum(text: str) -> float:
    """The number in a cell such as 5, /5, (5) or 5 pts; NaN for anything else."""
    found = re.fullmatch(rf"[(\[（]?{_LEAD}?{_NUMBER}\s*(?:{_UNIT})?[)\]）]?", text, re.IGNORECASE)
    return to_number(found[1] if found else text)


def score_headers(header: list[str]) -> list[str]:
    """Headers as item names. Quiz exports give an item several columns; all but its score get "" here."""
    names = list(header)
    if "n correct" in header:  # Canvas: the answers under the question, then the marks under its maximum
        for column, text in enumerate(header[:-1]):
            if re.match(r"\d+: ", text) and to_number(header[column + 1]) >= 0:
                names[column : column + 2] = "", f"{text} ({header[column + 1]} pts)"
    grades = {c: found for c, text in enumerate(header) if (found := _MOODLE_GRADE.fullmatch(text))}
    for column, grade in grades.items() if any(each[2] == "Real" for each in grades.values()) else ():
        names[column] = grade[1] if grade[2] == "Real" else ""
    scored = {
        c: found[1] or found[2] for c, text in enumerate(header) if (found := _SCORE_COLUMN.fullmatch(text))
    }
    if scored:  # Google Forms and Microsoft Forms
        questions = set(scored.values())
        names = [
            scored.get(column, "" if text in questions or _FEEDBACK_COLUMN.fullmatch(text) else text)
            for column, text in enumerate(header)
        ]
    return names


def key(name: str) -> str:
    """A name without case or spacing; `Q. 1` is `q1`, but `1.1` is not `11`."""
    name = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"[\s_.]+", "", re.sub(r"(?<=\d)[\s_.,]+(?=\d)", "\0", name))


class ItemIndex:
    """Finds the item that a header or a cell names."""

    def __init__(self, items: Sequence[str]) -> None:
        self.items = items
        self.exact = {name: position for position, name in enumerate(items)}
        self.keyed: dict[str, set[int]] = defaultdict(set)
        for position, name in enumerate(items):
            for spelling in {name, split_maximum(name, hints=False)[0], score_headers([name])[0]} - {""}:
                self.keyed[key(spelling)].add(position)

    def find(self, text: str) -> tuple[int, bool]:
        """The item's position, or -1; and whether it took only a part of the text to find it."""
        if text in self.exact:
            return self.exact[text], False
        for spelling, partly in _spellings(text) if text else ():
            if spelling in self.exact:
                return self.exact[spelling], partly
            if len(found := self.keyed.get(key(spelling), ())) == 1:
                return next(iter(found)), partly
        return -1, False

    def maximum(self, text: str, position: int) -> float:
        """The maximum in a header, unless it is only a part of the item's name."""
        return split_maximum(text, hints=key(text) != key(self.items[position]))[1]


def _spellings(text: str) -> Iterator[tuple[str, bool]]:
    yield text, False
    stem = split_maximum(text)[0]
    yield stem, False
    if found := re.fullmatch(r"X?0*(\d[\w.]*?)(?:\.0)?", stem):  # R writes X1 for 1, and pandas 1.0
        yield found[1], True
    if found := re.fullmatch(r"第\s*(.+?)\s*题", stem):
        yield found[1], True
    number, colon, title = stem.partition(":")  # Gradescope: 1.2: Fractions
    if colon:
        yield number, True
        yield title, True
        yield f"Q{number}", True


def natural_order(name: str) -> list[object]:
    """A sort key that puts Q2 before Q10."""
    return [(len(p), p) if i % 2 else fold(p) for i, p in enumerate(re.split(r"0*(\d+)", name))]


def counts_up(texts: Sequence[str]) -> bool:
    """Whether these are 1, 2, 3 ... or 0, 1, 2 ..."""
    start = int(bool(texts) and texts[0] != "0")
    return bool(texts) and all(text == str(number) for number, text in enumerate(texts, start))
