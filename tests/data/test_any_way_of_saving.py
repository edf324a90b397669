"""Any exam, saved in any supported way, reads back the same. Each seed is one exam and one way."""

import csv
import io
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

from cdm_cli.data.reader import read_exam
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError
from cdm_cli.exam import Exam
from tests.data.exams import INPUTS, answers, items

NAMES = [
    "007",
    "NA",
    "1e3",
    "Zoë",
    "O'Neil",
    "Lee, Ann",
    'Bo "B" Li',
    "=1+1",
    "a;b",
    "José García",
    "3.0",
    "null",
]
SKILLS = ["Fractions", "Équations", "Data handling", "Area & volume", "Proof", "3D shapes"]
ITEM_NAMES = ["Q{}", "Item {}", "{}", "{}a", "Aufgabe {}", "1.{}"]
MAXIMA_IN_HEADERS = ["{} ({:g} pts)", "{} /{:.2f}", "{} (max {:g})", "{} [{:g}]"]


def pick(rng, options):
    return options[rng.integers(len(options))]


def random_exam(rng):
    n_examinees, n_items, n_skills = rng.integers(2, 25), rng.integers(1, 12), rng.integers(1, 6)
    maxima = rng.choice([1, 2, 5, 8], n_items).astype(float)
    halves = rng.integers(0, 2 * maxima + 1, (n_examinees, n_items)) / (2 * maxima)
    scores = np.where(rng.random(n_items) < 0.5, halves, halves.round())
    scores[rng.random(scores.shape) < pick(rng, [0, 0.1, 0.5])] = np.nan
    scores[rng.integers(n_examinees)] = 1  # so that the marks cannot pass for shares
    q_matrix = rng.random((n_items, n_skills)) < 0.3
    q_matrix[np.arange(n_items), rng.integers(0, n_skills, n_items)] = True
    names = rng.permutation([*NAMES, *(f"s{n}" for n in range(20))])[:n_examinees].tolist()
    pattern = pick(rng, ITEM_NAMES)
    return replace(
        Exam.from_matrix(scores, q_matrix, max_score=maxima),
        examinees=tuple(names if rng.random() < 0.7 else map(str, rng.permutation(n_examinees) + 1)),
        items=tuple(pattern.format(n + 1) for n in range(n_items)),
        skills=tuple(rng.permutation(SKILLS)[:n_skills].tolist()),
    )


def score_rows(exam, rng, maxima_in):
    marks = exam.to_matrix() * exam.max_score
    if maxima_in == "q" and rng.random() < 0.4:
        cells = zip(exam.examinee, exam.item, strict=True)
        rows = [[exam.examinees[j], exam.items[i], marks[j, i]] for j, i in cells]
        header = pick(rng, ["examinee item score", "user_id item_id score", "id item resp"]).split()
        return [header, *(rows[at] for at in rng.permutation(len(rows)))]
    order, blank = rng.permutation(exam.n_items), pick(rng, ["", "-", "NA"])
    names = [pick(rng, [str, str.upper, " {} ".format])(exam.items[i]) for i in order]
    if maxima_in == "header":
        pattern = pick(rng, MAXIMA_IN_HEADERS)
        names = [pattern.format(name, exam.max_score[i]) for name, i in zip(names, order, strict=True)]
    rows = [[pick(rng, ["student", "Student ID", "id", "Name"]), *names]]
    if maxima_in == "row":
        rows.append(["Points Possible", *exam.max_score[order]])
    for name, row in zip(exam.examinees, marks[:, order], strict=True):
        rows.append([name, *(blank if np.isnan(mark) else mark for mark in row)])
    if rng.random() < 0.3:
        rows.append(["Class average", *np.nanmean(marks[:, order], axis=0).round(2)])
    if rng.random() < 0.3:
        totals = [
            "Total",
            *(float(np.nansum([x for x in row if not isinstance(x, str)])) for row in rows[1:]),
        ]
        rows = [["7B" if at else "Class", *row, totals[at]] for at, row in enumerate(rows)]
    return rows


def q_rows(exam, rng, maxima_in):
    form, separator = pick(rng, [(1.0, 0.0), ("x", ""), None]), pick(rng, ["; ", ", ", "|"])
    rows = [[pick(rng, ["item", "Question"]), "max_score", *(exam.skills if form else ["skills"])]]
    for i in rng.permutation(exam.n_items):
        needs = [skill for skill, needed in zip(exam.skills, exam.q_matrix[i], strict=True) if needed]
        skills = [form[skill not in needs] for skill in exam.skills] if form else [separator.join(needs)]
        rows.append([exam.items[i], exam.max_score[i], *skills])
    return rows if maxima_in == "q" else [[row[0], *row[2:]] for row in rows]


def write(rows, rng, path):
    if rng.random() < 0.3:
        padding = [""] * (len(rows[0]) - 1) * int(rng.integers(2))
        rows = [["Term 2 test", *padding], padding, *rows, padding]
    if rng.random() < 0.1:
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        for cell in (cell for row in book.active for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
        book.save(path)
        return path
    separator, mark = pick(rng, [",.", ";,", ";.", "\t.", "\t,", ",,", "|."])
    number, text = pick(rng, ["{:g}", "{:.2f}"]), io.StringIO()
    csv.writer(
        text,
        delimiter=separator,
        lineterminator=pick(rng, ["\n", "\r\n"]),
        quoting=pick(rng, [csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows(
        [x if isinstance(x, str) else number.format(x).replace(".", mark) for x in row] for row in rows
    )
    path.write_bytes(text.getvalue().encode(pick(rng, ["utf-8", "utf-8-sig", "utf-16", "cp1252"])))
    return path


def round_trip(seed, folder):
    rng = np.random.default_rng(seed)
    exam, maxima_in = random_exam(rng), pick(rng, ["q", "q", "header", "row"])
    scores = write(score_rows(exam, rng, maxima_in), rng, folder / "scores")
    read = read_exam(scores, write(q_rows(exam, rng, maxima_in), rng, folder / "q")).exam
    assert answers(read) == answers(exam), seed
    assert items(read) == items(exam), seed


def damaged_sample(seed, folder):
    """Whatever happens to a file, it is read or refused, and nothing else."""
    rng = np.random.default_rng(seed)
    source = pick(rng, sorted(path for path in INPUTS.glob("same/*")))
    content = bytearray(source.read_bytes())
    for _ in range(rng.integers(1, 6)):
        at = rng.integers(len(content) + 1) // pick(rng, [1, 1, 10])
        content[at : at + pick(rng, [0, 1, 5, 40, 5000])] = pick(
            rng, [b"", b",", b'"', b"\n", b";", b"x", b"9", b" "]
        )
    (path := folder / "damaged").write_bytes(content)
    pair = (
        (INPUTS / "scores.csv", path)
        if source.name[0] == "q"
        else (path, pick(rng, [INPUTS / "q.csv", None]))
    )
    try:
        exam = read_exam(*pair, DataSettings(max_score=pick(rng, [None, "observed"]))).exam
    except InputError:
        return
    assert ((exam.score >= 0) & (exam.score <= 1)).all(), seed


@pytest.mark.parametrize("check", [round_trip, damaged_sample])
@pytest.mark.parametrize("seeds", [range(60), pytest.param(range(60, 1000), marks=pytest.mark.slow)])
def test_seeds(check, seeds, tmp_path):
    for seed in seeds:
        check(seed, tmp_path)
