"""The one way that cdm writes a CSV file, and its inverse."""

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

# A spreadsheet runs text that starts like this, unless it is a plain negative number. Text that already
# has apostrophes in front gets one more, so that removing one always gives the original back.
_FORMULA = re.compile(r"'*(?!-\d+(?:\.\d+)?\Z)(?:[\t\r]|\s*[=+\-@＝＋－＠])")
# Semicolons and tabs are quoted too: some locales split on them, which would start a new cell.
_NEEDS_QUOTES = re.compile(r'[",;\t\r\n]')
_FLOAT_FORMAT = "%.12g"
_CELLS_AT_ONCE = 500_000


def protect(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def unprotect(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """Write without the index. Formula-like text stays text, booleans are true or false, and NaN is empty."""
    is_ascii, parts = _format(frame)
    # Excel needs a byte-order mark to recognise UTF-8; plain ASCII is left without, which suits every tool.
    with Path(path).open("w", encoding="utf-8" if is_ascii else "utf-8-sig", newline="") as file:
        file.writelines(parts)


def csv_text(frame: pd.DataFrame) -> str:
    """What `write_table` would write."""
    return "".join(_format(frame)[1])


def _format(frame: pd.DataFrame) -> tuple[bool, Iterator[str]]:
    """Whether the text is all ASCII, and the text, a part at a time."""
    header = ",".join(_field(name) for name in frame.columns)
    columns, is_ascii = [], header.isascii()
    for _, column in frame.items():
        if isinstance(column.dtype, np.dtype) and column.dtype.kind == "f":
            columns.append(_float_fields(column.to_numpy()))
        else:
            codes, fields = _distinct_fields(column)
            is_ascii = is_ascii and all(map(str.isascii, fields))
            columns.append(_looked_up(codes, fields))
    step = max(1, _CELLS_AT_ONCE // max(1, len(columns)))

    def parts() -> Iterator[str]:
        yield header + "\n"
        for start in range(0, len(frame), step):
            rows = zip(*(column(slice(start, start + step)) for column in columns), strict=True)
            yield "\n".join(map(",".join, rows)) + "\n"

    return is_ascii, parts()


def read_written(path: Path, text_columns: Iterable[str]) -> pd.DataFrame:
    """Read what `write_table` wrote. `text_columns` stay text (`007`, `NA`), with "" for an empty cell."""
    names = [unprotect(name) for name in pd.read_csv(path, nrows=0).columns]
    text = set(text_columns) & set(names)
    frame = pd.read_csv(
        path,
        header=0,
        names=names,
        dtype=dict.fromkeys(text, object),
        keep_default_na=False,
        na_values={name: [""] for name in names if name not in text},
        skip_blank_lines=False,
    )
    for name in names:
        if name in text or isinstance(frame[name].dtype, pd.StringDtype):
            codes, values = pd.factorize(frame[name])
            originals = pd.array([unprotect(value) for value in values], dtype="str")
            frame[name] = originals.take(codes, allow_fill=True)
    return frame


def _field(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else _FLOAT_FORMAT % (value + 0.0)
    if isinstance(value, int | np.integer):
        return str(value)
    if value is None or value is pd.NA or value is pd.NaT:
        return ""
    text = protect(str(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def _distinct_fields(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each distinct value is formatted once. The last field is the empty one, for code -1."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, values = column.array.codes, column.array.categories
    elif column.dtype == object and pd.api.types.infer_dtype(column) != "string":
        codes, values = np.arange(len(column)), column  # factorizing would take True for 1
    else:
        codes, values = pd.factorize(column)
        codes = codes.astype(np.int32)
    return codes, [*map(_field, values.tolist()), ""]


def _looked_up(codes: np.ndarray, fields: list[str]) -> Callable[[slice], list[str]]:
    table = np.array(fields, object)
    return lambda rows: table[codes[rows]].tolist()


def _float_fields(values: np.ndarray) -> Callable[[slice], list[str]]:
    def fields(rows: slice) -> list[str]:
        codes, distinct = pd.factorize(values[rows] + 0.0)  # adding zero turns -0 into 0
        return np.array([*map(_FLOAT_FORMAT.__mod__, distinct.tolist()), ""], object)[codes].tolist()

    return fields
