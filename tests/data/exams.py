"""A three-pupil exam that the tests spell in many ways, and plain views of an Exam to compare."""

from pathlib import Path

import numpy as np

INPUTS = Path(__file__).parent / "inputs"

Q = "item,max_score,Add,Divide\nQ1,1,1,0\nQ2,2,0,1\nQ3,5,1,1\n"
SCORES = "student,Q1,Q2,Q3\nAnn,1,2,3.5\nBo,0,,5\nCy,1,0,0\n"
MARKS = [[1, 2, 3.5], [0, None, 5], [1, 0, 0]]


def marks(exam):
    """[examinee][item] in marks, None for no answer."""
    table = np.round(exam.to_matrix() * exam.max_score, 9).tolist()
    return [[None if np.isnan(mark) else mark for mark in row] for row in table]


def answers(exam):
    cells = zip(exam.examinee, exam.item, exam.score, strict=True)
    return {(exam.examinees[j], exam.items[i]): round(score, 9) for j, i, score in cells}


def items(exam):
    """Each item's type, maximum and skills."""
    return {
        name: (bool(exam.subjective[i]), exam.max_score[i], {exam.skills[k] for k in np.flatnonzero(row)})
        for i, (name, row) in enumerate(zip(exam.items, exam.q_matrix, strict=True))
    }
