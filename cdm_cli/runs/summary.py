"""A sweep's summary: one row per job, from what each job left in its folder."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from cdm_cli.data.writing import write_table
from cdm_cli.evaluation.metrics import METRICS
from cdm_cli.runs.folder import read_record, replacing
from cdm_cli.runs.settings import TrainSettings


def job_row(
    folder: Path, settings: TrainSettings, varied: Mapping[str, Any], stopped: bool
) -> dict[str, Any]:
    """A job that recorded no end has failed, unless the whole sweep was `stopped` by the user."""
    record = read_record(folder) or {"status": "running"}
    if record["status"] == "running":
        record = (
            {"status": "interrupted"} if stopped else {"status": "failed", "error": "The job was killed."}
        )
    done = record["status"] == "done"
    test = json.loads((folder / "metrics.json").read_text("utf-8")).get("test", {}) if done else {}
    return {
        "job": int(folder.name),
        "status": record["status"],
        "model": settings.model_name,
        "data": settings.data.label,
        "train_ratio": settings.train_ratio,
        "seed": settings.seed,
        **varied,
        **{name: test.get(name) for name in METRICS},
        **{key: record.get(key) for key in ("converged", "fit_seconds", "error")},
    }


def write_summary(folder: Path, rows: list[dict[str, Any]]) -> pd.DataFrame:
    summary = pd.DataFrame(rows)
    with replacing(folder / "summary.csv") as partial:
        write_table(summary, partial)
    return summary
