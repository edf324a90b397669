"""The types and valid ranges of conf/model/fuzzycdf.yaml."""

from dataclasses import dataclass

import numpy as np

from cdm_cli.errors import require
from cdm_cli.exam import Floats
from cdm_cli.models.sampling.chains import ChainSettings

PREDICTIONS = ("posterior_mean", "plug_in")


def _require_within(key: str, value: float, least: float, most: float) -> None:
    require(least <= value <= most, f"model.priors.{key} must be from {least:g} to {most:g}, not {value}.")


@dataclass
class Normal:
    mean: float
    sd: float

    def check(self, name: str) -> None:
        # Wider priors would take Eq. 1 out of float32's range.
        _require_within(f"{name}.mean", self.mean, -10, 10)
        _require_within(f"{name}.sd", self.sd, 0.001, 10)


@dataclass
class Beta:
    v: float
    w: float
    min: float
    max: float

    def check(self, name: str) -> None:
        _require_within(f"{name}.v", self.v, 0.001, 1e9)
        _require_within(f"{name}.w", self.w, 0.001, 1e9)
        require(
            0 <= self.min < self.max <= 1,
            f"model.priors.{name} needs 0 <= min < max <= 1, not min {self.min} and max {self.max}.",
        )


@dataclass
class Gamma:
    shape: float
    scale: float

    def check(self, name: str) -> None:
        _require_within(f"{name}.shape", self.shape, 0.001, 1e9)
        _require_within(f"{name}.scale", self.scale, 1e-9, 1e9)


@dataclass
class Priors:
    ability: Normal
    log_discrimination: Normal
    difficulty: Normal
    slip: Beta
    guess: Beta
    precision: Gamma

    def __post_init__(self) -> None:
        for name, prior in vars(self).items():
            prior.check(name)

    def of_examinees(self) -> Floats:
        """[(θ, log a, b), (mean, sd)]"""
        return np.array(
            [(each.mean, each.sd) for each in (self.ability, self.log_discrimination, self.difficulty)]
        )


@dataclass
class Settings(ChainSettings):
    prediction: str
    priors: Priors

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.prediction in PREDICTIONS,
            f"model.prediction must be {' or '.join(PREDICTIONS)}, not '{self.prediction}'.",
        )
