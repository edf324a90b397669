"""The model's settings. Their values are in conf/model/fuzzycdf_pooled.yaml."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from cdm_cli.errors import require
from cdm_cli.exam import Floats
from cdm_cli.models.sampling.chains import ChainSettings

FAMILIES = ("discrimination", "intercept", "slip", "guess")
MOST_SLIP = 0.4
MOST_GUESS = 0.6
MOST_GUESS_SUBJECTIVE = 0.1
SPREAD_DOUBT = 0.4  # the prior sd of the log of each family's spread
SKILL_SPREAD_FREEDOM = 3  # the degrees of freedom of the skill spreads' joint t prior
# The prior falls away past this, or a one-item skill's spread may grow huge just to bend that item's curve.
SKILL_SPREAD_CEILING = 2.0
SKILL_SHIFT_DOUBT = 0.5  # the prior sd of how much harder one skill's items are than the rest, in logits
TYPICAL_RANGE = 4.0  # the logits from zero to full marks, in the prior of a graded item's thresholds
GAP_DOUBT = 0.8  # the prior sd of the log of each gap between thresholds


@dataclass
class Family:
    """The prior of one kind of item parameter: normal on an unbounded scale, with a learnt mean and sd."""

    typical: float
    doubt: float
    spread: float


@dataclass
class Priors:
    skill_spread: float
    discrimination: Family
    intercept: Family
    slip: Family
    guess: Family

    def __post_init__(self) -> None:
        ranges = {"skill_spread": (self.skill_spread, 0.0, 100.0)}
        limits = ((0.0, 100.0), (-100.0, 100.0), (0.0, MOST_SLIP), (0.0, MOST_GUESS))
        for name, (low, high) in zip(FAMILIES, limits, strict=True):
            family = getattr(self, name)
            ranges[f"{name}.typical"] = family.typical, low, high
            ranges[f"{name}.doubt"] = family.doubt, 0, 100
            ranges[f"{name}.spread"] = family.spread, 0, 100
        for key, (value, low, high) in ranges.items():
            message = f"model.priors.{key} must be above {low:g} and below {high:g}, not {value}."
            require(low < value < high, message)

    def table(self) -> Floats:
        """[(centre, doubt, log spread), family], on the families' unbounded scales."""
        families = [getattr(self, name) for name in FAMILIES]
        centres = [
            math.log(self.discrimination.typical),
            self.intercept.typical,
            logit(self.slip.typical / MOST_SLIP),
            logit(self.guess.typical / MOST_GUESS),
        ]
        return np.array([centres, [f.doubt for f in families], [math.log(f.spread) for f in families]])


@dataclass
class Settings(ChainSettings):
    priors: Priors
    exact: bool
    answers_per_item: int | None

    def __post_init__(self) -> None:
        super().__post_init__()
        require(
            self.answers_per_item is None or self.answers_per_item >= 1,
            f"model.answers_per_item must be at least 1, not {self.answers_per_item}.",
        )
