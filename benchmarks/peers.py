"""Installing other people's software apart from ours, timing it, and printing the comparison."""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.commands import print_markdown
from cdm_cli.paths import cache_folder

REPEATS = 3  # of short fits and commands, ours and the peers' but for their slow DINA; the fastest counts
Row = dict[str, Any]  # work, seconds, peer, peer_seconds; optionally peak_mb and note


def install(requirement: str, dependencies: bool = True) -> Path:
    """The folder in the user's cache that holds a pinned peer, such as "EduCDM==1.0.1"."""
    folder = cache_folder() / "peers" / f"{requirement.replace('==', '-')}-{sys.implementation.cache_tag}"
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            target = Path(scratch) / "packages"
            pip = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
            only = [] if dependencies else ["--no-deps"]
            subprocess.run([*pip, *only, "--target", target, *requirement.split()], check=True)
            target.rename(folder)
    return folder


def run_peer(requirement: str, snippet: str, dependencies: bool = True, **arrays: np.ndarray) -> Any:
    """Run Python code against a peer, in a process of its own, and return what it leaves in `result`.

    The code finds each of `arrays` under its name; `result` must fit JSON. Separate several pins by spaces.
    """
    environment = os.environ | {"PYTHONPATH": str(install(requirement, dependencies))}
    before = "import json, pathlib, numpy\nglobals().update(numpy.load('arrays.npz'))"
    after = "pathlib.Path('result.json').write_text(json.dumps(result))"
    with tempfile.TemporaryDirectory() as scratch:
        np.savez(Path(scratch) / "arrays.npz", allow_pickle=False, **arrays)
        command = [sys.executable, "-c", f"{before}\n{snippet}\n{after}"]
        done = subprocess.run(command, cwd=scratch, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise RuntimeError(f"{requirement} failed:\n{done.stderr}")
        return json.loads((Path(scratch) / "result.json").read_text())


def print_rows(rows: Iterable[Row]) -> None:
    def cells(row: Row) -> list[str]:
        peer = ["", ""]
        if row.get("peer_seconds"):
            ratio = row["peer_seconds"] / row["seconds"]
            peer = [f"{row['peer']}: {row['peer_seconds']:.3g}", f"{ratio:,.{0 if ratio >= 10 else 1}f}"]
        notes = [f"{row['peak_mb']:,.0f} MB" if "peak_mb" in row else "", row.get("note")]
        return [row["work"], f"{row['seconds']:.3g}", *peer, "; ".join(filter(None, notes))]

    print_markdown(["work", "seconds", "peer, seconds", "times as fast", "notes"], map(cells, rows))
