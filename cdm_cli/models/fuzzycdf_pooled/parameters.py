"""The shared parameters in the order that a chain records them, and on their natural scales."""

import numpy as np
from scipy.special import expit

from cdm_cli.exam import Exam, Mask
from cdm_cli.models.fuzzycdf_pooled.layout import most_guess
from cdm_cli.models.fuzzycdf_pooled.marks import Marks
from cdm_cli.models.fuzzycdf_pooled.response import Items
from cdm_cli.models.fuzzycdf_pooled.settings import FAMILIES, MOST_SLIP

_SCALES = ("log discrimination", "intercept", "logit slip", "logit guess")


def parameter_names(exam: Exam, marks: Marks, spreads: np.ndarray) -> list[str]:
    gaps = (
        (item, step) for item, steps in zip(exam.items, marks.counts, strict=True) for step in range(1, steps)
    )
    return [
        *(f"spread[{exam.skills[skill]}]" for skill in spreads),
        *(f"{moment} of {scale}" for moment in ("mean", "log sd") for scale in _SCALES),
        *(f"{scale}[{item}]" for scale in _SCALES for item in exam.items),
        *(f"log gap {step}[{item}]" for item, step in gaps),
    ]


def natural_items(unbounded: np.ndarray, log_gaps: np.ndarray, subjective: Mask, marks: Marks) -> Items:
    """From [..., family, item] and [..., gap]; the leading axes are kept."""
    log_discrimination, intercept, slip, guess = (
        unbounded[..., family, :] for family in range(len(FAMILIES))
    )
    firsts = marks.starts[:-1]
    rising = np.insert(np.exp(log_gaps, dtype=float), firsts - np.arange(len(firsts)), 0, axis=-1).cumsum(
        axis=-1
    )
    centre = np.add.reduceat(rising, firsts, axis=-1) / marks.counts
    thresholds = rising + (intercept - centre)[..., marks.item]
    return Items(
        np.exp(log_discrimination), thresholds, MOST_SLIP * expit(slip), most_guess(subjective) * expit(guess)
    )
