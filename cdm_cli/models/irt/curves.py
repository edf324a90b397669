"""The chance of each score at each ability, and its derivatives."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cdm_cli.exam import Floats
from cdm_cli.models.marginal.levels import Levels

LOGIT_LIMIT = 300  # two such tails multiply without underflow


def ability_grid(n_nodes: int) -> tuple[Floats, Floats]:
    """Evenly spaced abilities, and their log-weights under the standard normal."""
    nodes = np.linspace(-6, 6, n_nodes)
    return nodes, -(nodes**2) / 2 - np.log(np.exp(-(nodes**2) / 2).sum())


@dataclass(frozen=True)
class Curves:
    """P(this level or a higher one) = guess + (1 - guess) logistic(slope * ability + intercept)."""

    levels: Levels
    slope: Floats  # [item]
    intercept: Floats  # [level], falling within an item; unused at an item's lowest level
    guess: Floats  # [item]
    nodes: Floats

    @cached_property
    def gap(self) -> Floats:
        """[level, 1]: from a level's intercept down to the next; infinite at either end of an item."""
        gap = -np.diff(self.intercept, append=0)
        gap[self.levels.lowest] = gap[self.levels.highest] = np.inf
        return gap[:, None]

    @cached_property
    def chance(self) -> Floats:
        """[level, node]"""
        if not self.guess.any():
            return self._unaided
        chance = (1 - self.guess[self.levels.item, None]) * self._unaided
        chance[self.levels.highest] += self.guess[:, None]
        return chance

    def derivatives(self) -> list[Floats]:
        """Of log `chance` by the slope, the level's intercept, the next level's and any logit of `guess`."""
        reach, miss = self._tails
        miss_this, reach_next = miss, np.roll(reach, -1, axis=0)
        reach_next[self.levels.highest] = 0
        squeeze = np.exp(-self.gap) / -np.expm1(-self.gap)
        derivatives = [(miss_this - reach_next) * self.nodes, miss_this + squeeze, -reach_next - squeeze]
        if not self.guess.any():
            return derivatives
        guess = self.guess[self.levels.item, None]
        unaided_share = (1 - guess) * self._unaided / self.chance
        return [*(each * unaided_share for each in derivatives), 1 - guess - unaided_share]

    @cached_property
    def _tails(self) -> tuple[Floats, Floats]:
        """The chances to reach each level and to miss it, each exact where it is tiny."""
        logit = self.slope[self.levels.item, None] * self.nodes + self.intercept[:, None]
        odds = np.exp(np.clip(logit, -LOGIT_LIMIT, LOGIT_LIMIT))
        miss = 1 / (1 + odds)
        reach = odds * miss
        reach[self.levels.lowest], miss[self.levels.lowest] = 1, 0
        return reach, miss

    @cached_property
    def _unaided(self) -> Floats:
        """The difference of two logistic curves, as a product that loses no digits."""
        reach, miss = self._tails
        miss_next = np.roll(miss, -1, axis=0)
        miss_next[self.levels.highest] = 1
        return reach * miss_next * -np.expm1(-self.gap)
