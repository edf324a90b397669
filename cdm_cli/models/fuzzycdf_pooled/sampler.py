"""A chain of Hamiltonian Monte Carlo over every unknown at once."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from cdm_cli.exam import Exam
from cdm_cli.models.compiled import kernel
from cdm_cli.models.fuzzycdf_pooled.lanes import WIDTH, load, padded, splat, store, total, zeros
from cdm_cli.models.fuzzycdf_pooled.layout import Layout
from cdm_cli.models.fuzzycdf_pooled.metric import Metric, Moments, first_metric
from cdm_cli.models.fuzzycdf_pooled.posterior import Work, log_posterior, work_for
from cdm_cli.models.fuzzycdf_pooled.response import INNER, Singles
from cdm_cli.models.sampling.fast_math import TIGHT, new_key, normal

DURATION = 5.0
_MOST_STEPS = 200
_LONGEST_STEP = 0.8
_ACCEPTANCE = 0.8
_WINDOW_ENDS = (0.1, 0.2, 0.4, 0.85)  # shares of the burn-in at which the metric is estimated afresh
_SHORTEST_WINDOW = 8


class State(NamedTuple):
    position: Singles
    slope: Singles


@kernel(**TIGHT)
def fill_normal(values: Singles, key: np.uint64) -> None:
    for index in range(len(values)):
        values[index] = normal(key, index)


@kernel(**INNER)
def _kick_and_drift(state: State, momentum: Singles, metric: Metric, kick: float, drift: float) -> None:
    position, slope = state
    for index in range(0, len(position), WIDTH):
        scale = load(metric.scale, index)
        moving = load(momentum, index) + kick * scale * load(slope, index)
        store(momentum, index, moving)
        store(position, index, load(position, index) + drift * scale * moving)
    n_items = metric.blocks.shape[2]
    for item in range(0, n_items, WIDTH):
        first = metric.blocks_at + item
        for column in range(4):
            push = splat(0)
            for row in range(4):
                push += load(metric.blocks, (row, column, item)) * load(slope, first + row * n_items)
            store(momentum, first + column * n_items, load(momentum, first + column * n_items) + kick * push)
        for row in range(4):
            move = splat(0)
            for column in range(4):
                move += load(metric.blocks, (row, column, item)) * load(momentum, first + column * n_items)
            store(position, first + row * n_items, load(position, first + row * n_items) + drift * move)


@kernel(**INNER)
def _kinetic_energy(momentum: Singles) -> float:
    energy = 0.0
    for index in range(0, len(momentum), WIDTH):
        energy += 0.5 * total(load(momentum, index) * load(momentum, index))
    return energy


@kernel(_nrt=False)
def _travel(
    state: State, momentum: Singles, metric: Metric, layout: Layout, work: Work, step: float, steps: int
) -> tuple[float, float]:
    """Move `state` along a trajectory. Returns its log posterior, and the kinetic energy gained.

    Leapfrog with kicks of tan(step / 2) and drifts of sin(step) is exact for a standard normal, which most
    coordinates nearly are under the metric.
    """
    kick, drift = math.tan(step / 2), math.sin(step)
    before, value = _kinetic_energy(momentum), 0.0
    for taken in range(steps):
        _kick_and_drift(state, momentum, metric, 2 * kick if taken else kick, drift)
        value = log_posterior(state.position, layout, work, state.slope, taken == steps - 1)
    _kick_and_drift(state, momentum, metric, kick, 0.0)
    return value, _kinetic_energy(momentum) - before


class HamiltonianChain:
    """A sweep is one trajectory. It records the spreads, means, log spreads, item parameters and log gaps."""

    def __init__(self, exam: Exam, layout: Layout, burn_in: int, rng: np.random.Generator) -> None:
        self.layout, self.rng, self.work = layout, rng, work_for(layout)
        self.n_items, self.sections = exam.n_items, layout.sections
        size = padded(self.sections[-1])
        self.state, self.proposal = State(zeros(size), zeros(size)), State(zeros(size), zeros(size))
        self.momentum = zeros(size)
        self.metric = first_metric(exam, layout)
        self._start(exam)
        self.value = log_posterior(self.state.position, layout, self.work, self.state.slope, True)
        self.unbounded = self.work.unbounded[:, : self.n_items].flatten()
        self.step, self.sweeps, self.sweeps_on_metric = 0.1, 0, 0
        self.burn_in, self.window_ends = burn_in, {round(share * burn_in) for share in _WINDOW_ENDS}
        self.moments = Moments(self.metric)
        self.gradients = 0
        self.acc: list = []

    def _start(self, exam: Exam) -> None:
        """Near a rough fit to the mean scores, with spreads and slopes that differ from chain to chain."""
        position, rng, priors = self.state.position, self.rng, self.layout.priors
        items_at, gaps_at, spreads_at, means_at, log_spreads_at, end = self.sections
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
        position[means_at:log_spreads_at], position[log_spreads_at:end] = means, priors.table[2]

    def advance(self, sweeps: int, burning_in: bool) -> np.ndarray:
        _, gaps_at, spreads_at, means_at, _, end = self.sections
        draws = []
        for _ in range(sweeps):
            acceptance = self._sweep()
            if burning_in:
                self._adapt(acceptance)
            else:
                self.acc.append(acceptance)
            position = self.state.position
            spreads, hyper = np.abs(position[spreads_at:means_at]), position[means_at:end]
            draws.append(np.concatenate([spreads, hyper, self.unbounded, position[gaps_at:spreads_at]]))
        return np.array(draws)

    def _sweep(self) -> float:
        """One trajectory of random length; returns its chance of being accepted."""
        length, stride, luck = self.rng.random(3)
        step = self.step * (0.7 + 0.6 * stride)
        most = min(_MOST_STEPS, 10 + 2 * self.sweeps)
        steps = math.ceil(min(DURATION / self.step, most) * (0.5 + length))
        self.gradients += steps
        np.copyto(self.proposal.position, self.state.position)
        np.copyto(self.proposal.slope, self.state.slope)
        fill_normal(self.momentum, new_key(self.rng))
        value, gained = _travel(
            self.proposal, self.momentum, self.metric, self.layout, self.work, step, steps
        )
        change = value - self.value - gained
        acceptance = math.exp(min(change, 0)) if math.isfinite(change) else 0.0
        if luck < acceptance:
            self.state, self.proposal, self.value = self.proposal, self.state, value
            self.unbounded = self.work.unbounded[:, : self.n_items].flatten()
        self.sweeps += 1
        return acceptance

    def _adapt(self, acceptance: float) -> None:
        self.sweeps_on_metric += 1
        gain = 1.5 / (self.sweeps_on_metric + 3) ** 0.6
        self.step = min(self.step * math.exp(gain * (acceptance - _ACCEPTANCE)), _LONGEST_STEP)
        self.moments.add(*self.state)
        if self.sweeps in self.window_ends and self.moments.count >= _SHORTEST_WINDOW:
            self.metric = self.moments.metric()
            self.moments, self.sweeps_on_metric = Moments(self.metric), self.sweeps_on_metric // 3
