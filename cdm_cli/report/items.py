"""The page's part about items."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from cdm_cli.report.results import Results
from cdm_cli.report.words import number, percent, some

MOST_ITEMS = 300
MOST_CONCERNS = 12
LITTLE_CONTRAST = 0.9  # slip plus guess; at 1, knowing the skills makes no difference

CONCERNS = {
    "reversed": "Weaker examinees did better than stronger ones. Check the answer key.",
    "misfit": "The answers do not follow the model. Check the wording, the marking and the skills listed.",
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
    by_type: pd.DataFrame | None  # mean slip and guess


def item_section(results: Results) -> ItemSection:
    items = results.items.assign(concern=_concerns(results.items))
    columns = {name: each for name, each in COLUMNS.items() if name in items and items[name].notna().any()}
    # Where there are too many: those of concern, and then the most answered.
    shown = np.sort(np.lexsort((-items["n_answers"], items["concern"] == ""))[:MOST_ITEMS])
    rows = [
        row | {"skills": some(results.skills_of(item), 4)}
        for item, row in zip(shown, items.iloc[shown].to_dict("records"), strict=True)
    ]
    concerns = [
        (some(names, MOST_CONCERNS), advice)
        for concern, advice in CONCERNS.items()
        if (names := items["item"][items["concern"] == concern].tolist())
    ]
    by_type = items.groupby("type")[["slip", "guess"]].mean() if {"slip", "guess"} <= columns.keys() else None
    return ItemSection(rows, columns, concerns, by_type)


def _concerns(items: pd.DataFrame) -> pd.Series:
    if "slip" not in items or "guess" not in items:
        return items["flag"]
    return items["flag"].mask(
        (items["flag"] == "") & (items["slip"] + items["guess"] >= LITTLE_CONTRAST), "blunt"
    )
