import pytest

from cdm_cli.data.cells import read_cells, read_labels
from cdm_cli.errors import InputError
from tests.data.exams import SCORES, Q


@pytest.fixture
def exam(read):
    return read(SCORES.replace("Ann", "007").replace("Cy", "=x"), Q).exam


@pytest.mark.parametrize(
    "text",
    [
        "examinee,item\n'=x,Q3\n007,Q1\n",
        "Held out\n\nItem;Score;Student\nq3;0;=x\n Q1 ;1;007\n",
        "=x\tQ3\n007\tQ1\n",
        '"examinee" "item"\n"1" "=x" "Q3"\n"2" "007" "Q1"\n',
    ],
)
def test_cells_come_in_the_order_of_the_file(exam, save, text):
    cells = read_cells(save(text), exam)
    assert (cells.examinee.tolist(), cells.item.tolist()) == ([2, 0], [2, 0])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "examinee,item\n7,Q1\nBo,Q9\n",
            r"(?s)row 2: there is no examinee '7'.*row 3: there is no item 'Q9'",
        ),
        ("examinee,item\n", "no cells"),
        ("a,b\nBo,Q1\n", "header examinee,item"),
    ],
)
def test_faulty_cells(exam, save, text, words):
    with pytest.raises(InputError, match=words):
        read_cells(save(text), exam)


def test_labels(exam, save):
    cells, slip = read_labels(save("examinee,item,slip\nBo,Q1,1\n007,Q3,false\nBo,Q1,1.0\n"), exam)
    assert (cells.examinee.tolist(), cells.item.tolist(), slip.tolist()) == ([1, 0], [0, 2], [True, False])


@pytest.mark.parametrize(
    ("row", "words"), [("Bo,Q2,2", "neither"), ("Bo,Q2,", "neither"), ("Bo,Q1,0", "contradicts")]
)
def test_faulty_labels(exam, save, row, words):
    with pytest.raises(InputError, match=f"row 3.*{words}"):
        read_labels(save(f"examinee,item,slip\nBo,Q1,1\n{row}\n"), exam)
