import re
import shlex
import shutil
from dataclasses import replace

import pytest

from cdm_cli.report.overview import losses
from cdm_cli.runs.report import load_results
from cdm_cli.runs.saved import open_run
from tests.support import DEMO, REPOSITORY, cdm


@pytest.mark.slow
def test_the_walkthrough_runs_as_printed_and_says_what_the_report_does(tmp_path):
    text = (REPOSITORY / "docs/walkthrough.md").read_text("utf-8")
    shutil.copytree(DEMO, tmp_path / "datasets/demo")
    for arguments in re.findall(r"^cdm (.*)", text, re.MULTILINE):
        cdm(*shlex.split(arguments), cwd=tmp_path)

    run = open_run(tmp_path / "outputs/my-exam")
    results = load_results(run)
    rows = (
        f"| {each.name} | {each.lost:.0%} | {each.items[0].name} {each.items[0].lost:.0%} |"
        for each in losses(results)
    )
    assert "\n".join(rows) in text
    lost, exam = 1 - results.exam.item_means(), results.exam
    assert lost[exam.q_matrix[:, 0]].min() > 1 / 3 and exam.items[lost.argmax()] == "Q22"
    without_q22 = replace(results, exam=exam.with_answers(exam.item != lost.argmax()))
    assert losses(without_q22)[-1].name == "Data handling"

    # The text quotes none of the model's figures, only conclusions that hold by a wide margin.
    assert run.record["converged"] and not results.indistinct.any()
    assert (results.proficiency["estimate"][:, 0] < 0.5).mean() > 0.5  # Fractions
    assert "A clear weakness: Geometry." in (run.folder / "handouts/003-S003.html").read_text("utf-8")
