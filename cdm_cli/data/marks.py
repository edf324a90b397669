"""From the cells' text to checked scores: maxima, scaling and item types."""

from dataclasses import dataclass

import numpy as np

from cdm_cli.data.entries import Entries
from cdm_cli.data.messages import SHOWN, counted, listed, quoted, refusal
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.values import Kind, denominator
from cdm_cli.errors import InputError, require
from cdm_cli.exam import Floats, Mask

_ROUNDING = 1e-9  # a spreadsheet's 0.1 + 0.2 is not above 0.3
_ENOUGH_TO_DOUBT = 4  # answers to one item; fewer may all be low by chance
_DECLARE = "If a code means no answer, declare it, as in data.missing=[-9,abs]."


class UnknownMaxima(InputError):
    """Carries what is known, so that `cdm check` can still offer a Q-matrix to fill in."""

    def __init__(self, message: str, items: tuple[str, ...] = (), max_score: Floats | None = None) -> None:
        super().__init__(message)
        self.items, self.max_score = items, np.zeros(0) if max_score is None else max_score


@dataclass(frozen=True)
class Scores:
    score: Floats  # [entry], a share of the maximum; NaN for no answer
    max_score: Floats  # [item]


def read_scores(entries: Entries, settings: DataSettings) -> Scores:
    """Adds to the entries' notes."""
    values, codes = entries.table.values, entries.codes
    kind, marks = values.kind[codes], values.number[codes]
    given = _agreed_maxima(entries, kind)
    is_share = (kind >= Kind.PERCENT) | bool(settings.scaled)
    _refuse_faulty_cells(entries, kind, marks, is_share, given, settings)
    max_score = _complete_maxima(entries, given, np.where(is_share, np.nan, marks), settings)
    if settings.scaled is None:
        _require_marks(entries, marks, kind == Kind.NUMBER, max_score)
    if (kind == Kind.TRUTH).any():
        entries.notes.append("True was read as full marks, and false as zero.")
    score = np.divide(marks, max_score[entries.item], out=marks, where=~is_share)
    score[np.abs(score - 1) <= _ROUNDING] = 1
    partial = np.flatnonzero((score > 0) & (score < 1) & (entries.q_matrix.subjective == 0)[entries.item])
    if len(partial):
        raise refusal(
            f"{entries.table.name} has partial credit on items that {entries.q_matrix.name} calls objective",
            (
                f"{entries.describe(at)} is neither 0 nor the full {max_score[entries.item[at]]:g}"
                for at in partial
            ),
            len(partial),
            "Correct the score or the maximum, or make the item's type subjective in the Q-matrix"
            + (" and train again." if entries.q_matrix.trained else "."),
        )
    return Scores(score, max_score)


def _require_marks(entries: Entries, marks: Floats, is_plain: Mask, max_score: Floats) -> None:
    """Refuse what may be shares already: all the scores, or an item's, as in cells formatted as percent."""

    def per_item(chosen: Mask) -> np.ndarray:
        return np.bincount(entries.item[chosen & is_plain], minlength=len(max_score))

    above_one = marks > 1 + _ROUNDING
    low = (max_score > 1) & (per_item(marks > 0) > 0) & (per_item(above_one) == 0)
    require(
        above_one.any() or not low.any(),
        f"Every score in {entries.table.name} lies in 0..1, though items are out of up to "
        f"{max_score.max():g}. If the scores are already shares of their maxima, set data.scaled=true; "
        "if they are marks, set data.scaled=false.",
    )
    if not (low := low & (per_item(marks >= 0) >= _ENOUGH_TO_DOUBT)).any():
        return
    items = np.array(entries.q_matrix.items, object)
    shares = items[low & (per_item(marks % 0.5 > _ROUNDING) > 0)].tolist()
    require(
        not shares,
        f"In {entries.table.name}, the scores on {listed(shares)} lie in 0..1 like shares or percentages, "
        "but the other items have marks. Write them as marks too; if they are marks, set data.scaled=false.",
    )
    entries.notes.append(
        f"Nobody scored above 1 on {listed(items[low].tolist())}, though the maximum is higher. "
        "Check that these scores are marks."
    )


def _agreed_maxima(entries: Entries, kind: np.ndarray) -> Floats:
    """Each item's maximum, NaN where no file gives one. All that give one must agree."""
    q_matrix = entries.q_matrix
    sources = {q_matrix.name: q_matrix.max_score, **entries.maxima}
    if len(fractions := np.flatnonzero(kind == Kind.OUT_OF)):
        codes, position = np.unique(entries.codes[fractions], return_inverse=True)
        out_of = np.array([denominator(text) for text in entries.table.texts[codes]])[position]
        for source, extreme in (("its cells", np.fmin), ("others of its cells", np.fmax)):
            sources[source] = np.full(len(q_matrix.items), np.nan)
            extreme.at(sources[source], entries.item[fractions], out_of)
    stated = np.array(list(sources.values()))
    low, high = np.fmin.reduce(stated), np.fmax.reduce(stated)
    if len(wrong := np.flatnonzero((high - low > _ROUNDING) | (low <= 0))):
        faults = (
            f"item {quoted(q_matrix.items[i])}: "
            + ", ".join(
                f"{maxima[i]:g} in {source}" for source, maxima in sources.items() if not np.isnan(maxima[i])
            )
            for i in wrong
        )
        remedy = "Give each item one maximum above 0, or leave the item out of the Q-matrix."
        raise refusal(f"The maxima for {entries.table.name} disagree or are zero", faults, len(wrong), remedy)
    return low


def _refuse_faulty_cells(
    entries: Entries, kind: np.ndarray, marks: Floats, is_share: Mask, given: Floats, settings: DataSettings
) -> None:
    fallback = settings.max_score if settings.max_score not in (None, "observed") else np.nan
    limit = np.where(np.isnan(given), fallback, given)
    # 1/2 among plain marks may be a half; true among marks may be the answer that was chosen.
    has_plain = np.bincount(entries.item[kind == Kind.NUMBER], minlength=len(given)) > 0
    unlike = ((kind == Kind.OUT_OF) | (kind == Kind.PERCENT)) & has_plain[entries.item]
    unlike |= (kind == Kind.TRUTH) & has_plain.any()
    checks = [
        (
            kind == Kind.TEXT,
            "is not a number",
            f"Write each score as a number, and finish any grading. {_DECLARE}",
        ),
        (unlike, "is unlike the plain numbers around it", "Write every score as a plain number of marks."),
        (marks < 0, "is below zero", f"Scores run from 0 to the maximum. {_DECLARE}"),
        (
            is_share & (marks > 1 + _ROUNDING),
            "is more than the whole",
            "Shares must lie in 0..1. If the scores are marks, set data.scaled=false.",
        ),
        (
            ~is_share & (marks > (limit * (1 + _ROUNDING))[entries.item]),
            "is above the maximum of {:g}",
            f"Correct the score or the item's maximum. {_DECLARE}",
        ),
    ]
    failed = [check for check in checks if check[0].any()]
    if not failed:
        return
    faulty = np.flatnonzero(np.logical_or.reduce([wrong for wrong, _, _ in failed]))
    faults = (
        f"{entries.describe(at)} "
        + next(why for wrong, why, _ in failed if wrong[at]).format(limit[entries.item[at]])
        for at in faulty[np.argsort(entries.cell[faulty])[:SHOWN]]
    )
    sentences = dict.fromkeys(remedy.removesuffix(" " + _DECLARE) for _, _, remedy in failed)
    remedy = " ".join([*sentences, *{_DECLARE for _, _, remedy in failed if _DECLARE in remedy}])
    raise refusal(
        f"{entries.table.name} has {counted(len(faulty), 'faulty score')}", faults, len(faulty), remedy
    )


def _complete_maxima(entries: Entries, given: Floats, marks: Floats, settings: DataSettings) -> Floats:
    unknown = np.isnan(given)
    if not unknown.any():
        return given
    items = entries.q_matrix.items
    highest = np.zeros(len(given))
    np.fmax.at(highest, entries.item, marks)
    names = [items[i] for i in np.flatnonzero(unknown)]
    if settings.max_score == "observed":
        entries.notes.append(
            f"The highest score stands in for the maximum of {listed(names)} (data.max_score=observed)."
        )
        return np.where(unknown, np.where(highest > 0, highest, 1), given)
    if settings.max_score is not None:
        return np.where(unknown, settings.max_score, given)
    if highest.max() <= 1 + _ROUNDING:
        return np.where(unknown, 1.0, given)
    if len(names) > 30:  # those that are certainly not out of 1 come first
        names = [items[i] for i in np.argsort(highest <= 1, kind="stable") if unknown[i]]
    raise UnknownMaxima(
        f"No maximum is given for {counted(len(names), 'item')} of {entries.table.name}: "
        f"{listed(names, 30)}. It is never guessed, as nobody may have reached it. Give it under max_score "
        "in the Q-matrix, or set data.max_score to a number or to observed.",
        items,
        given,
    )
