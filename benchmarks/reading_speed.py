"""The CPU time that large score files take to read, beside a bare `pandas.read_csv` of the same file.

Run: python -m benchmarks.reading_speed
"""

import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers import Row, print_rows
from cdm_cli.data.reader import read_exam
from cdm_cli.data.writing import write_table


def names(prefix: str, count: int) -> list[str]:
    return [f"{prefix}{number}" for number in range(1, count + 1)]


def write_exam(folder: Path, examinees: int, items: int, answers_each: int) -> None:
    """Marks out of 4. Sparse exams are long, with their rows shuffled, which is the slowest order to read."""
    rng = np.random.default_rng(0)
    skills = [f"Skill {i % 20}" for i in range(items)]
    write_table(pd.DataFrame({"item": names("Q", items), "max_score": 4, "skills": skills}), folder / "q.csv")
    marks = rng.integers(0, 5, (examinees, answers_each))
    if answers_each == items:
        scores = pd.DataFrame(marks, columns=names("Q", items))
        scores.insert(0, "examinee", names("S", examinees))
    else:
        examinee, place = np.divmod(rng.permutation(marks.size), answers_each)
        item = (rng.integers(0, items, examinees)[examinee] + place) % items
        scores = pd.DataFrame(
            {
                "examinee": pd.Categorical.from_codes(examinee, names("S", examinees)),
                "item": pd.Categorical.from_codes(item, names("Q", items)),
                "score": marks.ravel(),
            }
        )
    write_table(scores, folder / "scores.csv")


def time_reader(folder: Path) -> tuple[float, float, int]:
    start = time.process_time()
    exam = read_exam(folder / "scores.csv", folder / "q.csv").exam
    seconds = time.process_time() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return seconds, peak / (2**20 if sys.platform == "darwin" else 2**10), exam.n_answers


def time_pandas(folder: Path) -> float:
    start = time.process_time()
    pd.read_csv(folder / "scores.csv")
    return time.process_time() - start


def measure() -> list[Row]:
    rows = []
    for work, shape in (
        ("read 10,000,000 long rows", (200_000, 5_000, 50)),
        ("read 100,000 x 40 wide", (100_000, 40, 40)),
    ):
        # Each step gets a new process, so that the peak memory is the reader's own.
        with (
            tempfile.TemporaryDirectory() as folder,
            ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as alone,
        ):
            alone.submit(write_exam, Path(folder), *shape).result()
            seconds, peak_mb, answers = alone.submit(time_reader, Path(folder)).result()
            peer_seconds = alone.submit(time_pandas, Path(folder)).result()
        assert answers == shape[0] * shape[2]
        peer = "pandas.read_csv, with no checks"
        rows.append(
            {"work": work, "seconds": seconds, "peer": peer, "peer_seconds": peer_seconds, "peak_mb": peak_mb}
        )
    return rows


if __name__ == "__main__":
    print_rows(measure())
