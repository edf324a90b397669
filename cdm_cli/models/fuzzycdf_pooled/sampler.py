"""A Markov chain over every unknown at once, made of Langevin trajectories."""

import math

import numpy as np
from scipy.special import logit

from cdm_cli.exam import Exam
from cdm_cli.models.fuzzycdf_pooled.dynamics import STRIDE, State, travel
from cdm_cli.models.fuzzycdf_pooled.lanes import padded, zeros
from cdm_cli.models.fuzzycdf_pooled.layout import Layout
from cdm_cli.models.fuzzycdf_pooled.metric import Moments, first_metric
from cdm_cli.models.fuzzycdf_pooled.posterior import log_posterior
from cdm_cli.models.fuzzycdf_pooled.work import work_for
from cdm_cli.models.sampling.fast_math import new_key

DURATION = 8.0
_MOST_STRIDES = 40
_LONGEST_STEP = 0.8
_ACCEPTANCE = 0.8
_FORGIVEN = 4.0  # in tolerances above 1
_WINDOW_ENDS = (0.1, 0.2, 0.4, 0.85)  # shares of the burn-in at which the metric is estimated afresh
_SHORTEST_WINDOW = 8


class LangevinChain:
    """A sweep is one trajectory. It records the spreads, means, log spreads, item parameters and log gaps.

    `tolerance` is the unit in which a trajectory's error in energy is judged. At 1 that is Metropolis's test,
    and the chain is exact. Above 1 it takes longer steps, and rejects only trajectories that go astray.
    """

    def __init__(
        self, exam: Exam, layout: Layout, burn_in: int, tolerance: float, rng: np.random.Generator
    ) -> None:
        self.layout, self.tolerance, self.rng, self.work = layout, tolerance, rng, work_for(layout)
        self.n_items, self.sections = exam.n_items, layout.sections
        shape = (len(State._fields), padded(self.sections[-1]))
        self.state, self.proposal = State(*zeros(shape)), State(*zeros(shape))
        self.state.momentum[:] = rng.standard_normal(shape[1])
        self.metric = first_metric(exam, layout)
        self._start(exam)
        self.value = log_posterior(self.state.position, layout, self.work, self.state.slope, True)
        self.unbounded = self.work.unbounded[:, : self.n_items].flatten()
        self.step, self.sweeps, self.sweeps_on_metric = 0.1, 0, 0
        self.burn_in, self.window_ends = burn_in, {round(share * burn_in) for share in _WINDOW_ENDS}
        self.moments = Moments(self.metric)

    def _start(self, exam: Exam) -> None:
        """Near a rough fit to the mean scores, with spreads and slopes that differ from chain to chain."""
        position, rng, priors = self.state.position, self.rng, self.layout.priors
        items_at, gaps_at, spreads_at, means_at, log_spreads_at, shifts_at, _ = self.sections
        position[:] = rng.standard_normal(len(position))
        easiness = (np.bincount(exam.item, exam.score, exam.n_items) + 1) / (exam.answers_per_item + 2)
        surplus = np.bincount(exam.examinee, exam.score - easiness[exam.item], exam.n_examinees)
        evidence = exam.answers_per_examinee + 6
        position[: exam.n_examinees] *= np.sqrt(6 / evidence)
        position[: exam.n_examinees] += 4 * surplus / evidence

        means = priors.table[0] + np.minimum(priors.table[1], 0.2) * rng.standard_normal(4)
        spreads = np.exp(priors.table[2])[:, None]
        values = means[:, None] + spreads * rng.standard_normal(priors.pooling.shape) * priors.pooling**0.5
        values[1, : exam.n_items] -= 1.3 * logit(easiness) * (1 - priors.pooling[1, : exam.n_items])
        raw = (values - priors.pooling * means[:, None]) / spreads**priors.pooling
        position[items_at:gaps_at] = raw.ravel()
        position[gaps_at:spreads_at] = priors.gap_centres
        position[spreads_at:means_at] = rng.uniform(0.2, 1.2, means_at - spreads_at)
        position[spreads_at:means_at] *= min(self.layout.skills.spread_scale, 1)
        position[means_at:log_spreads_at], position[log_spreads_at:shifts_at] = means, priors.table[2]
        position[shifts_at:] *= 0.3

    def advance(self, sweeps: int, burning_in: bool) -> np.ndarray:
        _, gaps_at, spreads_at, means_at, _, shifts_at, _ = self.sections
        used, draws = self.layout.skills.with_own_spread, []
        for _ in range(sweeps):
            acceptance = self._sweep()
            if burning_in:
                self._adapt(acceptance)
            position = self.state.position
            spreads, hyper = np.abs(position[spreads_at + used]), position[means_at:shifts_at]
            draws.append(np.concatenate([spreads, hyper, self.unbounded, position[gaps_at:spreads_at]]))
        return np.array(draws)

    def _sweep(self) -> float:
        """One trajectory. Returns how well it kept its energy: if exact, its chance of being accepted."""
        step = self.step * self.rng.uniform(0.8, 1.2)
        strides = min(math.ceil(DURATION / (STRIDE * self.step)), _MOST_STRIDES, 3 + self.sweeps)
        for proposed, current in zip(self.proposal, self.state, strict=True):
            np.copyto(proposed, current)
        value, gained = travel(
            self.proposal, self.metric, self.layout, self.work, step, strides, new_key(self.rng)
        )
        error = (gained + self.value - value) / self.tolerance
        if error < self.rng.exponential() + _FORGIVEN * (1 - 1 / self.tolerance):
            self.state, self.proposal, self.value = self.proposal, self.state, value
            self.unbounded = self.work.unbounded[:, : self.n_items].flatten()
        else:
            self.state.momentum[:] *= -1
        self.sweeps += 1
        return math.exp(-max(error, 0)) if math.isfinite(error) else 0.0

    def _adapt(self, acceptance: float) -> None:
        self.sweeps_on_metric += 1
        gain = 1.5 / (self.sweeps_on_metric + 3) ** 0.6
        self.step = min(self.step * math.exp(gain * (acceptance - _ACCEPTANCE)), _LONGEST_STEP)
        self.moments.add(self.state.position, self.state.slope)
        if self.sweeps in self.window_ends and self.moments.count >= _SHORTEST_WINDOW:
            self.metric = self.moments.metric()
            self.moments, self.sweeps_on_metric = Moments(self.metric), self.sweeps_on_metric // 3
