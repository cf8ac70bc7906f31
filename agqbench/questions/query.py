"""A question, its kind, and its answer."""

import math
import numbers
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from agqbench.data.frames import to_frame
from agqbench.data.labels import find_class
from agqbench.data.spelling import require_column, tidy
from agqbench.data.table import Table
from agqbench.questions.condition import Condition, describe
from agqbench.support.arrays import Bools, Floats
from agqbench.support.errors import AgqbenchError, unknown_name

if TYPE_CHECKING:
    from agqbench.questions.form import Form


class Kind(StrEnum):
    """The answer that a query wants. All else about a kind is in the module of its name."""

    LABEL = "label"
    CASE_SHARES = "case-shares"
    ROW_SHARE = "row-share"
    ANY = "any"

    @cached_property
    def form(self) -> "Form":
        return import_module(f"agqbench.questions.{self.name.lower()}").FORM


@dataclass(frozen=True)
class Answer:
    value: str | bool | Mapping[str, float]
    """A class name, yes or no, or the shares of classes by name."""
    expert: str | None = field(default=None, compare=False, repr=False)
    """Who gave it. The loop fills it in for learners that tell experts apart."""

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
    """The class that is asked about, if just one is. Only `ActiveLearner.ask` makes it not text."""
    row: int | None = None
    """The position of the row that is asked about, or that the question was generalized from."""
    target: str | None = field(default=None, compare=False, repr=False)
    """The name of what is to be predicted. It only words the question."""

    def __post_init__(self) -> None:
        if self.kind not in list(Kind):
            raise AgqbenchError(unknown_name("kind of question", str(self.kind), Kind))
        if not isinstance(self.row, numbers.Integral | None):
            raise AgqbenchError(f"`row` is a position in the table, not {self.row!r:.60}.")
        try:
            conditions = tuple([Condition(*each).checked() for each in self.conditions])
        except TypeError:
            raise AgqbenchError(
                "`conditions` is a list of Condition(attribute, operator, value)."
            ) from None
        object.__setattr__(self, "kind", Kind(self.kind))
        object.__setattr__(self, "conditions", conditions)

    @classmethod
    def from_row(
        cls,
        kind: Kind,
        table: Table,
        row: int,
        dont_cares: Collection[int] = (),
        about: str | None = None,
    ) -> "Query":
        """Fix the row's values but for `dont_cares` and the avoided attributes.

        Only a record keeps what is missing.
        """
        return cls(kind, row_conditions(kind, table, row, dont_cares), about, int(row))

    @property
    def is_case(self) -> bool:
        """Whether it is about `row` alone, which the conditions then only describe."""
        return self.row is not None and self.kind.form.row_is_record

    @property
    def where(self) -> str:
        """The conditions as a clause to follow a noun."""
        return f" where {describe(self.conditions)}" if self.conditions else ""

    def matches(self, X: Any) -> Bools:
        """Which rows of a DataFrame, an array or a Table meet every condition."""
        frame = None if isinstance(X, Table) else to_frame(X)
        matching = np.ones(len(X if frame is None else frame), dtype=bool)
        for condition in self.conditions:
            if frame is None:
                matching &= condition.holds(X)
            else:
                name = require_column(condition.attribute, frame.columns)
                matching &= condition.holds_in(frame[name])
        return matching

    def without_avoided(self, table: Table) -> "Query":
        """For a strategy that writes its own conditions, and knows nothing of `avoid`."""
        avoided = {each.name for each in table.attributes if each.is_avoided}
        kept = tuple(each for each in self.conditions if each.attribute not in avoided)
        return self if kept == self.conditions else replace(self, conditions=kept)

    def as_row(self, table: Table) -> Floats:
        """The query as an encoded row of `table`, with NaN for each don't-care.

        A condition that such a row cannot express is refused, so that none is ever dropped.
        """
        if self.kind is Kind.LABEL:
            return table.values[self.row].copy()
        values = np.full(len(table.attributes), np.nan)
        for condition in self.conditions:
            position = table.position(condition.attribute)
            if condition.operator != "=" or not math.isnan(values[position]):
                raise AgqbenchError(
                    f"{condition} cannot be used: here a question fixes each attribute once, "
                    "with '='. The strategy `region` learns from ranges."
                )
            values[position] = table.attributes[position].encode(condition.value)
        return values

    def accept(self, given: object, classes: Sequence[str]) -> Answer:
        """Check that `given` answers this kind of question, and put it in the standard form.

        Text that names no class is read as a person would type it, such as "about 30%".
        """
        if isinstance(given, str) and find_class(given, classes) is None:
            given = self.kind.form.read(self, tidy(given), classes)
        value = given.value if isinstance(given, Answer) else given
        return self.kind.form.accept(self, value, classes)

    def __str__(self) -> str:
        return self.kind.form.sentence(self)


class Exchange(NamedTuple):
    query: Query
    answer: Answer | None
    """None if the question was skipped."""


def row_conditions(
    kind: Kind, table: Table, row: int, dont_cares: Collection[int] = ()
) -> tuple[Condition, ...]:
    conditions = []
    for position, number in enumerate(table.values[row].tolist()):
        attribute = table.attributes[position]
        if attribute.is_avoided:
            continue
        if math.isnan(number):
            if kind.form.row_is_record:
                conditions.append(Condition(attribute.name, "is missing"))
        elif position not in dont_cares:
            conditions.append(Condition(attribute.name, "=", attribute.decode(number)))
    return tuple(conditions)
