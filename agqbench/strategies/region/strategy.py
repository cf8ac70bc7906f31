"""Region questions: of the rows that meet a few conditions, what share is in a class?"""

import math
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from agqbench.data.task import Task
from agqbench.learners.shares.learner import USUAL_NOISE, ShareLearner, ShareOptions
from agqbench.questions.query import Answer, Kind, Query
from agqbench.strategies.base import Strategy
from agqbench.strategies.region.conditions import Vocabulary
from agqbench.strategies.region.search import Search, fingerprint
from agqbench.strategies.region.value import FOCUS, RANK, Value, draw_probes
from agqbench.support.arrays import Bools

_SMALLEST_REGION = 10


class Region(Strategy):
    """Asks for a class's rough share among the rows that meet at most three conditions."""

    asks = Kind.ROW_SHARE
    learner_class = ShareLearner
    learner: ShareLearner
    focus, rank = FOCUS, RANK  # scripts/ablate_region.py varies these in subclasses.

    class Options(ShareOptions):
        max_conditions: int = Field(3, ge=1, le=10)
        min_rows: int | None = Field(None, ge=1)
        """The least size of a region. By default 10 rows of the sample, fewer in a tiny table."""
        noise: float = Field(USUAL_NOISE, ge=0, le=1)
        """The standard deviation that is assumed for the error of an answer."""

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self._probes = draw_probes(self.learner, self.rank)
        self._asked: dict[int, set[bytes]] = {code: set() for code in self.learner.models}
        self._skipped: list[Bools] = []

    def ask(self) -> Query | None:
        if not self.in_pool.any():
            return None
        in_turn = sorted(self._asked, key=lambda code: len(self._asked[code]))
        return next(filter(None, map(self._best_about, in_turn)), None)

    def tell(self, query: Query, answer: Answer) -> bool:
        self.learner.learn(query, answer)
        if query.kind is self.asks:
            self._retire(query)
        else:
            super().skip(query)
        return True

    def skip(self, query: Query) -> None:
        if query.kind is self.asks and (rows := self._retire(query)).any():
            self._skipped.append(rows)

    def _best_about(self, code: int) -> Query | None:
        value = Value(self.learner, code, self.learner.noise, self.focus)
        if self._skipped:
            value.disregard(np.array(self._skipped))
        sketch = value.sketch(self._probes)
        search = Search(self._vocabulary, sketch, self.learner.noise, self._least)
        finalists = search.finalists(self.options.max_conditions, self._asked[code])
        if not finalists:
            return None
        scores = value.exactly(np.array([each.rows for each in finalists]))
        for at in np.argsort(-scores, kind="stable"):
            conditions = self._vocabulary.phrase(finalists[at].conditions)
            query = Query(self.asks, conditions, self.problem.labels.classes[code])
            if self._is_large_enough(query):
                return query
        return None

    def _retire(self, query: Query) -> Bools:
        """Never ask about these rows and this class again. With two classes, nor the other."""
        rows = query.matches(self.learner.sample)
        code = self.problem.labels.classes.index(query.about)
        self._asked[code if code in self._asked else 1 - code].add(fingerprint(rows))
        return rows

    @cached_property
    def _vocabulary(self) -> Vocabulary:
        return Vocabulary(self.learner.sample, self.learner.effects.bins)

    @cached_property
    def _least(self) -> int:
        """The fewest rows of the sample that a region may hold."""
        sampled, wanted = len(self.learner.sample), self.options.min_rows
        if wanted is None:
            return max(1, min(_SMALLEST_REGION, sampled // 10))
        expected = wanted * sampled / len(self.problem.table)
        return min(wanted, math.ceil(expected + 2 * math.sqrt(expected)))

    def _is_large_enough(self, query: Query) -> bool:
        """The sample only estimates a region's size. The whole table can always be asked about."""
        if self.options.min_rows is None or not query.conditions:
            return True
        return bool(np.count_nonzero(query.matches(self.problem.table)) >= self.options.min_rows)
