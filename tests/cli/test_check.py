from pathlib import Path

import pytest

from cdm_cli.cli.check import check
from cdm_cli.data.reader import read_exam
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError
from tests.data.exams import INPUTS

TEMPLATE = Path("q-matrix-to-fill-in.csv")


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def settings(scores, q_matrix="q.csv"):
    return DataSettings(scores=str(INPUTS / scores), q_matrix=q_matrix and str(INPUTS / q_matrix))


def lines(path):
    return sorted(path.read_text(encoding="utf-8-sig").splitlines())


def test_shows_how_the_files_were_read_and_writes_nothing(capsys):
    check(settings("same/scores-extra-columns.csv"), None)
    shown = capsys.readouterr().out
    for words in ("30 examinees, 8 items, 3 skills, 238 answers", "'Student ID'", "'Total'", "data.blank"):
        assert words in shown
    assert list(Path().iterdir()) == []


def test_out_holds_the_scaled_answers_and_is_never_written_over():
    check(settings("scores.csv"), out := Path("new/read.csv"))
    assert lines(out) == lines(INPUTS / "expected.csv")
    with pytest.raises(InputError, match="exists already"):
        check(settings("runs/scores-two-booklets.csv"), out)
    assert lines(out) == lines(INPUTS / "expected.csv")


def test_a_refusal_leaves_no_file():
    with pytest.raises(InputError, match="Q7"):
        check(settings("refused/scores-above-maximum.csv"), Path("read.csv"))
    assert list(Path().iterdir()) == []


def test_the_q_matrix_to_fill_in_reads_back_and_is_then_left_alone():
    scores = "same/scores-maximum-in-header.csv"
    check(settings(scores, None), None)
    assert "Q7,,5,\n" in TEMPLATE.read_text()
    TEMPLATE.write_text(filled := TEMPLATE.read_text().replace(",\n", ",Algebra; Proof\n"))
    exam = read_exam(INPUTS / scores, TEMPLATE).exam
    assert (exam.skills, exam.n_items) == (("Algebra", "Proof"), 8)
    for _ in range(2):
        check(settings(scores, None), None)
    assert TEMPLATE.read_text() == filled
    assert len(list(Path().iterdir())) == 2


def test_it_is_given_even_where_maxima_are_unknown(capsys):
    with pytest.raises(InputError, match="max_score"):
        check(settings("scores.csv", None), None)
    assert "Q7,,,\n" in TEMPLATE.read_text()
    assert str(TEMPLATE) in capsys.readouterr().out
