"""The rows that come nearest to a question or to another row."""

import numpy as np

from agqbench.data.table import Table
from agqbench.support.arrays import Floats, Ints

_RULED_OUT = 0.5
"""The part of the pool that a whole batch rules out, at most."""


class Neighbours:
    def __init__(self, table: Table) -> None:
        self._values, self._is_nominal = table.values, table.arities > 0
        halves = table.values / 2  # Differences of huge values stay finite.
        spans = np.fmax.reduce(halves) - np.fmin.reduce(halves)
        self._half_spans = np.where(spans > 0, spans, 1.0)

    def distances(self, row: Floats) -> Floats:
        """Gower's, to every row of the table, over the known values of `row`.

        A number differs by its share of the column's range, and another category or a gap by 1.
        """
        is_fixed = ~np.isnan(row)
        values, wanted = self._values[:, is_fixed], row[is_fixed]
        apart = np.abs(values / 2 - wanted / 2) / self._half_spans[is_fixed]
        apart = np.where(self._is_nominal[is_fixed] | np.isnan(values), values != wanted, apart)
        return apart.sum(axis=1)

    def fill(self, row: Floats, count: int, rng: np.random.Generator) -> Floats:
        """Copies of `row`, each with all of its NaNs filled from one of the `count` nearest rows.

        Ties fall at random.
        """
        nearest = np.lexsort([rng.random(len(self._values)), self.distances(row)])[:count]
        return np.where(np.isnan(row), self._values[nearest], row)


class Spacing:
    """Keeps `count` choices from a pool apart: each rules out the pool rows that are nearest."""

    def __init__(self, table: Table, pool: Ints, count: int) -> None:
        self._values, self._pool = table.values, pool
        self._neighbours = Neighbours(table.take(pool))
        self._reach = int(_RULED_OUT * len(pool) / count)
        self._is_free = np.ones(len(pool), dtype=bool)
        self._is_apart = self._is_free.copy()

    @property
    def left(self) -> Ints:
        """The rows to choose from. Near ones come back once no others are left."""
        return self._pool[self._is_apart if self._is_apart.any() else self._is_free]

    def take(self, row: int | None) -> None:
        """A question without a row rules nothing out."""
        if row is None:
            return
        distances = self._neighbours.distances(self._values[row])
        self._is_apart[np.argpartition(distances, self._reach)[: self._reach]] = False
        self._is_free &= self._pool != row
        self._is_apart &= self._is_free
