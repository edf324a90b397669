"""Making up an exam, with the truth behind it."""

import numpy as np
from scipy.special import logit

from cdm_cli.exam import Exam, Floats
from cdm_cli.models.contract import Simulation
from cdm_cli.models.fuzzycdf_pooled.layout import gap_centres, spread_index
from cdm_cli.models.fuzzycdf_pooled.marks import Marks, marks_from
from cdm_cli.models.fuzzycdf_pooled.parameters import natural_items
from cdm_cli.models.fuzzycdf_pooled.response import (
    Items,
    draw_answers,
    draw_levels,
    expected_shares,
    skill_weights,
)
from cdm_cli.models.fuzzycdf_pooled.settings import MOST_GUESS, MOST_SLIP

# A well-made exam: the mean and sd of each family of item parameters, and skills that correlate about 0.6.
_BELIEVABLE = np.array(
    [[np.log(1.5), 0.25], [-0.4, 0.9], [logit(0.05 / MOST_SLIP), 0.5], [logit(0.12 / MOST_GUESS), 0.5]]
)
_GAP_SD = 0.25
_SKILL_SPREADS = (0.6, 1.1)
_GRID = np.linspace(-8, 8, 321)


def whole_marks(design: Exam) -> Marks:
    """A step for each whole mark of a subjective item."""
    maxima = np.where(design.subjective, design.max_score, 1)
    return marks_from([np.append(np.arange(1, most), most) / most for most in maxima])


def believable_exam(design: Exam, rng: np.random.Generator) -> Simulation:
    marks = whole_marks(design)
    unbounded = rng.normal(_BELIEVABLE[:, :1], _BELIEVABLE[:, 1:], (len(_BELIEVABLE), design.n_items))
    items = natural_items(unbounded, rng.normal(gap_centres(marks), _GAP_SD), design.subjective, marks)
    return sit_exam(design, items, marks, rng.uniform(*_SKILL_SPREADS, design.n_skills), rng)


def sit_exam(
    design: Exam, items: Items, marks: Marks, spreads: Floats, rng: np.random.Generator
) -> Simulation:
    """Fresh examinees answer these items."""
    spread = np.append(spreads, 0)[spread_index(design.measured)]
    levels = draw_levels(design.n_examinees, spread, rng)
    curves = skill_weights(design) @ expected_shares(_GRID, items, marks)
    proficiency = np.empty((design.n_examinees, design.n_skills))
    for skill, curve in enumerate(curves):
        proficiency[:, skill] = np.interp(levels[:, skill], _GRID, curve)
    return Simulation(*draw_answers(design, levels, items, marks, rng), proficiency)
