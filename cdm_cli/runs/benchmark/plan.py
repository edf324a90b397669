"""From an experiment's settings to its jobs, with everything checked before a folder is made."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from cdm_cli.config import suggest, typed
from cdm_cli.data.reader import Reading
from cdm_cli.data.settings import DataSettings
from cdm_cli.errors import require
from cdm_cli.models import MODELS, model_class
from cdm_cli.models.contract import DetectsSlips
from cdm_cli.runs.benchmark.settings import BenchmarkSettings
from cdm_cli.runs.settings import TrainSettings
from cdm_cli.runs.train import choose_test_cells, read_data

Values = dict[str, Any]
Defaults = Callable[[str, str], Values]  # what `cdm train GROUP=NAME` would use for that group


@dataclass
class Variant:
    name: str
    model: dict[str, Any]  # as in TrainSettings
    overridden: bool  # by a model.KEY=VALUE

    @property
    def has_skills(self) -> bool:
        return model_class(self.model["name"]).needs_q_matrix


@dataclass
class Source:
    data: DataSettings
    checksum: str

    @property
    def label(self) -> str:
        return self.data.label


class Job(NamedTuple):
    variant: Variant
    source: Source
    settings: TrainSettings


@dataclass
class Plan:
    """All that decides the results. It is stored with them, so that --resume needs nothing else."""

    settings: BenchmarkSettings
    variants: list[Variant]
    sources: list[Source]
    notes: list[str]

    @cached_property
    def jobs(self) -> list[Job]:
        """In the order of their numbers, which puts those that share a split together."""
        grid = product(self.sources, self.settings.train_ratios, self.settings.seeds, self.variants)
        return [
            Job(variant, source, self.train_settings(variant, source.data, ratio, seed))
            for source, ratio, seed, variant in grid
        ]

    def train_settings(self, variant: Variant, data: DataSettings, ratio: float, seed: int) -> TrainSettings:
        return TrainSettings(
            data=data,
            seed=seed,
            workers=self.settings.workers,
            model=variant.model,
            train_ratio=ratio,
            test=None,
            report=False,
            check_fit=False,
        )


def make_plan(settings: BenchmarkSettings, defaults: Defaults, models_were_chosen: bool) -> Plan:
    """Unless the user chose the models, those that the data do not allow are left out."""
    variants = _variants(settings, defaults)
    readings = [(data, read_data(data)) for data in _data_settings(settings, defaults)]
    notes = [note for _, reading in readings for note in reading.notes]
    left_out = [variant.name for variant in variants if variant.has_skills]
    if left_out and not all(reading.exam.n_skills for _, reading in readings):
        require(
            not models_were_chosen and len(left_out) < len(variants),
            f"Without --q-matrix, {', '.join(left_out)} cannot be fitted. Give one, or change models=[...].",
        )
        variants = [variant for variant in variants if not variant.has_skills]
        notes.append(f"Left out for lack of --q-matrix: {', '.join(left_out)}.")
    sources = [Source(data, reading.exam.checksum()) for data, reading in readings]
    labels = [source.label for source in sources]
    require(len(set(labels)) == len(labels), f"Two data sets share a name: {', '.join(labels)}. Rename one.")

    plan = Plan(settings, _overridden(variants, settings.model), sources, notes)
    for job in plan.jobs:  # making a job checks its model's settings
        if job.variant is plan.variants[0]:
            _check_split(job, readings[sources.index(job.source)][1])
    return plan


def _check_split(job: Job, reading: Reading) -> None:
    require(
        choose_test_cells(reading.exam, job.settings).any(),
        f"{job.source.label} has too few answers: at a training ratio of {job.settings.train_ratio}, "
        f"seed {job.settings.seed} leaves none to test on. Lower train_ratios, or use a larger exam.",
    )


def _data_settings(settings: BenchmarkSettings, defaults: Defaults) -> list[DataSettings]:
    if settings.data.get("scores"):
        chosen = [typed(DataSettings, settings.data, "data.")]
    else:
        chosen = [
            typed(DataSettings, defaults("data", name) | settings.data, "data.") for name in settings.datasets
        ]
        require(
            not settings.data or all(data.scores for data in chosen),
            "--q-matrix, --sheet, --encoding and the data.* settings go with --scores.",
        )
    return [
        replace(data, scores=_existing(data.scores), q_matrix=_existing(data.q_matrix)) for data in chosen
    ]


def _existing(path: str | None) -> str | None:
    """Absolute, so that a benchmark can be resumed from any working folder."""
    require(path is None or Path(path).exists(), f"There is no file {path}.")
    return path and str(Path(path).absolute())


def _variants(settings: BenchmarkSettings, defaults: Defaults) -> list[Variant]:
    """An entry of `models` is a variant, or a model, which stands for its variants if it has any."""
    varied = {each["model"] for each in settings.variants.values()}
    known = [
        name for name in dict.fromkeys([*settings.variants, *MODELS, *settings.models]) if name not in varied
    ]
    drawn = [name for figure in settings.figures.values() for name in figure.variants or ()]
    for name in filter(None, (settings.reference, *settings.slip_detectors, *drawn)):
        require(name in known, f"There is no variant '{name}'. {suggest(name, known)}")

    chosen: dict[str, Variant] = {}
    for entry in settings.models:
        named = {name: each for name, each in settings.variants.items() if entry in (name, each["model"])}
        for name, definition in (named or {entry: {"model": entry}}).items():
            own = {key: value for key, value in definition.items() if key != "model"}
            chosen[name] = Variant(name, _merged(defaults("model", definition["model"]), own), False)
    for name in chosen.keys() & settings.slip_detectors:
        require(
            isinstance(model_class(chosen[name].model["name"]), DetectsSlips),
            f"{name} has no slips or guesses. Take it out of slip_detectors.",
        )
    return list(chosen.values())


def _overridden(variants: list[Variant], overrides: Values) -> list[Variant]:
    """Each model.KEY=VALUE goes to the variants that have that key."""
    for path, value in _leaves(overrides).items():
        takers = [variant for variant in variants if path in _leaves(variant.model)]
        known = sorted({".".join(key) for variant in variants for key in _leaves(variant.model)} - {"name"})
        key = ".".join(path)
        require(takers, f"None of the models in this benchmark has 'model.{key}'. {suggest(key, known)}")
        for part in reversed(path):
            value = {part: value}
        for variant in takers:
            variant.model, variant.overridden = _merged(variant.model, value), True
    return variants


def _leaves(values: Mapping[str, Any], above: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    leaves: dict[tuple[str, ...], Any] = {}
    for key, value in values.items():
        path = (*above, str(key))
        leaves |= _leaves(value, path) if isinstance(value, dict) else {path: value}
    return leaves


def _merged(base: Values, changes: Values) -> Values:
    return base | {
        key: _merged(base[key], value)
        if isinstance(value, dict) and isinstance(base.get(key), dict)
        else value
        for key, value in changes.items()
    }
