"""An expert who knows a class's share among the rows that match."""

from functools import cached_property

import numpy as np

from agqbench.oracles.base import LabelSource, Oracle
from agqbench.questions.query import Kind, Query
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError

DRAWS = 100
ROUGH_ERROR = 0.1


class RowShareOracle(Oracle):
    """Answers from 100 draws, with replacement, of the matching initial and pool rows."""

    answers = Kind.ROW_SHARE

    class Options(LabelSource):
        rough: bool = False
        """Add an error with a standard deviation of 0.1, and round to tenths."""

    @cached_property
    def _codes(self) -> Ints:
        if self.options.labels == "model":
            return self.knowledge.classify(self.knowledge.table.values)
        return self.knowledge.labels.codes

    def answer(self, query: Query) -> float:
        matching = self._codes[query.matches(self.knowledge.table)]
        if not len(matching):
            raise AgqbenchError(f"no row matches, so there is no share to give: {query}")
        asked = self.knowledge.labels.classes.index(str(query.about))
        share = self.rng.binomial(DRAWS, np.mean(matching == asked)) / DRAWS
        if self.options.rough:
            return round(float(np.clip(self.rng.normal(share, ROUGH_ERROR), 0, 1)), 1)
        return float(share)
