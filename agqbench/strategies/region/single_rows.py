"""Controls that ask for the labels of single rows, on region's own learner."""

import numpy as np

from agqbench.learners.gaussian import row_dots
from agqbench.queries import Kind, Query
from agqbench.strategies.region.base import OnRegionLearner
from agqbench.support.arrays import Ints

_MOST_CANDIDATES = 10_000
_FINALISTS = 24


class RegionUncertainty(OnRegionLearner):
    """Labels the row that region's model is least sure of."""

    asks = Kind.LABEL

    def ask(self) -> Query | None:
        pool = self.order[self.in_pool[self.order]][:_MOST_CANDIDATES]
        if not len(pool):
            return None
        return Query.from_row(self.asks, self.problem.table, self.choose(pool))

    def choose(self, pool: Ints) -> int:
        sureness = self.predict_proba(self.problem.table.values[pool]).max(axis=1)
        return int(pool[sureness.argmin()])


class RegionRows(RegionUncertainty):
    """Labels the row that region's score rates highest."""

    def choose(self, pool: Ints) -> int:
        size = len(self.learner.sample)
        places = np.flatnonzero(self.in_pool[self.order[:size]])
        if not len(places):
            return super().choose(pool)
        values = [self.value(code, None) for code in self.learner.models]
        sketched = np.zeros(size)
        for value in values:
            loadings, gains, _, residual = value.sketch(self.probes)
            sketched += np.square(loadings) @ gains / (row_dots(loadings, loadings) + residual)
        finalists = places[np.argsort(-sketched[places], kind="stable")[:_FINALISTS]]
        alone = finalists[:, np.newaxis] == np.arange(size)
        scores = np.sum([value.exactly(alone) for value in values], axis=0)
        return int(self.order[finalists[scores.argmax()]])
