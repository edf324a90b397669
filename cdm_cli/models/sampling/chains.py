"""Running Markov chains side by side, for a set number of sweeps or until they have converged."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol

import numpy as np

from cdm_cli.errors import require
from cdm_cli.models.contract import FitRecord, Runtime
from cdm_cli.models.sampling.diagnostics import bulk_ess, rhat

RHAT_LIMIT = 1.05
ESS_NEEDED = 200
VARIANCE = "variance"  # a parameter of this name gets an R-hat curve of its own

_WATCH_ALL_UP_TO = 500
_WATCHED_SAMPLE = 200
_DRAWS_PER_CHAIN = 2000
_STORED_VALUES = 16_000_000  # over all chains and parameters
_ANSWERS_PER_CALL = 2_000_000  # a chain reports progress after sweeping about this many
_SLOWEST = 16
_CURVE_POINTS = 8
_CURVE_PARAMETERS = 48
_TRACES = 4


@dataclass
class ChainSettings:
    """The settings of every sampler; a model's `Settings` inherits them."""

    chains: int
    iterations: int | None
    burn_in: int | None

    def __post_init__(self) -> None:
        require(self.chains >= 1, f"model.chains must be at least 1, not {self.chains}.")
        if self.burn_in is not None:
            require(self.burn_in >= 0, f"model.burn_in must be at least 0, not {self.burn_in}.")
        if self.iterations is not None:
            require(self.iterations >= 1, f"model.iterations must be at least 1, not {self.iterations}.")
            require(
                (self.burn_in or 0) < self.iterations,
                f"model.burn_in ({self.burn_in}) must be less than model.iterations ({self.iterations}), "
                "which includes it.",
            )

    def burn_in_or(self, usual: int) -> int:
        if self.burn_in is not None:
            return self.burn_in
        return self.iterations // 2 if self.iterations else usual


class Chain(Protocol):
    def advance(self, sweeps: int, burning_in: bool) -> np.ndarray:
        """Sweep, and return the shared parameters after each, [sweep, parameter]. Adapt only in burn-in."""


@dataclass(frozen=True)
class Plan:
    """What the driver needs to know about a model's sampler."""

    method: str
    names: Sequence[str]  # of the shared parameters, the global ones first
    n_global: int  # these are always watched
    n_answers: int  # or a like measure of a sweep's work; sets how often progress is reported
    burn_in: int  # where the settings give neither `iterations` nor `burn_in`
    cap: int  # the most sweeps after burn-in, where the settings give no `iterations`


class _Thinned:
    """Evenly spaced draws in bounded memory: when it is full, every second one goes."""

    def __init__(self, capacity: int, columns: np.ndarray, start: int) -> None:
        self.values = np.empty((capacity + capacity % 2, len(columns)), np.float32)
        self.columns, self.start = columns, start
        self.seen, self.count, self.stride = 0, 0, 1

    def add(self, draws: np.ndarray) -> None:
        while (self.seen + len(draws)) // self.stride > len(self.values):
            self.count, self.stride = self.count // 2, self.stride * 2
            self.values[: self.count] = self.values[1 : 2 * self.count : 2]
        kept = draws[(self.count + 1) * self.stride - 1 - self.seen :: self.stride, self.columns]
        self.values[self.count : self.count + len(kept)] = kept
        self.count += len(kept)
        self.seen += len(draws)

    def between(self, after: int, until: int) -> np.ndarray:
        """The draws of sweeps `after` + 1 to `until`, counted from the chain's start."""
        first, last = (min(max(sweep - self.start, 0) // self.stride, self.count) for sweep in (after, until))
        return self.values[first:last]


class _Recorded:
    """A chain, with what is kept of its draws."""

    def __init__(self, chain: Chain, plan: Plan, watched: np.ndarray, burn_in: int, n_chains: int) -> None:
        self.chain, self.burn_in, self.sweeps = chain, burn_in, 0
        self.batch = min(max(_ANSWERS_PER_CALL // max(plan.n_answers, len(plan.names)), 1), 250)
        affordable = min(max(_STORED_VALUES // (n_chains * len(plan.names)), 64), _DRAWS_PER_CHAIN)
        self.early = _Thinned(_DRAWS_PER_CHAIN, watched, 0)
        self.watched = _Thinned(_DRAWS_PER_CHAIN, watched, burn_in)
        self.everything = _Thinned(affordable, np.arange(len(plan.names)), burn_in)

    def run_to(self, target: int, report: Callable[[], None]) -> None:
        while self.sweeps < target:
            burning_in = self.sweeps < self.burn_in
            sweeps = min(self.batch, (self.burn_in if burning_in else target) - self.sweeps)
            draws = self.chain.advance(sweeps, burning_in)
            for store in [self.early] if burning_in else [self.watched, self.everything]:
                store.add(draws)
            self.sweeps += sweeps
            report()

    def window(self, after: int, until: int) -> np.ndarray:
        return np.concatenate([self.early.between(after, until), self.watched.between(after, until)])


def run_chains(
    start: Callable[[np.random.Generator], Chain],
    plan: Plan,
    settings: ChainSettings,
    rng: np.random.Generator,
    runtime: Runtime,
) -> tuple[np.ndarray, FitRecord]:
    """Thinned float32 draws after burn-in, [chain, draw, parameter], and how the sampling went."""
    fixed = settings.iterations
    burn_in = settings.burn_in_or(plan.burn_in)
    limit = fixed or burn_in + plan.cap
    watched = _choose_watched(plan, rng)
    chains = [
        _Recorded(chain, plan, watched, burn_in, settings.chains)
        for chain in runtime.map(start, rng.spawn(settings.chains))
    ]

    def report() -> None:
        runtime.progress("Sampling", sum(chain.sweeps for chain in chains), fixed and fixed * len(chains))

    sweeps = fixed or min(burn_in + max(plan.burn_in, ESS_NEEDED), limit)
    slowest = np.arange(min(len(watched), _SLOWEST))
    while True:
        runtime.map(partial(_Recorded.run_to, target=sweeps, report=report), chains)
        # Chains that take long to converge were probably slow to forget their start, too.
        dropped = burn_in if fixed or settings.burn_in is not None else max(burn_in, sweeps // 5)
        draws = np.stack([chain.window(dropped, sweeps) for chain in chains])
        ess = bulk_ess(draws[:, :, slowest])  # diagnostics are dear, and these few usually settle it
        if ess.min() >= ESS_NEEDED or sweeps == limit:
            rhats, ess = rhat(draws), bulk_ess(draws)
            converged = bool(rhats.max() <= RHAT_LIMIT and ess.min() >= ESS_NEEDED)
            if converged or sweeps == limit:
                break
            slowest = np.argsort(ess)[:_SLOWEST]
        growth = np.clip(1.1 * ESS_NEEDED / np.nan_to_num(ess.min(), nan=1), 1.2, 1.6)
        sweeps = min(dropped + math.ceil((sweeps - dropped) * growth), limit)

    names = [plan.names[column] for column in watched]
    figures = {"rhat_max": _finite(rhats.max()), "ess_min": _finite(ess.min())}
    traced = dict.fromkeys([*range(min(plan.n_global, _TRACES // 2)), *np.argsort(ess)])
    record = FitRecord(
        method=plan.method,
        stopping_rule=f"{fixed:,} sweeps per chain, as set"
        if fixed
        else f"R-hat <= {RHAT_LIMIT} and bulk ESS >= {ESS_NEEDED}, or {limit:,} sweeps per chain",
        converged=converged,
        figures=figures
        | {"ess_median": _finite(np.median(ess)), "chains": len(chains), "sweeps": sweeps}
        | {"burn_in": dropped, "watched_parameters": len(watched)},
        notes=_notes(converged, sweeps, figures, len(watched), len(plan.names)),
        traces={names[column]: draws[:, :, column] for column in list(traced)[:_TRACES]},
        history=_rhat_curves(chains, names, dropped, rhats),
    )
    return np.stack([chain.everything.between(dropped, sweeps) for chain in chains]), record


def spread_evenly(draws: np.ndarray, count: int) -> np.ndarray:
    """Exactly `count` of the draws [chain, draw, parameter], as [draw, parameter]; repeated if too few."""
    pooled = draws.reshape(-1, draws.shape[2])
    return pooled[((np.arange(count) + 0.5) * len(pooled) / count).astype(int)]


def _choose_watched(plan: Plan, rng: np.random.Generator) -> np.ndarray:
    everything = np.arange(len(plan.names))
    if len(everything) <= _WATCH_ALL_UP_TO:
        return everything
    sample = rng.permutation(everything[plan.n_global :])[:_WATCHED_SAMPLE]
    return np.concatenate([everything[: plan.n_global], np.sort(sample)])


def _rhat_curves(
    chains: list[_Recorded], names: list[str], dropped: int, final: np.ndarray
) -> dict[str, np.ndarray]:
    """R-hat as it would have been had the chains stopped earlier, each time without their first half.

    Of many parameters, it follows σ² and those whose final R-hat is highest.
    """
    followed = np.lexsort([-final, np.array(names) != VARIANCE])[:_CURVE_PARAMETERS]
    sweeps = chains[0].sweeps
    stops = np.unique(np.arange(1, _CURVE_POINTS + 1) * sweeps // _CURVE_POINTS)
    windows = (
        np.stack([chain.window(min(stop // 2, dropped), stop) for chain in chains]) for stop in stops[:-1]
    )
    rhats = np.array([*(rhat(window[:, :, followed]) for window in windows), final[followed]])
    curves = {"rhat_max": rhats.max(axis=1)}
    if VARIANCE in names:
        curves["rhat_variance"] = rhats[:, 0]
    points = {name: np.column_stack([stops, curve])[np.isfinite(curve)] for name, curve in curves.items()}
    return {name: curve for name, curve in points.items() if len(curve)}


def _notes(
    converged: bool, sweeps: int, figures: dict[str, float | None], watched: int, shared: int
) -> tuple[str, ...]:
    notes = []
    if not converged:
        found = (
            "there are too few distinct draws to judge"
            if None in figures.values()
            else f"R-hat is up to {figures['rhat_max']:.3f} (at most {RHAT_LIMIT} is wanted) and the "
            f"effective sample size down to {figures['ess_min']:.0f} (at least {ESS_NEEDED})"
        )
        notes.append(
            f"The sampler did not converge in {sweeps:,} sweeps per chain: {found}. "
            "Set model.iterations higher."
        )
    if watched < shared:
        notes.append(f"Convergence was judged on a sample of {watched} of the {shared:,} shared parameters.")
    return tuple(notes)


def _finite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
