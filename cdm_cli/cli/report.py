"""`cdm report`: the page again, or handouts."""

from pathlib import Path

from cdm_cli.cli.console import progress_line, stdout
from cdm_cli.cli.scoring import choose_run
from cdm_cli.cli.show import warn_unless_converged
from cdm_cli.errors import require
from cdm_cli.models.contract import Runtime
from cdm_cli.report.words import counted
from cdm_cli.runs.execution import run_work
from cdm_cli.runs.report import PAGE, write_handout, write_handouts, write_page


def run_report(folder: Path | None, examinee: str | None, handouts: bool, out: Path | None) -> None:
    require(
        examinee is None or not handouts, "Give --examinee for one handout or --handouts for all, not both."
    )
    run = choose_run(folder, ("train", "predict"))
    out = out.expanduser() if out else None

    def work(runtime: Runtime) -> str:
        if handouts:
            return f"{counted(run.exam.n_examinees, 'handout')}: {write_handouts(run, runtime, out)}"
        if examinee is not None:
            return f"Handout: {write_handout(run, examinee, runtime, out)}"
        write_page(run, runtime, out)
        return f"Report: {out or run.folder / PAGE}"

    with progress_line() as progress:
        outcome = run_work(work, None, progress)
    warn_unless_converged(run.record)
    stdout.print(outcome)
