"""What a whole `cdm` command costs, and tables of such figures."""

import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

# A small parent, as a child's peak memory starts from that of the process that it was forked from.
_MEASURE_CHILD = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
megabyte = 2**20 if sys.platform == "darwin" else 2**10
print([time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / megabyte])
"""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_mb: float


def cost_of(*arguments: object, **environment: str) -> Cost:
    command = [sys.executable, "-c", _MEASURE_CHILD, sys.executable, "-m", "cdm_cli", *map(str, arguments)]
    done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return Cost(*json.loads(done.stdout))


def print_markdown(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as it comes, since some take minutes."""
    print(f"| {' | '.join(header)} |\n|{' --- |' * len(header)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()
