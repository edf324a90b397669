"""Choosing one sheet of a workbook, and turning its cells into text."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any, Literal

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from cdm_cli.data.limits import within_limit
from cdm_cli.data.messages import listed, quoted
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.table import Table, build_table
from cdm_cli.data.words import SKILL_LIST_WORDS, fold
from cdm_cli.errors import InputError, require

Role = Literal["scores", "q_matrix", "cells"]

_NOUNS = {"scores": "scores", "q_matrix": "Q-matrix", "cells": "cells"}
_NO_SCORES_WORDS = SKILL_LIST_WORDS | {"q", "qmatrix", "blueprint", "skillmap", "q矩阵"}
_Q_SHEET_WORDS = _NO_SCORES_WORDS | {"items", "questions"}  # these may also hold the scores, item by item
_SHEET_FILE = re.compile(r"xl/worksheets/[^/]+\.xml")
_UNSAVED_FORMULA = re.compile(rb'(<c r="\w+")(?: s="\d+"| t="n")*><f[^>]*>[^<]*</f>(?:<v ?/>|<v></v>)?</c>')
_LAST_CELL = re.compile(rb'<dimension ref="[A-Z]+\d+:([A-Z]+)(\d+)"')


def read_workbook(name: str, content: bytes, settings: DataSettings, role: Role) -> Table:
    try:
        if content.startswith(b"PK"):
            _inspect_archive(name, content)
            content = _mark_unsaved_formulas(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet, others = _choose_sheet(name, book, settings, role)
        cells = _open(book, sheet).to_python(skip_empty_area=False, preserve_errors=True)
    except InputError:
        raise
    except (CalamineError, zipfile.BadZipFile, zlib.error, ValueError, RuntimeError, EOFError) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook: it is damaged, has a password or is another kind "
            "of file. Save it again as .xlsx or CSV."
        ) from error
    place = f"{name} (sheet {quoted(sheet)})" if others else name
    table = build_table(place, f"workbook, sheet {quoted(sheet)}", _as_text(cells), settings.missing_codes)
    note = f"Sheet {quoted(sheet)} was read for the {_NOUNS[role]}, and not {listed(others)}."
    return replace(table, notes=(note,) if others else ())


def _inspect_archive(name: str, content: bytes) -> None:
    """Refuse what would fill memory before any sheet is unpacked."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        within_limit(name, sum(member.file_size for member in archive.infolist()), "bytes when unpacked")
        for member in archive.namelist():
            if _SHEET_FILE.fullmatch(member):
                with archive.open(member) as sheet:
                    last = _LAST_CELL.search(sheet.read(4096))
                if last:
                    width = sum((letter - 64) * 26**place for place, letter in enumerate(last[1][::-1]))
                    within_limit(name, width * int(last[2]), "cells")


def _mark_unsaved_formulas(content: bytes) -> bytes:
    """Scripts save formulas without values. These would arrive blank, and pass for unanswered items."""
    as_text = rb'\1 t="inlineStr"><is><t>a formula with no saved value</t></is></c>'
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        sheets = set(filter(_SHEET_FILE.fullmatch, archive.namelist()))
        if not any(_UNSAVED_FORMULA.search(archive.read(sheet)) for sheet in sheets):
            return content
        with zipfile.ZipFile(marked := io.BytesIO(), "w") as copy:
            for member in dict.fromkeys(archive.namelist()):
                part = archive.read(member)
                copy.writestr(member, _UNSAVED_FORMULA.sub(as_text, part) if member in sheets else part)
    return marked.getvalue()


def _open(book: CalamineWorkbook, sheet: str) -> Any:
    return book.get_sheet_by_name(sheet, load_merged_cells=False)


def _choose_sheet(
    name: str, book: CalamineWorkbook, settings: DataSettings, role: Role
) -> tuple[str, list[str]]:
    """The sheet to read, and the others that could have been meant."""
    wanted = settings.q_sheet if role == "q_matrix" else settings.sheet
    option = "data.q_sheet=NAME" if role == "q_matrix" else "--sheet NAME"
    chosen = _find_sheet(book, wanted)
    if wanted is not None and (chosen or role != "cells"):
        require(
            chosen,
            f"{name} has no sheet {quoted(wanted)}. It has {listed(book.sheet_names, 20)}: "
            f"choose with {option}.",
        )
        return str(chosen), []
    shown = [
        sheet.name
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    ]
    if len(shown) == 1:
        return shown[0], []
    sheets = {sheet: _open(book, sheet) for sheet in shown}
    filled = [sheet for sheet in shown if sheets[sheet].start is not None]
    require(filled, f"{name} is empty: there are no answers or items in it.")
    candidates = [sheet for sheet in filled if sheets[sheet].width > 1 and sheets[sheet].height > 1] or filled
    if role == "q_matrix":
        candidates = _q_matrix_sheets(candidates, _find_sheet(book, settings.sheet), settings)
    else:
        candidates = [sheet for sheet in candidates if _holds_numbers(sheets[sheet])] or candidates
        q_sheet = _find_sheet(book, settings.q_sheet)
        q_words = _Q_SHEET_WORDS if settings.scores == settings.q_matrix else _NO_SCORES_WORDS
        candidates = [s for s in candidates if s != q_sheet and fold(s) not in q_words] or candidates
    require(
        len(candidates) == 1,
        f"{name} has several sheets that could hold the {_NOUNS[role]}: {listed(candidates, 20)}. "
        f"Choose one with {option}.",
    )
    return candidates[0], [sheet for sheet in filled if sheet != candidates[0]]


def _q_matrix_sheets(sheets: list[str], scores_sheet: str | None, settings: DataSettings) -> list[str]:
    """--sheet is for the scores, but serves a Q-matrix in another workbook that has a sheet of that name."""
    if settings.scores != settings.q_matrix and scores_sheet and scores_sheet == settings.sheet:
        return [scores_sheet]
    named = [sheet for sheet in sheets if fold(sheet) in _Q_SHEET_WORDS]
    return named or [sheet for sheet in sheets if sheet != scores_sheet] or sheets


def _find_sheet(book: CalamineWorkbook, wanted: str | None) -> str | None:
    """By name, or else by number from 1."""
    known = {str(number): sheet for number, sheet in enumerate(book.sheet_names, 1)}
    known |= {sheet.strip().casefold(): sheet for sheet in book.sheet_names}
    return None if wanted is None else known.get(wanted.strip().casefold())


def _holds_numbers(sheet: Any) -> bool:
    cells = (cell for row in sheet.to_python(nrows=100) for cell in row)
    return any(not isinstance(cell, str) or cell.strip().isdecimal() for cell in cells)


def _as_text(cells: list[list[Any]]) -> Iterator[list[str]]:
    for row in cells:
        yield [cell if type(cell) is str else _shown(cell) for cell in row]


def _shown(cell: Any) -> str:
    """As a spreadsheet shows it: 15 digits, and an error as its code, which is then refused as a score."""
    if isinstance(cell, float):
        return str(int(cell)) if cell.is_integer() else f"{cell:.15g}"
    return cell.value if isinstance(cell, CellError) else str(cell)
