"""The page's part about items."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cdm_cli.evaluation.item_checks import FEWEST_ANSWERS
from cdm_cli.report.results import Results
from cdm_cli.report.words import item_name, number, percent, some

MOST_ITEMS = 300
MOST_CONCERNS = 12
ALMOST_NOBODY = 0.05
LITTLE_AGREEMENT = 0.1
LITTLE_CONTRAST = 0.9  # slip plus guess; at 1, knowing the skills makes no difference

CONCERNS = {
    "reversed": "Weaker examinees did better than stronger ones. Check the answer key.",
    "misfit": "The answers do not follow the model. Check the wording, the marking and the skills listed.",
    "hard": "Almost nobody won marks. Check the answer key, and whether this was taught.",
    "unrelated": "Stronger examinees did hardly better than weaker ones. Check the wording.",
    "blunt": "Having the listed skills hardly changes the score. Check that they are the right ones.",
    "constant": "Everyone got the same score, which tells nothing about skills.",
    "unanswered": "Nobody answered.",
}
# Column of items.csv: its heading, how it is written, and what it means.
COLUMNS = {
    "slip": ("Slip", percent, "how often someone who has the skills still loses the marks"),
    "guess": ("Guess", percent, "how often someone who lacks the skills still wins the marks"),
    "difficulty": ("Difficulty", number, "on the model's own scale; higher is harder"),
    "discrimination": ("Discrimination", number, "how sharply the item parts stronger from weaker examinees"),
    "rest_correlation": (
        "Agreement",
        number,
        "the correlation with the rest of the exam; near zero or below is a bad sign",
    ),
    "fit_gap": ("Misfit", percent, "the typical gap between the scores seen and those the model expects"),
}


@dataclass(frozen=True)
class ItemSection:
    rows: list[dict[str, Any]]
    columns: dict[str, tuple]
    concerns: list[tuple[str, str]]  # some items' names, and what is wrong with them
    doubtful: str  # the names of those that may be faulty
    by_type: pd.DataFrame | None  # mean slip and guess


def item_section(results: Results) -> ItemSection:
    items = results.items.assign(concern=_concerns(results.items))
    columns = {name: each for name, each in COLUMNS.items() if name in items and items[name].notna().any()}
    # Where there are too many: those that may be faulty, and then the most answered.
    sound = items["concern"].isin(["", "constant", "unanswered"])
    shown = np.sort(np.lexsort((-items["n_answers"], sound))[:MOST_ITEMS])
    rows = [
        row | {"skills": some(results.skills_of(item), 4)}
        for item, row in zip(shown, items.iloc[shown].to_dict("records"), strict=True)
    ]
    names = items["item"].map(item_name)
    concerns = [
        (some(named, MOST_CONCERNS), advice)
        for concern, advice in CONCERNS.items()
        if (named := names[items["concern"] == concern].tolist())
    ]
    by_type = items.groupby("type")[["slip", "guess"]].mean() if {"slip", "guess"} <= columns.keys() else None
    return ItemSection(rows, columns, concerns, some(names[~sound].tolist(), 4), by_type)


def _concerns(items: pd.DataFrame) -> pd.Series:
    """The run's own flag or, failing that, one of the milder doubts."""
    items = items.reindex(columns=items.columns.union(["slip", "guess", "rest_correlation"]))
    judged = items["n_answers"] >= FEWEST_ANSWERS
    doubts = {
        "hard": items["mean_score"] <= ALMOST_NOBODY,
        # Even the top of the correlation's 90% interval is low.
        "unrelated": items["rest_correlation"] + 1.645 / np.sqrt(items["n_answers"]) < LITTLE_AGREEMENT,
        # With partial credit, slip and guess may speak of full marks alone.
        "blunt": (items["type"] == "objective") & (items["slip"] + items["guess"] >= LITTLE_CONTRAST),
    }
    doubt = np.select([judged & each for each in doubts.values()], list(doubts), "")
    return items["flag"].where(items["flag"] != "", doubt)
