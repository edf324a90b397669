"""Can I trust this? What an exam can and cannot show, as table columns and as plain sentences."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import compress

import numpy as np

from cdm_cli.data.messages import SHOWN, listed
from cdm_cli.evaluation.item_checks import ModelFit, constant_items, rest_correlations, reversed_items
from cdm_cli.exam import Exam
from cdm_cli.models.contract import Columns

CONFIDENT = 0.9  # the probability from which a strength or weakness is called real
RELIABLE = 0.7  # the usual floor for acting on one person's score

ITEM_FLAGS = {
    "unanswered": "Nobody answered {}.",
    "constant": "Everyone got the same score on {}, which tells nothing about skills.",
    "reversed": "Weak examinees do better than strong ones on {}: check the answer key.",
    "misfit": "The model fits {} badly: check the wording, the marking and the skills listed.",
}


@dataclass(frozen=True)
class Trust:
    item_columns: Columns
    figures: dict[str, float | None]
    findings: tuple[str, ...]  # whole sentences, which name no examinee


def assess(exam: Exam, proficiency: Columns, skill_columns: Columns, fit: ModelFit | None) -> Trust:
    rest_correlation = rest_correlations(exam)
    flagged = [
        exam.answers_per_item == 0,
        constant_items(exam),
        reversed_items(exam, rest_correlation),
        fit.misfits if fit else np.zeros(exam.n_items, bool),
    ]
    flag = np.select(flagged, list(ITEM_FLAGS), "")
    item_columns = {"rest_correlation": rest_correlation, "flag": flag}
    findings = list(_about_skills(exam, proficiency, skill_columns)) if proficiency else []
    figures = {}
    if fit:
        item_columns |= {"fit_gap": fit.gap, "fit_p": fit.p_value}
        figures = {"srmsr": fit.srmsr, "srmsr_by_chance": fit.srmsr_by_chance}
        findings += _about_fit(fit)
    for name, sentence in ITEM_FLAGS.items():
        if items := list(compress(exam.items, flag == name)):
            findings.append(sentence.format(("item " if len(items) == 1 else "items ") + listed(items)))
    return Trust(item_columns, figures, tuple(findings))


def inseparable_skills(exam: Exam) -> list[list[str]]:
    """Groups of skills that are needed by exactly the same items."""
    groups = defaultdict(list)
    for skill, column in zip(exam.skills, exam.q_matrix.T, strict=True):
        if column.any():
            groups[column.tobytes()].append(skill)
    return [group for group in groups.values() if len(group) > 1]


def _about_skills(exam: Exam, proficiency: Columns, skill_columns: Columns) -> Iterator[str]:
    measured = exam.measured
    if "distinct" in skill_columns and measured.sum() > 1:
        distinct = list(compress(exam.skills, measured & skill_columns["distinct"]))
        others = list(compress(exam.skills, measured & ~skill_columns["distinct"]))
        if not distinct:
            yield (
                "This exam shows one general ability: it tells no skill apart from it, "
                "so trust a gap between one person's skills only where it is marked as clear."
            )
        elif others:
            yield (
                f"This exam tells {listed(distinct)} apart from general ability. "
                f"For {listed(others)} it mostly shows general ability."
            )
        else:
            yield "This exam tells every skill apart from general ability."
    if "reliability" in skill_columns:
        if weak := list(compress(exam.skills, measured & (skill_columns["reliability"] < RELIABLE))):
            which = "every skill" if len(weak) == measured.sum() else listed(weak)
            yield f"For {which}, results are too rough to judge a person by (reliability under {RELIABLE})."
        else:
            yield f"Every skill is measured well enough to act on (reliability at least {RELIABLE})."
    if "p_strength" in proficiency and measured.sum() > 1:
        stands_out = np.fmax(proficiency["p_strength"], proficiency["p_weakness"])[:, measured] >= CONFIDENT
        yield (
            f"{stands_out.any(axis=1).sum():,} of {exam.n_examinees:,} examinees have a clear strength or "
            f"weakness (at least {CONFIDENT:.0%} likely) relative to their own level."
        )
    if groups := inseparable_skills(exam):
        which = "; ".join(listed(group) for group in groups[:SHOWN])
        more = "; and more" if len(groups) > SHOWN else ""
        yield f"These skills are only ever tested together, so the exam cannot separate them: {which}{more}."
    if unused := list(compress(exam.skills, ~measured)):
        yield f"Not measured by any item, so nobody is diagnosed on it: {listed(unused)}."


def _about_fit(fit: ModelFit) -> Iterator[str]:
    if fit.srmsr is None or fit.srmsr_by_chance is None:
        return
    # 0.05 is the usual bound for a good fit, once what chance alone gives is taken out.
    fits = fit.srmsr**2 - fit.srmsr_by_chance**2 <= 0.05**2
    verdict = "describes these answers well" if fits else "misses some patterns in these answers"
    yield f"The model {verdict} (SRMSR {fit.srmsr:.3f}, where chance alone gives {fit.srmsr_by_chance:.3f})."
