import datetime

import openpyxl
import pytest

from cdm_cli.data import limits
from cdm_cli.data.reader import read_exam
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError
from tests.data.exams import MARKS, SCORES, Q, marks

SCORE_ROWS = [["student", "Q1", "Q2", "Q3"], [101, 1, 2, 3.5], [102, 0, None, 5], ["007", 1, 0, 0]]
Q_ROWS = [["item", "max_score", "A"], ["Q1", 1, 1], ["Q2", 2, 1], ["Q3", 5, 1]]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Zoë", "utf-8-sig"),
        ("Zoë", "utf-16"),
        ("Zoë", "utf-16-le"),
        ("Müller", "cp1252"),
        ("王小明", "gb18030"),
    ],
)
def test_usual_encodings_are_recognised(read, name, encoding):
    assert read(SCORES.replace("Bo", name).encode(encoding), Q).exam.examinees[1] == name


def test_an_accent_far_down_a_long_file_counts(read):
    text = "id,A\n" + "".join(f"student number {n},1\n" for n in range(12_000)) + "Zoë Müller,0\n"
    assert read(text.encode("cp1252")).exam.examinees[-1] == "Zoë Müller"


def test_other_encodings_can_be_named(read, refused):
    content = SCORES.replace("Bo", "Пётр").encode("cp1251")
    assert "--encoding" in " ".join(read(content, Q).notes)
    assert read(content, Q, encoding="cp1251").exam.examinees[1] == "Пётр"
    assert "is not utf-8 text" in refused(content, Q, encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1251"])
def test_a_named_encoding_leaves_a_unicode_file_alone(read, encoding):
    q = Q.replace("Add", "Сложение").encode(encoding)
    exam = read(SCORES.replace("Bo", "Пётр").encode("cp1251"), q, encoding="cp1251").exam
    assert (exam.examinees[1], exam.skills[0]) == ("Пётр", "Сложение")


def test_a_text_is_the_same_in_every_batch(read, monkeypatch):
    monkeypatch.setattr("cdm_cli.data.table._CELLS_AT_ONCE", 1)
    monkeypatch.setattr("cdm_cli.data.table._ROWS_AT_ONCE", 1)
    exam = read("id,item,resp\na,Q1,1\nb,Q1,0\na,Q3,4\nb,Q3,\n", Q).exam
    assert marks(exam) == [[1, None, 4], [0, None, None]]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "is empty"),
        (b",,\n\n", "is empty"),
        (b"%PDF-1.7\n\0\1\2\3" * 20, "neither text nor a workbook"),
        (b"PK\x03\x04 cut short", "cannot be opened"),
        (b"<html><table><tr><td>1</td></tr></table></html>", "HTML"),
    ],
)
def test_other_kinds_of_file(refused, content, words):
    assert words in refused(content)


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match="There is no file"):
        read_exam(tmp_path / "nothing.csv")


@pytest.fixture
def workbook(tmp_path):
    def workbook(**sheets):
        book = openpyxl.Workbook()
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        book.save(tmp_path / "marks.xlsx")
        return tmp_path / "marks.xlsx"

    return workbook


def test_the_only_sheet_of_scores_is_found(workbook, save):
    path = workbook(Notes=[["Marked by", "Ms Roe"], ["Term", "two"]], Results=SCORE_ROWS)
    exam = read_exam(path, save(Q)).exam
    assert (exam.examinees, marks(exam)) == (("101", "102", "007"), MARKS)


def test_several_sheets_of_scores_need_choosing(workbook, save):
    path, q = workbook(May=SCORE_ROWS[:2], June=SCORE_ROWS), save(Q)
    with pytest.raises(InputError, match=r"'May' and 'June'.*--sheet"):
        read_exam(path, q)
    for sheet in ("june", "3"):
        assert marks(read_exam(path, q, DataSettings(sheet=sheet)).exam) == MARKS
    with pytest.raises(InputError, match="no sheet 'July'"):
        read_exam(path, q, DataSettings(sheet="July"))


@pytest.mark.parametrize(
    ("name", "settings"), [("Skills", {}), ("Map", {"sheet": "Marks"}), ("Map", {"q_sheet": "Map"})]
)
def test_one_workbook_may_hold_both(workbook, name, settings):
    path = workbook(**{name: Q_ROWS, "Marks": SCORE_ROWS})
    assert marks(read_exam(path, path, DataSettings(**settings)).exam) == MARKS


@pytest.mark.parametrize(("cell", "shown"), [("#REF!", "#REF!"), (datetime.date(2024, 3, 5), "2024-03-05")])
def test_an_error_or_a_date_is_no_blank(workbook, save, cell, shown):
    with pytest.raises(InputError, match=f"row 5, column D.*{shown}"):
        read_exam(workbook(Marks=[*SCORE_ROWS, ["Di", 1, 2, cell]]), save(Q))


def test_a_formula_without_a_value_is_no_blank(workbook, save):
    totals = [[*row, "=SUM(B2:D2)" if n else "Total"] for n, row in enumerate(SCORE_ROWS)]
    assert marks(read_exam(workbook(Marks=totals), save(Q)).exam) == MARKS
    with pytest.raises(InputError, match=r"row 5, column D.*no saved value"):
        read_exam(workbook(Marks=[*SCORE_ROWS, ["Di", 1, 2, "=1+2"]]), save(Q))


@pytest.mark.parametrize("what", ["bytes when unpacked", "cells"])
def test_a_workbook_past_a_limit_is_not_opened(workbook, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 10)
    monkeypatch.setattr("cdm_cli.data.workbook.CalamineWorkbook", None)
    with pytest.raises(InputError, match=what):
        read_exam(workbook(Marks=SCORE_ROWS))
