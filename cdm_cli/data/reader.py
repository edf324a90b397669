"""Users' tables in, an Exam out."""

import json
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from cdm_cli.data.settings import DataSettings
from cdm_cli.exam import Exam


@dataclass(frozen=True)
class Reading:
    exam: Exam
    notes: tuple[str, ...] = ()


def _csv(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def _answers(frame: pd.DataFrame, known: Exam) -> Exam:
    if list(frame.columns[1:]) not in (["item", "score"], ["item_id", "score"]):
        frame = frame.melt(frame.columns[0], var_name="_item", value_name="_score")
    examinee, examinees = pd.factorize(frame.iloc[:, 0])
    item = pd.Index(known.items).get_indexer(frame.iloc[:, 1])
    score = pd.to_numeric(frame.iloc[:, 2]).to_numpy(float) / known.max_score[item]
    order = np.lexsort((item, examinee))
    order = order[~np.isnan(score[order]) & (item[order] >= 0)]
    return replace(
        known,
        examinees=tuple(examinees),
        examinee=examinee[order].astype(np.int32),
        item=item[order].astype(np.int32),
        score=score[order],
    )


def read_exam(scores: Path, q_matrix: Path | None, settings: DataSettings) -> Reading:
    if (scores / "q.txt").exists():
        exam = Exam.from_matrix(np.loadtxt(scores / "data.txt"), np.loadtxt(scores / "q.txt"))
        if (scores / "qnames.txt").exists():
            names = pd.read_csv(scores / "qnames.txt", sep="\t").iloc[:, 1].str.rstrip(",.")
            maxima = pd.read_csv(scores / "problemdesc.txt", sep="\t").iloc[:, 2].to_numpy(float)
            exam = replace(exam, skills=tuple(names), max_score=maxima)
        return Reading(exam)
    if scores.is_dir():
        frame = pd.concat([_csv(scores / f"{part}.csv") for part in ("train", "valid", "test")])
        q = _csv(scores / "item.csv").drop_duplicates("item_id")
        q = pd.DataFrame([dict.fromkeys(json.loads(s), 1) for s in q.knowledge_code], index=q.item_id)
        q = q.fillna(0).sort_index(axis=1).rename(columns=str)
    else:
        frame = _csv(scores)
        q = _csv(q_matrix) if q_matrix else pd.DataFrame(index=frame.columns[1:])
        q = q.set_index("item") if "item" in q else q.set_axis(frame.columns[1:])
    needs = q.drop(columns=["type", "max_score"], errors="ignore")
    known = Exam.from_matrix(
        np.zeros((0, len(q))),
        needs.to_numpy(float),
        (q["type"] == "subjective").to_numpy() if "type" in q else None,
        q["max_score"].to_numpy(float) if "max_score" in q else None,
    )
    return Reading(_answers(frame, replace(known, items=tuple(q.index), skills=tuple(needs.columns))))


def read_new_examinees(scores: Path, known: Exam, settings: DataSettings) -> Reading:
    return Reading(_answers(_csv(scores), known))
