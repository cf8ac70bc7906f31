"""A table as the learners see it: named attributes over one array of numbers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from agqbench.data.dates import Order, roundest_day, to_day, to_iso
from agqbench.data.spelling import category_key, codes_by_key
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import as_text, roundest


@dataclass(frozen=True)
class Attribute:
    name: str
    categories: tuple[str, ...] | None = None
    """The values of a nominal attribute; None for a numeric one."""
    date_order: Order | None = None
    """Makes a numeric one a date, in days since 1970. It is how its file wrote 05/03/2024, or
    "ymd" if that had no such dates."""
    is_avoided: bool = False
    """Whether the model uses it, but no question does."""

    @property
    def is_date(self) -> bool:
        return self.date_order is not None

    @cached_property
    def codes(self) -> dict[str, int]:
        return {category: code for code, category in enumerate(self.categories or ())}

    @cached_property
    def _codes_by_key(self) -> dict[str, int]:
        return codes_by_key(self.categories or ())

    def find(self, value: object, decimal: str = ".") -> int | None:
        """The position of the category that a value spells, in any letter case."""
        text = as_text(value)
        if text in self.codes:
            return self.codes[text]
        return self._codes_by_key.get(category_key(text, decimal))

    def encode(self, value: Any, decimal: str = ".") -> float:
        """The number that stands for a value; NaN for a category that is not known."""
        if self.categories is None:
            return to_day(value) if self.is_date else float(value)
        code = self.find(value, decimal)
        return np.nan if code is None else code

    def decode(self, number: float) -> str | float:
        if self.categories is not None:
            return self.categories[int(number)]
        return to_iso(number) if self.is_date else float(number)

    def round_cut(self, low: float, high: float) -> float:
        """A threshold in [low, high): a round number, or the last day before a round date."""
        return roundest_day(low + 1, high) - 1 if self.is_date else roundest(low, high)


@dataclass(frozen=True, eq=False)
class Table:
    attributes: tuple[Attribute, ...]
    values: Floats
    """Rows by attributes, in C order. A category is its position; missing is NaN."""

    def __len__(self) -> int:
        return len(self.values)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {name: position for position, name in enumerate(self.names)}

    @cached_property
    def arities(self) -> Ints:
        """The number of categories of each attribute; 0 for a numeric one."""
        return np.array([len(each.categories or ()) for each in self.attributes], dtype=np.int64)

    @cached_property
    def avoided(self) -> Bools:
        return np.array([each.is_avoided for each in self.attributes], dtype=bool)

    def position(self, name: str) -> int:
        if name not in self.positions:
            raise AgqbenchError(unknown_name("column", name, self.names))
        return self.positions[name]

    def take(self, rows: Any) -> "Table":
        return Table(self.attributes, self.values[rows])

    def conform(self, attributes: Sequence[Attribute]) -> "Table":
        """The same rows in terms of `attributes`. Categories that those lack become missing."""
        if tuple(attributes) == self.attributes:
            return self
        positions = [self.position(wanted.name) for wanted in attributes]
        values = self.values.take(np.array(positions, dtype=np.intp), axis=1)
        for column, wanted, position in zip(values.T, attributes, positions, strict=True):
            own = self.attributes[position]
            if (own.categories is None) != (wanted.categories is None):
                raise AgqbenchError(f"column {own.name!r} is numeric in only one of the tables.")
            if own.categories is not None and own.categories != wanted.categories:
                recoded = np.array([*(wanted.codes.get(c, np.nan) for c in own.categories), np.nan])
                column[:] = recoded[np.nan_to_num(column, nan=-1).astype(np.intp)]
        return Table(tuple(attributes), values)

    def informative(self) -> "Table":
        """Without constant attributes, and without categories that no row has."""
        lows = np.fmin.reduce(self.values, axis=0, initial=np.inf)
        highs = np.fmax.reduce(self.values, axis=0, initial=-np.inf)
        has_gaps = np.isnan(self.values).any(axis=0)
        # One value and gaps is not constant: "x or blank" is how people tick a box.
        varies = (lows < highs) | (has_gaps & (lows == highs))
        return self.conform([self._as_observed(int(each)) for each in np.flatnonzero(varies)])

    def _as_observed(self, position: int) -> Attribute:
        attribute = self.attributes[position]
        if attribute.categories is None:
            return attribute
        column = self.values[:, position]
        seen = np.flatnonzero(np.bincount(column[~np.isnan(column)].astype(np.intp)))
        return replace(attribute, categories=tuple(attribute.categories[code] for code in seen))
