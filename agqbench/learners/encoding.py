"""Rows as the columns that a linear model reads."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agqbench.data.table import Table
from agqbench.support.arrays import Floats, Ints

MOST_INDICATORS = 100
"""Only this many of an attribute's categories, the commonest, get a column of their own."""
_INDICATOR_BUDGET = 1_000  # Shared among the attributes, when many of them are wide.
_FEWEST_INDICATORS = 4
_CELLS_AT_ONCE = 65_536
_FARTHEST = 1e100  # Sums and squares of such z-scores stay finite.


class OneHot(NamedTuple):
    """The columns of an attribute with more than two categories."""

    position: int
    columns: slice
    patterns: Floats
    """What those columns hold: for each category that has one, for any other, and for missing."""
    pattern_of: Ints
    """The pattern of each category, and last that of a missing value."""

    def patterns_in(self, filled: Floats) -> Ints:
        return self.pattern_of[filled[:, self.position].astype(np.intp)]


class Encoding:
    """Plain arrays that turn attributes into z-scores and one-hot columns."""

    def __init__(
        self, starts: Ints, one_hots: list[OneHot], fills: Floats, means: Floats, slopes: Floats
    ) -> None:
        self.starts, self.width = starts, int(starts[-1])
        """Attribute j has the columns from `starts[j]` up to `starts[j + 1]`."""
        self.one_hots = one_hots
        self.fills, self.means, self.slopes = fills, means, slopes

    def __call__(self, values: Floats) -> Floats:
        design = np.empty((len(values), self.width))
        for rows, filled in self._filled(values):
            design[rows, self.starts[:-1]] = self._z_scores(filled)
            for one_hot in self.one_hots:
                design[rows, one_hot.columns] = one_hot.patterns[one_hot.patterns_in(filled)]
        return design

    def times(self, values: Floats, weights: Floats) -> Floats:
        """`self(values) @ weights` for a matrix of weights, without building the columns."""
        slopes = weights[self.starts[:-1]] * self.slopes[:, np.newaxis]
        effects = [each.patterns @ weights[each.columns] for each in self.one_hots]
        products = np.empty((len(values), weights.shape[1]))
        with np.errstate(over="ignore", invalid="ignore"):
            for rows, filled in self._filled(values):
                products[rows] = filled @ slopes
                for one_hot, effect in zip(self.one_hots, effects, strict=True):
                    products[rows] += effect[one_hot.patterns_in(filled)]
            products -= self.means @ slopes
        if not np.isfinite(products).all():
            overflowed = ~np.isfinite(products).all(axis=1)
            products[overflowed] = self(values[overflowed]) @ weights
        return products

    def _z_scores(self, filled: Floats) -> Floats:
        with np.errstate(over="ignore"):
            halves = (filled / 2 - self.means / 2) * self.slopes
            return np.clip(2 * halves, -_FARTHEST, _FARTHEST)

    def _filled(self, values: Floats) -> Iterator[tuple[slice, Floats]]:
        """The rows with stand-ins for missing values, in pieces that fit the processor's cache."""
        step = max(_CELLS_AT_ONCE // max(values.shape[1], 1), 256)
        for start in range(0, len(values), step):
            rows = slice(start, start + step)
            gaps = np.isnan(values[rows])
            yield rows, np.where(gaps, self.fills, values[rows]) if gaps.any() else values[rows]


class Standardizer(Encoding):
    """Gives each attribute mean 0 and variance 1 over a table, and puts a missing value at 0.

    A numeric or two-valued attribute is one column of z-scores. A wider one is one-hot, and its
    columns share the variance of 1: z-scoring each would give rare categories huge values.
    """

    def __init__(self, table: Table) -> None:
        wide = table.arities > 2
        share = _INDICATOR_BUDGET // max(int(wide.sum()), 1)
        most = min(MOST_INDICATORS, max(share, _FEWEST_INDICATORS))
        widths = np.where(wide, np.minimum(table.arities, most), 1)
        starts = np.concatenate([[0], widths.cumsum()])
        one_hots = [
            _one_hot(table, at, slice(*starts[at : at + 2].tolist()))
            for at in np.flatnonzero(wide).tolist()
        ]
        summary = np.zeros((len(wide), 5))
        summary[wide, 0] = table.arities[wide]
        for position in np.flatnonzero(~wide):
            summary[position] = _summary(table.values[:, position])
        fills, means, slopes, lows, highs = summary.T.copy()
        super().__init__(starts, one_hots, fills, means, slopes)
        self.ends: Floats = self._z_scores(np.array([lows, highs]))
        """The lowest and the highest z-score of each attribute that is one column."""


def _summary(column: Floats) -> tuple[float, float, float, float, float]:
    """A column's stand-in for a missing value, mean, 1 / deviation, lowest and highest value."""
    column = column.copy()
    gaps = np.isnan(column)
    known = column[~gaps] if gaps.any() else column
    if not len(known):
        return 0.0, 0.0, 0.0, 0.0, 0.0
    low, high, blank = known.min(), known.max(), None
    if low == high:
        # A ticked box: being blank is the attribute's other value.
        blank = column[gaps] = float(low == 0)
        known, low, high = column, column.min(), column.max()
    size = max(abs(low), abs(high), 1 / _FARTHEST**2)  # Huge or tiny values have no squares.
    scaled = known / size
    mean, deviation = scaled.mean() * size, scaled.std() * size
    slope = 1 / deviation if low < high and deviation else 0.0
    return mean if blank is None else blank, mean, slope, low, high


def _one_hot(table: Table, position: int, columns: slice) -> OneHot:
    column, width = table.values[:, position], columns.stop - columns.start
    known = column[~np.isnan(column)].astype(np.intp)
    counts = np.bincount(known, minlength=table.arities[position])
    commonest = np.sort(np.argsort(-counts, kind="stable")[:width])
    shares = counts[commonest] / max(len(known), 1)
    deviation = np.sqrt(1 - np.square(counts / max(len(known), 1)).sum())
    patterns = (np.eye(width + 2, width) - shares) / (deviation or 1.0)
    patterns[-1] = 0
    pattern_of = np.append(np.full(len(counts), width), width + 1)
    pattern_of[commonest] = np.arange(width)
    return OneHot(position, columns, patterns, pattern_of)


def with_intercept(design: Floats) -> Floats:
    """The columns, and last a column of ones."""
    return np.column_stack([design, np.ones(len(design))])
