import csv

import numpy as np
import pytest

from cdm_cli.data import limits
from cdm_cli.data.reader import read_exam, read_new_examinees
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError
from tests.data.exams import INPUTS, MARKS, SCORES, Q, answers, items, marks


def read_sample(name, **settings):
    path = next(INPUTS.glob(f"{name}.*"))
    pair = (INPUTS / "scores.csv", path) if path.name.startswith("q") else (path, INPUTS / "q.csv")
    return read_exam(*pair, DataSettings(**settings))


def expected():
    with (INPUTS / "expected.csv").open(encoding="utf-8") as file:
        return {(row["examinee"], row["item"]): float(row["score"]) for row in csv.DictReader(file)}


@pytest.mark.parametrize("name", ["scores", *sorted(f"same/{p.stem}" for p in (INPUTS / "same").iterdir())])
def test_every_way_of_saving_the_sample_gives_the_same_exam(name):
    exam = read_sample(name).exam
    assert answers(exam) == expected()
    assert items(exam) == items(read_sample("scores").exam)
    assert items(exam)["Q7"] == (True, 5, {"Fractions", "Équations"})


@pytest.mark.parametrize(
    ("name", "words"),
    {
        "scores-above-maximum": ["s12", "Q7", "50", "row 13"],
        "scores-negative-code": ["s12", "Q7", "-9", "data.missing"],
        "scores-text-in-a-cell": ["s12", "Q7", "Requires grading"],
        "scores-examinee-twice": ["s12", "data.attempts"],
        "scores-item-column-lacking": ["Q7"],
        "scores-header-only": ["no answers"],
        "q-item-without-skill": ["Q7"],
        "scores-already-scaled": ["data.scaled"],
        "q-no-maximum": ["Q7", "max_score"],
    }.items(),
)
def test_refused_samples_name_the_cause(name, words):
    with pytest.raises(InputError) as error:
        read_sample(f"refused/{name}")
    assert [word for word in words if word not in str(error.value)] == []


def test_the_remedies_work():
    assert answers(read_sample("refused/scores-already-scaled", scaled=True).exam) == expected()
    assert ("s12", "Q7") not in answers(read_sample("refused/scores-negative-code", missing=-9).exam)
    assert read_sample("refused/scores-examinee-twice", attempts="best").exam.n_examinees == 29
    assert items(read_sample("refused/q-no-maximum", max_score="observed").exam)["Q8"][1] == 7


def test_whatever_has_no_answers_keeps_its_place_and_is_named():
    for name, word in [
        ("scores-absent-examinee", "absent-1"),
        ("scores-item-nobody-answered", "Q2"),
        ("q-skill-no-item-uses", "Statistics"),
    ]:
        reading = read_sample(f"runs/{name}")
        assert word in reading.exam.examinees + reading.exam.items + reading.exam.skills
        assert word in " ".join(reading.notes)


def test_notes_count_blanks_and_list_what_was_left_out():
    notes = " ".join(read_sample("same/scores-dashes-and-average-row").notes)
    for words in ("2 cells are blank", "data.blank", "Overall average", "Grade/22.00"):
        assert words in notes
    assert "2 cells are blank" in " ".join(read_sample("same/scores-long").notes)


@pytest.mark.parametrize("what", ["bytes", "cells", "examinees", "items", "skills"])
def test_input_past_a_limit_is_refused(refused, monkeypatch, what):
    monkeypatch.setitem(limits.LIMITS, what, 1)
    assert f"{what}, and the limit is 1." in refused(SCORES, Q)


class TestNewExaminees:
    @pytest.fixture
    def new(self, read, save):
        known = read(SCORES, Q).exam

        def new(text, **settings):
            exam = read_new_examinees(save(text, "new.csv"), known, DataSettings(**settings)).exam
            assert (exam.items, exam.skills, items(exam)) == (known.items, known.skills, items(known))
            return dict(zip(exam.examinees, marks(exam), strict=True))

        return new

    @pytest.mark.parametrize(
        ("text", "result"),
        [
            ("student,q3,Q1\nDi,4,1\n", {"Di": [1, None, 4]}),
            ("student,Q3\nDi,4\n", {"Di": [None, None, 4]}),
            ("code,Q3\n17,4\n", {"17": [None, None, 4]}),
            ("Q3\n4\n", {"1": [None, None, 4]}),
            ("who,Q1,Q2,Q3,Q9\n007,1,2,3,9\n", {"007": [1, 2, 3]}),
            ("student,Q1,Q2,Q3\nDi,,,\n", {"Di": [None, None, None]}),
            ("student,Q1,Q2,Q3\nDi,0,0,0\n", {"Di": [0, 0, 0]}),
            ("student,Q1,Q2,Q3\nMax,1,2,5\n", {"Max": [1, 2, 5]}),
            ("student,Q1,Q2,Q3\nDi,1,0,0\n", {"Di": [1, 0, 0]}),
            ("examinee,item,score\nDi,Q2,2\n", {"Di": [None, 2, None]}),
            ("1,2,3\n", {"1": [1, 2, 3]}),
            ("Di,1,2,3\n", {"Di": [1, 2, 3]}),
        ],
    )
    def test_any_subset_in_any_order(self, new, text, result):
        assert new(text) == result

    def test_only_blanks_in_the_file_score_zero(self, new):
        assert new("student,Q2,Q3\nDi,,4\n", blank="zero") == {"Di": [None, 0, 4]}

    @pytest.mark.parametrize(
        ("text", "words"),
        [
            ("student,A,B\nDi,1,2\n", "no column"),
            ("student,Q3 (10 pts)\nDi,4\n", "disagree"),
            ("student,Q2\nDi,1.5\n", "objective"),
            ("student,Q3\nDi,0.8\n", "data.scaled"),
        ],
    )
    def test_what_does_not_fit_the_run_is_refused(self, new, text, words):
        with pytest.raises(InputError, match=words):
            new(text)

    def test_the_runs_id_column_never_takes_an_item(self, new):
        with pytest.raises(InputError, match=r"data\.id_column points at 'Q1'"):
            new("student,Q1,Q3\nDi,1,4\n", id_column=2)

    def test_numbered_items(self, read, save):
        known = read("1,0,1,1\n0,0,1,0\n").exam
        for text, result in [("id,4,2\nDi,1,0\n", [None, 0, None, 1]), ("1,1,0,0\n", [1, 1, 0, 0])]:
            assert marks(read_new_examinees(save(text), known).exam) == [result]


class TestFolders:
    @pytest.fixture
    def math(self, save):
        save("1\t0.5\t0\n0\t1\t0.25\n", "data.txt")
        save("1\t0\n0\t1\n1\t1\n", "q.txt")
        save("No.\tSkill Names\n1\tSet,\n2\tPlane vector.", "qnames.txt")
        return save("No.\tType\tFull Score\n1\tObj\t4\n2\tSub\t6\n3\tSub\t12\n", "problemdesc.txt").parent

    def test_math2015_by_its_folder_or_its_files(self, math, save):
        exams = [read_exam(math).exam, read_exam(math / "data.txt").exam]
        save("4\t3\t0\n0\t6\t3\n", "rawdata.txt")
        exams += [read_exam(math).exam, read_exam(math / "rawdata.txt", math / "q.txt").exam]
        for exam in exams:
            assert marks(exam) == [[4, 3, 0], [0, 6, 3]]
            assert items(exam)["3"] == (True, 12, {"Set", "Plane vector"})

    def test_edudata_by_its_folder_or_one_file(self, save):
        save('item_id,knowledge_code\n7,"[10, 2]"\n3,[2]\n7,"[2, 2, 10]"\n', "item.csv")
        save("user_id,item_id,score\n5,7,1\n6,3,0\n", "train.csv")
        folder = save("user_id,item_id,score\n5,3,1.0\n", "test.csv").parent
        exam = read_exam(folder).exam
        assert answers(exam) == {("5", "7"): 1, ("6", "3"): 0, ("5", "3"): 1}
        assert exam.skills == ("2", "10")
        assert exam.q_matrix.tolist() == [[True, True], [True, False]]
        assert answers(read_exam(folder / "test.csv").exam) == {("5", "3"): 1}
        save("user_id,item_id,score\n5,3,1\n6,7,x\n", "test.csv")
        with pytest.raises(InputError, match=r"row 3 of .*test\.csv"):
            read_exam(folder)

    def test_another_folder_is_refused(self, tmp_path):
        with pytest.raises(InputError, match="is a folder"):
            read_exam(tmp_path)


@pytest.mark.parametrize(
    ("examinees", "n_items", "skills"), [(1, 3, 2), (5, 1, 1), (5, 1500, 3), (9, 130, 123)]
)
@pytest.mark.parametrize("bare", [False, True])
def test_odd_shapes(read, examinees, n_items, skills, bare):
    scores = np.random.default_rng(0).integers(0, 2, (examinees, n_items))
    q = np.eye(skills, dtype=int)[np.arange(n_items) % skills]

    def text(matrix, corner, row, column):
        lines = [[corner, *(f"{column}{c}" for c in range(matrix.shape[1]))]]
        lines += [[f"{row}{r}", *map(str, cells)] for r, cells in enumerate(matrix)]
        return "".join(",".join(line[bare:]) + "\n" for line in lines[bare:])

    exam = read(text(scores, "student", "s", "Q"), text(q, "item", "Q", "K")).exam
    assert marks(exam) == scores.tolist()
    assert (exam.q_matrix == q).all()


def test_paths_with_any_characters(save):
    exam = read_exam(save(SCORES, "成绩 (1), a=é.csv"), save(Q, "q [2].txt")).exam
    assert marks(exam) == MARKS
