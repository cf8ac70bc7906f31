"""The expert of the 2010 paper, who only says whether any such case is positive."""

import math
from functools import cached_property

import numpy as np

from agqbench.data.labels import require_class
from agqbench.learners.logistic import LogisticModel
from agqbench.learners.models import ClassShares
from agqbench.oracles.base import Oracle
from agqbench.questions.query import Kind, Query
from agqbench.support import limits
from agqbench.support.arrays import Floats

_MOST_CORNERS = 2**20
_CORNERS_AT_ONCE = 4_096


class AmbiguousOracle(Oracle):
    """Says yes if its model puts any corner of the question in the class that is asked about.

    A corner has each numeric don't-care at the lowest or highest value of the initial and pool
    rows, and each nominal one at any of its categories.
    """

    answers = Kind.ANY

    def answer(self, query: Query) -> bool:
        known, model = self.knowledge, self.knowledge.model
        about = known.labels.classes.index(require_class(query.about, known.labels.classes))
        fixed = query.as_row(known.table)
        dont_cares = np.flatnonzero(np.isnan(fixed)).tolist()
        if isinstance(model, LogisticModel) and len(model.seen) == 2:
            best = self._ends_of_the_scores[int(about == model.seen[1])]
            fixed[dont_cares] = best[dont_cares]
        elif not isinstance(model, ClassShares):
            return self._enumerated(fixed, dont_cares, about)
        return bool(known.classify(fixed[np.newaxis])[0] == about)

    def _enumerated(self, fixed: Floats, dont_cares: list[int], about: int) -> bool:
        sizes = [len(self._extremes[position]) for position in dont_cares]
        total = math.prod(sizes)
        limits.check(total, _MOST_CORNERS, "corners", "Use a two-class logistic oracle.")
        for start in range(0, total, _CORNERS_AT_ONCE):
            numbers = np.arange(start, min(start + _CORNERS_AT_ONCE, total))
            corners = np.tile(fixed, (len(numbers), 1))
            for position, size in zip(dont_cares, sizes, strict=True):
                numbers, digits = np.divmod(numbers, size)
                corners[:, position] = self._extremes[position][digits]
            if (self.knowledge.classify(corners) == about).any():
                return True
        return False

    @cached_property
    def _extremes(self) -> list[Floats]:
        """The values that each attribute takes in the corners."""
        table, extremes = self.knowledge.table, []
        for column, arity in zip(table.values.T, table.arities, strict=True):
            values = np.unique([np.fmin.reduce(column), np.fmax.reduce(column)])
            if arity > 1:
                values = np.arange(arity, dtype=np.float64)
            elif len(values) == 1 and np.isnan(column).any():
                values = np.append(values, np.nan)  # A box that is ticked or left blank.
            extremes.append(values)
        return extremes

    @cached_property
    def _ends_of_the_scores(self) -> Floats:
        """The corners of the whole space with the lowest and the highest log-odds.

        Log-odds are a sum over attributes, so each attribute's best value is the same whatever
        the others are, and one corner answers for all of a question's corners.
        """
        model = self.knowledge.model
        assert isinstance(model, LogisticModel)
        ends = np.empty((2, len(self._extremes)))
        for position, values in enumerate(self._extremes):
            probes = np.full((len(values), ends.shape[1]), np.nan)
            probes[:, position] = values
            scores = model.scores(probes)[:, 0]
            ends[:, position] = values[[scores.argmin(), scores.argmax()]]
        return ends
