"""One examinee's diagnosis. Every judgement and sentence is made here, for the page and the handout alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from cdm_cli.exam import Exam
from cdm_cli.models.contract import Slips
from cdm_cli.report.results import Results
from cdm_cli.report.verdicts import NEEDS_WORK, UNKNOWN, Verdict, verdicts
from cdm_cli.report.words import chance, counted, item_name, marks, some

# As much as fits on one sheet of paper.
MOST_SKILLS = 16
MOST_TO_PRACTISE = 4
MOST_SLIPS = 3

SUMMARIES = {
    Verdict.STRENGTH: "A clear strength: {}.",
    Verdict.WEAKNESS: "A clear weakness: {}.",
    Verdict.MASTERED: "Very likely mastered: {}.",
    Verdict.NOT_MASTERED: "Very likely not yet mastered: {}.",
    Verdict.ABOVE_CLASS: "Clearly above the class average: {}.",
    Verdict.BELOW_CLASS: "Clearly below the class average: {}.",
}


class Standing(NamedTuple):
    """One skill, in whole percentages. Without evidence there is no number."""

    estimate: int | None
    lower: int | None
    upper: int | None
    verdict: int


@dataclass(frozen=True)
class Card:
    name: str
    n_answers: int
    score: int | None  # percentage of the marks on the items answered
    skills: list[Standing]  # one for each of `Results.diagnosed`
    shown: list[int]  # those of `skills` that the card has room for
    lines: dict[str, list[str]]  # by the part of the card that they go in


class Answer(NamedTuple):
    item: int
    score: float
    p_slip: float
    p_guess: float


def make_cards(results: Results, chosen: np.ndarray, slips: Slips | None) -> Iterator[Card]:
    """`slips` is for the answers of the chosen examinees, in their order."""
    exam = results.exam.with_examinees(chosen)
    p_slip, p_guess = (slips.p_slip, slips.p_guess) if slips else np.full((2, exam.n_answers), np.nan)
    verdict = verdicts(results, chosen)
    advice = _Advice(results)
    for row, (examinee, skills) in enumerate(zip(chosen, _standings(results, chosen, verdict), strict=True)):
        own = slice(*exam.row_starts[row : row + 2])
        columns = (each[own].tolist() for each in (exam.item, exam.score, p_slip, p_guess))
        answers = list(map(Answer, *columns))
        if not answers:
            lines = {"summary": ["No evidence: there are no answers to go on. This is not a low score."]}
            yield Card(exam.examinees[row], 0, None, skills, [], lines)
            continue
        won, possible = _marks(exam, own)
        shown = _most_telling(skills)
        lines = {
            "basis": list(_basis(results, won, possible, len(answers), results.n_held_out[examinee])),
            "summary": list(_summary(results, skills)),
            "left_out": _left_out(skills, shown),
            **advice.lines(answers, skills),
        }
        yield Card(exam.examinees[row], len(answers), round(100 * won / possible), skills, shown, lines)


def _standings(results: Results, chosen: np.ndarray, verdict: np.ndarray) -> Iterator[list[Standing]]:
    unknown = np.isin(verdict, UNKNOWN)

    def percentages(name: str) -> np.ndarray:
        values = results.proficiency[name][np.ix_(chosen, results.diagnosed)] if verdict.size else verdict
        whole = np.nan_to_num(100 * values).round().astype(int).astype(object)
        whole[unknown | np.isnan(values)] = None
        return whole

    for row in zip(*map(percentages, ("estimate", "lower", "upper")), verdict, strict=True):
        yield list(map(Standing, *(each.tolist() for each in row)))


def _marks(exam: Exam, answers: slice) -> tuple[float, float]:
    possible = exam.max_score[exam.item[answers]]
    return float(exam.score[answers] @ possible), float(possible.sum())


def _basis(results: Results, won: float, possible: float, n_answers: int, n_held_out: int) -> Iterator[str]:
    yield f"{marks(won)} of {counted(possible, 'mark')} on {counted(n_answers, 'item')}."
    if n_held_out:
        yield f"Not counted: {counted(n_held_out, 'answer')} set aside to test the model."
    if blank := results.exam.n_items - n_answers - n_held_out:
        yield f"Not counted: {counted(blank, 'item')} with no answer."


def _summary(results: Results, skills: list[Standing]) -> Iterator[str]:
    names: dict[int, list[str]] = {}
    for skill, standing in zip(results.diagnosed.tolist(), skills, strict=True):
        names.setdefault(standing.verdict, []).append(results.exam.skills[skill])
    if results.has_profiles and not names.keys() & {Verdict.STRENGTH, Verdict.WEAKNESS}:
        yield "No skill clearly stands out from the others."
    elif skills and not (results.has_intervals or results.has_chances):
        yield "These estimates come with no range, so no strength or weakness is claimed."
    elif skills and not names.keys() & SUMMARIES.keys():
        yield "These answers give no firm evidence of a strength or a weakness."
    for verdict, sentence in SUMMARIES.items():
        if len(names.get(verdict, ())) == len(skills) > 1:
            yield sentence.format("every skill")
        elif verdict in names:
            yield sentence.format(some(names[verdict], 4))


def _most_telling(skills: list[Standing]) -> list[int]:
    """Where there are too many: skills with evidence, firm verdicts first, and then the lowest."""
    if len(skills) <= MOST_SKILLS:
        return list(range(len(skills)))
    ranked = sorted(
        (each.verdict, each.estimate, place) for place, each in enumerate(skills) if each.estimate is not None
    )
    return sorted(place for *_, place in ranked[:MOST_SKILLS])


def _left_out(skills: list[Standing], shown: list[int]) -> list[str]:
    if len(shown) == len(skills):
        return []
    unknown = sum(each.estimate is None for each in skills)
    counts = {"that did not fit": len(skills) - len(shown) - unknown, "without enough evidence": unknown}
    parts = (f"{counted(count, 'skill')} {why}" for why, count in counts.items() if count)
    return [f"Not shown: {' and '.join(parts)}."]


class _Advice:
    """Which items to practise, and which were probably slips or guesses."""

    def __init__(self, results: Results) -> None:
        self.results = results
        self.item_mean = results.items["mean_score"].fillna(0).tolist()
        self.tests = [set(np.flatnonzero(row)) for row in results.exam.q_matrix[:, results.diagnosed]]
        self.describe = cache(self._describe)

    def lines(self, answers: list[Answer], skills: list[Standing]) -> dict[str, list[str]]:
        # One mark in six is not worth calling a slip or a guess, however it came about.
        slips = [each for each in answers if each.p_slip > 0.5 and each.score <= 0.5]
        guesses = [each for each in answers if each.p_guess > 0.5 and each.score >= 0.5]
        slips = sorted(slips, key=lambda each: -each.p_slip)[:MOST_SLIPS]
        guesses = sorted(guesses, key=lambda each: -each.p_guess)[:MOST_SLIPS]
        practise = self._to_practise([each for each in answers if each not in slips], skills)
        lines = {"practise": [self.describe(each.item, each.score, True) for each in practise]}
        if self.results.has_slips:
            lines["slips"] = [self._with_chance(each, each.p_slip) for each in slips]
            lines["guesses"] = [self._with_chance(each, each.p_guess) for each in guesses]
        return {part: each or ["None."] for part, each in lines.items()}

    def _to_practise(self, answers: list[Answer], skills: list[Standing]) -> list[Answer]:
        """Lost marks: on the skills that need work first, and then those that most of the class won."""
        needs_work = {place for place, each in enumerate(skills) if each.verdict in NEEDS_WORK}

        def priority(answer: Answer) -> tuple[bool, float]:
            return needs_work.isdisjoint(self.tests[answer.item]), answer.score - self.item_mean[answer.item]

        return sorted((each for each in answers if each.score < 1), key=priority)[:MOST_TO_PRACTISE]

    def _with_chance(self, answer: Answer, probability: float) -> str:
        return f"{self.describe(answer.item, answer.score, False)} ({chance(probability)} likely)"

    def _describe(self, item: int, score: float, with_skills: bool) -> str:
        exam, skills = self.results.exam, self.results.skills_of(item)
        name = item_name(exam.items[item])
        text = f"{name}: {marks(score * exam.max_score[item])} of {counted(exam.max_score[item], 'mark')}"
        return f"{text} ({some(skills, 2)})" if with_skills and skills else text
