"""The `data.*` keys: which exam to use, and how to read the user's files."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cdm_cli.errors import InputError, require


@dataclass
class DataSettings:
    name: str = "demo"
    scores: str | None = None
    q_matrix: str | None = None
    sheet: str | None = None
    q_sheet: str | None = None
    encoding: str | None = None
    blank: str = "missing"
    max_score: Any = None  # a number or "observed"
    scaled: bool | None = None
    id_column: Any = None  # a header, a position from 1, a list of these, or "none"
    missing: Any = None  # one code or a list of them
    attempts: str | None = None

    def __post_init__(self) -> None:
        require(self.blank in ("missing", "zero"), f"data.blank must be missing or zero, not {self.blank}.")
        require(
            self.attempts in (None, "first", "last", "best"),
            f"data.attempts must be first, last or best, not {self.attempts}.",
        )
        require(
            self.max_score in (None, "observed")
            or (type(self.max_score) in (int, float) and 0 < self.max_score < math.inf),
            f"data.max_score must be a number above 0, or observed, not {self.max_score}.",
        )
        for key in ("missing", "id_column"):
            require(
                all(isinstance(value, str | int | float) for value in _listed(getattr(self, key))),
                f"data.{key} must be one value or a list such as [a,b], not {getattr(self, key)}.",
            )
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except (LookupError, UnicodeError):
                raise InputError(
                    f"There is no encoding '{self.encoding}'. Usual ones are utf-8, cp1250, cp1251, "
                    "cp1252, gb18030, big5, cp932 and cp949."
                ) from None

    @property
    def label(self) -> str:
        return Path(self.scores).name if self.scores else self.name

    @property
    def missing_codes(self) -> list[str]:
        return [str(code) for code in _listed(self.missing)]

    @property
    def id_columns(self) -> list[str]:
        return [str(column) for column in _listed(self.id_column)]


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]
