from dataclasses import replace

import numpy as np
import pytest

from cdm_cli.models.contract import Slips
from cdm_cli.report.cards import MOST_SKILLS
from cdm_cli.report.handouts import file_name
from cdm_cli.report.verdicts import Verdict
from tests.report.made_up import ITEMS, cards_of, handout_of, large_class, small_class

NO_INTERVALS = dict.fromkeys(("lower", "upper"), np.full((6, 3), np.nan))


def without_profiles(results):
    kept = {name: each for name, each in results.proficiency.items() if not name.startswith("p_")}
    return replace(results, proficiency=kept)


def verdicts_of(card):
    return [Verdict(each.verdict).name for each in card.skills]


def test_only_what_the_evidence_supports_is_claimed():
    # The second skill is 89% likely a weakness, and its interval holds the class average.
    card = cards_of(small_class())[0]
    assert verdicts_of(card) == ["ABOVE_CLASS", "UNREMARKABLE", "WEAKNESS"]
    assert card.lines["summary"] == ["A clear weakness: 几何.", "Clearly above the class average: Fractions."]


def test_estimates_without_uncertainty_claim_nothing():
    card = cards_of(without_profiles(small_class(**NO_INTERVALS)))[2]
    assert card.skills == [(10, None, None, Verdict.UNREMARKABLE)] * 3
    assert "no range" in card.lines["summary"][0]


def test_a_chance_of_mastery_is_called_only_when_firm_and_identified():
    cannot_tell = np.zeros((6, 3))
    cannot_tell[2, 1] = 1
    cards = cards_of(without_profiles(small_class(cannot_tell=cannot_tell, **NO_INTERVALS)))
    assert verdicts_of(cards[0]) == ["UNREMARKABLE"] * 3
    assert verdicts_of(cards[1]) == ["MASTERED"] * 3
    assert verdicts_of(cards[2]) == ["NOT_MASTERED", "CANNOT_TELL", "NOT_MASTERED"]
    assert cards[2].skills[1].estimate is None


def test_no_answers_is_no_evidence_and_never_a_number():
    absent, partly = cards_of(small_class())[3:5]
    assert absent.score is None
    assert absent.skills == [(None, None, None, Verdict.NO_EVIDENCE)] * 3
    assert [each.estimate for each in partly.skills] == [50, 30, None]
    assert partly.lines["basis"] == ["2 of 6 marks on 3 items.", "Not counted: 1 item with no answer."]


def test_practice_starts_with_weak_skills_and_leaves_out_slips():
    results = small_class()

    def items(lines):
        return [line.partition(":")[0] for line in lines]

    assert items(cards_of(results)[0].lines["practise"]) == ["Q3", "Q2", ITEMS[3]]
    p_slip, p_guess = np.zeros((2, results.exam.n_answers))
    p_slip[1:3], p_guess[0] = (0.8, 0.4), 1.0
    lines = cards_of(results, Slips(p_slip, p_slip, p_guess))[0].lines
    assert items(lines["practise"]) == ["Q3", ITEMS[3]]
    assert lines["slips"] == ["Q2: 0 of 1 mark (80% likely)"]
    assert lines["guesses"] == ["Q1: 1 of 1 mark (99% likely)"]


def test_a_card_says_which_skills_did_not_fit():
    card = cards_of(large_class(6, 40, 40))[0]
    assert len(card.shown) == MOST_SKILLS
    assert card.lines["left_out"] == ["Not shown: 24 skills that did not fit."]
    assert int(np.argmin([each.estimate for each in card.skills])) in card.shown


def test_a_handout_does_not_change_with_other_examinees_names_or_estimates():
    results = small_class()
    estimate = results.proficiency["estimate"].copy()
    estimate[1:] /= 2
    others_changed = replace(
        results,
        exam=replace(results.exam, examinees=(results.exam.examinees[0], *"abcde")),
        proficiency=results.proficiency | {"estimate": estimate},
    )
    assert handout_of(others_changed, 0) == handout_of(results, 0)
    assert handout_of(others_changed, 1) != handout_of(results, 1)


@pytest.mark.parametrize(("size", "shown"), [(4, False), (5, True)])
def test_a_tiny_class_average_would_give_others_away(size, shown):
    handout = handout_of(large_class(size, 3, 3), 0)
    assert ("Class average" in handout) == ("--average:52%" in handout) == shown


def test_file_names_are_safe_and_distinct():
    names = (
        "../../etc/x",
        "CON",
        "a",
        "A",
        "é",
        "e\u0301",
        "a/b",
        "a\\b",
        ".",
        "",
        "-rf",
        "𠀀" * 300,
        "a:b\0?",
    )
    files = [file_name(names, position) for position in range(len(names))]
    assert len({name.casefold() for name in files}) == len(names)
    for name in files:
        assert name[:2].isdigit() and len(name.encode()) < 200
        assert name.removesuffix(".html").replace("-", "").isalnum()
    assert file_name(("Zoë Müller", "王小明"), 1) == "2-王小明.html"
    assert file_name(("राहुल शर्मा",), 0) == "1-राहुल-शर्मा.html"
