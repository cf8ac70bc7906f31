"""What the AL-GQA strategies share: questions generalized from a sample of the pool."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from agqbench.data.neighbours import Spacing
from agqbench.data.task import Task
from agqbench.learners.yes_no.base import LinearLearner
from agqbench.questions.condition import Condition
from agqbench.questions.query import Kind, Query
from agqbench.strategies.base import Strategy
from agqbench.support.arrays import Bools, Floats, Ints


def _count_or_all(given: object) -> object:
    if given != "all" and (type(given) is not int or given < 1):
        raise ValueError(f"give a whole number above 0, or all, not {given!r:.60}.")
    return given


CountOrAll = Annotated[int | Literal["all"], BeforeValidator(_count_or_all)]


class Generalizer(Strategy):
    """Asks the best question that `ranked` makes of a sample of the pool."""

    asks = Kind.ANY
    learner: LinearLearner

    class Options(Strategy.Options):
        rows: CountOrAll = 500
        """How many pool rows, drawn anew for each question, the search starts from."""

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self._asked: set[frozenset[Condition]] = set()
        self._steps = 0

    @abstractmethod
    def ranked(self, rows: Floats, missing: Bools) -> Iterator[tuple[int, Bools]]:
        """Each row's position in `rows` and its don't-cares, the best question first."""

    def ask(self) -> Query | None:
        pool = np.flatnonzero(self.in_pool)
        return self._best(pool, []) if len(pool) else None

    def ask_batch(self, count: int, out: Sequence[Query]) -> list[Query]:
        if not len(pool := np.flatnonzero(self.in_pool)):
            return []
        spacing, batch = Spacing(self.problem.table, pool, count + len(out)), list(out)
        for query in out:
            spacing.take(query.row)
        while len(batch) < count + len(out) and len(left := spacing.left):
            batch.append(self._best(left, batch))
            spacing.take(batch[-1].row)
        return batch[len(out) :]

    def _best(self, pool: Ints, out: Sequence[Query]) -> Query:
        table, step = self.problem.table, self._steps + len(out)
        asked = self._asked | {frozenset(query.conditions) for query in out}
        size = len(pool) if self.options.rows == "all" else min(self.options.rows, len(pool))
        # In a random order even if it is all of them, so that ties do not favour the first rows.
        sample = self.problem.rng("search", step).choice(pool, size, replace=False)
        values = table.values[sample]
        ranked = self.ranked(self.learner.columns(values), np.isnan(values) | table.avoided)
        # Different rows can generalize to one question. A specific question is the next best.
        specific = ((at, np.zeros(0, bool)) for at in range(len(sample)))
        about = self.problem.labels.focus_class if self.asks is Kind.ANY else None
        for at, free in chain(ranked, specific):
            dont_cares = set(np.flatnonzero(free).tolist())
            query = Query.from_row(self.asks, table, sample[at], dont_cares, about)
            if frozenset(query.conditions) not in asked:
                break
        return query

    def skip(self, query: Query) -> None:
        super().skip(query)
        if query.kind is Kind.ANY:
            self._asked.add(frozenset(query.conditions))
        self._steps += 1
