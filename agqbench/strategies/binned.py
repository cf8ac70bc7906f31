"""The option `bins`: any strategy, run on a table whose numbers are cut into equal-width bins.

The loop, the journal and the expert keep the table's own numbers, and see questions as ranges.
Only the strategy inside `Binned` sees bins.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from agqbench.data.equal_width import Edges, bin_numbers
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task
from agqbench.questions.condition import Condition, describe
from agqbench.questions.query import Answer, Query
from agqbench.strategies.base import Strategy
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import as_text


class Binning:
    """Turns rows and questions about `problem` into those about `task`, and questions back.

    Bins are categories. With `keep_order` they are the numbers 0, 1, ... instead, for a strategy
    that asks about spans of them: "any bin but this one" would be no range.
    """

    def __init__(self, problem: Task, edges: Edges, keep_order: bool) -> None:
        self._raw, self._keep_order = problem.table, keep_order
        numeric = [each.name for each in self._raw.attributes if each.categories is None]
        self._edges = {name: edges[name] for name in numeric if name in edges}
        self._attributes = tuple(map(self._with_every_bin, self._raw.attributes))
        self.task = replace(problem, table=self._cut(self._raw.values).informative())

    def table(self, values: Floats) -> Table:
        """Of rows encoded like the problem's. A category that no row had counts as missing."""
        return self._cut(values).conform(self.task.table.attributes)

    def in_ranges(self, query: Query) -> Query:
        conditions = [bound for each in query.conditions for bound in self._as_range(each)]
        return replace(query, conditions=tuple(conditions))

    def in_bins(self, query: Query) -> Query:
        """Refuses a condition that cuts through a bin."""
        if query.is_case and query.row is not None:
            return Query.from_row(query.kind, self.task.table, query.row, about=query.about)
        conditions = []
        for name in dict.fromkeys(each.attribute for each in query.conditions):
            own = [each for each in query.conditions if each.attribute == name]
            conditions += [each for each in own if not self._is_cut(each)]
            if bounds := [each for each in own if self._is_cut(each)]:
                conditions += self._as_bins(name, bounds)
        return replace(query, conditions=tuple(conditions))

    def _is_cut(self, condition: Condition) -> bool:
        return condition.attribute in self._edges and condition.value is not None

    def _with_every_bin(self, attribute: Attribute) -> Attribute:
        name = attribute.name
        if name not in self._edges:
            return attribute
        plain = replace(attribute, date_order=None)
        if self._keep_order:
            return plain
        numbers = range(len(self._edges[name]) + 1)
        bins = tuple(describe(self._bounds(name, each, each)) for each in numbers)
        return replace(plain, categories=bins)

    def _cut(self, values: Floats) -> Table:
        values = values.copy()
        for name, edges in self._edges.items():
            position = self._raw.position(name)
            values[:, position] = bin_numbers(values[:, position], edges)
        return Table(self._attributes, values)

    def _edges_as_values(self, name: str) -> list[str | float]:
        """Numbers, or dates."""
        return [*map(self._raw.attributes[self._raw.position(name)].decode, self._edges[name])]

    def _bounds(self, name: str, first: int, last: int) -> list[Condition]:
        edges, bounds = self._edges_as_values(name), []
        if first > 0:
            bounds.append(Condition(name, ">", edges[first - 1]))
        if last < len(edges):
            bounds.append(Condition(name, "<=", edges[last]))
        return bounds or [Condition(name, "is known")]

    def _as_range(self, condition: Condition) -> list[Condition]:
        if not self._is_cut(condition):
            return [condition]
        name = condition.attribute
        numbers = np.arange(len(self._edges[name]) + 1.0)
        attribute = self._attributes[self._raw.position(name)]
        passing = np.flatnonzero(condition.passes(numbers, attribute))
        if not len(passing) or np.ptp(passing) >= len(passing):
            raise AgqbenchError(f"with `bins`, a condition must be one range. {condition} is not.")
        return self._bounds(name, int(passing[0]), int(passing[-1]))

    def _as_bins(self, name: str, bounds: Sequence[Condition]) -> list[Condition]:
        edges = self._edges_as_values(name)
        first, last = 0, len(edges)
        for bound in bounds:
            if bound.operator not in (">", "<=") or bound.value not in edges:
                raise AgqbenchError(
                    f"{bound} cuts through a bin. With `bins`, {name} takes > and <= at "
                    f"{', '.join(map(as_text, edges))}."
                )
            if bound.operator == ">":
                first = max(first, edges.index(bound.value) + 1)
            else:
                last = min(last, edges.index(bound.value))
        if self._keep_order:
            return [Condition(name, ">=", float(first)), Condition(name, "<=", float(last))]
        every_bin = self._attributes[self._raw.position(name)].categories or ()
        seen = self.task.table.attributes[self.task.table.position(name)].codes
        chosen = tuple(each for each in every_bin[first : last + 1] if each in seen)
        if not chosen:
            raise AgqbenchError(f"no row has {describe(bounds)}.")
        if len(chosen) == 1:
            return [Condition(name, "=", chosen[0])]
        return [Condition(name, "in", chosen)]


class Binned(Strategy):
    """Stands for a strategy that was made for `binning.task`."""

    def __init__(self, problem: Task, binning: Binning, inner: Strategy) -> None:
        super().__init__(problem, inner.options)
        self.inner, self._binning = inner, binning
        self.in_pool = inner.in_pool

    def ask(self) -> Query | None:
        query = self.inner.ask()
        return None if query is None else self._binning.in_ranges(query)

    def ask_batch(self, count: int, out: Sequence[Query]) -> list[Query]:
        batch = self.inner.ask_batch(count, [self._binning.in_bins(query) for query in out])
        return [self._binning.in_ranges(query) for query in batch]

    def skip(self, query: Query) -> None:
        self.inner.skip(self._binning.in_bins(query))

    def tell(self, query: Query, answer: Answer) -> bool:
        counts = self.inner.tell(self._binning.in_bins(query), answer)
        self.examples_added = self.inner.examples_added
        return counts

    def predict_proba(self, values: Floats) -> Floats:
        return self.inner.predict_proba(self._binning.table(values).values)

    def decide(self, probabilities: Floats) -> Ints:
        return self.inner.decide(probabilities)


def unwrapped(strategy: Strategy) -> Strategy:
    """The strategy that the user named, whether or not it runs on bins."""
    return strategy.inner if isinstance(strategy, Binned) else strategy
