"""`python -m benchmarks [speed] [accuracy] [scale]` prints the tables of docs/performance.md."""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks import accuracy, scale
from benchmarks.peers import print_rows


def speed() -> None:
    scripts = sorted(Path(__file__).parent.glob("*_speed.py"))
    print_rows(row for path in scripts for row in import_module(f"benchmarks.{path.stem}").measure())


if __name__ == "__main__":
    parts = {"speed": speed, "accuracy": accuracy.main, "scale": lambda: scale.main([])}
    for part in sys.argv[1:] or parts:
        parts[part]()
