import json
import re
import shutil
from html import unescape

import pandas as pd
import pytest

from cdm_cli.cli.report import run_report
from cdm_cli.errors import InputError
from cdm_cli.models import MODELS
from cdm_cli.models.contract import DetectsSlips, Runtime
from cdm_cli.report.verdicts import Verdict
from cdm_cli.runs.report import write_handout
from cdm_cli.runs.saved import open_run
from cdm_cli.runs.tables import slip_table
from cdm_cli.runs.train import train
from tests.support import INPUTS, cdm, settings

ODD_INPUTS = sorted(path.name for path in (INPUTS / "runs").iterdir())


def trained(out, model="dina", scores="scores.csv", q_matrix="q.csv", **keys):
    return train(settings(model, INPUTS / scores, q_matrix and INPUTS / q_matrix, report=True, **keys), out)


def page_of(folder):
    """The page's words, and the data that its script draws from."""
    html = (folder / "report.html").read_text("utf-8")
    data = json.loads(re.search(r'id="data">(.*?)</script>', html)[1])
    return " ".join(re.search(r"<main>(.*)</main>", html, re.DOTALL)[1].split()), data


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return trained(tmp_path_factory.mktemp("report") / "run", scores="runs/scores-markup-in-ids.csv")


@pytest.fixture
def run(original, tmp_path):
    return shutil.copytree(original, tmp_path / "run")


@pytest.mark.parametrize("model", MODELS)
def test_each_model_shows_the_parts_that_it_has(model, tmp_path):
    run = open_run(trained(tmp_path, model, "runs/scores-absent-examinee.csv", train_ratio=0.8))
    words, data = page_of(tmp_path)
    test_rmse = json.loads((tmp_path / "metrics.json").read_text())["test"]["rmse"]
    assert f"{test_rmse:.4f}" in words and "Item mean, held out" in words and "Calibration" in words
    assert ("Who needs help" in words) == run.has("proficiency.csv")
    assert ("Slip and guess by type" in words) == ("slip" in run.table("items.csv"))
    assert ("Traces" in words) == ("rhat_max" in run.record)
    assert ("did not converge, so" in words) != run.record["converged"]
    assert not re.search(r"\b(nan|None)\b", re.sub(r'src="[^"]*"', "", words))
    examinees = {each["name"]: each for each in data["examinees"]}
    assert examinees["absent-1"]["score"] is None
    assert all(each == [None, None, None, Verdict.NO_EVIDENCE] for each in examinees["absent-1"]["skills"])
    check_examinees(run, examinees)
    check_items(run, words)
    if run.has("proficiency.csv"):
        check_skills(run, examinees, data["frame"])
    if isinstance(run.model, DetectsSlips):
        check_slips(run, data)


def percent(share):
    return None if pd.isna(share) else round(100 * share)


def check_examinees(run, examinees):
    answers = run.table("predictions.csv").query("split == 'train'")
    answers = answers.merge(run.table("items.csv")[["item", "max_score"]])
    marks = answers.assign(won=answers["observed"] * answers["max_score"]).groupby("examinee")
    share = marks["won"].sum() / marks["max_score"].sum()
    for row in run.table("examinees.csv").itertuples():
        shown = examinees[row.examinee]
        assert shown["n_answers"] == row.n_answers
        if row.n_answers:
            assert shown["score"] == pytest.approx(100 * share[row.examinee], abs=0.5001)
            assert shown.get("ability") == (round(row.ability, 2) if hasattr(row, "ability") else None)


def check_items(run, words):
    table = re.search(r'id="item-table">(.*?)</table>', words)[1]
    headings, *rows = (
        re.findall(r"<t[hd]\b[^>]*>(?:<button>)?([^<]*)", row) for row in table.split("<tr>")[1:]
    )
    shown, items = pd.DataFrame(rows, columns=headings), run.table("items.csv")
    assert shown["Item"].str.strip().tolist() == items["item"].tolist()
    columns = {"Marks won": "mean_score", "Out of": "max_score", "Answers": "n_answers"}
    columns |= {"Agreement": "rest_correlation"}
    columns |= {
        name.title(): name for name in ("slip", "guess", "difficulty", "discrimination") if name in items
    }
    for heading, column in columns.items():
        cells = shown[heading].str.replace("−", "-").replace("–", "nan")
        values = [float(cell[:-1]) / 100 if cell.endswith("%") else float(cell) for cell in cells]
        assert values == pytest.approx(items[column].tolist(), abs=0.005001, nan_ok=True), heading


def check_skills(run, examinees, frame):
    assert frame["average"] == list(map(percent, run.table("skills.csv")["mean_estimate"]))
    for row in run.table("proficiency.csv").itertuples():
        *shown, _ = examinees[row.examinee]["skills"][frame["skills"].index(row.skill)]
        unknown = row.n_answers == 0 or getattr(row, "cannot_tell", False)
        assert shown == [None if unknown else percent(each) for each in (row.estimate, row.lower, row.upper)]


def check_slips(run, data):
    """A handout is worked out from one examinee alone, and must still say what the page says."""
    detected = slip_table(run.evidence, run.model.slips(run.evidence, "posterior", Runtime()))
    detected = detected.set_index(["examinee", "item"])
    for examinee in data["examinees"]:
        for part, column in (("slips", "p_slip"), ("guesses", "p_guess")):
            for line in (data["lines"][number] for number in examinee["lines"].get(part, [])):
                if found := re.match(r"(\w+):.*\((\d+)% likely", line):
                    assert int(found[2]) == min(99, percent(detected[column][examinee["name"], found[1]]))
    wordiest = max(data["examinees"], key=lambda each: sum(map(len, each["lines"].values())))
    handout = write_handout(run, wordiest["name"], Runtime()).read_text("utf-8")
    on_page = [data["lines"][number] for part in wordiest["lines"].values() for number in part]
    assert sorted(map(unescape, re.findall("<li>(.*?)</li>", handout))) == sorted(on_page)


@pytest.mark.parametrize("name", ODD_INPUTS)
def test_odd_exams_get_a_page_and_handouts(name, tmp_path):
    trained(tmp_path, **{"q_matrix" if name.startswith("q-") else "scores": f"runs/{name}"})
    run_report(tmp_path, None, True, None)
    words, data = page_of(tmp_path)
    assert len(list((tmp_path / "handouts").iterdir())) == len(data["examinees"]) >= 30
    assert data["frame"]["skills"] == ["Fractions", "Équations", "Geometry"]
    expected = {
        "q-skill-no-item-uses.csv": r"Not measured[^.]*Statistics",
        "scores-item-everyone-got-right.csv": r"Q1\.</b> Everyone got the same score, which tells nothing",
        "scores-item-nobody-answered.csv": r"Q2\.</b> Nobody answered",
        "scores-absent-examinee.csv": "without answers is shown as “no evidence”",
        "scores-unused-marks.csv": r">Q7</th>(?:(?!</tr>).)*<td>5</td> <td>30</td>",
        "scores-two-booklets.csv": "data.blank",
    }
    assert re.search(expected.get(name, "do not measure growth"), words)


def test_an_exam_without_skills_lists_its_hardest_items(tmp_path):
    scores = pd.read_csv(INPUTS / "scores.csv", dtype=str, keep_default_na=False).iloc[:, :4]
    scores.to_csv(tmp_path / "scores.csv", index=False)
    words, data = page_of(trained(tmp_path / "run", "irt", tmp_path / "scores.csv", None))
    assert "lost on the hardest items" in words and "Ability" in words
    assert data["examinees"][0]["ability"] is not None


def test_the_page_is_rebuilt_as_it_was_and_tells_of_no_folder(run):
    before = (run / "report.html").read_bytes()
    (run / "report.html").write_text("damaged")
    run_report(run, None, False, None)
    assert (run / "report.html").read_bytes() == before
    assert str(INPUTS).encode() not in before


def test_a_handout_names_nobody_else(run, tmp_path):
    run_report(run, None, True, tmp_path / "all")
    result = cdm("report", run, "--examinee", "<b>bold</b>", "--out", "one.html", cwd=tmp_path)
    handout = (tmp_path / "one.html").read_text("utf-8")
    assert "one.html" in result.stdout
    assert handout == (tmp_path / "all/07-b-bold-b.html").read_text("utf-8")
    assert "&lt;b&gt;bold&lt;/b&gt;" in handout and "<b>bold" not in handout and "<script" not in handout
    assert [name for name in open_run(run).exam.examinees if name in handout] == []
    assert ".csv" not in handout


def test_one_new_examinee_gets_a_report_without_the_training_run(run, tmp_path):
    header, first, *_ = (INPUTS / "scores.csv").read_text("utf-8").splitlines()
    (tmp_path / "new.csv").write_text(f"{header}\n{first.replace('007', '王小明')}\n", "utf-8")
    cdm("predict", run, "--scores", "new.csv", "--out", "new", cwd=tmp_path)
    _, training = page_of(run)
    shutil.rmtree(run)
    run_report(tmp_path / "new", None, False, None)
    run_report(tmp_path / "new", "王小明", False, None)
    words, data = page_of(tmp_path / "new")
    assert "The model was trained on scores-markup-in-ids.csv (30 examinees)" in words
    assert data["frame"] == training["frame"] | {"average_name": "Earlier class's average"}
    assert [each["skills"] for each in data["examinees"]] == [training["examinees"][0]["skills"]]
    assert "Earlier class" in (tmp_path / "new/handouts/1-王小明.html").read_text("utf-8")


def test_predicting_a_runs_own_examinees_keeps_them_the_class(run, tmp_path):
    cdm("predict", run, "--out", "own", cwd=tmp_path)
    run_report(tmp_path / "own", None, False, None)
    assert page_of(tmp_path / "own")[1] == page_of(run)[1]


@pytest.mark.parametrize(
    ("examinee", "handouts", "out", "message"),
    [
        (None, False, "items.csv", "already exists"),
        ("007", False, "report.html", "already exists"),
        (None, False, ".", "is a folder"),
        (None, True, "items.csv", "not a folder"),
        (None, True, "mine", "already exists"),
        ("Zoe-3", False, "x.html", "Did you mean 'Zoë-3'"),
        ("007", True, "x.html", "not both"),
    ],
)
def test_a_refusal_changes_no_file(run, examinee, handouts, out, message):
    def files():
        return {path: path.read_bytes() for path in run.rglob("*") if path.is_file()}

    (run / "mine").mkdir()
    (run / "mine/30-s30.html").write_text("with the teacher's own comments")
    before = files()
    with pytest.raises(InputError, match=message):
        run_report(run, examinee, handouts, run / out)
    assert files() == before


def test_handouts_can_be_asked_for_twice(run):
    run_report(run, "007", False, None)
    run_report(run, None, True, None)
    assert len(list((run / "handouts").iterdir())) == 30
