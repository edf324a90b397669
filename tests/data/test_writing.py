import csv

import numpy as np
import pandas as pd
import pytest

from cdm_cli.data.reader import read_exam
from cdm_cli.data.writing import read_written, write_table

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "'=quoted", "''=twice", "＝1"]
TEXTS = [
    *FORMULAS,
    "007",
    "NA",
    "1e3",
    "true",
    "-5",
    "'plain",
    "a;=b",
    'say "hi", twice',
    "two\nlines",
    "Zoë",
]


@pytest.mark.parametrize("dtype", ["category", "str", object])
def test_text_stays_text_and_comes_back(tmp_path, dtype):
    frame = pd.DataFrame({"examinee": pd.Series(TEXTS, dtype=dtype), "=item": 1})
    write_table(frame, path := tmp_path / "table.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert [cell for cell in cells if cell[0] in "=+-@＝"] == ["-5"]
    back, exam = read_written(path, ["examinee"]), read_exam(path).exam
    assert (list(back.columns), back["examinee"].tolist()) == (["examinee", "=item"], TEXTS)
    assert (exam.items, list(exam.examinees)) == (("=item",), TEXTS)


def test_numbers_booleans_and_gaps(tmp_path):
    frame = pd.DataFrame(
        {
            "x": [-0.0, np.nan, -39902.123456],
            "n": [1, 2, 3],
            "ok": [True, False, True],
            "any": [True, None, 1],
        }
    )
    write_table(frame, path := tmp_path / "table.csv")
    assert path.read_bytes() == b"x,n,ok,any\n0,1,true,true\n,2,false,\n-39902.123456,3,true,1\n"
    pd.testing.assert_frame_equal(read_written(path, []).iloc[:, :3], frame.iloc[:, :3])


def test_excel_is_told_when_the_text_is_not_ascii(tmp_path):
    write_table(pd.DataFrame({"name": ["Zoë"]}), path := tmp_path / "table.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    assert pd.read_csv(path)["name"].tolist() == ["Zoë"]


def test_a_table_is_the_same_in_however_many_parts(tmp_path, monkeypatch):
    monkeypatch.setattr("cdm_cli.data.writing._CELLS_AT_ONCE", 7)
    frame = pd.DataFrame({"id": list("abcdefghij"), "p": np.random.default_rng(0).random(10)})
    for rows in (10, 0):
        write_table(frame[:rows], path := tmp_path / "table.csv")
        back = read_written(path, ["id"])
        assert back["id"].tolist() == frame["id"][:rows].tolist()
        np.testing.assert_allclose(back["p"].to_numpy(float), frame["p"][:rows], rtol=1e-11)
