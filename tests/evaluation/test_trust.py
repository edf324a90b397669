from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from cdm_cli.evaluation.item_checks import check_model_fit
from cdm_cli.evaluation.trust import assess
from cdm_cli.exam import Exam
from cdm_cli.models.contract import Runtime

DIFFICULTY = np.linspace(-1, 1, 20)


def answers(count, rng):
    ability = rng.normal(size=(count, 1))
    return (rng.random((count, 20)) < expit(1.5 * ability - DIFFICULTY)).astype(float), ability[:, 0]


class TrueModel:
    def replicate(self, design, rng):
        return answers(design.n_examinees, rng)[0][design.cells]


def checked(scores):
    exam = Exam.from_matrix(scores)
    return assess(exam, {}, {}, check_model_fit(TrueModel(), exam, np.random.default_rng(0), Runtime()))


def test_exams_from_the_model_are_seldom_flagged():
    trusts = [checked(answers(100, np.random.default_rng(seed))[0]) for seed in range(40)]
    assert sum(any(trust.item_columns["flag"]) for trust in trusts) <= 5  # 2 are expected
    observed, by_chance = np.mean([list(trust.figures.values()) for trust in trusts], axis=0)
    assert observed == pytest.approx(by_chance, rel=0.1)


def test_planted_faults_are_named():
    scores, ability = answers(1000, np.random.default_rng(1))
    scores[:, 2] = 1 - scores[:, 2]
    scores[:, 10] = ability > 0
    trust = checked(scores)
    assert {item: flag for item, flag in enumerate(trust.item_columns["flag"]) if flag} == {
        2: "reversed",
        10: "misfit",
    }
    assert "item '3': check the answer key" in " ".join(trust.findings)

    population = np.corrcoef(answers(200_000, np.random.default_rng(2))[0].T)
    residuals = (np.corrcoef(scores.T) - population)[np.triu_indices(20, 1)]
    assert trust.figures["srmsr"] == pytest.approx(np.sqrt(np.mean(residuals**2)), abs=0.003)


def test_a_wrong_key_usually_shows_in_a_class_of_30_and_a_sound_one_hardly_ever():
    flagged = []
    for seed in range(100):
        scores = answers(30, np.random.default_rng(seed))[0]
        scores[:, 10] = 1 - scores[:, 10]
        flagged.append(assess(Exam.from_matrix(scores), {}, {}, None).item_columns["flag"] == "reversed")
    rate = np.mean(flagged, axis=0)
    assert rate[10] > 0.7 and np.delete(rate, 10).mean() < 0.005


def test_the_findings_name_what_the_exam_cannot_show():
    q_matrix = np.array([[1, 1, 0, 0], [0, 0, 1, 0]])
    exam = replace(Exam.from_matrix(np.eye(2), q_matrix), skills=("A", "B", "C", "D"))
    proficiency = {"estimate": np.zeros((2, 4))}

    def findings(distinct):
        columns = {"distinct": np.array(distinct, bool), "reliability": np.array([0.9, 0.9, 0.5, 0.0])}
        return " ".join(assess(exam, proficiency, columns, None).findings).replace("'", "")

    assert "one general ability" in findings([0, 0, 0, 0])
    for words in (
        "tells C apart",
        "For A and B",
        "For C, results are too rough",
        "separate them: A and B.",
        "on it: D.",
    ):
        assert words in findings([0, 0, 1, 0])
