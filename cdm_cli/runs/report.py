"""A run folder in, its report or handouts out."""

import json
import os
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

import numpy as np
import pandas as pd

from cdm_cli.errors import InputError, require
from cdm_cli.exam import Floats
from cdm_cli.models.contract import Columns, DetectsSlips, Runtime, Slips
from cdm_cli.report.cards import Card, make_cards
from cdm_cli.report.handouts import file_name, render_handout
from cdm_cli.report.rendering import card_frame
from cdm_cli.report.results import Background, Results
from cdm_cli.runs.folder import replacing
from cdm_cli.runs.saved import SavedRun

PAGE = "report.html"
HANDOUTS = "handouts"


def write_page(run: SavedRun, runtime: Runtime, out: Path | None = None, slips: Slips | None = None) -> None:
    """Replace the run's own page, or write a new file at `out`. `slips` saves finding them again."""
    from cdm_cli.report.page import examinees_on_page, render_page  # brings in Matplotlib

    runtime.progress("Writing the report", 0, None)
    results = load_results(run)
    shown = examinees_on_page(results)
    if slips is None:
        cards = _cards(run, results, shown, runtime)
    else:
        cards = make_cards(results, shown, slips.first(results.exam.row_starts[len(shown)]))
    page = render_page(results, _background(run), cards).encode(errors="replace")
    if out is None or out.resolve() == run.folder.resolve() / PAGE:
        _replace(run.folder / PAGE, page)
    else:
        _write_new(out, page)


def write_handout(run: SavedRun, examinee: str, runtime: Runtime, out: Path | None = None) -> Path:
    position = _find(run.exam.examinees, examinee)
    results = load_results(run)
    (card,) = _cards(run, results, np.array([position]), runtime)
    out = out or run.folder / HANDOUTS / file_name(run.exam.examinees, position)
    _write_new(out, render_handout(card, card_frame(results)).encode())
    return out


def write_handouts(run: SavedRun, runtime: Runtime, out: Path | None = None) -> Path:
    folder, examinees = out or run.folder / HANDOUTS, run.exam.examinees
    results = load_results(run)
    frame = card_frame(results)
    paths = [folder / file_name(examinees, position) for position in range(len(examinees))]
    # Files that exist come first, so that a clash is found before anything is added.
    order = np.argsort([not path.exists() for path in paths], kind="stable")
    for done, (position, card) in enumerate(zip(order, _cards(run, results, order, runtime), strict=True)):
        runtime.progress("Writing the handouts", done, len(paths))
        _write_new(paths[position], render_handout(card, frame).encode())
    return folder


def load_results(run: SavedRun) -> Results:
    exam, examinees = run.exam, run.table("examinees.csv")
    return Results(
        exam=run.evidence,
        n_held_out=np.bincount(exam.examinee[run.held_out], minlength=exam.n_examinees),
        proficiency=_proficiency(run) if run.has("proficiency.csv") else {},
        ability=examinees["ability"].to_numpy(float) if "ability" in examinees else None,
        items=run.table("items.csv"),
        skills=run.table("skills.csv"),
        estimate_meaning=run.model.estimate_meaning,
        has_slips=isinstance(run.model, DetectsSlips),
        converged=run.record["converged"],
        new_examinees="training" in run.record and run.config["data"]["scores"] is not None,
    )


def _cards(run: SavedRun, results: Results, chosen: np.ndarray, runtime: Runtime) -> Iterator[Card]:
    slips = None
    if isinstance(run.model, DetectsSlips):
        slips = run.model.slips(results.exam.with_examinees(chosen), "posterior", runtime)
    return make_cards(results, chosen, slips)


def _proficiency(run: SavedRun) -> Columns:
    """The table's columns as [examinee, skill], with NaN for the skills that no item measures."""
    exam, measured = run.exam, run.exam.measured

    def grid(column: pd.Series) -> Floats:
        values = np.full((exam.n_examinees, exam.n_skills), np.nan)
        values[:, measured] = column.to_numpy(float).reshape(exam.n_examinees, -1)
        return values

    table = run.table("proficiency.csv").drop(columns=["examinee", "skill"])
    return {name: grid(table[name]) for name in table}


def _background(run: SavedRun) -> Background:
    metrics = json.loads(run.file("metrics.json").read_bytes()) if run.has("metrics.json") else {}
    curves = run.arrays("diagnostics.npz") if run.has("diagnostics.npz") else {}
    scores = np.zeros((0, 2))
    if metrics:  # a training run, whose predictions are in the order of its answers
        scores = pd.read_csv(run.file("predictions.csv"), usecols=["observed", "predicted"]).to_numpy(float)
        scores = scores[run.held_out] if "test" in metrics else scores

    def named(prefix: str) -> Columns:
        return {key.removeprefix(prefix): each for key, each in curves.items() if key.startswith(prefix)}

    observed, predicted = scores.T
    settings = _without_folders(run.config)
    if settings["data"]["scores"]:
        del settings["data"]["name"]  # the default set, which a user's file replaces
    return Background(run.record, settings, metrics, observed, predicted, named("trace/"), named("history/"))


def _without_folders(settings: dict) -> dict:
    """A page gets passed around, and a path tells of its owner's disk."""

    def shortened(key: str, value: object) -> object:
        if isinstance(value, dict):
            return _without_folders(value)
        return Path(value).name if key in ("scores", "q_matrix", "test") and isinstance(value, str) else value

    return {key: shortened(key, value) for key, value in settings.items()}


def _find(examinees: tuple[str, ...], wanted: str) -> int:
    if wanted in examinees:
        return examinees.index(wanted)
    close = get_close_matches(wanted, examinees, n=3)
    hint = f"Did you mean {' or '.join(map(repr, close))}?" if close else "They are listed in examinees.csv."
    raise InputError(f"This run has no examinee {wanted!r}. {hint}")


def _write_new(path: Path, content: bytes) -> None:
    """A file that is already there is left alone, and refused unless it holds just this."""
    require(not path.is_dir(), f"{path} is a folder. Give --out the name of a file.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except (FileExistsError, NotADirectoryError):
        raise InputError(f"{path.parent} is not a folder. Give --out another place.") from None
    if os.path.lexists(path):
        require(
            path.is_file() and path.read_bytes() == content,
            f"{path} already exists, and cdm never writes over a file. Remove it, or give --out a new name.",
        )
    else:
        _replace(path, content)


def _replace(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)
