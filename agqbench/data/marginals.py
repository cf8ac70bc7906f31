"""Random values for don't-care attributes, drawn as they occur in a table."""

import math

import numpy as np

from agqbench.data.table import Table
from agqbench.support.arrays import Bools, Floats


class Marginals:
    def __init__(self, table: Table) -> None:
        self._sorted = np.sort(table.values, axis=0)  # Missing values go last.
        self._known = np.count_nonzero(~np.isnan(self._sorted), axis=0)
        self._distinct = 1 + np.count_nonzero(self._sorted[1:] > self._sorted[:-1], axis=0)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        """Rows whose attributes are drawn independently. No value is missing."""
        ranks = (rng.random((count, len(self._known))) * self._known).astype(np.intp)
        return self._sorted.take(ranks * len(self._known) + np.arange(len(self._known)))

    def fill(self, row: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Copies of `row`, with a random value for each NaN."""
        return np.where(np.isnan(row), self.sample(count, rng), row)

    def combinations(self, attributes: Bools) -> int:
        return math.prod(self._distinct[attributes].tolist())
