"""The marks that masters and others earn when they fall short of full marks."""

import numpy as np

from cdm_cli.exam import Exam, Floats
from cdm_cli.models.marginal.levels import Levels

STEPS = 30
PRIOR_ANSWERS = 4.0  # added to each state, spread over the marks as the whole class's are


def shortfall_chances(exam: Exam, levels: Levels, mastery: Floats) -> Floats:
    """[level, state]: the chance of each score, given mastery or none and less than full marks.

    Each such answer comes from the masters' distribution with the chance `mastery` [answer].
    That is a mixture with known proportions; plain weighted counts would draw the two together.
    """
    graded = levels.highest - levels.lowest > 1
    short = graded[exam.item] & (exam.score < 1)
    item, mastery = exam.item[short], mastery[short]
    level = np.minimum(levels.nearest(item, exam.score[short]), levels.highest[item] - 1)

    def shares(counts: Floats) -> Floats:
        return counts / levels.sum_by_item(counts)[levels.item]

    everyone = shares(np.bincount(level, minlength=len(levels)) + 0.01 * (levels.score < 1))
    without = with_mastery = everyone
    for _ in range(STEPS):
        as_master = mastery * with_mastery[level]
        as_master /= as_master + (1 - mastery) * without[level]
        with_mastery = shares(np.bincount(level, as_master, len(levels)) + PRIOR_ANSWERS * everyone)
        without = shares(np.bincount(level, 1 - as_master, len(levels)) + PRIOR_ANSWERS * everyone)
    return np.column_stack([without, with_mastery])
