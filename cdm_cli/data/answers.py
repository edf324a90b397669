"""From scored entries to an Exam: one answer for each cell, and what blanks mean."""

import numpy as np

from cdm_cli.data.entries import Entries
from cdm_cli.data.limits import within_limit
from cdm_cli.data.marks import Scores
from cdm_cli.data.messages import counted, listed, quoted, refusal
from cdm_cli.data.settings import DataSettings
from cdm_cli.data.values import Kind
from cdm_cli.errors import require
from cdm_cli.exam import Exam, Floats, Mask


def to_exam(entries: Entries, scores: Scores, settings: DataSettings) -> Exam:
    """Adds to the entries' notes."""
    q_matrix, n_items, score = entries.q_matrix, len(entries.q_matrix.items), scores.score
    declared = entries.table.values.kind[entries.codes] == Kind.DECLARED
    keys = entries.examinee.astype(np.int64) * n_items + entries.item
    present = np.bincount(entries.examinee[~np.isnan(score)], minlength=len(entries.examinees)) > 0
    require(present.any() or q_matrix.trained, f"{entries.table.name} has no answers: every score is blank.")
    # What a blank cell can be: in the row of somebody who was there, and not declared as missing.
    excused = np.unique(keys[declared & present[entries.examinee]])
    counts = ~np.isnan(score)
    n_written = len(np.unique(keys[counts])) if settings.attempts else int(counts.sum())
    n_blank = int(present.sum()) * int(entries.in_file.sum()) - n_written
    n_blank -= int((~np.isin(excused, keys[counts])).sum()) if len(excused) else 0
    if settings.blank == "zero":
        counts = ~declared & present[entries.examinee]
        score = np.nan_to_num(score)
    chosen = _one_attempt(entries, np.flatnonzero(counts).astype(np.int32), keys, score, settings)
    keys, score = keys[chosen], score[chosen]
    if settings.blank == "zero":
        keys, score = _fill_with_zeros(entries, keys, score, present, excused)
    exam = Exam(
        examinees=tuple(entries.examinees),
        items=q_matrix.items,
        skills=q_matrix.skills,
        q_matrix=q_matrix.needs,
        subjective=q_matrix.subjective == 1,
        max_score=scores.max_score,
        examinee=(keys // n_items).astype(np.int32),
        item=(keys % n_items).astype(np.int32),
        score=score,
        untyped=np.isnan(q_matrix.subjective),
    ).typed_by()
    entries.notes += _notes(entries, exam, n_blank, int(declared.sum()), settings)
    return exam


def _one_attempt(
    entries: Entries, answers: np.ndarray, keys: np.ndarray, score: Floats, settings: DataSettings
) -> np.ndarray:
    """The entries that count, sorted by cell."""
    if settings.attempts == "last":
        answers = answers[::-1]
    elif settings.attempts == "best":
        answers = answers[np.argsort(-score[answers], kind="stable")]
    answers = answers[np.argsort(keys[answers], kind="stable" if settings.attempts else None)]
    again = np.diff(keys[answers], prepend=-1) == 0
    if not again.any():
        return answers
    count = int(again.sum())
    if settings.attempts is None:
        table = entries.table
        faults = (
            f"examinee {quoted(entries.examinees[entries.examinee[answers[at]]])}, "
            f"item {quoted(entries.q_matrix.items[entries.item[answers[at]]])}: "
            + " and ".join(
                table.where(cell // table.n_columns)
                for cell in sorted(entries.cell[answers[at - 1 : at + 1]])
            )
            for at in np.flatnonzero(again)
        )
        remedy = "Say which attempt counts with data.attempts=first, last or best."
        raise refusal(f"{table.name} has {counted(count, 'repeated answer')}", faults, count, remedy)
    entries.notes.append(
        f"Where an item was answered more than once, the {settings.attempts} answer counts "
        f"(data.attempts); that leaves out {counted(count, 'answer')}."
    )
    return answers[~again]


def _fill_with_zeros(
    entries: Entries, keys: np.ndarray, score: Floats, present: Mask, excused: np.ndarray
) -> tuple[np.ndarray, Floats]:
    within_limit(f"With data.blank=zero, {entries.table.name}", len(present) * len(entries.in_file), "cells")
    counts = np.outer(present, entries.in_file).ravel()
    counts[excused] = False
    counts[keys] = True
    every_key = np.flatnonzero(counts)
    every_score = np.zeros(len(every_key))
    every_score[np.searchsorted(every_key, keys)] = score
    return every_key, every_score


def _notes(entries: Entries, exam: Exam, n_blank: int, n_declared: int, settings: DataSettings) -> list[str]:
    notes = []
    blanks = f"{counted(n_blank, 'cell')} {'is' if n_blank == 1 else 'are'} blank in rows that have answers"
    if n_blank and settings.blank == "zero":
        notes.append(f"{blanks}, and scored zero (data.blank=zero).")
    elif n_blank:
        notes.append(f"{blanks}, and taken as no answer. If a blank means no marks, set data.blank=zero.")
    if n_declared:
        notes.append(f"Codes in data.missing mark {counted(n_declared, 'cell')} as no answer.")
    spellings: dict[str, str] = {}
    if alike := [n for n in exam.examinees if spellings.setdefault("".join(n.casefold().split()), n) != n]:
        notes.append(
            f"Only letter case or spacing tells {listed(alike)} from another examinee. They were kept apart."
        )
    if absent := [exam.examinees[j] for j in np.flatnonzero(exam.answers_per_examinee == 0)]:
        notes.append(
            f"There is no evidence on {counted(len(absent), 'examinee')} without answers: {listed(absent)}."
        )
    if unanswered := [exam.items[i] for i in np.flatnonzero(exam.answers_per_item == 0)]:
        notes.append(f"There are no answers to {counted(len(unanswered), 'item')}: {listed(unanswered)}.")
    return notes
