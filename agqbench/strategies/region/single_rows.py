"""Controls that ask for the labels of single rows, on region's own learner."""

import numpy as np

from agqbench.learners.gaussian import row_dots
from agqbench.queries import Kind, Query
from agqbench.strategies.region.base import OnRegionLearner


class RegionUncertainty(OnRegionLearner):
    """Uncertainty sampling on region's learner."""

    asks = Kind.LABEL

    def ask(self) -> Query | None:
        rows = self.learner.rows
        if not self.open[rows].any():
            return None
        best = np.where(self.open[rows], self.scores(), -np.inf).argmax()
        return Query.from_row(self.asks, self.problem.table, rows[best])

    def scores(self):
        return -self.predict_proba(self.learner.sample.values).max(axis=1)


class RegionRows(RegionUncertainty):
    """Single rows, chosen by region's score."""

    def scores(self):
        total = 0
        for code in self.learner.models:
            terms, gains = self.value(code, None).sketch(self.probes)
            loadings = terms[:, :-3]
            total += np.square(loadings) @ gains / (row_dots(loadings, loadings) + terms[:, -1])
        return total
