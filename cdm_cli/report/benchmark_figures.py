"""A benchmark's figures. Each takes a long data frame with the columns `data` and `variant`."""

from collections.abc import Callable, Sequence
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cdm_cli.report.style import GRID, LINE_STYLES, MARKERS, MUTED, PALETTE, figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PANEL_WIDTH, PANEL_HEIGHT, LEGEND_WIDTH = 3.8, 2.9, 2.0
MOST_ACROSS = 3
MOST_ITEMS = 40  # those with the most test answers
MOST_NAME = 40  # characters of a data set's name
RHAT_LIMIT = 1.1  # Gelman and Rubin's rule, as the FuzzyCDF paper applies it
CURVE_LABELS = {"rhat_variance": "R-hat of σ²", "rhat_max": "Largest R-hat", "objective": "Objective"}
Looks = dict[str, dict[str, Any]]  # by variant


def draw_figure(kind: str, path: Path, frame: pd.DataFrame, variants: Sequence[str]) -> None:
    draw: Callable[[Path, pd.DataFrame, Looks], None] = {
        "ranking": _ranking,
        "by_ratio": _by_ratio,
        "by_item": _by_item,
        "balance": _balance,
        "curves": _curves,
    }[kind]
    draw(path, frame, {name: _look(place) for place, name in enumerate(variants)})


def _look(place: int) -> dict[str, Any]:
    lap, colour = divmod(place, len(PALETTE))
    shape = (colour + lap) % len(PALETTE)
    return {"color": PALETTE[colour], "linestyle": LINE_STYLES[shape], "marker": MARKERS[shape]}


def _size(across: int, down: int) -> tuple[float, float]:
    return LEGEND_WIDTH + across * PANEL_WIDTH, 0.3 + down * PANEL_HEIGHT


def _wrapped(count: int) -> tuple[int, int]:
    return min(count, MOST_ACROSS), ceil(count / MOST_ACROSS)


def _by_data(frame: pd.DataFrame) -> list[tuple[str, pd.DataFrame]]:
    return [(str(data)[:MOST_NAME], part) for data, part in frame.groupby("data", sort=False)]


def _at_top_ratio(means: pd.DataFrame) -> tuple[pd.DataFrame, str]:
    ratio = means["train_ratio"].max()
    return means[means["train_ratio"] == ratio], f"at {100 * ratio:g}% training"


def _legend(canvas: "Figure", looks: Looks, **changes: Any) -> None:
    from matplotlib.lines import Line2D

    handles = [Line2D([], [], **(look | changes)) for look in looks.values()]
    canvas.legend(handles, list(looks), loc="outside right center", handlelength=3)


def _ranking(path: Path, means: pd.DataFrame, looks: Looks) -> None:
    means, where = _at_top_ratio(means)
    panels = _by_data(means)
    across, down = _wrapped(len(panels))
    with figure(path, 1.5 + 4.5 * across, down * (1.3 + 0.26 * len(looks))) as canvas:
        for place, (data, part) in enumerate(panels, 1):
            axes = canvas.add_subplot(down, across, place)
            part = part.sort_values("rmse", ascending=False)
            axes.errorbar(part["rmse"], range(len(part)), xerr=part["rmse_se"].fillna(0), fmt="o", capsize=2)
            axes.set_yticks(range(len(part)), part["variant"])
            axes.set(title=f"{data} {where}", xlabel="Test RMSE ± standard error")
            axes.locator_params(axis="x", nbins=5)


def _by_ratio(path: Path, means: pd.DataFrame, looks: Looks) -> None:
    panels = _by_data(means.sort_values("train_ratio", kind="stable"))
    with figure(path, *_size(len(panels), 2)) as canvas:
        grid = canvas.subplots(2, len(panels), squeeze=False, sharex=True)
        for column, (data, part) in zip(grid.T, panels, strict=True):
            for axes, metric in zip(column, ("rmse", "mae"), strict=True):
                for variant, own in part.groupby("variant"):
                    error = own[f"{metric}_se"].fillna(0)
                    axes.errorbar(100 * (1 - own["train_ratio"]), own[metric], error, ms=4, **looks[variant])
                axes.set(ylabel=metric.upper(), xticks=100 * (1 - means["train_ratio"].unique()))
            column[0].set_title(data)
            column[1].set_xlabel("Test ratio (%)")
        _legend(canvas, looks)


def _by_item(path: Path, errors: pd.DataFrame, looks: Looks) -> None:
    panels = _by_data(errors)
    with figure(path, *_size(2, len(panels))) as canvas:
        for place, (data, part) in enumerate(panels, 1):
            axes = canvas.add_subplot(len(panels), 1, place)
            items = part.drop_duplicates("item")
            shown = items.nlargest(MOST_ITEMS, "n_answers").sort_index()
            for variant, own in part.groupby("variant"):
                axes.plot(
                    own.set_index("item")["rmse"].reindex(shown["item"]).to_numpy(),
                    ms=3,
                    lw=1,
                    **looks[variant],
                )
            for position in np.flatnonzero(shown["type"] == "subjective"):
                axes.axvspan(position - 0.5, position + 0.5, color=GRID, linewidth=0, zorder=0)
            axes.set_xticks(range(len(shown)), shown["item"].str[:14], rotation=90, size=7)
            which = "Item" if len(shown) == len(items) else f"The {len(shown)} items with most test answers"
            axes.set(title=data, xlabel=f"{which} (subjective ones shaded)", ylabel="Test RMSE")
        _legend(canvas, looks)


def _balance(path: Path, means: pd.DataFrame, looks: Looks) -> None:
    means, where = _at_top_ratio(means)
    panels = _by_data(means)
    across, down = _wrapped(len(panels))
    width, height = _size(across, down)
    with figure(path, width, height + 0.6) as canvas:
        for place, (data, part) in enumerate(panels, 1):
            axes = canvas.add_subplot(down, across, place)
            _bubbles(axes, part, looks)
            axes.set(title=f"{data} {where}", xlabel="ACC", ylabel="KRC")
        canvas.supxlabel(
            "A larger mark is a lower RMSE, and the dashes are the models' means.\n"
            "A model without skills has no KRC, and sits on the axis.",
            size=8,
        )
        _legend(canvas, looks, linestyle="none")


def _bubbles(axes: "Axes", means: pd.DataFrame, looks: Looks) -> None:
    spread = np.ptp(means["rmse"].to_numpy()) or 1
    for row in means.itertuples():
        look: dict[str, Any] = dict(looks[row.variant], linestyle="none", alpha=0.8, clip_on=False)
        look["markersize"] = np.sqrt(30 + 200 * (means["rmse"].max() - row.rmse) / spread)
        if np.isnan(row.krc):
            axes.plot(row.acc, 0, transform=axes.get_xaxis_transform(), scaley=False, **look)
        else:
            axes.plot(row.acc, row.krc, **look)
    for line, metric in ((axes.axvline, "acc"), (axes.axhline, "krc")):
        if means[metric].notna().any():
            line(means[metric].mean(), color=MUTED, linestyle="--", linewidth=0.8)
    axes.margins(0.15)
    axes.locator_params(nbins=5)


def _curves(path: Path, curves: pd.DataFrame, looks: Looks) -> None:
    panels = [(data, name, part) for name, own in curves.groupby("curve") for data, part in _by_data(own)]
    across, down = _wrapped(len(panels))
    with figure(path, *_size(across, down)) as canvas:
        for place, (data, name, part) in enumerate(panels, 1):
            axes = canvas.add_subplot(down, across, place)
            for (variant, _), own in part.groupby(["variant", "seed"]):
                axes.plot(own["step"], own["value"], linewidth=1, markersize=0, **looks[variant])
            is_rhat = name.startswith("rhat")
            if is_rhat:
                axes.axhline(RHAT_LIMIT, color=MUTED, linestyle=":")
            steps = "Sweeps per chain" if is_rhat else "Passes"
            axes.set(
                title=data, xlabel=f"{steps} (a line for each seed)", ylabel=CURVE_LABELS.get(name, name)
            )
        _legend(canvas, looks, marker="")
