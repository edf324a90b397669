"""The page's plots, each as an SVG picture with a caption."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from io import BytesIO

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from cdm_cli.exam import Floats
from cdm_cli.report.results import Background
from cdm_cli.report.style import LINE_STYLES, MARKERS, MUTED, PALETTE, figure

WIDTH, HEIGHT = 4.2, 3.0  # inches: legible at a phone's width
MOST_POINTS = 250  # on one line
MOST_TRACES = 4
MOST_DOTS = 500
MOST_GROUPS, GROUP_SIZE = 10, 40  # for calibration: smaller groups would show mostly noise
LABELLED_ITEMS = 4


@dataclass(frozen=True)
class Picture:
    caption: str
    address: str  # a data: URL


def slip_and_guess(items: pd.DataFrame) -> Picture:
    items = items.dropna(subset=["slip", "guess", "mean_score"]).nlargest(MOST_DOTS, "n_answers")

    def draw(canvas: Figure) -> None:
        axes = canvas.subplots()
        for look, (kind, group) in enumerate(items.groupby("type")):
            axes.plot(
                group["guess"], group["slip"], MARKERS[look], ms=5, alpha=0.85, label=kind, clip_on=False
            )
        top = (1.15 * items[["slip", "guess"]].max()).fillna(0).clip(0.1, 1)
        for item in _outermost(items, gap=top.to_numpy() / 10).itertuples():
            name = item.item if len(item.item) <= 12 else f"{item.item[:11]}…"
            printable = "".join(filter(str.isprintable, name))  # XML forbids control characters
            axes.annotate(printable, (item.guess, item.slip), (4, 4), textcoords="offset points", size=8)
        axes.set(xlabel="Guess", ylabel="Slip", xlim=(0, top["guess"]), ylim=(0, top["slip"]))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.legend(loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2, borderaxespad=0, handletextpad=0)

    which = "One point for each item" if len(items) < MOST_DOTS else f"The {MOST_DOTS} most answered items"
    return _picture(f"Slip and guess by type. {which}; the nearer the lower left, the more it tells.", draw)


def _outermost(items: pd.DataFrame, gap: Floats) -> pd.DataFrame:
    """The items with the most slip and guess, less those whose labels would collide."""
    points, kept = items[["slip", "guess"]].to_numpy(), list[int]()
    for item in np.argsort(-points.sum(axis=1))[:LABELLED_ITEMS]:
        if all((np.abs(points[item] - points[other]) > gap).any() for other in kept):
            kept.append(item)
    return items.iloc[kept]


def fit_pictures(background: Background) -> Iterator[Picture]:
    if len(background.observed):
        yield _calibration(background.observed, background.predicted, "test" in background.metrics)
    rhats = {name: curve for name, curve in background.history.items() if name.startswith("rhat")}
    others = {name: curve for name, curve in background.history.items() if name not in rhats and len(curve)}
    if rhats:
        yield _history(rhats, "Sweep", "R-hat as sampling went on. It nears 1 as the chains come to agree.")
    for name, curve in others.items():
        yield _history({name: curve}, "Step", f"The {_spoken(name)} at each step of the fit.")
    if background.traces:
        yield _traces(dict(list(background.traces.items())[:MOST_TRACES]))


def calibration_points(observed: Floats, predicted: Floats) -> tuple[Floats, Floats]:
    """Mean predicted and observed scores in groups of about equal size. Equal predictions stay together."""
    n_groups = np.clip(len(predicted) // GROUP_SIZE, 2, MOST_GROUPS)
    edges = np.quantile(predicted, np.arange(1, n_groups) / n_groups)
    group = np.searchsorted(edges, predicted)
    size = np.bincount(group)
    used = size > 0
    return np.bincount(group, predicted)[used] / size[used], np.bincount(group, observed)[used] / size[used]


def _calibration(observed: Floats, predicted: Floats, held_out: bool) -> Picture:
    def draw(canvas: Figure) -> None:
        axes = canvas.subplots()
        axes.plot([0, 1], [0, 1], "--", color=MUTED, lw=1)
        axes.plot(*calibration_points(observed, predicted), "o-", ms=4, clip_on=False)
        axes.set(xlabel="Predicted score", ylabel="Observed score", xlim=(0, 1), ylim=(0, 1))

    which = "held-out answers" if held_out else "training answers, which are no fair test"
    return _picture(f"Calibration on the {len(observed):,} {which}. The dashed line is ideal.", draw)


def _history(curves: Mapping[str, np.ndarray], step: str, caption: str) -> Picture:
    def draw(canvas: Figure) -> None:
        axes = canvas.subplots()
        for line, (name, curve) in zip(LINE_STYLES, curves.items(), strict=False):
            axes.plot(
                *curve[_thinned(len(curve))].T, line, marker="." * (len(curve) < 30), label=_spoken(name)
            )
        axes.set_xlabel(step)
        axes.ticklabel_format(axis="y", scilimits=(-3, 5))
        axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
        axes.legend()

    return _picture(caption, draw)


def _traces(traces: Mapping[str, np.ndarray]) -> Picture:
    def draw(canvas: Figure) -> None:
        panels = canvas.subplots(len(traces), sharex=True, squeeze=False)[:, 0]
        for axes, (name, draws) in zip(panels, traces.items(), strict=True):
            kept = _thinned(draws.shape[1])
            for chain, colour in zip(draws, PALETTE, strict=False):
                axes.plot(kept, chain[kept], lw=0.5, alpha=0.8, color=colour)
            axes.set_title("".join(filter(str.isprintable, name[:50])), loc="left", size=8, pad=2, y=1)
            axes.yaxis.set_major_locator(MaxNLocator(2))
            axes.locator_params(axis="x", nbins=4)
        panels[-1].set_xlabel("Draw")

    return _picture("Traces after burn-in, a line for each chain. They should overlap, with no drift.", draw)


def _thinned(length: int) -> np.ndarray:
    return np.linspace(0, length - 1, min(length, MOST_POINTS)).round().astype(int)


def _spoken(name: str) -> str:
    known = {"rhat_max": "largest R-hat", "rhat_variance": "R-hat of the variance"}
    return known.get(name, name.replace("log_", "log-").replace("_", " "))


def _picture(caption: str, draw: Callable[[Figure], None]) -> Picture:
    svg = BytesIO()
    with figure(svg, WIDTH, HEIGHT, "svg") as canvas:
        canvas.set_layout_engine(None)  # fixed margins take half the time of fitted ones
        canvas.subplots_adjust(left=0.17, right=0.95, bottom=0.15, top=0.92, hspace=0.6)
        draw(canvas)
    return Picture(caption, f"data:image/svg+xml;base64,{b64encode(svg.getvalue()).decode()}")
