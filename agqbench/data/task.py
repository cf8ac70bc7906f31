"""What is to be learned. Files, DataFrames, journals and splits all become a Task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.dates import Order
from agqbench.data.frames import to_table
from agqbench.data.labels import Labels, find_class, to_labels, yes_class
from agqbench.data.options import ROLE_OPTIONS, ReadOptions
from agqbench.data.spelling import fold, require_column
from agqbench.data.table import Table
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.seeds import derive_rng
from agqbench.support.text import as_text


class TaskOptions(ReadOptions):
    """All that a user says about a table. A journal remembers it."""

    positive: Any = None
    """The class to tell from the rest."""
    avoid: tuple[str, ...] = ()
    """Columns that the expert is never shown or asked about."""

    def avoids(self, name: str) -> bool:
        return fold(name) in map(fold, self.avoid)

    @property
    def named_classes(self) -> list[str]:
        return [as_text(each) for each in (*self.classes, self.positive) if each is not None]

    def updated(self, given: Mapping[str, Any]) -> "TaskOptions":
        """What is given replaces what was there. None is not given, and empty takes it back."""
        given = {key: value for key, value in given.items() if value is not None}
        new = TaskOptions.parse({key: value for key, value in given.items() if value != ""})
        kept = {key: value for key, value in self if key not in given}
        if new.target and self.target and fold(new.target) != fold(self.target):
            kept.pop("classes", None)
            kept.pop("positive", None)
        stated = [name for key in ROLE_OPTIONS for name in getattr(new, key)]
        retyped = {fold(name) for name in (new.target or "", *stated)}
        for key in kept.keys() & set(ROLE_OPTIONS):
            kept[key] = tuple(name for name in kept[key] if fold(name) not in retyped)
        return new.model_copy(update=kept)


@dataclass(frozen=True, eq=False)
class Task:
    """All that a strategy ever sees, answers apart: no test row and no pool label."""

    table: Table
    labels: Labels
    target: str | None = None
    identifiers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The ID columns, as text."""
    left_out: Mapping[str, str] = field(default_factory=dict)
    """Why each other column of a file is not in `table`."""
    seed: int = 0

    def rng(self, *purpose: int | str) -> np.random.Generator:
        return derive_rng(self.seed, *purpose)

    def take(self, rows: Any) -> "Task":
        """Some of the rows, without their IDs."""
        return Task(self.table.take(rows), self.labels.take(rows), self.target, seed=self.seed)


def make_task(
    features: pd.DataFrame,
    target: pd.Series,
    options: TaskOptions,
    identifiers: Mapping[str, Sequence[str]] | None = None,
    left_out: Mapping[str, str] | None = None,
    date_orders: Mapping[str, Order] | None = None,
    *,
    yes_is_positive: bool = True,
) -> Task:
    """`target` has a label for each row of `features`, or a gap.

    "What share are no?" invites the opposite answer, so a person is asked about yes, true or 1.
    An experiment keeps to the first declared class.
    """
    if features.empty:
        raise AgqbenchError(f"the table has no {'columns' if len(features) else 'rows'}.")
    labels = to_labels(target, options.classes, options.positive)
    if yes_is_positive and labels.positive is None:
        labels = replace(labels, positive=yes_class(labels.classes))
    # A class keeps the type in which it was first given: by the labels, or else by an option.
    given = [*target.astype("category").cat.categories, *options.classes, options.positive]
    values = {find_class(v, labels.classes): v for v in reversed(given) if v is not None}
    typed = (values.get(code, name) for code, name in enumerate(labels.classes))
    name = None if target.name is None else str(target.name)
    labels = replace(labels, values=tuple(typed))
    table = to_table(features)
    with within("avoid"):
        for avoided in options.avoid:
            require_column(avoided, [*table.names, *(identifiers or ()), *(left_out or ())])
    attributes = tuple(
        replace(
            each,
            date_order=(date_orders or {}).get(each.name, each.date_order),
            is_avoided=options.avoids(each.name),
        )
        for each in table.attributes
    )
    if all(each.is_avoided for each in attributes):
        raise AgqbenchError("every column is avoided, so no question could be asked.")
    return Task(Table(attributes, table.values), labels, name, identifiers or {}, left_out or {})
