"""How heavy work is run: on a set number of threads, and so that Ctrl-C is heard at once."""

from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Thread
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from cdm_cli.models.contract import Progress, Runtime, no_progress

Result = TypeVar("Result")


def run_work(
    work: Callable[[Runtime], Result], workers: int | None, progress: Progress = no_progress
) -> Result:
    """Run `work` on a thread of its own: Python hears signals only on the main one, between instructions.

    After an interrupt the work is abandoned, and stops at its next report of progress.
    """
    outcome: Future[Result] = Future()

    def report(stage: str, done: int, total: int | None) -> None:
        if outcome.cancelled():
            raise KeyboardInterrupt
        progress(stage, done, total)

    def run() -> None:
        try:
            # Threaded BLAS would oversubscribe the cores, and its sums depend on how many there are.
            with threadpool_limits(1, "blas"):
                outcome.set_result(work(Runtime(workers or cpu_count(), report)))
        except BaseException as error:
            if not outcome.cancelled():
                outcome.set_exception(error)

    Thread(target=run, daemon=True).start()
    try:
        while not outcome.done():
            wait([outcome], timeout=0.1)
        return outcome.result()
    finally:
        outcome.cancel()
