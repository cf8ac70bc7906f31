"""Questions and answers, in the table's own words and units."""

import math
import numbers
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Literal, NamedTuple

import numpy as np

from agqbench.data.labels import find_class
from agqbench.data.table import Table
from agqbench.support.arrays import Bools, Floats
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import as_text

Operator = Literal["=", "!=", "<=", ">", "is missing", "is known"]
_SHARE_SUM_TOLERANCE = 0.02


class Kind(StrEnum):
    """The answer that a query wants. The two kinds of share are different questions."""

    LABEL = "label"
    """The class of one row."""
    CASE_SHARES = "case-shares"
    """Class shares over all conceivable cases, with the don't-cares varying freely."""
    ROW_SHARE = "row-share"
    """One class's share among the rows of the table that match."""
    ANY = "any"
    """Whether any conceivable case is of one class."""


class Condition(NamedTuple):
    """A test of one attribute. A missing value passes only "is missing"."""

    attribute: str
    operator: Operator
    value: str | float | None = None

    def holds(self, table: Table) -> Bools:
        position = table.position(self.attribute)
        column = table.values[:, position]
        if self.value is None:
            return np.isnan(column) == (self.operator == "is missing")
        number = table.attributes[position].encode(self.value)
        if self.operator == "!=":
            return (column != number) & ~np.isnan(column)
        compare = {"=": np.equal, "<=": np.less_equal, ">": np.greater}[self.operator]
        return compare(column, number)

    def __str__(self) -> str:
        value = "" if self.value is None else f" {as_text(self.value)}"
        return f"{self.attribute} {self.operator}{value}"


@dataclass(frozen=True)
class Answer:
    value: str | bool | Mapping[str, float]
    """A class name, yes or no, or the shares of classes by name."""

    def share(self, name: str) -> float:
        """The share given to a class. A label gives all to one class."""
        if isinstance(self.value, Mapping):
            return self.value.get(name, 0.0)
        return float(self.value == name)

    @property
    def certainty(self) -> float:
        """The largest share, counting what is left over for the classes not named."""
        if isinstance(self.value, Mapping):
            return max(*self.value.values(), 1 - sum(self.value.values()))
        return 1.0

    def __str__(self) -> str:
        if isinstance(self.value, Mapping):
            shown = {name: share for name, share in self.value.items() if share} or self.value
            return ", ".join(f"{100 * share:.3g}% {name}" for name, share in shown.items())
        return self.value if isinstance(self.value, str) else "yes" if self.value else "no"


@dataclass(frozen=True)
class Query:
    """A conjunction of conditions. An attribute without a condition is a don't-care."""

    kind: Kind
    conditions: tuple[Condition, ...]
    about: Any = None
    """The class that is asked about, where there is just one."""
    row: int | None = None
    """The position of the row that is asked about, or that the question was generalized from."""

    @classmethod
    def from_row(
        cls,
        kind: Kind,
        table: Table,
        row: int,
        dont_cares: Collection[int] = (),
        about: str | None = None,
    ) -> "Query":
        """Fix the row's values but for `dont_cares`. Only a label query keeps what is missing."""
        conditions = []
        for position, number in enumerate(table.values[row].tolist()):
            attribute = table.attributes[position]
            if math.isnan(number):
                if kind is Kind.LABEL:
                    conditions.append(Condition(attribute.name, "is missing"))
            elif position not in dont_cares:
                conditions.append(Condition(attribute.name, "=", attribute.decode(number)))
        return cls(kind, tuple(conditions), about, int(row))

    def matches(self, table: Table) -> Bools:
        matching = np.ones(len(table), dtype=bool)
        for condition in self.conditions:
            matching &= condition.holds(table)
        return matching

    def fixed_values(self, table: Table) -> Floats:
        """The query as an encoded row of `table`, with NaN wherever it fixes no value."""
        values = np.full(len(table.attributes), np.nan)
        for name, operator, value in self.conditions:
            if operator == "=" and value is not None:
                position = table.position(name)
                values[position] = table.attributes[position].encode(value)
        return values

    def accept(self, given: object, classes: Sequence[str]) -> Answer:
        """Check that `given` answers this kind of question, and put it in the standard form."""
        value = given.value if isinstance(given, Answer) else given
        if self.kind is Kind.ANY:
            if not isinstance(value, bool | np.bool_):
                raise AgqbenchError(f"this question takes True or False, not {value!r}.")
            return Answer(bool(value))
        if self.kind is Kind.LABEL:
            return Answer(_class_named(value, classes))
        shares = self._shares(value, classes)
        if self.kind is Kind.ROW_SHARE:
            return Answer({str(self.about): shares[str(self.about)]})
        return Answer(shares)

    def _shares(self, value: object, classes: Sequence[str]) -> dict[str, float]:
        if isinstance(value, numbers.Real) and not isinstance(value, bool) and self.about:
            value = {self.about: value}
        elif not isinstance(value, Mapping):
            value = {_class_named(value, classes): 1.0}
        shares = {_class_named(name, classes): share for name, share in value.items()}
        for share in shares.values():
            if not (isinstance(share, numbers.Real) and 0 <= float(share) <= 1):
                raise AgqbenchError(f"a share lies between 0 and 1, and {share!r} does not.")
        total = float(sum(shares.values()))
        unnamed = [name for name in classes if name not in shares]
        if len(unnamed) == 1 and total <= 1:
            shares[unnamed[0]] = 1 - total
        elif abs(total - 1) > _SHARE_SUM_TOLERANCE and not (
            self.kind is Kind.ROW_SHARE and self.about in shares and total < 1
        ):
            raise AgqbenchError(f"the shares add up to {total:.0%}, not 100%.")
        return {name: float(shares.get(name, 0.0)) for name in classes}

    def __str__(self) -> str:
        cases = describe(self.conditions)
        where = f" where {cases}" if cases else ""
        if self.kind is Kind.LABEL:
            return f"Which class is the case{where}?"
        if self.kind is Kind.ANY:
            return f"Could any case{where} be {as_text(self.about)}, whatever its other values?"
        share = (
            f"what share are {as_text(self.about)}"
            if self.about is not None
            else "what share is in each class"
        )
        if self.kind is Kind.ROW_SHARE:
            return f"Of {'the' if cases else 'all'} cases{where}, {share}?"
        return f"Of all conceivable cases{where}, whatever their other values, {share}?"


def describe(conditions: Sequence[Condition]) -> str:
    """Conditions as a phrase, with two bounds on one attribute read as a range."""
    lower = {each.attribute: each for each in conditions if each.operator == ">"}
    upper = {each.attribute: each for each in conditions if each.operator == "<="}
    phrases = []
    for condition in conditions:
        name = condition.attribute
        if condition.operator not in (">", "<=") or name not in lower or name not in upper:
            phrases.append(str(condition))
        elif condition.operator == ">":
            phrases.append(f"{as_text(condition.value)} < {upper[name]}")
    return " and ".join(filter(None, [", ".join(phrases[:-1]), *phrases[-1:]]))


def _class_named(name: object, classes: Sequence[str]) -> str:
    position = find_class(as_text(name), classes)
    if position is None:
        raise AgqbenchError(unknown_name("class", as_text(name), classes))
    return classes[position]
