"""The keys of conf/benchmark.yaml and of an experiment, with their valid ranges."""

import re
from dataclasses import dataclass, field
from typing import Any

from cdm_cli.errors import require
from cdm_cli.evaluation.metrics import METRICS
from cdm_cli.models import MODELS

GRID_KEYS = ("models", "datasets", "train_ratios", "seeds")
FIGURE_KINDS = ("ranking", "by_ratio", "by_item", "balance", "curves")


@dataclass
class FigureSettings:
    kind: str
    variants: list[str] | None = None  # unset: all that were run
    curves: list[str] = field(default_factory=list)  # names in a fit's history

    def __post_init__(self) -> None:
        require(
            self.kind in FIGURE_KINDS,
            f"A figure's kind must be one of {', '.join(FIGURE_KINDS)}, not '{self.kind}'.",
        )
        require(self.curves or self.kind != "curves", "A figure of kind curves needs `curves: [NAME]`.")


@dataclass
class Expected:
    """Stored test RMSEs, and the jobs that they were measured on."""

    data: str
    train_ratio: float
    seeds: list[int]
    tolerance: float
    rmse: dict[str, list[float]]  # by variant, one for each of `seeds`

    def __post_init__(self) -> None:
        require(self.tolerance >= 0, f"expected.tolerance must be 0 or more, not {self.tolerance}.")
        for name, values in self.rmse.items():
            require(
                len(values) == len(self.seeds),
                f"expected.rmse.{name} needs a value for each of the {len(self.seeds)} expected.seeds.",
            )


@dataclass
class BenchmarkSettings:
    models: list[str]
    datasets: list[str]
    train_ratios: list[float]
    seeds: list[int]
    variants: dict[str, Any]  # each has `model`, and that model's own settings
    model: dict[str, Any]
    data: dict[str, Any]
    workers: int | None
    metrics: list[str]
    reference: str | None
    figures: dict[str, FigureSettings]
    slip_detectors: list[str]
    simulated_examinees: int
    expected: Expected | None

    def __post_init__(self) -> None:
        for key in (*GRID_KEYS, "metrics"):
            values = getattr(self, key)
            require(
                values and all(isinstance(each, str | int | float) for each in values),
                f"{key} must be a plain list of one value or more, not {values}.",
            )
            require(len(set(values)) == len(values), f"{key} has a value twice: {values}.")
        require(
            all(0 < ratio < 1 for ratio in self.train_ratios),
            f"train_ratios must be above 0 and under 1, to leave a test set, not {self.train_ratios}.",
        )
        require(min(self.seeds) >= 0, f"seeds must be 0 or more, not {self.seeds}.")
        require(
            set(self.metrics) <= set(METRICS),
            f"metrics must be among {', '.join(METRICS)}, not {self.metrics}.",
        )
        require(
            self.simulated_examinees >= 1,
            f"simulated_examinees must be at least 1, not {self.simulated_examinees}.",
        )
        require("name" not in self.model, "Choose the models with models=[A,B], not with model.name.")
        for name, variant in self.variants.items():
            require(name not in MODELS, f"The variant '{name}' has a model's name. Give it one of its own.")
            require(
                isinstance(variant, dict) and isinstance(variant.get("model"), str) and "name" not in variant,
                f"variants.{name} must give `model` and its settings, as in {{model: pmf, rank: 10}}.",
            )
        for name in self.figures:
            require(
                re.fullmatch(r"[\w-]+", name),
                f"The figure '{name}' names a file, so use only letters, digits, _ and -.",
            )
