"""What the evidence allows a report to say about one examinee's skill."""

from enum import IntEnum

import numpy as np

from cdm_cli.evaluation.trust import CONFIDENT
from cdm_cli.report.results import Results


class Verdict(IntEnum):
    """Where several hold, the first is given."""

    NO_EVIDENCE = 0
    CANNOT_TELL = 1
    WEAKNESS = 2
    STRENGTH = 3
    NOT_MASTERED = 4
    MASTERED = 5
    BELOW_CLASS = 6
    ABOVE_CLASS = 7
    UNREMARKABLE = 8


LABELS = {
    Verdict.NO_EVIDENCE: "No evidence",
    Verdict.CANNOT_TELL: "Cannot tell",
    Verdict.WEAKNESS: "▼ Weakness",
    Verdict.STRENGTH: "▲ Strength",
    Verdict.NOT_MASTERED: "Not yet mastered",
    Verdict.MASTERED: "Mastered",
    Verdict.BELOW_CLASS: "Below the class",
    Verdict.ABOVE_CLASS: "Above the class",
    Verdict.UNREMARKABLE: "",
}
UNKNOWN = (Verdict.NO_EVIDENCE, Verdict.CANNOT_TELL)
NEEDS_WORK = (Verdict.WEAKNESS, Verdict.NOT_MASTERED, Verdict.BELOW_CLASS)


def supported(results: Results, chosen: np.ndarray) -> dict[Verdict, np.ndarray]:
    """Where each verdict that this model can give holds, as [chosen examinee, diagnosed skill]."""
    if not results.proficiency:
        return {}
    column = {name: each[np.ix_(chosen, results.diagnosed)] for name, each in results.proficiency.items()}
    unknown = {Verdict.NO_EVIDENCE: column["n_answers"] == 0}
    if "cannot_tell" in column:
        unknown[Verdict.CANNOT_TELL] = column["cannot_tell"] == 1
    claims = {}
    if results.has_profiles:
        claims[Verdict.WEAKNESS] = column["p_weakness"] >= CONFIDENT
        claims[Verdict.STRENGTH] = column["p_strength"] >= CONFIDENT
    if results.has_chances:
        claims[Verdict.NOT_MASTERED] = 1 - column["estimate"] >= CONFIDENT
        claims[Verdict.MASTERED] = column["estimate"] >= CONFIDENT
    if results.has_intervals and results.class_average is not None:
        claims[Verdict.BELOW_CLASS] = column["upper"] < results.class_average[results.diagnosed]
        claims[Verdict.ABOVE_CLASS] = column["lower"] > results.class_average[results.diagnosed]
    known = ~np.any(list(unknown.values()), axis=0)
    return unknown | {verdict: holds & known for verdict, holds in claims.items()}


def verdicts(results: Results, chosen: np.ndarray) -> np.ndarray:
    """[chosen examinee, diagnosed skill]"""
    holds = supported(results, chosen)
    if not holds:
        return np.zeros((len(chosen), 0), int)
    return np.select(list(holds.values()), list(holds), Verdict.UNREMARKABLE)
