"""The corners that stand for a generalized query (Section 3.3), in a linear model's columns."""

import math
from typing import NamedTuple

import numpy as np

from agqbench.learners.encoding import Standardizer
from agqbench.support.arrays import Bools, Floats, Ints

MOST_CORNERS = 1_024


class Levels(NamedTuple):
    """The values that each attribute takes in the corners: its two ends, or every category.

    At a level, the attribute's columns hold `base`, plus `values[level]` in `columns[level]`.
    """

    starts: Ints
    """Attribute j has the levels from `starts[j]` up to `starts[j + 1]`."""
    columns: Ints
    values: Floats
    column_starts: Ints
    base: Floats

    @classmethod
    def of(cls, standardize: Standardizer) -> "Levels":
        columns = [np.full(2, start) for start in standardize.starts[:-1]]
        values = list(standardize.ends.T)
        base = np.zeros(standardize.width + 1)
        for position, own, patterns, pattern_of in standardize.one_hots:
            base[own] = patterns[-2]
            steps = patterns[np.unique(pattern_of[:-1])] - base[own]
            columns[position] = own.start + steps.argmax(axis=1)
            values[position] = steps.max(axis=1)
        return cls(
            np.cumsum([0, *map(len, values)]),
            np.concatenate([np.empty(0, np.int64), *columns]),
            np.concatenate([np.empty(0), *values]),
            standardize.starts,
            base,
        )

    @property
    def sizes(self) -> Ints:
        return np.diff(self.starts)

    def counts(self, free: Bools) -> Floats:
        """The number of corners of each question, up to a number far past MOST_CORNERS."""
        return np.rint(np.exp2(np.minimum(free @ np.log2(self.sizes), 40)))

    def corners(self, row: Floats, free: Bools, weights: Floats) -> Floats:
        """The corners of a row whose `free` attributes are don't-cares.

        Where there would be over MOST_CORNERS, the attributes that matter most under `weights`
        stay at their most positive level: their other corners add the least to the noisy-or.
        """
        choices = [self._choices(at, weights) for at in np.flatnonzero(free).tolist()]
        if math.prod(len(choice.patterns) for choice in choices) > MOST_CORNERS:
            choices.sort(key=lambda choice: np.ptp(choice.effects))
        corners = row[np.newaxis]
        for own, patterns, effects in choices:
            if len(corners) * len(patterns) > MOST_CORNERS:
                patterns = patterns[[effects.argmax()]]
            corners = corners.repeat(len(patterns), axis=0)
            corners.reshape(-1, len(patterns), len(row))[:, :, own] = patterns
        return corners

    def _choices(self, position: int, weights: Floats) -> "_Choices":
        levels = slice(self.starts[position], self.starts[position + 1])
        own = slice(self.column_starts[position], self.column_starts[position + 1])
        is_set = self.columns[levels, np.newaxis] == np.arange(own.start, own.stop)
        patterns = self.base[own] + is_set * self.values[levels, np.newaxis]
        return _Choices(own, patterns, patterns @ weights[own])


class _Choices(NamedTuple):
    columns: slice
    patterns: Floats
    effects: Floats
