"""Work on many rows, cut into blocks that suit the processor's cache and can go to threads."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from cdm_cli.models.contract import Runtime

CELLS_PER_BLOCK = 100_000


def in_blocks(work: Callable[[slice, slice], None], starts: np.ndarray, runtime: Runtime) -> None:
    """Call `work(rows, cells)` on each block of whole rows. Row r's cells begin at `starts[r]`."""
    cuts = np.searchsorted(starts, np.arange(CELLS_PER_BLOCK, starts[-1], CELLS_PER_BLOCK))
    edges = sorted({0, *cuts, len(starts) - 1})
    blocks = [(slice(first, last), slice(starts[first], starts[last])) for first, last in pairwise(edges)]
    if len(blocks) == 1:  # starting a thread would cost more than the work
        work(*blocks[0])
    else:
        runtime.map(lambda block: work(*block), blocks)
