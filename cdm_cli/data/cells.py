"""Tables that name cells of an exam: --test, --pairs and --labels."""

from pathlib import Path

import numpy as np
import pandas as pd

from cdm_cli.data.settings import DataSettings
from cdm_cli.data.writing import read_written
from cdm_cli.errors import require
from cdm_cli.exam import Cells, Exam, Mask


def read_cells(path: Path, exam: Exam, settings: DataSettings | None = None) -> Cells:
    frame = read_written(path, ["examinee", "item"])
    examinee = pd.Index(exam.examinees).get_indexer(frame["examinee"])
    item = pd.Index(exam.items).get_indexer(frame["item"])
    require((examinee >= 0).all() and (item >= 0).all(), f"{path} names unknown examinees or items.")
    return Cells(examinee.astype(np.int32), item.astype(np.int32))


def read_labels(path: Path, exam: Exam, settings: DataSettings | None = None) -> tuple[Cells, Mask]:
    return read_cells(path, exam), read_written(path, [])["slip"].to_numpy(bool)
