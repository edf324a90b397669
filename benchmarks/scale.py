"""How `train` and `predict` grow with ten times the answers, reading and writing included."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from shutil import rmtree
from tempfile import TemporaryDirectory

from benchmarks.commands import cost_of, print_markdown
from cdm_cli.config import model_settings
from cdm_cli.models import MODELS

EXAMINEES = (10_000, 100_000)
EXAMS = {"40 items": ["items=40", "skills=6"], "sparse bank": ["items=2000", "skills=20", "missing=0.95"]}
# For the models that have these keys. Left to themselves, they take more steps on one exam than on another.
FIXED_WORK = {"iterations": 40, "chains": 2}
FIXED_PENALTY = {"pmf": ["model.penalty=3"], "nmf": ["model.penalty=3"]}  # in place of a search


def costs(model: str, exam: Path, scratch: Path) -> list[float]:
    """The fit's milliseconds per step, then the CPU seconds and megabytes of `train` and of `predict`."""
    keys = [
        f"model.{key}={value}" for key, value in FIXED_WORK.items() if hasattr(model_settings(model), key)
    ]
    keys += FIXED_PENALTY.get(model, [])
    scores, run, new = ["--scores", exam / "scores.csv", "workers=1"], scratch / "run", scratch / "new"
    train = cost_of("train", f"model={model}", *keys, *scores, "--q-matrix", exam / "q.csv", "--out", run)
    predict = cost_of("predict", run, *scores, "--pairs", exam / "true_slips.csv", "--out", new)
    record = json.loads((run / "run.json").read_text())
    steps = (
        record.get("steps") or record.get("iterations") or record.get("sweeps", 1) * record.get("chains", 1)
    )
    step = 1000 * record["fit_seconds"] / steps
    rmtree(run)
    rmtree(new)
    return [step, train.cpu_seconds, train.peak_mb, predict.cpu_seconds, predict.peak_mb]


def rows(models: list[str], scratch: Path) -> Iterator[list[str]]:
    for name, shape in EXAMS.items():
        exams = [scratch / f"{name} {count}" for count in (50, *EXAMINEES)]
        for exam, count in zip(exams, (50, *EXAMINEES), strict=True):
            cost_of("simulate", f"examinees={count}", *shape, "--out", exam)
        for model in models:
            _, small, large = (costs(model, exam, scratch) for exam in exams)  # the first compiles
            yield [name, f"`{model}`", *(f"{a:,.0f} → {b:,.0f}" for a, b in zip(small, large, strict=True))]


def main(models: list[str]) -> None:
    with TemporaryDirectory() as scratch:
        header = ["exam", "model", "a step, ms", "train, s", "train, MB", "predict, s", "predict, MB"]
        print_markdown(header, rows(models or list(MODELS), Path(scratch)))


if __name__ == "__main__":
    main(sys.argv[1:])
