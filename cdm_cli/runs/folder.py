"""Claiming an output folder, and the record in run.json that says how its work ended."""

import hashlib
import json
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import count
from pathlib import Path
from platform import python_version
from typing import Any

import numpy as np

from cdm_cli.errors import InputError, require

FORMAT_VERSION = 1
OUTPUTS = Path("outputs")
RECORD = "run.json"
Record = dict[str, Any]


def check_free(out: Path | None) -> None:
    """Refuse, before any work, an --out that holds anything."""
    if out is not None and out.exists():
        require(out.is_dir(), f"{out} is a file. Give --out a new or empty folder.")
        require(not any(out.iterdir()), _taken(out))


def claim(out: Path | None, marker: str = RECORD) -> Path:
    """Make `out`, or a new outputs/<date>/<time>, ours alone by creating the file `marker` in it."""
    check_free(out)
    folder = out or _new_dated_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / marker).touch(exist_ok=False)
    except FileExistsError:
        raise InputError(_taken(folder)) from None
    except NotADirectoryError:
        raise InputError(f"{folder} lies under a file. Give --out a new or empty folder.") from None
    if len(list(folder.iterdir())) > 1:  # another kind of command got in at the same moment
        (folder / marker).unlink()
        raise InputError(_taken(folder))
    return folder


def _taken(out: Path) -> str:
    return f"{out} already holds files, which cdm never writes over. Give --out a new or empty folder."


def _new_dated_folder() -> Path:
    stem = OUTPUTS / datetime.now().strftime("%Y-%m-%d/%H-%M-%S")
    stem.parent.mkdir(parents=True, exist_ok=True)
    for attempt in count(1):
        folder = stem if attempt == 1 else stem.with_name(f"{stem.name}-{attempt}")
        with suppress(FileExistsError):
            folder.mkdir()
            break
    return folder


@contextmanager
def recorded(out: Path | None, kind: str) -> Iterator[tuple[Path, Record]]:
    """A claimed folder, and its record to add to. The status is `done` only once all else is on disk."""
    folder, record = claim(out), _new_record(kind)
    try:
        write_json(folder / RECORD, record)
        yield folder, record
        for path in folder.iterdir():
            with path.open("ab") as file:
                os.fsync(file)
        write_json(folder / RECORD, with_checksums(folder, record) | {"status": "done", "finished": _now()})
    except BaseException as error:
        with suppress(OSError):  # on a full disk it stays `running`, which is not finished either
            write_json(folder / RECORD, record | _ending(error))
        raise


def record_failure(folder: Path, error: BaseException) -> None:
    """Record the end of a training job that could not do so itself."""
    record = read_record(folder) or _new_record("train")
    if record["status"] == "running":
        with suppress(OSError):
            folder.mkdir(exist_ok=True)
            write_json(folder / RECORD, record | _ending(error))


def read_record(folder: Path) -> Record | None:
    """None where there is no whole record."""
    with suppress(OSError, ValueError):
        record = json.loads((folder / RECORD).read_text("utf-8"))
        if isinstance(record, dict) and "status" in record:
            return record
    return None


def _new_record(kind: str) -> Record:
    packages = {
        name: version(name) for name in ("cdm-cli", "numpy", "scipy", "pandas", "numba", "hydra-core")
    }
    return {
        "status": "running",
        "kind": kind,
        "format_version": FORMAT_VERSION,
        "started": _now(),
        "versions": {"python": python_version(), **packages},
    }


def _ending(error: BaseException) -> Record:
    if isinstance(error, KeyboardInterrupt):
        return {"status": "interrupted"}
    return {"status": "failed", "error": str(error) or type(error).__name__}


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def with_checksums(folder: Path, record: Record) -> Record:
    """The record as run.json holds it, with the checksum of every other file in the folder."""
    files = {path.name: sha256(path) for path in sorted(folder.iterdir()) if path.name != RECORD}
    return _plain(record | {"files": files})


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary name to write to. `path` is then replaced whole, or not at all."""
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_json(path: Path, content: Any) -> None:
    with replacing(path) as partial:
        partial.write_text(json.dumps(_plain(content), indent=2, allow_nan=False) + "\n", "utf-8")


def _plain(value: Any) -> Any:
    """NumPy's numbers as Python's, and null for NaN and infinity, which JSON lacks."""
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
