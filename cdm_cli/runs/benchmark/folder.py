"""A benchmark's folder: its stored plan, and which of its jobs are left to do."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import count
from pathlib import Path

import yaml
from filelock import FileLock, Timeout

from cdm_cli.config import typed
from cdm_cli.errors import InputError, require
from cdm_cli.runs.benchmark.plan import Job, Plan
from cdm_cli.runs.folder import claim, read_record, replacing, sha256
from cdm_cli.runs.train import read_data

PLAN = "benchmark.yaml"
SET_ASIDE = "set_aside"
logger = logging.getLogger(__name__)


def start(plan: Plan, out: Path | None) -> Path:
    folder = claim(out, PLAN)
    with replacing(folder / PLAN) as partial:
        partial.write_text(yaml.safe_dump(asdict(plan), sort_keys=False, allow_unicode=True), "utf-8")
    return folder


def stored_plan(folder: Path) -> Plan:
    path = folder / PLAN
    require(path.is_file(), f"{folder} holds no benchmark to resume. Check --out, or leave out --resume.")
    try:
        stored = yaml.safe_load(path.read_text("utf-8"))
        require(isinstance(stored, dict), "It is empty.")
        return typed(Plan, stored)
    except (yaml.YAMLError, ValueError) as error:
        cause = " ".join(str(error).split())
        raise InputError(f"{path} is damaged, so start again in a new folder. {cause}") from error


def check_same_grid(stored: Plan, asked: Plan) -> None:
    before, now = (
        asdict(replace(plan.settings, workers=None))
        | {"the models' settings": plan.variants, "the files": [source.data for source in plan.sources]}
        for plan in (stored, asked)
    )
    changed = [key for key in before if before[key] != now[key]]
    require(
        not changed,
        f"This is not the benchmark that the folder holds: it differs in {', '.join(changed)}. "
        "To finish that one, give only --resume and --out; for this one, choose a new folder.",
    )


def check_same_data(plan: Plan) -> None:
    for source in plan.sources:
        require(
            read_data(source.data).exam.checksum() == source.checksum,
            f"{source.label} or its Q-matrix has changed since the benchmark began. "
            "Restore the files, or start again in a new folder.",
        )


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep a second process from taking this one's running jobs for dead ones."""
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"The benchmark in {folder} is still running. Wait for it, or stop it.") from None
    with lock:
        yield


def is_finished(job_folder: Path, job: Job) -> bool:
    record = read_record(job_folder) or {}
    if (record.get("status"), record.get("data_checksum")) != ("done", job.source.checksum):
        return False
    files = {job_folder / name: checksum for name, checksum in record["files"].items()}
    return all(path.is_file() and sha256(path) == checksum for path, checksum in files.items())


def set_aside(folder: Path, part: Path) -> None:
    """Make room to redo a part of the benchmark, keeping whatever it left."""
    if not part.exists():
        return
    stem = "-".join(part.relative_to(folder).parts)
    names = (folder / SET_ASIDE / f"{stem}-{attempt}" for attempt in count(1))
    target = next(name for name in names if not name.exists())
    target.parent.mkdir(exist_ok=True)
    part.rename(target)
    logger.info("Moved %s to %s.", part, target)
