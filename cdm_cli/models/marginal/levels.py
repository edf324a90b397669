"""The scores that each item can take, in one flat list."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from cdm_cli.exam import Exam, Floats, Indices, Mask

MAX_LEVELS = 32  # an item with more distinct scores keeps this many of their quantiles


@dataclass(frozen=True)
class Levels:
    """Sorted by item and then score. Every item has at least two."""

    item: Indices  # [level]
    score: Floats  # [level]

    @classmethod
    def seen_in(cls, exam: Exam, graded: Mask, always: tuple[float, ...] = ()) -> Self:
        """The scores given on `graded` items, with those in `always`; 0 and 1 on the other items."""
        scores = [np.array([0.0, 1.0])] * exam.n_items
        chosen = np.flatnonzero(graded[exam.item])
        by_item = exam.score[chosen[np.argsort(exam.item[chosen], kind="stable")]]
        given = np.split(by_item, np.cumsum(exam.answers_per_item[graded]))
        for item, answers in zip(np.flatnonzero(graded), given, strict=False):
            seen = np.unique(answers)
            if len(seen) > MAX_LEVELS:
                seen = np.quantile(answers, np.linspace(0, 1, MAX_LEVELS), method="nearest")
            scores[item] = np.union1d(seen, always if len(seen) > 1 else (0.0, 1.0))
        item_of_level = np.repeat(np.arange(exam.n_items, dtype=np.int32), [len(each) for each in scores])
        return cls(item_of_level, np.concatenate(scores))

    def __len__(self) -> int:
        return len(self.item)

    @cached_property
    def lowest(self) -> np.ndarray:
        """Each item's first level."""
        return np.flatnonzero(np.diff(self.item, prepend=-1))

    @cached_property
    def highest(self) -> np.ndarray:
        return np.append(self.lowest[1:], len(self)) - 1

    @cached_property
    def rank(self) -> np.ndarray:
        """Each level's place within its item, from 0."""
        return np.arange(len(self)) - self.lowest[self.item]

    def nearest(self, item: Indices, score: Floats) -> Indices:
        """The level of each answer. A score that was never seen goes to the closest that was."""
        position = 4.0 * self.item + self.score  # items lie so far apart that no score crosses over
        return np.searchsorted((position[1:] + position[:-1]) / 2, 4.0 * item + score).astype(np.int32)

    def sum_by_item(self, values: Floats) -> Floats:
        """From [level, ...] to [item, ...]."""
        return np.add.reduceat(values, self.lowest)

    def draw(self, chance: Floats, item: Indices, state: np.ndarray, rng: np.random.Generator) -> Floats:
        """A score for each answer, from `chance` [level, state], which sums to 1 within an item."""
        edges = np.cumsum(chance.T)
        point = state.astype(np.int64) * len(self.lowest) + item + rng.random(len(item))
        level = np.searchsorted(edges, point) - state.astype(np.int64) * len(self)
        return self.score[np.clip(level, self.lowest[item], self.highest[item])]
