"""The tables of results.md and results.tex."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from cdm_cli.evaluation.comparison import SIGNIFICANCE, paired_test
from cdm_cli.runs.benchmark.markup import Bold, Table
from cdm_cli.runs.benchmark.results import Results
from cdm_cli.runs.benchmark.slip_study import CURVES, SlipStudy

SHOWN_K = (10, 50)
SETTLED = 0.01  # a curve has settled once it stays this near its end, as a share of its range


def all_tables(results: Results, slips: SlipStudy) -> list[Table]:
    tables = []
    for data in results.done["data"].unique():
        tables += [_means(results, data), _tests(results, data, "best"), _tests(results, data, "reference")]
    tables += [_fit_times(results), _by_item(results), _item_parameters(results), _curve_ends(results)]
    return [table for table in (*tables, *slip_tables(slips)) if table.rows]


def number(value: float | None, form: str = ".4f") -> str:
    return "-" if pd.isna(value) else format(value, form)


def p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else number(p, ".3f")


def mean_and_error(row: Any, metric: str) -> str:
    mean, error = getattr(row, metric), getattr(row, f"{metric}_se")
    return number(mean) if pd.isna(error) else f"{number(mean)} ± {number(error)}"


def overview(results: Results, data: str) -> Table:
    """For the terminal: the variants at the top ratio, best first."""
    ratio, metrics = results.top_ratio, results.plan.settings.metrics
    means = results.means[(results.means["data"] == data) & (results.means["train_ratio"] == ratio)]
    tests = _tests_by_key(results, data, "best")
    rows = []
    for row in means.sort_values("rmse").itertuples():
        test = tests.get((row.variant, "rmse", ratio))
        errors = (mean_and_error(row, metric) for metric in metrics)
        rows.append(
            [row.variant, *errors, p_value(test.p_holm) if test else "best", number(row.fit_seconds, ".2f")]
        )
    header = ["model", *map(str.upper, metrics), "p against best RMSE", "fit (s)"]
    return Table(f"{data} at {_percent(ratio)} training: mean ± standard error", "", header, rows)


def _percent(ratio: float) -> str:
    return f"{100 * ratio:g}%"


def _tests_by_key(results: Results, data: str, role: str) -> dict[tuple[str, str, float], Any]:
    tests = results.tests[(results.tests["data"] == data) & (results.tests["role"] == role)]
    return {(test.variant, test.metric, test.train_ratio): test for test in tests.itertuples()}


def _by_metric_and_ratio(
    results: Results, title: str, note: str, cell: Callable[[str, str, float], str]
) -> Table:
    """A row for each variant that has anything to show."""
    settings = results.plan.settings
    columns = [(metric, ratio) for metric in settings.metrics for ratio in sorted(settings.train_ratios)]
    header = ["model", *(f"{metric.upper()} at {_percent(ratio)}" for metric, ratio in columns)]
    rows = ([name, *(cell(name, *column) for column in columns)] for name in results.variants)
    return Table(title, note, header, [row for row in rows if set(row[1:]) != {"-"}])


def _means(results: Results, data: str) -> Table:
    means = {(row.variant, row.train_ratio): row for row in results.means.itertuples() if row.data == data}
    tests, seeds = _tests_by_key(results, data, "best"), len(results.plan.settings.seeds)

    def cell(variant: str, metric: str, ratio: float) -> str:
        row = means.get((variant, ratio))
        if row is None or pd.isna(getattr(row, metric)):
            return "-"
        text = mean_and_error(row, metric) + (f" ({row.seeds} of {seeds})" if row.seeds < seeds else "")
        test = tests.get((variant, metric, ratio))
        if test is None:
            return Bold(text)
        return text if test.p_holm < SIGNIFICANCE else f"{text} †"

    note = (
        f"Mean ± standard error over {seeds} split(s), by the share of answers trained on. "
        f"The best is bold, and † marks what cannot be told from it at the {SIGNIFICANCE:.0%} level."
    )
    return _by_metric_and_ratio(results, f"Test results on {data}", note, cell)


def _tests(results: Results, data: str, role: str) -> Table:
    tests = _tests_by_key(results, data, role)

    def cell(variant: str, metric: str, ratio: float) -> str:
        test = tests.get((variant, metric, ratio))
        if test is None:
            return "-"
        return f"{number(test.difference, '+.4f')} ({p_value(test.p_holm)}; {p_value(test.p_uncorrected)})"

    against = "the best" if role == "best" else results.plan.settings.reference
    note = (
        f"Each model less {against} on the same splits. In brackets is the paired t-test's p-value, "
        "corrected for the splits' overlap (Nadeau and Bengio) and for the number of models (Holm), "
        "and then that of the plain test, which overstates the evidence."
    )
    return _by_metric_and_ratio(results, f"Paired tests on {data} against {against}", note, cell)


def _fit_times(results: Results) -> Table:
    seconds = results.top.groupby(["variant", "data"])["fit_seconds"].median()
    datasets = list(results.top["data"].unique())
    rows = [
        [name, *(number(seconds.get((name, data)), ".2f") for data in datasets)] for name in results.variants
    ]
    note = f"Seconds by the clock at {_percent(results.top_ratio)} training, as the median over the splits."
    return Table("Fit times", note, ["model", *datasets], rows)


def _by_item(results: Results) -> Table:
    reference, rows = results.plan.settings.reference, []
    for data, errors in results.item_errors.groupby("data", sort=False):
        rmse = errors.pivot(index="item", columns="variant", values="rmse")
        for variant, own in errors.groupby("variant", sort=False):
            by_type = own.groupby("type")["rmse"].mean()
            row = [data, variant, number(by_type.get("objective")), number(by_type.get("subjective"))]
            if reference in rmse and variant != reference:
                gaps = (rmse[variant] - rmse[reference]).dropna().to_numpy()
                row += [f"{(gaps > 0).sum()} of {len(gaps)}", p_value(paired_test(gaps).p)]
            rows.append(row)
    header = ["data", "model", "objective", "subjective"]
    note = f"The mean of the items' test RMSEs at {_percent(results.top_ratio)} training."
    if any(len(row) > len(header) for row in rows):
        header += [f"items where {reference} is better", "p"]
        note += " The p-value is that of a plain paired t-test over the items."
    return Table("Error by item", note, header, [row + ["-"] * (len(header) - len(row)) for row in rows])


def _item_parameters(results: Results) -> Table:
    jobs = results.top[results.top["variant"].isin(results.plan.settings.slip_detectors)]
    columns = [(name, kind) for name in ("slip", "guess") for kind in ("objective", "subjective")]
    rows = []
    for (data, variant), own in jobs.groupby(["data", "variant"], sort=False):
        items = pd.concat(results.run(job).table("items.csv") for job in own["job"])
        means = items.reindex(columns=["type", "slip", "guess"]).groupby("type").mean()
        rows.append([data, variant, *(number(means[name].get(kind), ".3f") for name, kind in columns)])
    header = ["data", "model", *(f"{name}, {kind}" for name, kind in columns)]
    return Table("Slip and guess by type of item", "Means over the items and the splits.", header, rows)


def _curve_ends(results: Results) -> Table:
    rows = []
    for key, points in results.curves.groupby(["data", "curve", "variant"], sort=False):
        curves = [curve for _, curve in points.groupby("seed")]
        ends = [curve["value"].iloc[-1] for curve in curves]
        settled = np.median([settling_step(curve) for curve in curves])
        rows.append(
            [
                *key,
                str(points["step"].max()),
                number(np.mean(ends), ".6g"),
                number(max(ends), ".6g"),
                f"{settled:g}",
            ]
        )
    note = (
        f"At {_percent(results.top_ratio)} training. The last column is the median step from which a curve "
        f"stays within {SETTLED:.0%} of its range of its last value."
    )
    header = ["data", "curve", "model", "steps", "mean last value", "highest", "settled from"]
    return Table("Convergence", note, header, rows)


def settling_step(curve: pd.DataFrame) -> int:
    value = curve["value"].to_numpy()
    far = np.flatnonzero(np.abs(value - value[-1]) > SETTLED * np.ptp(value))
    return int(curve["step"].iloc[far.max(initial=-1) + 1])


def slip_tables(slips: SlipStudy) -> Iterator[Table]:
    yield Table(
        "Slip and guess detection: internal validity",
        "How the examinees' mean scores correlate with P(slip) and with P(no guess), as a mean over items.",
        ["data", "detector", "ac_slip", "ac_guess"],
        [
            [row.data, row.detector, number(row.ac_slip, ".3f"), number(row.ac_guess, ".3f")]
            for row in slips.validity.itertuples()
        ],
    )
    rows = []
    for key, points in slips.detection.groupby(["simulated_from", "detector"], sort=False):
        by_k = points.set_index("k")
        share = f"{points['n_slips'].iloc[0]:.0f} of {points['n_labels'].iloc[0]}"
        rows.append([*key, share, *(number(by_k[name].get(k), ".3f") for k in SHOWN_K for name in CURVES)])
    yield Table(
        "Slip detection: accuracy on simulated slips",
        "Among the subjective answers of 100 examinees, averaged over such groups. "
        "An exam favours the model that it was simulated from.",
        ["simulated from", "detector", "slips", *(f"{name} at {k}" for k in SHOWN_K for name in CURVES)],
        rows,
    )
