"""Region questions: of the rows that meet a few conditions, what share is in a class?"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from pydantic import Field

from agqbench.data.task import Task
from agqbench.learners.shares.learner import ShareLearner, ShareOptions
from agqbench.questions.query import Answer, Kind, Query, row_conditions
from agqbench.strategies.base import Strategy
from agqbench.strategies.region.conditions import Vocabulary
from agqbench.strategies.region.distinct import Distinct, as_bits
from agqbench.strategies.region.search import Groups, Search
from agqbench.strategies.region.value import Sketch, Value, best_case, draw_probes
from agqbench.support.arrays import Bools, Ints

_SMALLEST_GROUP = 10
_SMALLEST_SHARE = 0.03
_BREVITY = 0.98
"""Multiplies a group's score once for each condition."""
_CASE_WEIGHT_OF_MANY = 0.65
"""With many classes, this multiplies a case's score once more."""


class Region(Strategy):
    """Asks for a class's rough share in a group of rows, or for the class of a single case."""

    asks = Kind.ROW_SHARE
    method_version = 3
    learner_class = ShareLearner
    learner: ShareLearner
    case_weight = 0.7
    """Multiplies a case's score before it meets that of the best group."""

    class Options(ShareOptions):
        max_conditions: int = Field(3, ge=1, le=10)
        min_rows: int | None = Field(None, ge=1)
        """The least size of a group. By default 3% of the rows, and 10 unless the table is tiny."""
        noise: float | None = Field(None, ge=0, le=3)
        """The standard deviation of an answer's error in log-odds. By default it is learned."""

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self._probes = draw_probes(self.learner)
        self._asked = Distinct()
        self._skipped: list[Query] = []

    def ask(self) -> Query | None:
        return next(iter(self.ask_batch(1, [])), None)

    def ask_batch(self, count: int, out: Sequence[Query]) -> list[Query]:
        """Each is scored as if those before it had been answered as the model expects."""
        values = [Value(self.learner, code) for code in self.learner.models]
        asked, in_pool = self._asked.copy(), self.in_pool.copy()
        unanswered, batch = [*self._skipped, *out], list[Query]()
        while len(batch) < count:
            for query in unanswered:
                rows = self._rows(query)
                asked.add(as_bits(rows))
                if query.row is not None:
                    in_pool[query.row] = False
                if rows.any():
                    for value in values:
                        value.disregard(rows, is_group=query.row is None)
            if not in_pool.any():
                break
            # The classes take turns to propose the finalists, which all of them then score.
            sketch = values[len(asked) % len(values)].sketch(self._probes)
            if (best := self._best(values, sketch, asked, in_pool)) is None:
                break
            batch.append(best)
            unanswered = batch[-1:]
        return batch

    def tell(self, query: Query, answer: Answer) -> bool:
        self.learner.learn(query, answer)
        super().skip(query)
        self._asked.add(as_bits(self._rows(query)))
        return True

    def skip(self, query: Query) -> None:
        self._skipped.append(query)

    def _best(
        self, values: list[Value], sketch: Sketch, asked: Distinct, in_pool: Bools
    ) -> Query | None:
        sampled, table = self.learner.sampled, self.problem.table
        places = np.flatnonzero(in_pool[sampled])
        if not len(places) or not table.attributes:
            return self._best_group(values, sketch, asked, to_beat=0)
        place, score = best_case(values, [sketch], places)
        score *= self.case_weight * (1 if len(values) == 1 else _CASE_WEIGHT_OF_MANY)
        if group := self._best_group(values, sketch, asked, to_beat=score):
            return group
        row, about = int(sampled[place]), self._class_to_ask(np.array([place]))
        conditions = row_conditions(self.asks, table, row)
        return Query(self.asks, conditions, about, row, self.problem.target)

    def _best_group(
        self, values: list[Value], sketch: Sketch, asked: Distinct, to_beat: float
    ) -> Query | None:
        search = Search(self._groups, sketch, self._least)
        finalists = search.finalists(self.options.max_conditions, asked)
        if not finalists:
            return None
        groups = self._groups.rows(finalists)
        scores = np.sum([value.of_groups(groups) for value in values], axis=0)
        scores *= _BREVITY ** np.array([len(each.conditions) for each in finalists])
        for at in np.argsort(-scores, kind="stable"):
            if scores[at] < to_beat:
                break
            conditions = self._groups.vocabulary.phrase(finalists[at].conditions)
            about = self._class_to_ask(np.flatnonzero(groups[at]))
            query = Query(self.asks, conditions, about, target=self.problem.target)
            if self._is_large_enough(query):
                return query
        return None

    def _class_to_ask(self, places: Ints) -> str:
        """The positive one of two classes, or else the one that is expected to be commonest."""
        learner = self.learner
        code = max(learner.models, key=lambda code: learner.view(code).chance[places].sum())
        return self.problem.labels.classes[code]

    def _rows(self, query: Query) -> Bools:
        """The rows of the sample that it is about."""
        if query.row is None:
            return query.matches(self.learner.sample)
        return self.learner.sampled == query.row

    @cached_property
    def _groups(self) -> Groups:
        return Groups(
            Vocabulary(self.learner.sample, self.learner.effects.bins, self.problem.table)
        )

    @cached_property
    def _least(self) -> int:
        """The fewest rows of the sample that a group may hold."""
        sampled, wanted = len(self.learner.sample), self.options.min_rows
        if wanted is None:
            return max(1, min(_SMALLEST_GROUP, sampled // 10), math.ceil(_SMALLEST_SHARE * sampled))
        expected = wanted * sampled / len(self.problem.table)
        return min(wanted, math.ceil(expected + 2 * math.sqrt(expected)))

    def _is_large_enough(self, query: Query) -> bool:
        """The sample only estimates a group's size. The whole table can always be asked about."""
        if self.options.min_rows is None or not query.conditions:
            return True
        return bool(np.count_nonzero(query.matches(self.problem.table)) >= self.options.min_rows)
