"""`python -m benchmarks [speed] [accuracy] [scale] [truth]` prints the measured tables in docs/."""

import sys
from importlib import import_module
from pathlib import Path

from benchmarks import accuracy, pooled_truth, scale
from benchmarks.peers import print_rows


def speed() -> None:
    scripts = sorted(Path(__file__).parent.glob("*_speed.py"))
    print_rows(row for path in scripts for row in import_module(f"benchmarks.{path.stem}").measure())


if __name__ == "__main__":
    parts = {
        "speed": speed,
        "accuracy": accuracy.main,
        "scale": lambda: scale.main([]),
        "truth": pooled_truth.main,
    }
    for part in sys.argv[1:] or parts:
        parts[part]()
