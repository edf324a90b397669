"""Work on many rows, cut into blocks that suit the processor's cache and can go to threads."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from cdm_cli.exam import Floats
from cdm_cli.models.contract import Runtime

CELLS_PER_BLOCK = 100_000


def in_blocks(work: Callable[[int, int], Floats], starts: np.ndarray, runtime: Runtime) -> Floats:
    """Join the results of `work(first row, row past the last)`. Row r's cells begin at `starts[r]`."""
    cuts = np.searchsorted(starts, np.arange(CELLS_PER_BLOCK, starts[-1], CELLS_PER_BLOCK))
    edges = np.unique([0, *cuts, len(starts) - 1])
    if len(edges) <= 2:
        return work(0, len(starts) - 1)
    return np.concatenate(runtime.map(lambda block: work(*block), pairwise(edges)))
