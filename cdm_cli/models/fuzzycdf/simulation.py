"""Making up answers from the model."""

import numpy as np

from cdm_cli.exam import Exam, Floats, Mask
from cdm_cli.models.contract import Simulation
from cdm_cli.models.fuzzycdf.equations import ExamineePriors, Structure, expected_score, item_mastery
from cdm_cli.models.slip_posterior import coherent_slips


def made_up_exam(design: Exam, rng: np.random.Generator) -> Simulation:
    """Believable items, on which partial credit is hard to guess, and examinees from the paper's priors."""
    subjective = design.subjective
    slip = rng.uniform(0.05, np.where(subjective, 0.3, 0.25))
    guess = rng.uniform(np.where(subjective, 0, 0.05), np.where(subjective, 0.1, 0.3))
    standard_normals = np.array([[0.0, 1.0]] * 3)
    return sit(design, standard_normals, slip, guess, 0.15**2, subjective, rng)


def sit(
    design: Exam,
    priors: Floats,
    slip: Floats,
    guess: Floats,
    variance: float,
    whole_marks: Mask,
    rng: np.random.Generator,
) -> Simulation:
    """Fresh examinees answer the design's cells. Eq. 6 is cut to 0..1, and rounded where marks are whole."""
    structure = Structure.of(design)
    proficiency = ExamineePriors.of(priors).draw_proficiency(design.n_examinees, structure.n_skills, rng)
    mastery = item_mastery(proficiency, structure, design.cells)
    slip, guess = slip[design.item], guess[design.item]
    mastered = rng.random(design.n_answers) < mastery
    right = rng.random(design.n_answers) < np.where(mastered, 1 - slip, guess)
    score, slipped = right.astype(float), mastered & ~right

    partial_credit = design.subjective[design.item]
    item = design.item[partial_credit]
    terms = mastery[partial_credit], slip[partial_credit], guess[partial_credit]
    share = rng.normal(expected_score(*terms), np.sqrt(variance)).clip(0, 1)
    most = design.max_score[item]
    share = np.where(whole_marks[item], np.minimum(np.round(share * most), np.floor(most)) / most, share)
    score[partial_credit] = share
    slipped[partial_credit] = rng.random(len(item)) < coherent_slips(*terms, share).p_slip
    return Simulation(score, slipped, proficiency[:, : design.n_skills])
