"""Examinees in blocks, which bound memory and spread over threads."""

from collections.abc import Callable, Sequence
from typing import Any

from cdm_cli.models.contract import Result, Runtime, Task


def row_blocks(n_rows: int, size: int) -> list[slice]:
    """Blocks depend on the data alone, so that sums come out the same for any number of workers."""
    return [slice(first, min(first + size, n_rows)) for first in range(0, max(n_rows, 1), size)]


def map_blocks(work: Callable[[Task], Result], blocks: Sequence[Task], runtime: Runtime) -> list[Result]:
    """`runtime.map`, without the cost of starting threads where there is nothing to share."""
    return runtime.map(work, blocks) if min(runtime.workers, len(blocks)) > 1 else list(map(work, blocks))


def sum_blocks(work: Callable[[Task], tuple], blocks: Sequence[Task], runtime: Runtime) -> list[Any]:
    """Each of the things that `work` returns, added up over the blocks."""
    return [sum(parts) for parts in zip(*map_blocks(work, blocks, runtime), strict=True)]
