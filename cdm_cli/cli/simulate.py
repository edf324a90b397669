"""`cdm simulate`."""

from pathlib import Path
from shlex import join

from cdm_cli.cli.console import stdout
from cdm_cli.cli.overrides import Configs, one_job
from cdm_cli.cli.show import counted
from cdm_cli.config import typed
from cdm_cli.runs.simulate import SimulateSettings, simulate


def run_simulate(overrides: list[str], data_options: dict[str, str | None], out: Path | None) -> None:
    settings = typed(SimulateSettings, one_job(Configs("simulate"), overrides))
    folder, exam = simulate(settings, None, out)
    sizes = {
        "examinee": exam.n_examinees,
        "item": exam.n_items,
        "skill": exam.n_skills,
        "answer": exam.n_answers,
    }
    stdout.print(
        f"Simulated from {settings.model}: {', '.join(counted(n, noun) for noun, n in sizes.items())}"
    )
    stdout.print(f"Results: {folder}")
    command = ["cdm", "train", "--scores", str(folder / "scores.csv"), "--q-matrix", str(folder / "q.csv")]
    stdout.print(f"Next:    {join(command)}")
