"""Figures that compare slip detectors, after Fig. 15, 16 and 18 of the FuzzyCDF paper."""

from collections.abc import Mapping
from math import ceil
from pathlib import Path
from typing import Any

import numpy as np

from cdm_cli.exam import Exam, Floats
from cdm_cli.models.contract import Slips
from cdm_cli.report.style import GRID, INK, LINE_STYLES, PALETTE, figure

MOST_ITEMS = 40  # the map shows the items with the most lost marks
MAP_ROWS = 200
MAPS_ACROSS = 3
Metrics = Mapping[str, Mapping[str, Any]]  # by detector, as in detect-slip's metrics.json


def draw_slip_figures(folder: Path, exam: Exam, results: Mapping[str, Slips], metrics: Metrics) -> None:
    """Write validity.png, slip_map.png and, where the metrics were taken against labels, detection.png."""
    _draw_validity(folder / "validity.png", metrics)
    _draw_maps(folder / "slip_map.png", exam, results)
    if labelled := {name: each for name, each in metrics.items() if each.get("k")}:
        _draw_detection(folder / "detection.png", labelled)


def slip_map(exam: Exam, p_slip: Floats, items: np.ndarray) -> Floats:
    """[row, item]: evenly spaced answers short of full marks, from weak examinees to strong ones."""
    lost = np.flatnonzero((exam.score < 1) & np.isin(exam.item, items))
    lost = lost[np.lexsort((exam.examinee_means()[exam.examinee[lost]], exam.item[lost]))]
    start, stop = (np.searchsorted(exam.item[lost], items, side) for side in ("left", "right"))
    place = (start + (np.arange(MAP_ROWS)[:, None] + 0.5) / MAP_ROWS * (stop - start)).astype(int)
    return np.where(stop > start, np.append(p_slip[lost], np.nan)[place], np.nan)


def _draw_validity(path: Path, metrics: Metrics) -> None:
    titles = {"ac_slip": "Mean score with P(slip)", "ac_guess": "Mean score with P(no guess)"}
    colours = [PALETTE[n % len(PALETTE)] for n in range(len(metrics))]
    with figure(path, 9, 1.4 + 0.35 * len(metrics)) as canvas:
        canvas.suptitle("Internal validity")
        for axes, (key, title) in zip(canvas.subplots(1, 2, sharey=True), titles.items(), strict=True):
            values = np.array([each[key] for each in metrics.values()], float)
            bars = axes.barh(range(len(values)), np.nan_to_num(values), color=colours)
            axes.bar_label(bars, ["undefined" if np.isnan(v) else f"{v:.2f}" for v in values], padding=3)
            axes.axvline(0, color=INK, linewidth=0.8)
            axes.set_yticks(range(len(values)), list(metrics))
            axes.set(
                title=title, xlabel="Correlation, averaged over the items", ylim=(len(values) - 0.4, -0.6)
            )
            axes.set_xlim(np.nan_to_num(values).min(initial=0) - 0.2, 1.15)


def _draw_maps(path: Path, exam: Exam, results: Mapping[str, Slips]) -> None:
    losses = np.bincount(exam.item[exam.score < 1], minlength=exam.n_items)
    items = np.sort(np.argsort(-losses, kind="stable")[:MOST_ITEMS])
    which = "Item" if len(items) == exam.n_items else f"The {len(items)} items most often missed"
    across = min(MAPS_ACROSS, len(results))
    down = ceil(len(results) / across)
    with figure(path, 1.5 + across * max(3.2, 0.12 * len(items)), 0.6 + 3.2 * down) as canvas:
        for place, (name, slips) in enumerate(results.items(), 1):
            axes = canvas.add_subplot(down, across, place, facecolor=GRID)
            image = axes.imshow(
                slip_map(exam, slips.p_slip, items),
                cmap="RdYlBu_r",
                vmin=0,
                vmax=1,
                origin="lower",
                aspect="auto",
                interpolation="nearest",
            )
            axes.set_xticks(range(len(items)), [exam.items[i][:14] for i in items], rotation=90, size=7)
            axes.set_yticks([0, MAP_ROWS - 1], ["weakest", "strongest"], size=7)
            axes.set(title=name, xlabel=which)
            axes.grid(False)
        canvas.supylabel("Examinees who lost marks, by mean score", size=9)
        canvas.colorbar(image, ax=canvas.axes, label="P(slip)", shrink=1 / down)


def _draw_detection(path: Path, metrics: Metrics) -> None:
    titles = {"precision": "Precision", "recall": "Recall", "f": "F"}
    with figure(path, 11, 3.2) as canvas:
        for axes, (key, title) in zip(canvas.subplots(1, 3), titles.items(), strict=True):
            for n, (name, each) in enumerate(metrics.items()):
                line = LINE_STYLES[n % len(LINE_STYLES)]
                axes.plot(each["k"], np.array(each[key], float), linestyle=line, label=name)
            axes.set(title=f"{title} of the K likeliest slips", xlabel="K")
            axes.set_ylim(bottom=0)
        canvas.legend(axes.lines, list(metrics), loc="outside right center")
