"""Values for don't-care attributes, taken from the rows that come nearest to a question."""

import numpy as np

from agqbench.data.table import Table
from agqbench.support.arrays import Floats


class Neighbours:
    def __init__(self, table: Table) -> None:
        self._values, self._is_nominal = table.values, table.arities > 0
        halves = table.values / 2  # Differences of huge values stay finite.
        spans = np.fmax.reduce(halves) - np.fmin.reduce(halves)
        self._half_spans = np.where(spans > 0, spans, 1.0)

    def fill(self, row: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Copies of `row`, each with all of its NaNs filled from one of the `count` nearest rows.

        The distance is Gower's, over the known values of `row`: a number differs by its share of
        the column's range, and another category or a gap by 1. Ties fall at random.
        """
        is_fixed = ~np.isnan(row)
        values, wanted = self._values[:, is_fixed], row[is_fixed]
        apart = np.abs(values / 2 - wanted / 2) / self._half_spans[is_fixed]
        apart = np.where(self._is_nominal[is_fixed] | np.isnan(values), values != wanted, apart)
        nearest = np.lexsort([rng.random(len(values)), apart.sum(axis=1)])[:count]
        return np.where(is_fixed, row, self._values[nearest])
