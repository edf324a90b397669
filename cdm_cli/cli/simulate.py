"""`cdm simulate`."""

from pathlib import Path
from shlex import join

import yaml

from cdm_cli.cli.console import stdout
from cdm_cli.cli.overrides import data_settings, overridden
from cdm_cli.config import typed
from cdm_cli.data.messages import counted
from cdm_cli.errors import require
from cdm_cli.paths import CONF
from cdm_cli.runs.simulate import SimulateSettings, read_blueprint, simulate


def run_simulate(overrides: list[str], data_options: dict[str, str | None], out: Path | None) -> None:
    reading = [each for each in overrides if each.startswith("data.") and data_options["q_matrix"]]
    own = [each for each in overrides if each not in reading]
    values = overridden(yaml.safe_load((CONF / "simulate.yaml").read_bytes()), own)
    blueprint = None
    if q_matrix := data_options["q_matrix"]:
        require(
            not any(each.startswith(("items=", "skills=", "subjective=")) for each in overrides),
            "--q-matrix gives the items and skills, so leave out items, skills and subjective.",
        )
        blueprint = read_blueprint(Path(q_matrix), data_settings(reading, data_options))
        values |= {"items": blueprint.n_items, "skills": blueprint.n_skills}
        values["subjective"] = float(blueprint.subjective.mean())
    settings = typed(SimulateSettings, values)
    folder, exam = simulate(settings, blueprint, out)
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
