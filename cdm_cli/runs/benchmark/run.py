"""The benchmark's pipeline: the jobs that are left, then the comparison, tables and figures."""

import logging
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from cdm_cli.data.writing import write_table
from cdm_cli.report.benchmark_figures import draw_figure
from cdm_cli.runs.benchmark.folder import is_finished, locked, set_aside
from cdm_cli.runs.benchmark.markup import as_latex, as_markdown
from cdm_cli.runs.benchmark.plan import Plan
from cdm_cli.runs.benchmark.results import Results, summarise
from cdm_cli.runs.benchmark.slip_study import SlipStudy, study_slips
from cdm_cli.runs.benchmark.tables import all_tables
from cdm_cli.runs.benchmark.tolerances import Check, check_tolerances
from cdm_cli.runs.benchmark.verdict import verdicts
from cdm_cli.runs.folder import replacing
from cdm_cli.runs.settings import TrainSettings

Launch = Callable[[Path, Mapping[int, TrainSettings]], None]  # runs each job into the subfolder of its number
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Outcome:
    results: Results
    slips: SlipStudy
    check: Check
    verdicts: list[str]

    @property
    def problems(self) -> list[str]:
        return [*self.results.failures, *self.slips.failures, *self.check.failures]


def benchmark(plan: Plan, folder: Path, launch: Launch) -> Outcome:
    with locked(folder):
        _run_jobs(plan, folder, launch)
        results = Results(plan, folder, summarise(plan, folder))
        outcome = Outcome(results, study_slips(results), check_tolerances(results), verdicts(results))
        if not results.done.empty:
            _write(outcome, folder)
        return outcome


def _run_jobs(plan: Plan, folder: Path, launch: Launch) -> None:
    left = {n: job.settings for n, job in enumerate(plan.jobs) if not is_finished(folder / str(n), job)}
    logger.info("Running %s of %s jobs in %s", len(left), len(plan.jobs), folder)
    for number in left:
        set_aside(folder, folder / str(number))
    try:
        launch(folder, left)
    except KeyboardInterrupt:
        summarise(plan, folder, stopped=True)
        raise


def _write(outcome: Outcome, folder: Path) -> None:
    results = outcome.results
    frames = {
        "means": results.means,
        "paired_tests": results.tests,
        "item_errors": results.item_errors,
        "curves": results.curves,
        "slip_validity": outcome.slips.validity,
        "slip_detection": outcome.slips.detection,
    }
    for name, frame in frames.items():
        if not frame.empty:
            with replacing(folder / f"{name}.csv") as partial:
                write_table(frame, partial)

    tables = all_tables(results, outcome.slips)
    paragraphs = [*outcome.verdicts, *results.plan.notes, *results.cautions, *outcome.problems]
    pictures = [*_draw_figures(results), *outcome.slips.figures]
    pages = {
        "results.md": as_markdown(paragraphs, tables, [path.relative_to(folder) for path in pictures]),
        "results.tex": as_latex(tables),
    }
    for name, text in pages.items():
        with replacing(folder / name) as partial:
            partial.write_text(text, "utf-8")


def _draw_figures(results: Results) -> list[Path]:
    """Those that the grid has anything for."""
    drawn = []
    for name, wanted in results.plan.settings.figures.items():
        frame = {"by_item": results.item_errors, "curves": results.curves}.get(wanted.kind, results.means)
        if wanted.kind == "curves":
            frame = frame[frame["curve"].isin(wanted.curves)]
        present = set(frame["variant"])
        variants = [each for each in wanted.variants or results.variants if each in present]
        if variants:
            drawn.append(results.folder / f"{name}.png")
            draw_figure(wanted.kind, drawn[-1], frame[frame["variant"].isin(variants)], variants)
    return drawn
