import pytest

from tests.data.exams import MARKS, Q, items, marks

ROWS = "Ann,Q1,1\nAnn,Q2,2\nAnn,Q3,3.5\nBo,Q3,5\nBo,Q1,0\nCy,Q1,1\nCy,Q2,0\nCy,Q3,0\n"
LONG = "examinee,item,score\n" + ROWS


def with_column(heading, value):
    header, *rows = LONG.splitlines()
    return "".join(
        f"{row},{heading if n < 0 else value(n, row)}\n" for n, row in enumerate([header, *rows], -1)
    )


@pytest.mark.parametrize(
    "text",
    [
        LONG,
        "id,item,resp\n" + ROWS,
        "Student Name,Question,Points\n" + ROWS,
        "Oppilas,Tehtävä,Pisteet\n" + ROWS,
        ROWS,
        "Term 2 test\n\n" + LONG + "\nEnd of the report\n",
        LONG + "Bo,Q2,NA\n",
        LONG.replace("Bo,Q3", "Bo, q3"),
        LONG + "Average,Q1,0.67\nAnn,Total,6.5\n",
        with_column("id", lambda n, row: n + 1).replace("examinee", "student"),
        with_column("points", lambda n, row: {"Q1": 1, "Q2": 2, "Q3": 5}[row.split(",")[1]]).replace(
            "score", "Points earned"
        ),
        with_column("rt", lambda n, row: n * 7),
        "".join(f"{n or ''},{row}\n" for n, row in enumerate(LONG.splitlines())),
    ],
)
def test_spellings(read, text):
    exam = read(text, Q).exam
    assert (exam.examinees, marks(exam)) == (("Ann", "Bo", "Cy"), MARKS)


def test_a_column_of_maxima(read, refused):
    text = with_column("max_score", lambda n, row: {"Q1": 1, "Q2": 2, "Q3": 5}[row.split(",")[1]])
    assert read(text).exam.max_score.tolist() == [1, 2, 5]
    assert "differs" in refused(text.replace("Cy,Q3,0,5", "Cy,Q3,0,4"))


def test_item_response_warehouse_holds_its_q_matrix(read, refused):
    text = "id,item,resp,Qmatrix__1,Qmatrix__2\n1,i10,1,1,1\n1,i2,0,0,1\n2,i10,NA,1,1\n2,i2,1,0,1\n"
    exam = read(text).exam
    assert (exam.items, marks(exam)) == (("i2", "i10"), [[0, 1], [1, None]])
    assert items(exam)["i2"] == (False, 1, {"Skill 2"})
    assert "differs" in refused(text.replace("2,i2,1,0,1", "2,i2,1,1,1"))


def test_a_bare_q_matrix_needs_a_clear_order(read, refused):
    bare = "1,0\n0,1\n1,1\n"
    exam = read("id,item,resp\na,Q3,1\na,Q1,0\na,Q2,1\n", bare).exam
    assert items(exam)["Q3"][2] == {"Skill 1", "Skill 2"}
    assert "no clear order" in refused("id,item,resp\na,sums,1\na,halves,0\na,proof,1\n", bare)


def test_items_on_one_side_only_are_noted_and_on_both_refused(read, refused):
    assert "Q4" in " ".join(read(LONG + "Ann,Q4,1\n", Q).notes)
    assert "Q4" in " ".join(read(LONG, Q + "Q4,1,1,0\n").notes)
    assert "same name" in refused(LONG.replace("Q2", "Q22"), Q)


@pytest.mark.parametrize(("attempts", "mark"), [("first", 3.5), ("last", 2), ("best", 4)])
def test_attempts(read, refused, attempts, mark):
    text = LONG + "Ann,Q3,4\nAnn,Q3,2\n"
    assert "row 4 and row 10" in refused(text, Q)
    assert marks(read(text, Q, attempts=attempts).exam) == [[1, 2, mark], *MARKS[1:]]


@pytest.mark.parametrize(
    "order",
    [
        ("attempt", 10, 9),
        ("timestamp", "2024-05-01 10:00", "2024-05-01 9:00"),
        ("date", "02.05.2024", "30.04.2024"),
        ("Started on", "2 May 2024 9:00 AM", "1 May 2024 10:00 AM"),
    ],
)
def test_attempts_follow_their_own_column(read, order):
    text = "id,item,score,{}\na,Q3,4,{}\na,Q3,2,{}\n".format(*order)
    assert marks(read(text, Q, attempts="first").exam) == [[None, None, 2]]


def test_dates_that_could_be_in_either_order_are_not_used(read):
    reading = read("id,item,score,date\na,Q3,4,1/2/2024\na,Q3,2,2/1/2024\n", Q, attempts="first")
    assert "order of the rows" in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (LONG.replace("3.5", "3,5"), "more cells"),
        ("student,item,points,correct\na,Q2,2,1\nb,Q2,2,0\n", "may be under 'correct'"),
        (LONG + "Cy,,1\n", "no item"),
        (LONG + ",Q2,1\n", "no identifier"),
        ("examinee,item,score\n", "no answers"),
        (with_column("resp", lambda n, row: 1), "one score column"),
    ],
)
def test_refusals(refused, text, words):
    assert words in refused(text, Q)
