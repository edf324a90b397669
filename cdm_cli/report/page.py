"""The full report, as one self-contained page."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from cdm_cli.evaluation.metrics import METRICS
from cdm_cli.report import figures, overview
from cdm_cli.report.cards import Card
from cdm_cli.report.items import item_section
from cdm_cli.report.rendering import card_frame, script, template
from cdm_cli.report.results import Background, Results
from cdm_cli.report.verdicts import Verdict
from cdm_cli.report.words import number

# These bound the page's size.
MOST_EXAMINEES = 5_000
MOST_ESTIMATES = 100_000
MOST_LOSSES = 200

FIT_FIGURES = {  # entry of run.json: its name, and its decimals
    "rhat_max": ("Largest R-hat", 3),
    "ess_min": ("Smallest effective sample size", 0),
    "chains": ("Chains", 0),
    "sweeps": ("Sweeps per chain", 0),
    "steps": ("Steps", 0),
    "log_likelihood": ("Log-likelihood", 2),
    "n_parameters": ("Parameters", 0),
    "aic": ("AIC", 1),
    "bic": ("BIC", 1),
    "srmsr": ("SRMSR", 3),
    "srmsr_by_chance": ("SRMSR by chance alone", 3),
    "fit_seconds": ("Seconds to fit", 1),
}


def examinees_on_page(results: Results) -> np.ndarray:
    room = min(MOST_EXAMINEES, MOST_ESTIMATES // max(1, len(results.diagnosed)))
    return np.arange(min(results.exam.n_examinees, room))


def render_page(results: Results, background: Background, cards: Iterable[Card]) -> str:
    """`cards` are those of `examinees_on_page`."""
    record, frame, items = background.record, card_frame(results), item_section(results)
    source, source_hash = script("card.js", "class.js", "items.js")
    return template("page.html").render(
        results=results,
        record=record,
        frame=frame,
        alerts=list(overview.alerts(results, background)),
        can_tell=list(overview.can_tell(results)),
        cannot_tell=list(overview.cannot_tell(results)),
        findings=record.get("training", record)["findings"],
        about_the_data=list(overview.about_the_data(results, background)),
        losses=overview.losses(results)[:MOST_LOSSES],
        caveats={skill: overview.caveat(results, skill) for skill in results.diagnosed},
        skills=results.skills.to_dict("records"),
        items=items,
        item_picture=None if items.by_type is None else figures.slip_and_guess(results.items),
        metric_names=METRICS,
        metric_rows=list(_metric_rows(background)),
        fit_figures={
            name: number(record[key], digits)
            for key, (name, digits) in FIT_FIGURES.items()
            if record.get(key) is not None
        },
        fit_pictures=list(figures.fit_pictures(background)),
        settings=dict(_flattened(background.settings)),
        data=_script_data(results, cards) | {"frame": frame},
        script=source,
        script_hash=source_hash,
    )


def _script_data(results: Results, cards: Iterable[Card]) -> dict[str, Any]:
    """Most lines recur on many cards, so each is stored once and cards hold its number."""
    numbers: dict[str, int] = {}

    def packed(card: Card) -> dict[str, Any]:
        lines = {
            part: [numbers.setdefault(line, len(numbers)) for line in each]
            for part, each in card.lines.items()
            if each
        }
        return vars(card) | {"lines": lines}

    examinees = list(map(packed, cards))
    if results.ability is not None:
        for examinee, ability in zip(examinees, results.ability.round(2).tolist(), strict=False):
            examinee["ability"] = ability if examinee["n_answers"] else None
    return {
        "examinees": examinees,
        "lines": list(numbers),
        "verdicts": {each.name: each.value for each in Verdict},
    }


def _metric_rows(background: Background) -> Iterator[tuple[str, Mapping[str, float | None]]]:
    for split, label in (("test", "held out"), ("train", "training")):
        if split in background.metrics:
            yield f"{background.record['model']}, {label}", background.metrics[split]
            yield f"Item mean, {label}", background.record["item_mean_metrics"][split]


def _flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in settings.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield prefix + key, str(value).lower() if isinstance(value, bool) else value
