import pytest

from tests.data.exams import SCORES, Q, marks


def test_a_refusal_lists_the_first_faults_of_every_kind(refused):
    rows = "a,x,2,3\nb,1,-1,6\n" + "".join(f"s{n},1,2,9\n" for n in range(20))
    message = refused("id,Q1,Q2,Q3\n" + rows, Q)
    for words in ("23 faulty", "'x' is not a number", "'-1' is below", "'6' is above", "and 15 more"):
        assert words in message


@pytest.mark.parametrize("text", ["inf", "1e99", "1_0", "1.2.3", "2 3", "#DIV/0!", "3-Jan", "50%", "TRUE"])
def test_what_is_no_plain_mark_is_refused(refused, text):
    assert text in refused(SCORES.replace("3.5", text), Q)


def test_a_fraction_among_marks_could_be_a_half(refused):
    assert "unlike" in refused("id,Q1,Q2,Q3\na,1,1/2,3\nb,1,2,3\n", Q)


def test_whole_columns_of_shares(read):
    assert marks(read("id,Q1,Q2,Q3\na,1,50%,4/5\nb,0,100 %,0/5\n", Q).exam) == [[1, 1, 4], [0, 2, 0]]
    assert marks(read("id,Q1,Q2,Q3\na,TRUE,True,false\n", Q).exam) == [[1, 2, 0]]
    assert marks(read("id,A,B\na,TRUE,FALSE\n").exam) == [[1, 0]]


def test_rounding_error_is_not_above_the_maximum(read):
    assert read("id,A (0.3 pts),B (2 pts)\na,0.30000000000000004,2\n").exam.score.tolist() == [1, 1]


def test_maxima_are_needed_unless_every_score_is_a_share(read, refused):
    assert read("id,A,B\na,1,0.5\n").exam.max_score.tolist() == [1, 1]
    assert "'A' and 'B'" in refused("id,A,B\na,1,2\n")
    assert read("id,A,B (4 pts)\na,1,2\n", max_score=3).exam.max_score.tolist() == [3, 4]
    assert read("id,A,B,C\na,0,2,\n", max_score="observed").exam.max_score.tolist() == [1, 2, 1]
    assert "maximum of 3" in refused("id,A\na,4\n", max_score=3)


def test_scaled(read, refused):
    text = "id,Q1,Q2,Q3\na,1,1,0.4\n"
    assert "data.scaled" in refused(text, Q)
    assert marks(read(text, Q, scaled=True).exam) == [[1, 2, 2]]
    assert marks(read(text, Q, scaled=False).exam) == [[1, 1, 0.4]]
    assert "data.scaled=false" in refused(SCORES, Q, scaled=True)


def test_one_item_in_shares_among_marks(read, refused):
    text = "id,Q1,Q2,Q3\na,1,2,0.6\nb,0,0,1\nc,1,2,0.5\nd,1,2,0\n"
    assert "'Q3' lie in 0..1" in refused(text, Q)
    assert marks(read(text, Q, scaled=False).exam)[0] == [1, 2, 0.6]
    assert "above 1 on 'Q3'" in " ".join(read(text.replace("0.6", "1"), Q).notes)


GAPS = {
    "wide": "id,Q1,Q2,Q3\n99,1,,ABS\nb,,,\nc,-,99.0,4\nd,abs,abs,\n",
    "long": "id,item,score\n99,Q1,1\n99,Q3,ABS\nb,Q1,\nc,Q1,-\nc,Q2,99.0\nc,Q3,4\nd,Q1,abs\n",
}


@pytest.mark.parametrize("layout", GAPS)
@pytest.mark.parametrize(("blank", "mark"), [("missing", None), ("zero", 0)])
def test_a_blank_may_score_zero_but_absence_and_declared_codes_never_do(read, layout, blank, mark):
    reading = read(GAPS[layout], Q, blank=blank, missing=[99, "abs"])
    assert reading.exam.examinees == ("99", "b", "c", "d")
    assert marks(reading.exam) == [[1, mark, None], [None] * 3, [mark, None, 4], [None] * 3]
    assert "2 cells are blank" in " ".join(reading.notes)


@pytest.mark.parametrize(
    ("settings", "result"),
    [
        ({"attempts": "first"}, [1, 2, 3]),
        ({"attempts": "last"}, [0, 2, 4]),
        ({"attempts": "best"}, [1, 2, 4]),
        ({"attempts": "last", "blank": "zero"}, [0, 0, 4]),
    ],
)
def test_attempts_are_chosen_item_by_item(read, settings, result):
    assert marks(read("id,Q1,Q2,Q3\na,1,2,3\na,0,,4\n", Q, **settings).exam) == [result]
