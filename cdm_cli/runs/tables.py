"""The result tables, as data frames."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from cdm_cli.exam import Cells, Exam, Floats, Mask
from cdm_cli.models.contract import Columns, Diagnosis, Slips


def named(positions: np.ndarray, names: tuple[str, ...]) -> pd.Categorical:
    return pd.Categorical.from_codes(positions, pd.Index(names, dtype="str"))


def cell_table(exam: Exam, cells: Cells, **columns: object) -> pd.DataFrame:
    identifiers = {"examinee": named(cells.examinee, exam.examinees), "item": named(cells.item, exam.items)}
    return pd.DataFrame(identifiers | columns, copy=False)


def prediction_table(
    exam: Exam, cells: Cells, predicted: Floats, held_out: Mask | None = None
) -> pd.DataFrame:
    split = np.full(len(predicted), -1, np.int8) if held_out is None else held_out.astype(np.int8)
    observed = np.append(exam.score, np.nan)[exam.find(cells)]
    return cell_table(
        exam, cells, observed=observed, predicted=predicted, split=named(split, ("train", "test"))
    )


def slip_table(exam: Exam, slips: Slips) -> pd.DataFrame:
    return cell_table(
        exam,
        exam.cells,
        observed=exam.score,
        mastery=slips.mastery,
        p_slip=slips.p_slip,
        p_guess=slips.p_guess,
    )


def skill_grid(exam: Exam, columns: Columns) -> pd.DataFrame:
    """[examinee, skill] arrays as one row per examinee and skill, less the skills that no item measures."""
    measured = np.flatnonzero(exam.measured)
    identifiers = {
        "examinee": named(np.repeat(np.arange(exam.n_examinees), len(measured)), exam.examinees),
        "skill": named(np.tile(measured, exam.n_examinees), exam.skills),
    }
    values = {name: column[:, measured].ravel() for name, column in columns.items()}
    return pd.DataFrame(identifiers | values, copy=False)


def proficiency_table(exam: Exam, proficiency: Columns) -> pd.DataFrame:
    answered = csr_array((np.ones(exam.n_answers, np.int32), exam.cells), (exam.n_examinees, exam.n_items))
    unknown = np.full((exam.n_examinees, exam.n_skills), np.nan)
    columns = dict.fromkeys(("estimate", "lower", "upper"), unknown)
    return skill_grid(exam, columns | {"n_answers": answered @ exam.q_matrix.astype(np.int32)} | proficiency)


def examinee_table(exam: Exam, diagnosis: Diagnosis) -> pd.DataFrame:
    table = pd.DataFrame(
        {
            "examinee": exam.examinees,
            "n_answers": exam.answers_per_examinee,
            "mean_score": exam.examinee_means(),
        }
    )
    return table if diagnosis.ability is None else table.assign(ability=diagnosis.ability)


def item_table(exam: Exam, columns: Columns) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "item": exam.items,
            "type": np.where(exam.subjective, "subjective", "objective"),
            "max_score": exam.max_score,
            "n_answers": exam.answers_per_item,
            "mean_score": exam.item_means(),
        }
        | columns
    )


def skill_table(exam: Exam, diagnosis: Diagnosis, columns: Columns) -> pd.DataFrame:
    n_items = exam.q_matrix.sum(axis=0)
    table = pd.DataFrame({"skill": pd.array(exam.skills, dtype="str"), "n_items": n_items} | columns)
    if diagnosis.proficiency:
        table["mean_estimate"] = diagnosis.proficiency["estimate"][exam.answers_per_examinee > 0].mean(axis=0)
    for name in table.select_dtypes("floating"):
        table.loc[n_items == 0, name] = np.nan
    return table


def examinee_tables(exam: Exam, diagnosis: Diagnosis) -> dict[str, pd.DataFrame]:
    """The tables that `train` and `predict` both write, by name."""
    tables = {"examinees": examinee_table(exam, diagnosis)}
    if diagnosis.proficiency:
        tables["proficiency"] = proficiency_table(exam, diagnosis.proficiency)
    return tables
