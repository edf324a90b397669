"""`cdm check`: show how the user's files were read."""

from pathlib import Path

from cdm_cli.cli.console import stdout
from cdm_cli.data.reader import read_exam
from cdm_cli.data.settings import DataSettings


def check(settings: DataSettings, out: Path | None) -> None:
    q_matrix = Path(settings.q_matrix) if settings.q_matrix else None
    exam = read_exam(Path(str(settings.scores)), q_matrix, settings).exam
    stdout.print(f"{exam.n_examinees} examinees, {exam.n_items} items, {exam.n_skills} skills")
