"""What the AL-GQA strategies share: a two-class linear model, the pool, and yes/no questions."""

from abc import abstractmethod
from collections.abc import Iterator
from itertools import chain
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BeforeValidator

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.task import Task
from agqbench.learners.encoding import Standardizer, with_intercept
from agqbench.queries import Answer, Condition, Kind, Query
from agqbench.strategies.al_gqa.corners import Levels
from agqbench.strategies.base import Strategy
from agqbench.support import limits
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.errors import AgqbenchError

MOST_WEIGHTS = 3_000
"""Every question works with matrices of this size squared, in time that grows with its cube."""
MOST_REFERENCE_ROWS = 5_000
"""A sum over the unlabelled rows is estimated from a sample of this many."""


def _count_or_all(given: object) -> object:
    if given != "all" and (type(given) is not int or given < 1):
        raise ValueError(f"give a whole number above 0, or all, not {given!r:.60}.")
    return given


CountOrAll = Annotated[int | Literal["all"], BeforeValidator(_count_or_all)]


class LinearStrategy(Strategy):
    """Rows are in the model's columns, intercept last; `free` marks a question's don't-cares."""

    asks = Kind.ANY

    class Options(Strategy.Options):
        rows: CountOrAll = 500
        """How many pool rows, drawn anew for each question, the search starts from."""

    def __init__(self, problem: Task, options: Any) -> None:
        super().__init__(problem, options)
        self.table, labels = problem.table, problem.labels
        self.positive = labels.classes[labels.focus]
        self.standardize = Standardizer(self.table)
        limits.check(
            self.standardize.width,
            MOST_WEIGHTS,
            "weights, one for each column or category,",
            "Ignore some columns, or use al-us.",
        )
        self.levels = Levels.of(self.standardize)
        self.in_pool = labels.codes == UNKNOWN
        self.labelled = self.columns(self.table.values[~self.in_pool])
        self.signs = np.where(labels.codes[~self.in_pool] == labels.focus, 1.0, -1.0)
        self._reference = self._sample(MOST_REFERENCE_ROWS, "reference")
        self.unlabelled = self.columns(self.table.values[self._reference])
        self.n_unlabelled = int(self.in_pool.sum())
        self._asked: set[frozenset[Condition]] = set()
        self._steps = 0

    @abstractmethod
    def ranked(self, rows: Floats, missing: Bools) -> Iterator[tuple[int, Bools]]:
        """Each row's position in `rows` and its don't-cares, the best question first."""

    @abstractmethod
    def learn(self, row: Floats, free: Bools, yes: bool, kind: Kind) -> None: ...

    @abstractmethod
    def positive_share(self, values: Floats) -> Floats: ...

    def columns(self, values: Floats) -> Floats:
        return with_intercept(self.standardize(values))

    def ask(self) -> Query | None:
        sample = self._sample(self.options.rows, "search", self._steps)
        if not len(sample):
            return None
        values = self.table.values[sample]
        ranked = self.ranked(self.columns(values), np.isnan(values))
        # Different rows can generalize to one question. A specific question is the next best.
        specific = ((at, np.zeros(0, bool)) for at in range(len(sample)))
        about = self.positive if self.asks is Kind.ANY else None
        for at, free in chain(ranked, specific):
            dont_cares = set(np.flatnonzero(free).tolist())
            query = Query.from_row(self.asks, self.table, sample[at], dont_cares, about)
            if frozenset(query.conditions) not in self._asked:
                break
        return query

    def tell(self, query: Query, answer: Answer) -> bool:
        free = np.ones(len(self.table.attributes), bool)
        free[[self.table.position(each.attribute) for each in query.conditions]] = False
        if query.kind is Kind.LABEL:
            free[:], yes = False, answer.value == self.positive
        elif query.kind is Kind.ANY and query.about == self.positive:
            yes = bool(answer.value)
        else:
            raise AgqbenchError(
                f"this strategy learns from labels and from yes/no answers about {self.positive}."
            )
        if query.row is not None and self.in_pool[query.row]:
            kept = self._reference != query.row
            self._reference, self.unlabelled = self._reference[kept], self.unlabelled[kept]
            self.n_unlabelled -= 1
        self.skip(query)
        row = self.columns(query.fixed_values(self.table)[np.newaxis])[0]
        self.learn(row, free, yes, query.kind)
        return True

    def skip(self, query: Query) -> None:
        if query.row is not None:
            self.in_pool[query.row] = False
        if query.kind is Kind.ANY:
            self._asked.add(frozenset(query.conditions))
        self._steps += 1

    def predict_proba(self, values: Floats) -> Floats:
        share = self.positive_share(values)
        both = [1 - share, share] if self.problem.labels.focus else [share, 1 - share]
        return np.column_stack(both)

    def _sample(self, most: int | str, *purpose: int | str) -> Ints:
        """Pool rows in a random order, so that ties do not favour the top of the table."""
        pool = np.flatnonzero(self.in_pool)
        size = min(most, len(pool)) if isinstance(most, int) else len(pool)
        return self.problem.rng(*purpose).choice(pool, size, replace=False)

    @classmethod
    def check(cls, options: Any, labels: Labels) -> None:
        if len(labels.classes) > 2:
            raise AgqbenchError(
                f"this strategy needs two classes, and there are {len(labels.classes)}. "
                "Set `positive` to the class to tell from the rest."
            )

    @classmethod
    def oracle_learner(cls, options: Any) -> str:
        return "logistic"
