"""A few short conjunctions that together pick out some of a table's rows."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agqbench.data.table import Table
from agqbench.questions.condition import Condition, either_side, either_value
from agqbench.support.arrays import Bools, Floats, Ints

MOST_CONDITIONS = 3
_MOST_LISTED = 4
"""Categories in one condition."""
_MOST_COLUMNS = 24
_STARTS = 3
_CAUTION = 2
"""A wrong row first counts this many times: a later rule can add rows, but never take any back."""
_LEAST_RULE = 0.015
_LEAST_CONDITION = 0.015
_ROUNDING = 0.005
"""These three are shares of the wanted rows: what a rule, a condition or a digit must put right."""


class Test(NamedTuple):
    condition: Condition
    or_missing: bool = False

    def holds(self, table: Table) -> Bools:
        passes = self.condition.holds(table)
        if self.or_missing:
            passes |= Condition(self.condition.attribute, "is missing").holds(table)
        return passes


def meets(tests: Sequence[Test], table: Table) -> Bools:
    return np.all([np.ones(len(table), bool), *(test.holds(table) for test in tests)], axis=0)


def cover(table: Table, wanted: Bools, weights: Floats, most: int) -> list[tuple[Test, ...]]:
    """Conjunctions that take in many wanted rows and few others, the largest first."""
    gains = np.where(wanted, weights, -weights) / weights[wanted].sum()
    search = _Search(table, gains)

    def gains_beside(others: Sequence[tuple[Test, ...]]) -> Floats:
        return gains * ~np.any([np.zeros(len(table), bool), *(meets(t, table) for t in others)], 0)

    found: list[tuple[Test, ...]] = []
    for _ in range(most):
        left = gains_beside(found)
        tests = search.best_conjunction(np.where(left < 0, _CAUTION * left, left))
        tests = tests or search.best_conjunction(left)
        if search.worth(tests, left) < _LEAST_RULE:
            break
        found.append(tests)
    for _ in range(len(found)):
        tests, left = found.pop(0), gains_beside(found)
        tests = max(tests, search.best_conjunction(left), key=lambda each: search.worth(each, left))
        if search.worth(tests, left) >= _LEAST_RULE:
            found.append(tests)
    return sorted(found, key=lambda tests: -gains[meets(tests, table)].sum())


class _Found(NamedTuple):
    gain: float
    test: Test


class _Column:
    """Its rows' values as ranks, where a missing value has the last."""

    def __init__(self, table: Table, position: int) -> None:
        self._attribute, column = table.attributes[position], table.values[:, position]
        self._values = np.unique(column[~np.isnan(column)])
        self._ranks = self._values.searchsorted(column)
        self._has_gaps = bool(np.isnan(column).any())

    def best_test(self, rows: Ints, gains: Floats) -> _Found:
        """The test that keeps the most of the `gains` of these rows."""
        sums = np.bincount(self._ranks[rows], gains, len(self._values) + 1)
        known, missing, name = sums[:-1], float(sums[-1]), self._attribute.name
        found = [_Found(-np.inf, Test(Condition(name, "is known")))]
        if self._has_gaps:
            found.append(_Found(float(known.sum()), Test(Condition(name, "is known"))))
            found.append(_Found(missing, Test(Condition(name, "is missing"))))
        if len(known) > 1:
            tests = self._bounds if self._attribute.categories is None else self._categories
            for gain, condition in tests(known.astype(np.float64, copy=False)):
                found.append(_Found(gain, Test(condition)))
                if missing > 0:
                    found.append(_Found(gain + missing - _ROUNDING, Test(condition, True)))
        return max(found, key=lambda each: each.gain)

    def _bounds(self, sums: Floats) -> Iterator[tuple[float, Condition]]:
        attribute, values, below = self._attribute, self._values, sums.cumsum()[:-1]
        is_pair = len(values) == 2 and not attribute.is_date
        pair = either_value(attribute.name, values) if is_pair else None
        for side, kept in enumerate([below, sums.sum() - below]):
            best = int(kept.argmax())
            worse = np.flatnonzero(kept < kept[best] - _ROUNDING)
            first = worse[worse < best].max(initial=-1) + 1
            last = worse[worse > best].min(initial=len(kept))
            cut = attribute.round_cut(float(values[first]), float(values[last]))
            yield float(kept[best]), (pair or either_side(attribute, cut))[side]

    def _categories(self, sums: Floats) -> Iterator[tuple[float, Condition]]:
        name, order = self._attribute.name, np.argsort(-sums, kind="stable")

        def category(place: int) -> str | float:
            return self._attribute.decode(self._values[place])

        yield float(sums[order[0]]), Condition(name, "=", category(order[0]))
        if len(sums) > 2:
            yield float(sums.sum() - sums[order[-1]]), Condition(name, "!=", category(order[-1]))
        for size in range(2, min(_MOST_LISTED, len(sums) - 2) + 1):
            listed = Condition(name, "in", tuple(map(category, np.sort(order[:size]))))
            yield float(sums[order[:size]].sum()) - _ROUNDING * size, listed


class _Search:
    def __init__(self, table: Table, gains: Floats) -> None:
        self._table = table
        self._columns = [_Column(table, position) for position in range(len(table.attributes))]
        if len(self._columns) > _MOST_COLUMNS:
            promise = [-found.gain for found in self._next_tests((), gains, is_last=False)]
            kept = np.sort(np.argsort(promise, kind="stable")[:_MOST_COLUMNS])
            self._columns = [self._columns[place] for place in kept]

    def best_conjunction(self, gains: Floats) -> tuple[Test, ...]:
        """Grown from each of the most promising first tests, and polished at every length."""
        starts = sorted(self._next_tests((), gains, is_last=False), key=lambda each: -each.gain)
        tried: list[tuple[Test, ...]] = [()]
        for start in starts[:_STARTS]:
            tests: tuple[Test, ...] = (start.test,)
            tried.append(self._polished(tests, gains))
            while len(tests) < MOST_CONDITIONS:
                tests += (self._best_next(tests, gains, is_last=False),)
                tried.append(self._polished(tests, gains))
        return max(tried, key=lambda tests: self.worth(tests, gains))

    def worth(self, tests: Sequence[Test], gains: Floats) -> float:
        if not tests:
            return 0.0
        return float(gains[meets(tests, self._table)].sum()) - _LEAST_CONDITION * len(tests)

    def _polished(self, tests: tuple[Test, ...], gains: Floats) -> tuple[Test, ...]:
        """Each test in turn gives way to the best one beside the others."""
        for _ in tests:
            tests = (*tests[1:], self._best_next(tests[1:], gains, is_last=True))
        return tests

    def _best_next(self, tests: Sequence[Test], gains: Floats, is_last: bool) -> Test:
        return max(self._next_tests(tests, gains, is_last), key=lambda each: each.gain).test

    def _next_tests(self, tests: Sequence[Test], gains: Floats, is_last: bool) -> list[_Found]:
        """Each column's best. A test that others will follow need only raise the wanted share."""
        rows = np.flatnonzero(meets(tests, self._table))
        own = gains[rows]
        wanted, unwanted = own[own > 0].sum(), -own[own < 0].sum()
        if not is_last and unwanted > wanted:
            own = np.where(own < 0, own * wanted / unwanted, own)
        return [column.best_test(rows, own) for column in self._columns]
