"""One look for every figure, and making and saving them without pyplot's global state."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any
from warnings import catch_warnings, filterwarnings

if TYPE_CHECKING:
    from pathlib import Path

    from matplotlib.figure import Figure

# Okabe and Ito's hues, which stay apart under colour blindness; neighbours differ in lightness.
PALETTE = ("#0072b2", "#e69f00", "#000000", "#56b4e9", "#d55e00", "#009e73", "#cc79a7", "#999999")
# A grey printer keeps only so many lightnesses apart: give the nth line the nth of these as well.
LINE_STYLES = ("-", "--", ":", "-.") * 2
MARKERS = ("o", "s", "^", "D", "v", "P", "X", "*")
INK, MUTED, GRID = "#1c2430", "#5b6573", "#e3e6ea"

_CJK_FONTS = ("Noto Sans CJK SC", "Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS")


@contextmanager
def figure(
    target: "Path | IO[bytes]", width: float, height: float, format: str | None = None
) -> Iterator["Figure"]:
    """A figure to draw on, sized in inches, that is saved to `target` when the block ends.

        with figure(folder / "curve.png", 6, 4) as canvas:
            canvas.subplots().plot(x, y)

    Text is drawn as it is: `$x$` in a name is not mathtext.
    """
    from matplotlib import style
    from matplotlib.figure import Figure

    with style.context(["default", _settings()]), catch_warnings():
        filterwarnings("ignore", "Glyph .* missing from")  # no installed font has it; SVG keeps the text
        canvas = Figure((width, height), layout="constrained")
        yield canvas
        undated = {"Date": None} if format == "svg" else None
        canvas.savefig(target, format=format, metadata=undated)


def _settings() -> dict[str, Any]:
    from cycler import cycler
    from matplotlib.font_manager import get_font_names

    installed = get_font_names()
    return {
        "text.parse_math": False,
        "font.family": ["DejaVu Sans", *(name for name in _CJK_FONTS if name in installed), "sans-serif"],
        "font.size": 9,
        "text.color": INK,
        "axes.prop_cycle": cycler(color=PALETTE),
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.edgecolor": MUTED,
        "axes.labelcolor": INK,
        "axes.titlesize": 10,
        "axes.grid": True,
        "axes.axisbelow": True,
        "grid.color": GRID,
        "xtick.color": MUTED,
        "ytick.color": MUTED,
        "legend.frameon": False,
        "savefig.dpi": 150,
        "svg.fonttype": "none",
        "svg.hashsalt": "cdm",
    }
