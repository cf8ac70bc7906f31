"""What is to be learned. Files, DataFrames, journals and splits all become a Task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.frames import to_table
from agqbench.data.labels import Labels, find_class, to_labels
from agqbench.data.reading import ReadOptions
from agqbench.data.spelling import truth_of
from agqbench.data.table import Table
from agqbench.support.errors import AgqbenchError
from agqbench.support.seeds import derive_rng


class TaskOptions(ReadOptions):
    """All that a user says about a table. A journal remembers it."""

    classes: tuple[Any, ...] = ()
    """Classes that the labels need not show."""
    positive: Any = None
    """The class to tell from the rest."""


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
    options: TaskOptions = field(default_factory=TaskOptions)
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
    *,
    yes_is_positive: bool = True,
) -> Task:
    """`target` has a label for each row of `features`, or a gap.

    "What share are no?" invites the opposite answer, so a person is asked about yes, true or 1.
    An experiment keeps to the first declared class, as the papers do.
    """
    if features.empty:
        raise AgqbenchError(f"the table has no {'columns' if len(features) else 'rows'}.")
    labels = to_labels(target, options.classes, options.positive)
    truths = [truth_of(name) for name in labels.classes]
    if yes_is_positive and labels.positive is None and truths in ([False, True], [True, False]):
        labels = replace(labels, positive=truths.index(True))
    # A class keeps the type in which it was first given: by the labels, or else by an option.
    given = [*target.astype("category").cat.categories, *options.classes, options.positive]
    values = {find_class(v, labels.classes): v for v in reversed(given) if v is not None}
    typed = (_plain(values.get(code), name) for code, name in enumerate(labels.classes))
    name = None if target.name is None else str(target.name)
    labels = replace(labels, values=tuple(typed))
    return Task(to_table(features), labels, name, identifiers or {}, left_out or {}, options)


def _plain(value: object, name: str) -> object:
    if value is None:
        return name
    return value.item() if isinstance(value, np.generic) else value
