"""The conditions that a question can use, each a set of bins."""

import numpy as np

from agqbench.data.table import Table
from agqbench.learners.shares.bins import Bins
from agqbench.questions.condition import Condition, either_side, either_value
from agqbench.support.arrays import Bools, Ints

NO_BIN = -1
_MOST_TO_EXCLUDE_FROM = 12
"""Nobody can picture "all but this one" of more categories."""


class Vocabulary:
    """Condition i holds for the bins from `spans[i, 0]` up to `spans[i, 1]`, but `spans[i, 2]`."""

    def __init__(self, sample: Table, bins: Bins, table: Table) -> None:
        """`sample` is drawn from `table`."""
        self.codes = bins.encode(sample.values)
        self.bin_count = int(bins.starts[-1])
        self._columns = np.ascontiguousarray(self.codes.T, dtype=np.int32)
        occupied = np.bincount(self.codes.ravel(), minlength=self.bin_count) > 0
        self.conditions: list[Condition] = []
        self._positions: list[int] = []
        spans: list[tuple[int, int, int]] = []
        for position, attribute in enumerate(sample.attributes):
            if attribute.is_avoided:
                continue
            name, own = attribute.name, bins.attributes[position]
            first, missing = int(bins.starts[position]), int(bins.starts[position + 1]) - 1
            has_one_cut = not (own.nominal or attribute.is_date) and len(own.edges) == 1
            pair = either_value(name, table.values[:, position]) if has_one_cut else None
            found = {}
            for at, edge in enumerate(own.edges.tolist(), first):
                if attribute.categories is None:
                    lower, upper = pair or either_side(attribute, edge)
                    found[lower] = first, at + 1, NO_BIN
                    found[upper] = at + 1, missing, NO_BIN
                else:
                    value = attribute.decode(edge)
                    found[Condition(name, "=", value)] = at, at + 1, NO_BIN
                    if 2 < len(attribute.categories) <= _MOST_TO_EXCLUDE_FROM:
                        found[Condition(name, "!=", value)] = first, missing, at
            if occupied[missing]:
                found[Condition(name, "is missing")] = missing, missing + 1, NO_BIN
                found[Condition(name, "is known")] = first, missing, NO_BIN
            self.conditions += found
            self._positions += [position] * len(found)
            spans += found.values()
        self.spans: Ints = np.array(spans, dtype=np.int64).reshape(-1, 3)

    def holds(self, condition: int) -> Bools:
        """Which rows of the sample pass."""
        start, stop, but = self.spans[condition].tolist()
        column = self._columns[self._positions[condition]]
        return (start <= column) & (column < stop) & (column != but)

    def rows(self, conditions: tuple[int, ...]) -> Bools:
        passing = np.ones(len(self.codes), dtype=bool)
        for condition in conditions:
            passing &= self.holds(condition)
        return passing

    def phrase(self, conditions: tuple[int, ...]) -> tuple[Condition, ...]:
        """The conditions in the table's order, without any that the others make redundant."""
        size = np.count_nonzero(self.rows(conditions))
        for condition in conditions:
            others = tuple(each for each in conditions if each != condition)
            if np.count_nonzero(self.rows(others)) == size:
                conditions = others
        return tuple(self.conditions[each] for each in sorted(conditions))
