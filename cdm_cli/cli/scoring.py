"""`cdm predict` and `cdm detect-slip`: the commands that score answers against a finished run."""

from pathlib import Path

import pandas as pd

from cdm_cli.cli.console import cell, print_table, progress_line, stderr, stdout
from cdm_cli.cli.overrides import overridden, with_files
from cdm_cli.cli.show import show_data
from cdm_cli.config import typed
from cdm_cli.data.messages import counted
from cdm_cli.errors import require
from cdm_cli.runs.folder import read_record
from cdm_cli.runs.predict import predict
from cdm_cli.runs.saved import SavedRun, newest_run, open_run
from cdm_cli.runs.settings import ScoringSettings

MOST_ESTIMATES = 24  # a few examinees' skills are shown; more are left to the file


def choose_run(folder: Path | None, kinds: tuple[str, ...] = ("train",)) -> SavedRun:
    if folder is None:
        folder = newest_run()
        stderr.print(f"Using the newest finished run, {folder}")
    return open_run(folder.expanduser(), kinds)


def _run_and_settings(
    arguments: list[str], data_options: dict[str, str | None]
) -> tuple[SavedRun, ScoringSettings]:
    """Tell RUN from the overrides. Files are read as the run read its own, unless these say otherwise."""
    folders = [each for each in arguments if "=" not in each or Path(each).is_dir()]
    require(
        len(folders) <= 1, f"Name one run, not {' and '.join(folders)}. A file of scores goes after --scores."
    )
    run = choose_run(Path(folders[0]) if folders else None)
    data = run.config["data"] | {"scores": None, "q_matrix": None}
    values = {"data": data, "seed": run.config["seed"], "workers": None}
    values = overridden(values, [each for each in arguments if each not in folders])
    return run, typed(ScoringSettings, with_files(values, **data_options))


def run_predict(
    arguments: list[str], data_options: dict[str, str | None], pairs: Path | None, out: Path | None
) -> None:
    run, settings = _run_and_settings(arguments, data_options)
    with progress_line() as progress:
        result = open_run(predict(run, settings, pairs, out, progress), ("predict",))
    record = result.record
    show_data(record)
    if result.has("proficiency.csv") and record["n_examinees"] * record["n_skills"] <= MOST_ESTIMATES:
        estimates = result.table("proficiency.csv").dropna(axis=1, how="all")
        print_table("Skills", list(estimates), estimates.itertuples(index=False), digits=2)
    stdout.print(f"Predicted {counted(record['n_predictions'], 'cell')}.")
    if not record["n_predictions"]:
        stderr.print(
            "No cell was held out or unanswered. Give new examinees with --scores, or cells with --pairs."
        )
    stdout.print(f"Results: {result.folder}")


def run_detect_slip(
    arguments: list[str],
    data_options: dict[str, str | None],
    labels: Path | None,
    method: str,
    top: int,
    out: Path | None,
) -> None:
    from cdm_cli.runs.slips import detect_slips  # brings in Matplotlib

    run, settings = _run_and_settings(arguments, data_options)
    with progress_line() as progress:
        folder, slips, metrics = detect_slips(run, settings, method, labels, out, progress)
    show_data(read_record(folder) or {})
    _show_likeliest("Likeliest slips", slips, "p_slip", top)
    _show_likeliest("Likeliest guesses", slips, "p_guess", top)
    stdout.print(
        f"\nInternal validity: ac_slip {cell(metrics['ac_slip'])}, ac_guess {cell(metrics['ac_guess'])}"
    )
    if labels:
        curves = zip(*(metrics[key] for key in ("k", "precision", "recall", "f")), strict=True)
        title = f"Detection ({metrics['n_slips']:,} of {metrics['n_labels']:,} labelled answers are slips)"
        shown = (row for row in curves if row[0] in (1, 5, 10, 20, metrics["k"][-1]))
        print_table(title, ["K", "precision", "recall", "F"], shown)
    stdout.print(f"\nResults: {folder}")


def _show_likeliest(title: str, slips: pd.DataFrame, column: str, top: int) -> None:
    likeliest = slips.dropna(subset=column).nlargest(top, column)[
        ["examinee", "item", "observed", "mastery", column]
    ]
    print_table(title, list(likeliest), likeliest.itertuples(index=False))
