"""Diagnosing examinees against a fitted bank of items, a batch at a time."""

from collections.abc import Callable
from itertools import count

import numpy as np

from cdm_cli.exam import Cells, Exam, Floats, Mask
from cdm_cli.models.contract import Diagnosis, Runtime, Slips
from cdm_cli.models.fuzzycdf_pooled import summaries
from cdm_cli.models.fuzzycdf_pooled.lanes import zeros
from cdm_cli.models.fuzzycdf_pooled.levels import (
    KEPT,
    Sheets,
    effort,
    sample_levels,
    scratch_for,
    shared_noise,
)
from cdm_cli.models.fuzzycdf_pooled.marks import Marks
from cdm_cli.models.fuzzycdf_pooled.response import Bank, Singles, skill_weights
from cdm_cli.models.slip_posterior import where_possible

REAL_DIFFERENCE = 0.2  # the least gap from one's own level that counts, in standard deviations of ability
_ROWS_PER_BATCH = 3200  # examinees times skills times kept states


class Scorer:
    def __init__(self, bank: Bank, marks: Marks, seed: int, exam: Exam, runtime: Runtime) -> None:
        self.bank, self.exam, self.runtime = bank, exam, runtime
        self.noise = shared_noise(bank, seed)
        self.sheets = Sheets(exam.row_starts, np.array(exam.item, np.int32), *marks.categories(exam))

    def _each_batch(self, stage: str, use: Callable[[slice, Sheets, Singles], None]) -> None:
        """Call `use` with each batch's rows, answers and levels [examinee, skill + 1, kept, draw]."""
        n_examinees, (n_skills, draws) = self.exam.n_examinees, self.bank.spread.shape
        kept = KEPT * effort(self.bank)
        size = max(_ROWS_PER_BATCH // ((n_skills + 1) * kept), 1)
        firsts, done = range(0, n_examinees, size), count(1)

        def work(first: int) -> None:
            last = min(first + size, n_examinees)
            sheets = self.sheets._replace(starts=self.sheets.starts[first : last + 1])
            levels = zeros((last - first, n_skills + 1, kept, draws))
            sample_levels(self.bank, sheets, *self.noise, scratch_for(self.bank), levels)
            use(slice(first, last), sheets, levels)
            self.runtime.progress(stage, min(next(done) * size, n_examinees), n_examinees)

        self.runtime.map(work, firsts)

    def diagnose(self, cells: Cells, tested: Mask, explained: Floats | None = None) -> Diagnosis:
        """Fills `explained` on the way, if given; see `summaries.explain_answers`."""
        exam, units = self.exam, np.sqrt(1 + np.mean(self.bank.spread**2, axis=1, dtype=float))
        curves = self._curves(units)
        order = np.argsort(cells.examinee, kind="stable")
        cell_starts = np.cumsum([0, *np.bincount(cells.examinee, minlength=exam.n_examinees)])
        predicted, ability = np.empty(len(order)), np.empty(exam.n_examinees)
        columns = np.empty((5, exam.n_examinees, exam.n_skills))

        def summarise(rows: slice, sheets: Sheets, levels: Singles) -> None:
            if explained is not None:
                summaries.explain_answers(self.bank, sheets, levels, explained)
            asked = order[cell_starts[rows.start] : cell_starts[rows.stop]]
            examinees, items = (cells.examinee[asked] - rows.start).astype(np.int32), cells.item[asked]
            expected = np.empty(len(asked))
            summaries.predict(self.bank, levels, examinees, items.astype(np.int32), expected)
            predicted[asked] = expected

            shares = np.empty_like(levels[:, :-1])
            summaries.read_curves(curves, units, levels, shares)
            flat = levels.reshape(*levels.shape[:2], -1)
            n_draws = flat.shape[2]
            ordered = np.sort(shares.reshape(*shares.shape[:2], n_draws))
            gap = flat[:, :-1] - flat[:, np.append(tested, not tested.any())].mean(axis=1, keepdims=True)
            ability[rows] = flat[:, -1].mean(axis=1, dtype=float)
            columns[:, rows] = (
                ordered.mean(axis=2, dtype=float),
                ordered[..., n_draws // 20],
                ordered[..., -1 - n_draws // 20],
                (gap > REAL_DIFFERENCE).mean(axis=2),
                (gap < -REAL_DIFFERENCE).mean(axis=2),
            )

        self._each_batch("Diagnosing", summarise)
        names = ("estimate", "lower", "upper", "p_strength", "p_weakness")
        return Diagnosis(predicted, ability, dict(zip(names, columns, strict=True)))

    def _curves(self, units: Floats) -> Singles:
        """[skill, level, draw]: the expected share of marks on the skill's items."""
        curves = zeros((self.exam.n_skills, len(summaries.LEVEL_GRID), self.bank.spread.shape[1]))
        for curve, unit, weights in zip(curves, units, skill_weights(self.exam), strict=True):
            items = np.flatnonzero(weights).astype(np.int32)
            summaries.add_curve(self.bank, items, weights[items], unit, curve)
        return curves

    def slips(self) -> Slips:
        explained = np.empty((self.exam.n_answers, 3))
        self._each_batch(
            "Finding slips",
            lambda _, sheets, levels: summaries.explain_answers(self.bank, sheets, levels, explained),
        )
        return self.as_slips(explained)

    def as_slips(self, explained: Floats) -> Slips:
        mastery, p_slip, p_guess = explained.T
        return where_possible(mastery, p_slip, p_guess, self.exam.score)

    def reliability(self) -> Floats:
        """For each skill, the share of its level's variance that lies between those tested on it."""
        exam = self.exam
        means, variances = np.empty((2, exam.n_examinees, exam.n_skills))

        def summarise(rows: slice, _: Sheets, levels: Singles) -> None:
            means[rows], variances[rows] = levels[:, :-1].mean(axis=(2, 3)), levels[:, :-1].var(axis=(2, 3))

        self._each_batch("Measuring reliability", summarise)
        reliability = np.full(exam.n_skills, np.nan)
        for skill in range(exam.n_skills):
            if len(tested := np.unique(exam.examinee[exam.q_matrix[exam.item, skill]])):
                between = means[tested, skill].var()
                reliability[skill] = between / (between + variances[tested, skill].mean())
        return reliability
