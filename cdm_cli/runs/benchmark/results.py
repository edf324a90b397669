"""What the jobs left in their folders, gathered into data frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pandas as pd

from cdm_cli.evaluation.comparison import PairedTest, best_of, compare_with
from cdm_cli.evaluation.metrics import METRICS
from cdm_cli.runs.benchmark.folder import is_finished
from cdm_cli.runs.benchmark.plan import Plan
from cdm_cli.runs.saved import SavedRun, open_run
from cdm_cli.runs.summary import job_row, write_summary

SPLIT_KEYS = ["data", "train_ratio"]
TEST_COLUMNS = [
    *SPLIT_KEYS,
    "metric",
    "role",
    "against",
    "variant",
    *PairedTest._fields,
    "p_holm",
    "p_uncorrected",
]
CURVE_COLUMNS = ["data", "variant", "seed", "curve", "step", "value"]


def summarise(plan: Plan, folder: Path, stopped: bool = False) -> pd.DataFrame:
    rows = []
    for number, job in enumerate(plan.jobs):
        row = job_row(folder / str(number), job.settings, {"variant": job.variant.name}, stopped)
        if row["status"] == "done" and not is_finished(folder / str(number), job):
            row |= dict.fromkeys(METRICS) | {"status": "failed", "error": "The data or the results changed."}
        rows.append(row)
    return write_summary(folder, rows)


@dataclass(frozen=True)
class Results:
    plan: Plan
    folder: Path
    summary: pd.DataFrame

    @property
    def variants(self) -> list[str]:
        return [variant.name for variant in self.plan.variants]

    @property
    def top_ratio(self) -> float:
        """Whatever is shown for one training ratio only is shown for this one."""
        return max(self.plan.settings.train_ratios)

    @cached_property
    def done(self) -> pd.DataFrame:
        done = self.summary[self.summary["status"] == "done"]
        return done.astype(dict.fromkeys([*METRICS, "fit_seconds"], float) | {"converged": bool})

    @cached_property
    def top(self) -> pd.DataFrame:
        return self.done[self.done["train_ratio"] == self.top_ratio]

    def run(self, job: int) -> SavedRun:
        return open_run(self.folder / str(job))

    @property
    def failures(self) -> list[str]:
        return [
            f"Job {job.job} ({job.variant} on {job.data}, seed {job.seed}) {job.status}: {job.error}"
            for job in self.summary[self.summary["status"] != "done"].itertuples()
        ]

    @property
    def cautions(self) -> list[str]:
        return [
            f"{variant} did not converge in {(~jobs['converged']).sum()} of its {len(jobs)} fits."
            for variant, jobs in self.done.groupby("variant", sort=False)
            if not jobs["converged"].all()
        ]

    @cached_property
    def means(self) -> pd.DataFrame:
        """Each metric's mean over the seeds with its standard error, and the median time of the fit."""
        groups = self.done.groupby([*SPLIT_KEYS, "model", "variant"], sort=False)
        columns = {"seeds": ("seed", "size")}
        for metric in METRICS:
            columns |= {metric: (metric, "mean"), f"{metric}_se": (metric, "sem")}
        return groups.agg(**columns, fit_seconds=("fit_seconds", "median")).reset_index()

    def scores(self) -> Iterator[tuple[str, float, str, pd.DataFrame]]:
        """For each data set, ratio and metric that is defined there, the table [seed, variant]."""
        for (data, ratio), jobs in self.done.groupby(SPLIT_KEYS, sort=False):
            for metric in METRICS:
                table = jobs.pivot(index="seed", columns="variant", values=metric).dropna(axis=1, how="all")
                if not table.empty:
                    yield data, ratio, metric, table[[name for name in self.variants if name in table]]

    @cached_property
    def best(self) -> dict[tuple[str, float, str], str]:
        """The best variant by data set, ratio and metric."""
        return {(data, ratio, metric): best_of(table, metric) for data, ratio, metric, table in self.scores()}

    @cached_property
    def tests(self) -> pd.DataFrame:
        """Paired tests against the best variant, and against the experiment's reference."""
        first_jobs = self.done.groupby(SPLIT_KEYS)["job"].first()
        held_out = first_jobs.map(lambda job: self.run(job).record["held_out_share"])
        rows = []
        for data, ratio, metric, table in self.scores():
            share = held_out[data, ratio]
            roles = {"best": self.best[data, ratio, metric], "reference": self.plan.settings.reference}
            for role, against in roles.items():
                if against is not None and against in table:
                    tests = compare_with(table, against, share / (1 - share))
                    rows += [(data, ratio, metric, role, against, *test) for test in tests.itertuples()]
        return pd.DataFrame(rows, columns=TEST_COLUMNS)

    @cached_property
    def item_errors(self) -> pd.DataFrame:
        """Each item's RMSE over the test answers of all seeds, at the top ratio."""
        columns = ["data", "variant", "item", "type", "n_answers", "rmse"]
        rows = []
        for (data, variant), jobs in self.top.groupby(["data", "variant"], sort=False):
            runs = [self.run(job) for job in jobs["job"]]
            exam = runs[0].exam
            counts, squares = np.sum([_squared_errors(run) for run in runs], axis=0)
            kinds = np.where(exam.subjective, "subjective", "objective")
            rows += [
                (data, variant, exam.items[i], kinds[i], int(counts[i]), np.sqrt(squares[i] / counts[i]))
                for i in np.flatnonzero(counts)
            ]
        return pd.DataFrame(rows, columns=columns)

    @cached_property
    def curves(self) -> pd.DataFrame:
        """The fits' histories that the experiment draws, at the top ratio."""
        rows = []
        for job in self.top.itertuples():
            figures = self.plan.settings.figures.values()
            names = [
                n for each in figures if job.variant in (each.variants or self.variants) for n in each.curves
            ]
            stored = self.run(job.job).arrays("diagnostics.npz") if names else {}
            for name in dict.fromkeys(names):
                points = stored.get(f"history/{name}", ())
                rows += [(job.data, job.variant, job.seed, name, int(step), value) for step, value in points]
        return pd.DataFrame(rows, columns=CURVE_COLUMNS)


def _squared_errors(run: SavedRun) -> list[np.ndarray]:
    """By item, the number of test answers and the sum of their squared errors."""
    exam, held_out = run.exam, run.held_out
    predicted = pd.read_csv(run.file("predictions.csv"), usecols=["predicted"])["predicted"].to_numpy()
    squares = (predicted - exam.score)[held_out] ** 2
    return [np.bincount(exam.item[held_out], weights, exam.n_items) for weights in (None, squares)]
