from base64 import b64decode
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from cdm_cli.report import figures, overview, page
from cdm_cli.report.items import MOST_ITEMS, item_section
from tests.report.made_up import ITEMS, SKILLS, background_of, large_class, page_of, small_class


def test_skills_are_ranked_by_the_share_of_marks_lost():
    # Marks lost by item: 2 of 5, 3 of 5, 4 of 8 and 10 of 20.
    losses = overview.losses(small_class())
    assert [each.name for each in losses] == [SKILLS[1], SKILLS[2], SKILLS[0]]
    assert [each.lost for each in losses] == pytest.approx([13 / 25, 4 / 8, 12 / 25])
    assert [item.name for item in losses[0].items] == ["Q2", ITEMS[3]]


def test_a_skill_that_nobody_answered_goes_last():
    results = small_class()
    losses = overview.losses(replace(results, exam=results.exam.with_answers(results.exam.item != 2)))
    assert losses[-1].name == SKILLS[2] and np.isnan(losses[-1].lost)


def test_a_barely_answered_skill_does_not_lead_the_ranking():
    results = large_class(40, 3, 3)
    exam = results.exam
    one_wrong = np.flatnonzero((exam.item == 0) & (exam.score == 0))[0]
    kept = (exam.item > 0) | (np.arange(exam.n_answers) == one_wrong)
    last = overview.losses(replace(results, exam=exam.with_answers(kept)))[-1]
    assert (last.skill, last.lost, last.few_answers) == (0, 1, True)


def test_a_fit_that_did_not_converge_says_so_before_anything_else():
    html = page_of(replace(small_class(), converged=False))
    assert html.index("did not converge") < html.index("What this exam can and cannot tell")


@pytest.mark.parametrize(("rmse", "warned"), [(0.39, False), (0.41, True)])
def test_a_model_no_better_than_the_item_mean_is_warned_of(rmse, warned):
    results = small_class()
    background = background_of(results, metrics={"test": {"rmse": rmse}})
    background.record["item_mean_metrics"] = {"test": {"rmse": 0.4}}
    assert bool(list(overview.alerts(results, background))) == warned


def test_an_exam_of_one_general_ability_does_not_promise_skills():
    results = small_class()
    results = replace(results, skills=results.skills.assign(distinct=False, reliability=[0.5, 0.8, 0.8]))
    assert "not with which skill" in list(overview.can_tell(results))[1]
    assert "is rough" in overview.caveat(results, 0)
    assert overview.caveat(results, 1) == "The estimates mostly show general ability."


def test_only_distinct_skills_are_promised():
    results = small_class()
    results = replace(results, skills=results.skills.assign(distinct=[True, False, False]))
    assert list(overview.can_tell(results))[1].endswith("in particular: Fractions.")


@pytest.mark.parametrize(
    ("reliability", "times"), [([0.5, 0.5, 0.5], 1), ([0.5, 0.5, 0.8], 2), ([0.8] * 3, 0)]
)
def test_a_caveat_on_every_skill_is_given_once(reliability, times):
    results = small_class()
    html = page_of(replace(results, skills=results.skills.assign(reliability=reliability)))
    assert html.count("estimate is rough") == times


def test_a_faulty_item_is_named_beside_the_marks_lost():
    results = small_class()
    assert "Before reteaching" not in page_of(results)
    results.items.loc[1, "flag"] = "reversed"
    html = page_of(results)
    assert html.index("look again at Q2<") < html.index('id="class"')


def test_a_large_run_gets_a_bounded_page_that_says_what_it_left_out(monkeypatch):
    monkeypatch.setattr(page, "MOST_ESTIMATES", 500)
    monkeypatch.setattr(page, "MOST_LOSSES", 8)
    smaller, larger = page_of(large_class(60, 310, 10)), page_of(large_class(600, 900, 10))
    assert len(larger) < 1.2 * len(smaller)
    words = " ".join(larger.split())
    assert "first 50 of the 600 examinees" in words and "300 of the 900 items" in words
    assert "only the 8 skills" in words


def test_items_of_concern_survive_the_cut():
    results = large_class(40, 400, 2)
    results.items.loc[398, "flag"], results.items.loc[399, "slip"] = "reversed", 0.7
    section = item_section(results)
    assert len(section.rows) == MOST_ITEMS
    assert [row["item"] for row in section.rows[-2:]] == ["399", "400"]
    assert [name for name, _ in section.concerns] == ["Item 399", "Item 400"]


def test_mild_doubts_need_evidence_and_suit_the_items_type():
    results = large_class(40, 6, 2)
    results.items["mean_score"] = [0.02, 0.02, 0.5, 0.5, 0.5, 0.5]
    results.items["n_answers"] = [40, 5, 4000, 40, 40, 40]
    results.items["rest_correlation"] = [0.3, 0.3, 0.04, 0.04, 0.3, 0.3]
    results.items.loc[4:, "slip"], results.items.loc[5, "type"] = 0.8, "subjective"
    assert [row["concern"] for row in item_section(results).rows] == [
        "hard",
        "",
        "unrelated",
        "",
        "blunt",
        "",
    ]


def test_calibration_finds_a_planted_bias_and_keeps_ties_together():
    rng = np.random.default_rng(0)
    predicted = rng.random(50_000)
    mean_predicted, mean_observed = figures.calibration_points(rng.random(50_000) < predicted**2, predicted)
    assert mean_predicted == pytest.approx(np.arange(0.05, 1, 0.1), abs=0.01)
    assert mean_observed == pytest.approx(mean_predicted**2, abs=0.03)
    tied = figures.calibration_points(np.repeat([0.0, 1.0], 10), np.full(20, 0.5))
    assert np.array(tied).tolist() == [[0.5], [0.5]]


def test_a_name_in_a_figure_stays_text():
    items = small_class().items.replace({"item": {ITEMS[3]: ITEMS[3] + "\x07"}})
    svg = ElementTree.fromstring(b64decode(figures.slip_and_guess(items).address.partition(",")[2]))
    assert ITEMS[3] in list(svg.itertext())
