"""A run folder's stored model, exam and settings: writing them, and opening them again."""

import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import yaml

from cdm_cli.data.writing import read_written
from cdm_cli.errors import InputError, require
from cdm_cli.exam import Exam, Mask
from cdm_cli.models import model_class
from cdm_cli.models.contract import Columns, FitRecord, Model
from cdm_cli.runs.folder import FORMAT_VERSION, OUTPUTS, RECORD, Record, read_record, sha256

_EXAM_NAMES = ("examinees", "items", "skills")
_EXAM_ARRAYS = ("q_matrix", "subjective", "max_score", "examinee", "item", "score")


def save_config(folder: Path, settings: dict[str, Any]) -> None:
    (folder / "config.yaml").write_text(
        yaml.safe_dump(settings, sort_keys=False, allow_unicode=True), "utf-8"
    )


def save_model(folder: Path, model: Model, fit: FitRecord) -> None:
    np.savez(folder / "model.npz", allow_pickle=False, **model.to_arrays())
    curves = {f"trace/{name}": draws for name, draws in fit.traces.items()}
    curves |= {f"history/{name}": curve for name, curve in fit.history.items()}
    np.savez(folder / "diagnostics.npz", allow_pickle=False, **curves)


def save_exam(folder: Path, exam: Exam, held_out: Mask) -> None:
    # As JSON bytes: a NumPy string array pads every identifier to the longest.
    names = np.frombuffer(json.dumps({key: getattr(exam, key) for key in _EXAM_NAMES}).encode(), np.uint8)
    arrays = {key: getattr(exam, key) for key in _EXAM_ARRAYS}
    np.savez(folder / "exam.npz", allow_pickle=False, names=names, held_out=held_out, **arrays)


@dataclass(frozen=True)
class SavedRun:
    """A finished `train` or `predict` folder. Each file is checked against its checksum when first used."""

    folder: Path
    record: Record

    def file(self, name: str) -> Path:
        path = self.folder / name
        require(path.is_file(), f"The run in {self.folder} is damaged: {name} is missing.")
        require(
            sha256(path) == self.record["files"].get(name),
            f"The run in {self.folder} is damaged: {name} was cut short or changed after the run wrote it. "
            "Restore the file, or train again.",
        )
        return path

    def has(self, name: str) -> bool:
        return name in self.record["files"]

    def arrays(self, name: str) -> Columns:
        with np.load(self.file(name), allow_pickle=False) as stored:
            return dict(stored)

    def table(self, name: str) -> pd.DataFrame:
        return read_written(self.file(name), ("examinee", "item", "skill", "split", "flag"))

    @cached_property
    def config(self) -> dict[str, Any]:
        return yaml.safe_load(self.file("config.yaml").read_text("utf-8"))

    @cached_property
    def model(self) -> Model:
        return model_class(self.record["model"]).from_arrays(self.arrays("model.npz"))

    @cached_property
    def _exam_arrays(self) -> Columns:
        return self.arrays("exam.npz")

    @cached_property
    def exam(self) -> Exam:
        """Every answer, the held-out ones included."""
        names = json.loads(self._exam_arrays["names"].tobytes())
        parts: dict[str, Any] = {key: tuple(names[key]) for key in _EXAM_NAMES}
        parts |= {key: self._exam_arrays[key] for key in _EXAM_ARRAYS}
        return Exam(**parts)

    @property
    def held_out(self) -> Mask:
        return self._exam_arrays["held_out"]

    @cached_property
    def evidence(self) -> Exam:
        """The answers that the examinees were diagnosed from."""
        return self.exam.with_answers(~self.held_out)


def open_run(folder: Path, kinds: tuple[str, ...] = ("train",)) -> SavedRun:
    require(folder.is_dir(), f"There is no folder {folder}.")
    require(
        (folder / RECORD).exists(),
        f"{folder} is not a run's folder: it has no {RECORD}. For a sweep, name one of its numbered jobs.",
    )
    record = read_record(folder)
    damaged = f"The run in {folder} is damaged: {RECORD} is cut short or lacks entries. Train again."
    if record is None or not isinstance(record.get("format_version"), int):
        raise InputError(damaged)
    require(
        record["format_version"] <= FORMAT_VERSION,
        f"The run in {folder} has format version {record['format_version']}, which is newer than this cdm "
        f"reads ({FORMAT_VERSION}). Upgrade cdm.",
    )
    require(
        record["status"] == "done",
        f"The run in {folder} is unfinished: its status is '{record['status']}'. Wait, or train again.",
    )
    require(
        record.get("kind") in kinds,
        f"{folder} was written by `cdm {record.get('kind')}`. Name a folder from {' or '.join(kinds)}.",
    )
    require("model" in record and isinstance(record.get("files"), dict), damaged)
    return SavedRun(folder, record)


def newest_run() -> Path:
    """The training run under outputs/ that finished last."""
    finished = [
        (record.get("finished", ""), path.parent)
        for path in OUTPUTS.rglob(RECORD)
        if (record := read_record(path.parent))
        and (record["status"], record.get("kind")) == ("done", "train")
    ]
    require(
        finished, f"There is no finished training run under {OUTPUTS}/. Run `cdm train`, or name a folder."
    )
    return max(finished)[1]
