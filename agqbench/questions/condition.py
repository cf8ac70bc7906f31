"""A test of one attribute."""

import math
import numbers
from collections.abc import Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agqbench.data.dates import is_iso, to_day, to_iso
from agqbench.data.frames import are_missing, to_column
from agqbench.data.spelling import find_column
from agqbench.data.table import Attribute, Table
from agqbench.support.arrays import Bools, Floats
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import as_text, listed

_BOUNDS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_IN_TIME = {"<": "before", "<=": "on or before", ">": "after", ">=": "on or after"}
OPERATORS = ("=", "!=", *_BOUNDS, "in", "is missing", "is known")


class Condition(NamedTuple):
    """A missing value passes only "is missing". `in` takes several values.

    On a column of 0 and 1, the values False and True read as no and yes. A date is a `date`, or
    text such as "2024-03-05".
    """

    attribute: str
    operator: str
    value: Any = None

    @property
    def values(self) -> tuple[Any, ...]:
        if self.operator == "in":
            return tuple(self.value)
        return () if self.value is None else (self.value,)

    def checked(self) -> "Condition":
        """In the form that can be hashed and stored, if it makes sense for any table."""
        name, operator, value = self
        if operator not in OPERATORS:
            raise AgqbenchError(unknown_name("operator", str(operator), OPERATORS))
        if operator == "=" and isinstance(value, str | float):  # Nearly all are, so be quick.
            return self
        is_list = np.iterable(value) and not isinstance(value, str)
        if is_list != (operator == "in") or (value is None) != operator.startswith("is "):
            wanted = {"in": "a list of values", "is": "no value"}.get(operator[:2], "one value")
            raise AgqbenchError(f"{operator!r} takes {wanted}, not {value!r:.60}.")
        if is_list:
            values = sorted(value, key=as_text) if isinstance(value, set) else value
            return Condition(name, operator, tuple(map(_plain, values)))
        return Condition(name, operator, _plain(value))

    def holds(self, table: Table) -> Bools:
        position = table.position(self.attribute)
        return self.passes(table.values[:, position], table.attributes[position])

    def holds_in(self, cells: pd.Series) -> Bools:
        """For a DataFrame's column, which may hold dates as text."""
        if self.value is None:
            return are_missing(cells) == (self.operator == "is missing")
        if cells.isna().all():  # Such a column does not show its type.
            return np.zeros(len(cells), dtype=bool)
        try:
            return self.passes(*to_column(cells, as_dates=all(map(is_iso, self.values))))
        except AgqbenchError:
            if self.operator in _BOUNDS:
                raise
            return self.passes(*to_column(cells))  # Only some of its categories are dates.

    def passes(self, column: Floats, attribute: Attribute) -> Bools:
        if self.value is None:
            return np.isnan(column) == (self.operator == "is missing")
        wanted = self.encoded(attribute)
        if self.operator in _BOUNDS:
            return _BOUNDS[self.operator](column, wanted[0])
        is_among = column == wanted[0] if len(wanted) == 1 else np.isin(column, wanted)
        return ~is_among & ~np.isnan(column) if self.operator == "!=" else is_among

    def encoded(self, attribute: Attribute) -> list[float]:
        """Its values as numbers; NaN for a category that the attribute lacks."""
        if attribute.categories is not None and self.operator in _BOUNDS:
            raise AgqbenchError(f"{self} needs numbers, and the column holds categories.")
        try:
            return [attribute.encode(value) for value in self.values]
        except (TypeError, ValueError):
            held = "dates, such as 2024-03-05" if attribute.is_date else "numbers"
            raise AgqbenchError(f"{self} does not fit its column, which holds {held}.") from None

    def check(self, table: Table) -> None:
        attribute = table.attributes[table.position(self.attribute)]
        if not all(map(math.isfinite, self.encoded(attribute))):
            raise AgqbenchError(f"{self} does not fit the values that the column has.")

    def respelled(self, table: Table) -> "Condition":
        """In the spellings of a table that may have changed since it was made."""
        name = find_column(self.attribute, table.names)
        if name is None:
            raise AgqbenchError(f"the column {self.attribute!r} is gone, or no longer used.")
        attribute = table.attributes[table.position(name)]
        is_numeric = attribute.categories is None
        were_numbers = all(isinstance(value, numbers.Real) for value in self.values)
        were_dates = all(map(is_iso, self.values))
        was = "numeric" if were_numbers else "dates" if were_dates else "nominal"
        if not is_numeric:
            now, fits = "categories", self.operator not in _BOUNDS
        else:
            now, fits = ("dates", were_dates) if attribute.is_date else ("numbers", were_numbers)
        if not fits:
            raise AgqbenchError(f"{name!r} is now read as {now}. List it under `{was}`.")
        condition = self._replace(attribute=name)
        condition.check(table)
        if is_numeric and isinstance(self.value, bool):
            return condition
        values = tuple(map(attribute.decode, condition.encoded(attribute)))
        return condition._replace(
            value=values if self.operator == "in" else next(iter(values), None)
        )

    def __str__(self) -> str:
        name, operator, value = self
        if operator == "in":
            return f"{name} in ({', '.join(map(as_text, value))})"
        if operator in _IN_TIME and is_iso(value):
            return f"{name} is {_IN_TIME[operator]} {value}"
        if isinstance(value, bool):
            return f"{name} {operator} {'yes' if value else 'no'}"
        return f"{name} {operator}" if value is None else f"{name} {operator} {as_text(value)}"


def _plain(value: object) -> object:
    if isinstance(value, np.datetime64):
        value = pd.Timestamp(value)
    return to_iso(to_day(value)) if isinstance(value, date) and value is not pd.NaT else value


def either_side(attribute: Attribute, cut: float) -> tuple[Condition, Condition]:
    """Being at most `cut`, and being above it. Dates name the first day of the later side."""
    name = attribute.name
    if attribute.is_date:
        first = attribute.decode(cut + 1)
        return Condition(name, "<", first), Condition(name, ">=", first)
    return Condition(name, "<=", cut), Condition(name, ">", cut)


def either_value(name: str, column: Floats) -> tuple[Condition, Condition] | None:
    """For a column with just two numbers: being the lower one, and being the higher one."""
    low, high = float(np.nanmin(column)), float(np.nanmax(column))
    if ((low < column) & (column < high)).any():
        return None
    lower, higher = (False, True) if (low, high) == (0, 1) else (low, high)
    return Condition(name, "=", lower), Condition(name, "=", higher)


def describe(conditions: Sequence[Condition]) -> str:
    """Conditions as a phrase, with a lower and an upper bound on one attribute read as a range."""
    lower = {each.attribute: each for each in conditions if each.operator in (">", ">=")}
    upper = {each.attribute: each for each in conditions if each.operator in ("<", "<=")}
    if not (lower and upper):
        return listed([*map(str, conditions)])
    phrases = []
    for condition in conditions:
        low, high = lower.get(condition.attribute), upper.get(condition.attribute)
        if low is None or high is None or condition not in (low, high):
            phrases.append(str(condition))
        elif condition == low and is_iso(low.value):
            phrases.append(f"{low} but {_IN_TIME[high.operator]} {high.value}")
        elif condition == low:
            phrases.append(f"{as_text(low.value)} {low.operator.replace('>', '<')} {high}")
    return listed(phrases)
