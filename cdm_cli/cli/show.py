"""What the terminal says about a finished run or sweep."""

import json
from pathlib import Path

import pandas as pd

from cdm_cli.cli.console import print_table, stderr, stdout
from cdm_cli.data.messages import counted
from cdm_cli.evaluation.metrics import METRICS
from cdm_cli.models import model_class
from cdm_cli.runs.folder import Record
from cdm_cli.runs.saved import SavedRun

MOST_SKILLS = 20


def show_data(record: Record) -> None:
    sizes = (counted(record[f"n_{noun}s"], noun) for noun in ("examinee", "item", "skill", "answer"))
    stdout.print(f"{record['model']} on {record['data']}: {', '.join(sizes)}", style="bold")
    for note in record["data_notes"]:
        stderr.print(note, style="yellow")
    warn_unless_converged(record)


def warn_unless_converged(record: Record) -> None:
    if not record["converged"]:
        stderr.print("The fit did not converge, so treat these results with caution.", style="bold red")


def show_training(run: SavedRun) -> None:
    record = run.record
    show_data(record)
    share = record["held_out_share"]
    stdout.print(
        f"Held out: {share:.1%} of the answers." if share else "Held out: nothing (0%); every answer is used."
    )
    stdout.print(_fit_line(record))
    for note in record["fit_notes"]:
        stderr.print(note, style="yellow")

    metrics = json.loads(run.file("metrics.json").read_text("utf-8"))
    if "test" in metrics:
        metrics["item mean, test"] = record["item_mean_metrics"]["test"]
    rows = ([split, *(values[name] for name in METRICS)] for split, values in metrics.items())
    print_table("Prediction", ["answers", *METRICS], rows, digits=4)
    _show_skills(run)
    if record["findings"]:
        stdout.print("\nCan I trust this?", style="bold")
        for finding in record["findings"]:
            stdout.print(f"- {finding}")
    stdout.print(f"\nResults: {run.folder}")
    if (run.folder / "report.html").exists():
        stdout.print(f"Report:  {run.folder / 'report.html'}")


def _fit_line(record: Record) -> str:
    figures = {"R-hat {:.3f}": "rhat_max", "ESS {:.0f}": "ess_min", "log-likelihood {:.2f}": "log_likelihood"}
    shown = ", ".join(
        text.format(record[key]) for text, key in figures.items() if record.get(key) is not None
    )
    outcome = "converged" if record["converged"] else "did not converge"
    line = f"Fit: {record['method']}; {outcome} in {record['fit_seconds']:.1f} s"
    return f"{line} ({shown})." if shown else f"{line}."


def _show_skills(run: SavedRun) -> None:
    skills = run.table("skills.csv")
    if "mean_estimate" not in skills:
        return
    shown = skills.head(MOST_SKILLS).replace({"distinct": {True: "yes", False: "no"}})
    title = "Skills" if len(shown) == len(skills) else f"Skills (the first {len(shown)} of {len(skills)})"
    print_table(title, [name.replace("_", " ") for name in shown], shown.itertuples(index=False), digits=2)
    stdout.print(f"An estimate is {model_class(run.record['model']).estimate_meaning.rstrip('.')}.")


def show_summary(folder: Path, summary: pd.DataFrame) -> None:
    shown = summary.drop(columns=["error", "converged", "fit_seconds", "doa", "acc"]).dropna(
        axis=1, how="all"
    )
    shown = shown.astype({"train_ratio": str} if "train_ratio" in shown else {})
    print_table("Test error by job", list(shown), shown.itertuples(index=False), digits=4)
    for job in summary.itertuples():
        if job.status != "done":
            stderr.print(f"Job {job.job} {job.status}: {job.error}", style="red")
        elif not job.converged:
            stderr.print(f"Job {job.job} did not converge.", style="yellow")
    stdout.print(f"\nSummary: {folder / 'summary.csv'}")
