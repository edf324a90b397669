"""The terminal: results on standard output; progress, notes and errors on standard error."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.table import Table

# Markup is off, so that a user's `[red]` or `:smile:` stays text.
stdout = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
stderr = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)
if not stdout.is_terminal:
    stdout.width = 200  # a log or a pipe has no edge to fold tables at


class _ToTerminal(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        stderr.print(record.getMessage(), style="yellow" if record.levelno >= logging.WARNING else None)


def show_log() -> None:
    """Print what the package logs."""
    logger = logging.getLogger("cdm_cli")
    logger.handlers = [_ToTerminal()]
    logger.setLevel(logging.INFO)
    logger.propagate = False


def cell(value: object, digits: int = 3) -> str:
    """A value as a table shows it; None and NaN as a dash."""
    if value is None or value != value:
        return "-"
    return f"{value:.{digits}f}" if isinstance(value, float) else str(value)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]], digits: int = 3) -> None:
    table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for name in header:
        table.add_column(name, overflow="fold", no_wrap=False)
    for row in rows:
        table.add_row(*(cell(value, digits) for value in row))
    stdout.print(f"\n{title}", style="bold")
    stdout.print(table, soft_wrap=False)


class ProgressLine:
    """One bar for the current stage; where no terminal is attached, a line when the stage changes."""

    def __init__(self, bar: Progress) -> None:
        self.bar = bar
        self.stages: dict[str, object] = {}
        self.task = bar.add_task("Starting", total=None)

    def __call__(self, stage: str, done: int, total: int | None) -> None:
        first = object()  # `setdefault` is atomic, so only one thread announces a stage
        if self.stages.setdefault(stage, first) is first and not stderr.is_terminal:
            stderr.print(f"{stage} ...")
        self.bar.tasks[0].total = total  # `update` cannot set it back to unknown
        self.bar.update(self.task, description=stage, completed=done)


@contextmanager
def progress_line() -> Iterator[ProgressLine]:
    columns = TextColumn("{task.description}"), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Progress(
        *columns, console=stderr, transient=True, disable=not stderr.is_terminal, redirect_stdout=False
    ) as bar:
        yield ProgressLine(bar)
