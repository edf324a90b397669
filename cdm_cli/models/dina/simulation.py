"""Made-up DINA exams, with the true skills and slips."""

import numpy as np

from cdm_cli.exam import Cells, Exam, Mask
from cdm_cli.models.contract import Simulation

SKILL_CORRELATION = 0.5  # of the normal variables that decide mastery
SKILL_THRESHOLDS = (-0.8, 0.3)  # so that 38% to 79% master a skill
SLIPS = (0.05, 0.25)
GUESSES = (0.05, 0.3)
SUBJECTIVE_GUESSES = (0.01, 0.1)  # full marks on a worked problem are seldom luck
PARTIAL_CREDIT = (0.25, 0.7)  # short of full marks, the chance of each other mark: without mastery, and with


def simulate(design: Exam, rng: np.random.Generator) -> Simulation:
    general = np.sqrt(SKILL_CORRELATION) * rng.normal(size=(design.n_examinees, 1))
    specific = np.sqrt(1 - SKILL_CORRELATION) * rng.normal(size=(design.n_examinees, design.n_skills))
    profiles = general + specific > rng.uniform(*SKILL_THRESHOLDS, design.n_skills)
    mastered = masters_cells(profiles, design.q_matrix, design.cells)

    slip = rng.uniform(*SLIPS, design.n_items)
    low, high = np.where(design.subjective[:, None], SUBJECTIVE_GUESSES, GUESSES).T
    guess = rng.uniform(low, high, design.n_items)
    full = rng.random(design.n_answers) < np.where(mastered, 1 - slip[design.item], guess[design.item])
    score = full.astype(float)

    short = ~full & design.subjective[design.item]
    maximum = design.max_score[design.item[short]]
    marks = rng.binomial(np.ceil(maximum).astype(int) - 1, np.take(PARTIAL_CREDIT, mastered[short]))
    score[short] = marks / maximum
    return Simulation(score=score, slipped=mastered & ~full, proficiency=profiles.astype(float))


def masters_cells(profiles: Mask, needs: Mask, cells: Cells) -> Mask:
    """Whether each cell's examinee has every skill of its item, eight skills at a time."""
    mastered = np.ones(len(cells.item), bool)
    for lacking, needed in zip(np.packbits(~profiles, axis=1).T, np.packbits(needs, axis=1).T, strict=True):
        mastered &= (lacking[cells.examinee] & needed[cells.item]) == 0
    return mastered
