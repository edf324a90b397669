"""Time DINA and IRT beside PyPI's mirt, and AE-NMCF: `python -m benchmarks.baselines_speed`."""

import time
from typing import Any

import numpy as np

from benchmarks.peers import REPEATS, Row, print_rows, run_peer
from cdm_cli.config import model_settings
from cdm_cli.data.catalogue import load_dataset
from cdm_cli.exam import Exam
from cdm_cli.models import model_class
from cdm_cli.models.contract import FitRecord, Runtime

PEER = "mirt==1.2.0"

PEER_DINA = """
import time
from mirt.models.cdm import fit_cdm
from scipy.special import logsumexp

started = time.perf_counter()
model, weights = fit_cdm(right, q_matrix)
seconds = time.perf_counter() - started
log_likelihood = logsumexp(model.pattern_log_likelihoods(right), b=weights, axis=1).sum()
result = {"seconds": seconds, "log_likelihood": float(log_likelihood)}
"""

PEER_IRT = """
import time
from mirt import fit_mirt

seconds = []
for _ in range(int(repeats)):
    started = time.perf_counter()
    fitted = fit_mirt(right, model="2PL")
    seconds.append(time.perf_counter() - started)
result = {"seconds": min(seconds), "log_likelihood": float(fitted.log_likelihood)}
"""


def timed_fit(name: str, exam: Exam, **overrides: Any) -> tuple[float, FitRecord]:
    """A whole fit on one thread, with any standard errors. The fastest of several leaves compiling out."""
    model, settings, seconds = model_class(name), model_settings(name, **overrides), []
    for _ in range(REPEATS):
        started = time.perf_counter()
        _, record = model.fit(exam, settings, np.random.default_rng(0), Runtime())
        seconds.append(time.perf_counter() - started)
    return min(seconds), record


def full_marks(exam: Exam) -> np.ndarray:
    return (exam.to_matrix() == 1).astype(int)


def row(work: str, seconds: float, record: FitRecord, peer: dict[str, float] | None = None) -> Row:
    notes = [] if record.converged else ["stopped before convergence"]
    if "log_likelihood" in record.figures:
        beside = f" against {peer['log_likelihood']:,.1f}" if peer else ""
        notes.append(f"log-likelihood {record.figures['log_likelihood']:,.1f}{beside}")
    return {
        "work": work,
        "seconds": seconds,
        "peer": "PyPI mirt 1.2.0" if peer else None,
        "peer_seconds": peer["seconds"] if peer else None,
        "note": "; ".join(notes),
    }


def measure() -> list[Row]:
    math1, math2, ecpe, frcsub = (load_dataset(name).exam for name in ("math1", "math2", "ecpe", "frcsub"))
    peer_dina = run_peer(PEER, PEER_DINA, right=full_marks(math1), q_matrix=math1.q_matrix.astype(int))
    peer_irt = run_peer(PEER, PEER_IRT, right=full_marks(ecpe), repeats=np.array(REPEATS))

    seconds, record = timed_fit("dina", math1)
    rows = [row("DINA on math1, to convergence", seconds, record, peer_dina)]
    level_with_peer = record.history["log_likelihood"][:, 1] >= peer_dina["log_likelihood"]
    if level_with_peer.any():
        seconds, record = timed_fit("dina", math1, max_steps=int(level_with_peer.argmax()))
        rows.append(row("DINA on math1, stopped at the peer's log-likelihood", seconds, record, peer_dina))
    return [
        *rows,
        row("DINA on math2, to convergence", *timed_fit("dina", math2)),
        row("2PL on ecpe", *timed_fit("irt", ecpe), peer_irt),
        row("2PL and graded items on math1", *timed_fit("irt", math1)),
        row("AE-NMCF on frcsub", *timed_fit("aenmcf", frcsub)),
    ]


if __name__ == "__main__":
    print_rows(measure())
