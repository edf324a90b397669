"""Research formats that spread one exam over a folder: Math2015's text files, and EduData's CSV files."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from cdm_cli.data.files import read_table
from cdm_cli.data.messages import counted
from cdm_cli.data.q_matrix import QMatrix
from cdm_cli.data.q_reader import read_q_matrix
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import InputError, require

_MATH2015_SCORES = ("rawdata.txt", "data.txt")  # in marks, and scaled
_EDUDATA_SCORES = ("train.csv", "valid.csv", "test.csv")


@dataclass(frozen=True)
class Sources:
    scores: list[Path]
    q_matrix: Path | None  # the one that the format puts beside them
    scaled: bool | None = None  # None where the format does not say


def find_sources(path: Path) -> Sources:
    """The files behind --scores. A file given by itself is the only one whose answers are read."""
    folder = path if path.is_dir() else path.parent
    for names, q_name in ((_MATH2015_SCORES, "q.txt"), (_EDUDATA_SCORES, "item.csv")):
        present = [folder / name for name in names if (folder / name).is_file()]
        files = present if path.is_dir() else [file for file in present if file.name == path.name]
        if files:
            files = files[:1] if names is _MATH2015_SCORES else files
            described = files[0].name == "data.txt" and (folder / "problemdesc.txt").is_file()
            return Sources(files, folder / q_name if (folder / q_name).is_file() else None, described or None)
    if path.is_dir():
        raise InputError(
            f"{path} is a folder with neither Math2015's data.txt nor EduData's train.csv in it. "
            "Give the file of scores itself."
        )
    return Sources([path], None)


def open_q_matrix(path: Path, settings: DataSettings) -> QMatrix:
    """A Q-matrix file; Math2015's q.txt takes its skill names, types and maxima from the files beside it."""
    settings = replace(
        settings, missing=None
    )  # the codes are for scores, and x or 9 means something else here
    q_matrix = read_q_matrix(read_table(path, settings, "q_matrix"))
    if path.name != "q.txt" or q_matrix.named:
        return q_matrix
    if (names := path.with_name("qnames.txt")).is_file():
        table = read_table(names, settings, "q_matrix")
        rows = np.flatnonzero(table.has_numbers(range(table.n_rows), [0]))
        skills = tuple(" ".join(filter(None, table.row(row)[1:])).rstrip(",.") for row in rows)
        require(
            len(set(skills)) == len(skills) == len(q_matrix.skills),
            f"{names} must give each skill its own name, but has {counted(len(set(skills)), 'name')} "
            f"and {path} is {q_matrix.shape}.",
        )
        q_matrix = replace(q_matrix, skills=skills)
    if (details := path.with_name("problemdesc.txt")).is_file():
        described = read_q_matrix(read_table(details, settings, "q_matrix"))
        require(
            described.items == q_matrix.items,
            f"{details} must number the items from 1, but has {counted(len(described.items), 'item')} "
            f"and {path} is {q_matrix.shape}.",
        )
        q_matrix = replace(q_matrix, subjective=described.subjective, max_score=described.max_score)
    return q_matrix
