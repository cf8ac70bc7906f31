"""Passive learning: the baseline that any strategy should beat."""

from agqbench.strategies.rows import RowStrategy
from agqbench.support.arrays import Ints


class Random(RowStrategy):
    """Labels rows in random order."""

    def choose(self, pool: Ints) -> int:
        return int(self.rng("row").choice(pool))
