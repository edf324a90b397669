"""Opening a user's file: delimited text, or one sheet of a workbook."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from cdm_cli.data.limits import LIMITS, within_limit
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.table import Table, build_table
from cdm_cli.data.workbook import Role, read_workbook
from cdm_cli.errors import InputError, require

# Detectors that may choose among all encodings misread many small tables.
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252", "gb18030")
_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 10_000, 8  # at least this much shows the separator
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_SAVE_AGAIN = "Open it in a spreadsheet and save it as CSV or .xlsx."


def read_table(path: Path, settings: DataSettings, role: Role = "scores") -> Table:
    """The kind of file is told from its content, since exports often have the wrong extension."""
    try:
        within_limit(str(path), path.stat().st_size, "bytes")
        with path.open("rb") as file:
            content = file.read(LIMITS["bytes"] + 1)  # a pipe has no size
        within_limit(str(path), len(content), "bytes")
    except FileNotFoundError:
        raise InputError(f"There is no file {path}. Check its name and folder.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Give a CSV file or a workbook.") from error
    is_workbook = content.startswith(_WORKBOOK_SIGNATURES)
    table = (
        read_workbook(str(path), content, settings, role) if is_workbook else _decode(path, content, settings)
    )
    require(
        table.n_columns > 1 or len(re.findall(r"[,;\t]", table.text(table.n_rows - 1, 0))) < 2,
        f"{path} has each row in a single cell. Split them with a spreadsheet's Text to Columns.",
    )
    return table


def _decode(path: Path, content: bytes, settings: DataSettings) -> Table:
    encoding = _choose_encoding(path, content, settings.encoding)
    try:
        table = _read_text(str(path), io.TextIOWrapper(io.BytesIO(content), encoding, newline=""), settings)
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {encoding} text. Name its encoding with --encoding, or save it as CSV UTF-8."
        ) from error
    if settings.encoding or encoding.lower().startswith(("utf", "ascii")) or content.isascii():
        return table
    note = f"{path.name} was read as {encoding} text. If names look wrong, pass --encoding."
    return replace(table, notes=(note,))


def _choose_encoding(path: Path, content: bytes, named: str | None) -> str:
    """--encoding serves every file of a command, so it does not apply to those that are Unicode."""
    import chardet

    found = chardet.detect(content, include_encodings=_ENCODINGS, max_bytes=len(content) + 1)["encoding"]
    found = found if not named or str(found).lower().startswith("utf") else named
    require(found, f"{path} is neither text nor a workbook. {_SAVE_AGAIN} If it is text, pass --encoding.")
    return str(found)


def _read_text(name: str, text: io.TextIOWrapper, settings: DataSettings) -> Table:
    if text.read(1) != "\ufeff":
        text.seek(0)
    start = text.tell()
    lines = text.readlines(_SAMPLE_CHARACTERS) + [text.readline() for _ in range(_SAMPLE_LINES)]
    text.seek(start)
    require(
        not re.match(r"\s*(<(\?xml|!doctype|html|table)|[\[{]\s*[\[{\"])", "".join(lines[:3]), re.IGNORECASE),
        f"{name} holds HTML, XML or JSON, not a table of cells. {_SAVE_AGAIN}",
    )
    separator = _detect_separator(lines)
    form = f"{text.encoding} text, separated by {_SEPARATORS[separator]}"
    table = build_table(name, form, _rows(name, text, separator), settings.missing_codes)
    return replace(table, spaced=separator == " ")


def _detect_separator(lines: list[str]) -> str:
    lines = [line.rstrip("\r\n")[:_SAMPLE_CHARACTERS].replace("\0", "") for line in lines if line.strip()]
    # Names are full of spaces, so they are offered only where nothing else runs through the lines.
    usual = [mark for mark in ",;\t|" if 2 * sum(mark in line for line in lines) > len(lines)]
    offered = usual or list(_SEPARATORS)
    if len(offered) == 1 or not lines:
        return offered[0]
    import clevercsv

    dialect = clevercsv.Detector().detect("\n".join(lines), delimiters=offered)
    return dialect.delimiter if dialect and dialect.delimiter in offered else offered[0]


def _rows(name: str, text: io.TextIOWrapper, separator: str) -> Iterator[list[str]]:
    """Strict about quotes: one that is never closed would swallow the rows below it."""
    lines = (line.strip(" \r\n") + "\n" for line in text) if separator == " " else text
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(
            f"{name} has a stray quotation mark at or above line {reader.line_num} ({error}). "
            "Remove it, or put the whole cell in quotation marks."
        ) from error
