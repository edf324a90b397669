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
SWEEPS = 40


def costs(model: str, exam: Path, scratch: Path) -> list[float]:
    """Seconds of the fit, then CPU seconds and megabytes of `train` and of `predict`, on one thread."""
    sampler = (
        [f"model.iterations={SWEEPS}", "model.chains=2"] if hasattr(model_settings(model), "chains") else []
    )
    scores, run, new = ["--scores", exam / "scores.csv", "workers=1"], scratch / "run", scratch / "new"
    train = cost_of("train", f"model={model}", *sampler, *scores, "--q-matrix", exam / "q.csv", "--out", run)
    predict = cost_of("predict", run, *scores, "--pairs", exam / "true_slips.csv", "--out", new)
    fit_seconds = json.loads((run / "run.json").read_text())["fit_seconds"]
    rmtree(run)
    rmtree(new)
    return [fit_seconds, train.cpu_seconds, train.peak_mb, predict.cpu_seconds, predict.peak_mb]


def rows(models: list[str], scratch: Path) -> Iterator[list[str]]:
    for name, shape in EXAMS.items():
        exams = [scratch / f"{name} {count}" for count in (50, *EXAMINEES)]
        for exam, count in zip(exams, (50, *EXAMINEES), strict=True):
            cost_of("simulate", f"examinees={count}", *shape, "--out", exam)
        for model in models:
            _, small, large = (costs(model, exam, scratch) for exam in exams)  # the first compiles
            pairs = zip(small, large, (1, 0, 0, 0, 0), strict=True)
            yield [name, f"`{model}`", *(f"{a:,.{digits}f} → {b:,.{digits}f}" for a, b, digits in pairs)]


def main(models: list[str]) -> None:
    with TemporaryDirectory() as scratch:
        header = ["exam", "model", "fit, s", "train, s", "train, MB", "predict, s", "predict, MB"]
        print_markdown(header, rows(models or list(MODELS), Path(scratch)))


if __name__ == "__main__":
    main(sys.argv[1:])
