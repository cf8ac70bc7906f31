"""The expert of the 2009 paper, who knows class shares over all conceivable cases."""

from functools import cached_property

import numpy as np
from pydantic import Field

from agqbench.data.marginals import Marginals
from agqbench.oracles.base import Oracle, OracleOptions
from agqbench.questions.query import Kind, Query
from agqbench.support.arrays import Floats

_SAMPLES = 100


class _Options(OracleOptions):
    noise: float = Field(0.0, ge=0, le=1)
    """The most that a share is off by."""


class CaseSharesOracle(Oracle):
    """Fills the don't-cares at random 100 times, and counts how its model classifies them."""

    answers = Kind.CASE_SHARES
    Options = _Options

    def answer(self, query: Query) -> dict[str, float]:
        known = self.knowledge
        cases = self._marginals.fill(query.as_row(known.table), _SAMPLES, self.rng)
        shares = np.bincount(known.classify(cases), minlength=len(known.labels.classes)) / _SAMPLES
        if self.options.noise:
            shares = self._noisy(shares)
        return dict(zip(known.labels.classes, shares.tolist(), strict=True))

    @cached_property
    def _marginals(self) -> Marginals:
        return Marginals(self.knowledge.table)

    def _noisy(self, shares: Floats) -> Floats:
        """Move the largest share; the other classes make up the difference in proportion."""
        largest = shares.argmax()
        moved = np.clip(shares[largest] + self.rng.uniform(-1, 1) * self.options.noise, 0, 1)
        others = shares.copy() if shares[largest] < 1 else np.ones(len(shares))
        others[largest] = 0
        noisy = others / others.sum() * (1 - moved)
        noisy[largest] = moved
        return noisy
