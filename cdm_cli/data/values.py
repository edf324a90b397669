"""What the text of one cell means as a score."""

import re
import unicodedata
from enum import IntEnum
from math import isfinite, nan
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cdm_cli.exam import Floats


class Kind(IntEnum):
    BLANK = 0  # empty, a dash, or how statistics packages write a gap
    DECLARED = 1  # one of data.missing
    TEXT = 2
    NUMBER = 3
    OUT_OF = 4  # 3 / 5
    PERCENT = 5
    TRUTH = 6


class Values(NamedTuple):
    """One entry for each text."""

    kind: NDArray[np.int8]
    number: Floats  # NaN without one; a percentage or a truth value is a share of 1

    def joined(self, *others: "Values") -> "Values":
        parts = (self, *others)
        return Values(np.concatenate([p.kind for p in parts]), np.concatenate([p.number for p in parts]))


_BLANKS = {"", "-", "--", "---", "–", "—", ".", "na", "n/a", "n.a.", "nan", "#n/a", "<na>", "null", "none"}
_TRUTHS = dict.fromkeys(["true", "wahr", "vrai", "verdadero", "verdadeiro", "vero", "waar"], 1.0)
_TRUTHS |= dict.fromkeys(["false", "falsch", "faux", "falso", "onwaar"], 0.0)
_PLAIN = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,2})?", re.ASCII)
_MAY_BE_NUMBER = re.compile(r"['+\-−＋－.,½¼¾\d]").match
_RESPELT = str.maketrans({",": ".", "−": "-", "½": ".5", "¼": ".25", "¾": ".75"})


def to_number(text: str) -> float:
    """NaN unless the text is a number. No score runs to thousands, so a comma is a decimal mark."""
    text = re.sub(r"\s+(?=[½¼¾])", "", text.strip().removeprefix("'"))
    text = unicodedata.normalize("NFKC", text.translate(_RESPELT))
    return float(text) if _PLAIN.fullmatch(text) and isfinite(float(text)) else nan


def denominator(text: str) -> float:
    return to_number(text.partition("/")[2])


def read_values(texts: np.ndarray, missing_codes: list[str]) -> Values:
    plain = np.fromiter(map(bool, map(_PLAIN.fullmatch, texts)), bool, len(texts))
    kind, number = np.full(len(texts), Kind.NUMBER, np.int8), np.empty(len(texts))
    number[plain] = texts[plain].astype(float) + 0.0  # -0 becomes 0
    declared = {code.strip().casefold() for code in missing_codes} - {""}
    for position in np.flatnonzero(~plain).tolist():
        text = texts[position].casefold()
        kind[position], number[position] = (Kind.DECLARED, nan) if text in declared else _meaning(text)
    coded = np.isin(number, [to_number(code) for code in declared]) & (kind == Kind.NUMBER)
    kind[coded], number[coded] = Kind.DECLARED, nan
    return Values(kind, number)


def _meaning(text: str) -> tuple[Kind, float]:
    if text in _BLANKS or text == "'-":
        return Kind.BLANK, nan
    if text in _TRUTHS:
        return Kind.TRUTH, _TRUTHS[text]
    if not _MAY_BE_NUMBER(text):
        return Kind.TEXT, nan
    if text.endswith("%"):
        kind, number = Kind.PERCENT, to_number(text[:-1]) / 100
    elif denominator(text) >= 0:
        marks = text.partition("/")[0].strip()
        if marks in _BLANKS:
            return Kind.BLANK, nan
        kind, number = Kind.OUT_OF, to_number(marks)
    else:
        kind, number = Kind.NUMBER, to_number(text)
    return (kind, number) if isfinite(number) else (Kind.TEXT, nan)
