"""The samplers' speed beside EduCDM's FuzzyCDF. Needs Math1 and ASSISTments 2009, and two idle cores."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.commands import Cost, cost_of
from benchmarks.peers import REPEATS, Row, print_rows, run_peer
from cdm_cli.config import model_settings
from cdm_cli.data.catalogue import load_dataset
from cdm_cli.exam import Exam
from cdm_cli.models import model_class
from cdm_cli.models.fuzzycdf.equations import Structure
from cdm_cli.models.fuzzycdf.sampler import Chain, Layout
from cdm_cli.runs.execution import run_work
from cdm_cli.split import hold_out

CLASS = {"a class of 30": ["examinees=30"]}
EXAMS = {
    "fuzzycdf": CLASS,
    "fuzzycdf_pooled": CLASS | {"100,000 × 40": ["examinees=100000", "items=40", "skills=6"]},
}
# The package's own __init__ imports PyTorch, which its FuzzyCDF does not use.
_EDUCDM_SWEEP = """
import importlib.util, sys, time
package = sys.modules["EduCDM"] = importlib.util.module_from_spec(importlib.util.find_spec("EduCDM"))
from EduCDM.meta import CDM
package.CDM = CDM
from EduCDM.FuzzyCDF import FuzzyCDF
kinds = numpy.flatnonzero(~subjective), numpy.flatnonzero(subjective)
model = FuzzyCDF(scores, q_matrix, *scores.shape, q_matrix.shape[1], *kinds)
start = time.process_time()
model.train(epoch=3, burnin=0)
result = (time.process_time() - start) / 3
"""


def seconds_of(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def educdm_sweep(exam: Exam) -> float:
    arrays = {"scores": np.nan_to_num(exam.to_matrix(), nan=-1), "q_matrix": exam.q_matrix.astype(int)}
    sweep = partial(run_peer, "EduCDM==1.0.1 tqdm==4.67.1", _EDUCDM_SWEEP, False, subjective=exam.subjective)
    return min(sweep(**arrays) for _ in range(REPEATS))


def our_sweep(exam: Exam, sweeps: int) -> float:
    structure, priors = Structure.of(exam), model_settings("fuzzycdf").priors
    chain = Chain(Layout.of(exam, structure), structure, priors, np.random.default_rng(0))
    chain.advance(sweeps // 2, burning_in=True)
    return seconds_of(lambda: chain.advance(sweeps, burning_in=False), time.process_time) / sweeps


def row(
    work: str, seconds: float, peer: str | None = None, peer_seconds: float | None = None, **more: object
) -> Row:
    return {"work": work, "seconds": seconds, "peer": peer, "peer_seconds": peer_seconds} | more


def sweep_rows(math1: Exam, peer: float) -> Iterator[Row]:
    yield row("FuzzyCDF, a sweep of Math1", our_sweep(math1, 1000), "EduCDM 1.0.1", peer)
    # Sweeps should follow the answers: these two have as many cells, and one has twice the other's answers.
    assist09 = load_dataset("assist09").exam
    half = assist09.with_answers(~hold_out(assist09, 0.5, np.random.default_rng(0)))
    note = f"{assist09.n_answers:,} answers in {assist09.n_examinees * assist09.n_items:,} cells"
    note += f"; {our_sweep(half, 40):.3g} s with half of the answers"
    yield row("FuzzyCDF, a sweep of assist09", our_sweep(assist09, 40), note=note)


def command_rows(model: str, peer: float, sweeps: int, scratch: Path) -> Iterator[Row]:
    """Whole commands on two cores, with a cache of compiled code that starts empty."""
    numbers = count()

    def once(*arguments: object) -> tuple[Cost, Path]:
        out = scratch / str(next(numbers))
        return cost_of(*arguments, "workers=2", "--out", out, NUMBA_CACHE_DIR=str(scratch / "kernels")), out

    def cost(*arguments: object) -> tuple[Cost, Path]:
        first = once(*arguments)
        return min([first, *(once(*arguments) for _ in range(REPEATS - 1) if first[0].seconds < 30)])

    def train(work: str, *arguments: object) -> tuple[Row, Path]:
        spent, out = cost("train", f"model={model}", *arguments)
        record = json.loads((out / "run.json").read_text())
        note = f"fit {record['fit_seconds']:.1f} s, {'' if record['converged'] else 'not '}converged"
        return row(f"`{model}`, {work}", spent.seconds, peak_mb=spent.peak_mb, note=note), out

    first, again = (once("train", f"model={model}")[0] for _ in range(2))
    yield row(f"`{model}`, compiling on first use", first.seconds - again.seconds)
    for name, shape in EXAMS[model].items():
        exam = scratch / name
        cost_of("simulate", *shape, "--out", exam)
        yield train(f"`train` on {name}", "--scores", exam / "scores.csv", "--q-matrix", exam / "q.csv")[0]
    whole, run = train("`train` on Math1", "data=math1")
    yield whole | {"peer": f"{sweeps} EduCDM sweeps", "peer_seconds": sweeps * peer}
    math1 = load_dataset("math1").exam
    marks = pd.DataFrame(math1.to_matrix()[:1000] * math1.max_score, columns=math1.items).round(6)
    marks.to_csv(scratch / "new.csv", index_label="examinee")
    spent, _ = cost("predict", run, "--scores", scratch / "new.csv")
    yield row(f"`{model}`, `predict` for 1,000 new Math1 examinees", spent.seconds)
    yield train("`train` on assist09", "data=assist09")[0]


def two_core_row(model: str, iterations: int, math1: Exam) -> Row:
    train = math1.with_answers(~hold_out(math1, 0.8, np.random.default_rng(0)))
    figures = {}

    def fit(workers: int, sweeps: int = iterations) -> None:
        settings, rng = model_settings(model, iterations=sweeps), np.random.default_rng(0)
        figures.update(run_work(partial(model_class(model).fit, train, settings, rng), workers)[1].figures)

    fit(2, sweeps=20)  # loads the compiled code
    two, one = (min(seconds_of(partial(fit, workers)) for _ in range(REPEATS)) for workers in (2, 1))
    note = f"bulk ESS from {figures['ess_min']:.0f}, median {figures['ess_median']:.0f}"
    return row(f"`{model}`, 4 chains of {iterations:,} on Math1", two, "one core", one, note=note)


def measure() -> Iterator[Row]:
    math1 = load_dataset("math1").exam
    peer = educdm_sweep(math1)
    yield from sweep_rows(math1, peer)
    for model, sweeps, iterations in (("fuzzycdf", 10, 2000), ("fuzzycdf_pooled", 12, 600)):
        yield two_core_row(model, iterations, math1)
        with tempfile.TemporaryDirectory() as scratch:
            yield from command_rows(model, peer, sweeps, Path(scratch))


if __name__ == "__main__":
    print_rows(measure())
