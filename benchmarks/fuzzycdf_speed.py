"""FuzzyCDF's speed beside EduCDM's. Needs Math1 and ASSISTments 2009, and two idle cores."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks.peers import Row, print_rows, run_peer
from cdm_cli.config import model_settings
from cdm_cli.data.catalogue import load_dataset
from cdm_cli.exam import Exam
from cdm_cli.models.contract import Runtime
from cdm_cli.models.fuzzycdf import FuzzyCDF
from cdm_cli.models.fuzzycdf.equations import Structure
from cdm_cli.models.fuzzycdf.sampler import Chain, Layout
from cdm_cli.split import hold_out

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
# A small parent, as a child's peak memory starts from that of the process that it was forked from.
_PEAK_OF_CHILD = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""


def seconds_of(work: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> float:
    start = clock()
    work()
    return clock() - start


def educdm_sweep(exam: Exam) -> float:
    arrays = {"scores": np.nan_to_num(exam.to_matrix(), nan=-1), "q_matrix": exam.q_matrix.astype(int)}
    return run_peer("EduCDM==1.0.1 tqdm==4.67.1", _EDUCDM_SWEEP, False, subjective=exam.subjective, **arrays)


def our_sweep(exam: Exam, sweeps: int) -> float:
    structure, priors = Structure.of(exam), model_settings("fuzzycdf").priors
    chain = Chain(Layout.of(exam, structure), structure, priors, np.random.default_rng(0))
    chain.advance(sweeps // 2, burning_in=True)
    return seconds_of(lambda: chain.advance(sweeps, burning_in=False), time.process_time) / sweeps


def command(data: str, kernels: str) -> tuple[float, float]:
    """Seconds and peak megabytes of the default training command on two cores."""
    with tempfile.TemporaryDirectory() as folder:
        cdm = Path(sys.executable).with_name("cdm")
        train = ["train", "model=fuzzycdf", f"data={data}", "workers=2", "--out", f"{folder}/run"]
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-c", _PEAK_OF_CHILD, cdm, *train],
            env=os.environ | {"NUMBA_CACHE_DIR": kernels},
            capture_output=True,
            text=True,
        )
        if done.returncode:
            raise RuntimeError(done.stderr)
        return time.perf_counter() - start, float(done.stdout)


def row(
    work: str, seconds: float, peer: str | None = None, peer_seconds: float | None = None, **more: object
) -> Row:
    return {
        "work": f"FuzzyCDF, {work}",
        "seconds": seconds,
        "peer": peer,
        "peer_seconds": peer_seconds,
    } | more


def measure() -> list[Row]:
    math1, assist09 = (load_dataset(name).exam for name in ("math1", "assist09"))
    rng = np.random.default_rng(0)
    peer = educdm_sweep(math1)
    rows = [row("a sweep of Math1 on one core", our_sweep(math1, 1000), "EduCDM 1.0.1", peer)]

    with tempfile.TemporaryDirectory() as kernels:
        first, first_peak = command("math1", kernels)
        seconds, peak = command("math1", kernels)
        rows.append(
            row("`cdm train` on Math1, two cores", seconds, "10 EduCDM sweeps", 10 * peer, peak_mb=peak)
        )
        rows.append(row("compiling, on first use", first - seconds, peak_mb=first_peak))
        seconds, peak = command("assist09", kernels)
        rows.append(row("`cdm train` on assist09, two cores", seconds, peak_mb=peak, note="with compiling"))

    # Sweeps should follow the answers: these two have as many cells, and one has twice the other's answers.
    half = assist09.with_answers(~hold_out(assist09, 0.5, rng))
    note = f"{assist09.n_answers:,} answers in {assist09.n_examinees * assist09.n_items:,} cells"
    note += f"; {our_sweep(half, 40):.3g} s with half of the answers"
    rows.append(row("a sweep of assist09 on one core", our_sweep(assist09, 40), note=note))

    train = math1.with_answers(~hold_out(math1, 0.8, rng))
    model, record = FuzzyCDF.fit(train, model_settings("fuzzycdf", iterations=2000), rng, Runtime(2))
    note = f"bulk ESS from {record.figures['ess_min']:.0f}, median {record.figures['ess_median']:.0f}"

    def fit_seconds(workers: int) -> float:
        settings = model_settings("fuzzycdf", iterations=2000)
        return seconds_of(lambda: FuzzyCDF.fit(train, settings, np.random.default_rng(0), Runtime(workers)))

    rows.append(
        row("4 chains of 2,000 on Math1, two cores", fit_seconds(2), "one core", fit_seconds(1), note=note)
    )

    new = math1.with_examinees(np.arange(1000))
    model.score(new, new.cells, Runtime(2))
    rows.append(
        row(
            "scoring 1,000 Math1 examinees, two cores",
            seconds_of(lambda: model.score(new, new.cells, Runtime(2))),
        )
    )
    return rows


if __name__ == "__main__":
    print_rows(measure())
