"""A small class whose every figure is known, so that tests can say what the report must show."""

from dataclasses import replace

import numpy as np
import pandas as pd

from cdm_cli.exam import Exam
from cdm_cli.report.cards import make_cards
from cdm_cli.report.handouts import render_handout
from cdm_cli.report.page import examinees_on_page, render_page
from cdm_cli.report.rendering import card_frame
from cdm_cli.report.results import Background, Results
from cdm_cli.runs import tables

MARKUP = "</script><img src=x onerror=alert(1)><!--"
NAMES = ("Zoë Müller", "王小明", MARKUP, "absent-1", "pupil 10", "pupil 9")
SKILLS = ("Fractions", "<i>Équations</i>", "几何")
ITEMS = ("Q1", "Q2", "Q3", r"$\x$ <b>&")
NAN = np.nan
SCORES = [[1, 0, 0, 0.5], [1, 1, 1, 1], [0, 0, 0, 0], [NAN] * 4, [1, 0, NAN, 0.25], [0, 1, 1, 0.75]]
Q_MATRIX = [[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 1, 0]]
ESTIMATES = [[0.7, 0.45, 0.2], [0.9, 0.9, 0.9], [0.1, 0.1, 0.1], [0.3] * 3, [0.5, 0.3, 0.3], [0.4, 0.7, 0.8]]


def small_class(**columns):
    exam = Exam.from_matrix(np.array(SCORES), np.array(Q_MATRIX), max_score=[1, 1, 2, 4])
    exam = replace(exam, examinees=NAMES, skills=SKILLS, items=ITEMS)
    p_weakness = np.zeros((6, 3))
    p_weakness[0] = 0, 0.89, 0.91
    return results_of(exam, np.array(ESTIMATES), p_strength=0 * p_weakness, p_weakness=p_weakness, **columns)


def large_class(n_examinees, n_items, n_skills, **names):
    rng = np.random.default_rng(0)
    q_matrix = np.eye(n_skills)[np.arange(n_items) % n_skills]
    exam = Exam.from_matrix(rng.integers(2, size=(n_examinees, n_items)).astype(float), q_matrix)
    return results_of(replace(exam, **names), rng.uniform(0.1, 0.9, (n_examinees, n_skills)))


def results_of(exam, estimate, **columns):
    n_answers = ~np.isnan(exam.to_matrix()) @ exam.q_matrix.astype(float)
    intervals = {"lower": estimate - 0.1, "upper": estimate + 0.1}
    slip = np.linspace(0.05, 0.3, exam.n_items)
    return Results(
        exam=exam,
        n_held_out=np.zeros(exam.n_examinees, int),
        proficiency={"estimate": estimate, "n_answers": n_answers} | intervals | columns,
        ability=None,
        items=tables.item_table(exam, {"slip": slip, "guess": slip, "flag": [""] * exam.n_items}),
        skills=pd.DataFrame({"skill": exam.skills, "n_items": exam.q_matrix.sum(0), "mean_estimate": 0.52}),
        estimate_meaning="a made-up number",
        has_slips=True,
        converged=True,
        new_examinees=False,
    )


def cards_of(results, slips=None):
    return list(make_cards(results, examinees_on_page(results), slips))


def background_of(results, **changes):
    sizes = {key: getattr(results.exam, key) for key in ("n_examinees", "n_items", "n_skills")}
    record = sizes | dict.fromkeys(("data", "model", "method", "stopping_rule", "data_checksum"), "<u>x</u>")
    record |= dict.fromkeys(("findings", "data_notes", "fit_notes"), ())
    record |= {"converged": results.converged, "versions": {"cdm-cli": "0"}}
    return replace(Background(record, {}, {}, np.zeros(0), np.zeros(0), {}, {}), **changes)


def page_of(results, slips=None):
    return render_page(results, background_of(results), cards_of(results, slips))


def handout_of(results, position, slips=None):
    return render_handout(cards_of(results, slips)[position], card_frame(results))
