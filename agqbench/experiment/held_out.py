"""A `test_file`, read in the terms of the training file. It decides nothing about that one."""

from dataclasses import replace

import numpy as np

from agqbench.data.column import Column
from agqbench.data.labels import UNKNOWN, Labels, find_class, misspells
from agqbench.data.raw import RawTable
from agqbench.data.reading import read_like
from agqbench.data.spelling import require_column
from agqbench.data.table import Table
from agqbench.data.task import Task
from agqbench.experiment.config import DatasetEntry
from agqbench.support import limits
from agqbench.support.arrays import Bools
from agqbench.support.errors import AgqbenchError, notify, unknown_name, within
from agqbench.support.text import as_text, counted


def with_test_rows(
    train: Task, shown: list[str], raw: RawTable, entry: DatasetEntry
) -> tuple[Task, Bools]:
    """The training rows and then the usable ones of `raw`, and which those are.

    `shown` are the training file's classes, before `positive` merges any.
    """
    with within(raw.path):
        table = read_like(raw, train.table.attributes, entry.decimal, entry.date_order)
        labels = _labels(raw, train, shown, entry)
        is_kept = labels.codes != UNKNOWN
        has_gap = _gaps(raw, table, entry)
        if entry.missing == "drop":
            is_kept &= ~has_gap
        if not is_kept.any():
            raise AgqbenchError(f"no usable row has a class in {train.target!r}.")
    table = replace(table, values=np.vstack([train.table.values, table.values[is_kept]]))
    labels = replace(labels, codes=np.concatenate([train.labels.codes, labels.codes[is_kept]]))
    return replace(train, table=table, labels=labels), is_kept


def _labels(raw: RawTable, train: Task, shown: list[str], entry: DatasetEntry) -> Labels:
    """Classes that only the test file has come last, and no learner hears of them."""
    with within("the table lacks the target"):
        name = require_column(str(train.target), raw.names)
    named = [as_text(each) for each in entry.classes]
    column = Column(raw, name, entry.decimal, [*shown, *named]).categories()
    column = column.remove_unused_categories()
    classes, positive, codes = list(train.labels.classes), train.labels.positive, []
    # While a training class is absent, a new name may well be that class under another.
    lacks_one = not {find_class(each, shown) for each in column.categories} >= {*range(len(shown))}
    for found in column.categories:
        if (position := find_class(found, shown)) is not None:
            found = shown[position]
        elif find_class(found, named) is None:
            if lacks_one or misspells(found, shown):
                raise AgqbenchError(
                    f"{unknown_name('class', found, shown)} Spell it as the training file does. "
                    "If it is a class of its own, name it in `classes`."
                )
            notify(f"{raw.path}: no training row has the class {found!r}, so no model learns it.")
        if positive is not None:
            codes.append(positive if found == classes[positive] else 1 - positive)
            continue
        if found not in classes:
            classes.append(found)
            limits.check(len(classes), limits.CLASSES, "classes", "Is this the right file?")
        codes.append(classes.index(found))
    return Labels(tuple(classes), np.array([*codes, UNKNOWN])[column.codes], positive)


def _gaps(raw: RawTable, table: Table, entry: DatasetEntry) -> Bools:
    """The rows with an empty cell. A new category counts as missing too, but the row is whole."""
    is_missing = np.isnan(table.values)
    for position in np.flatnonzero((table.arities > 0) & is_missing.any(axis=0)):
        column = Column(raw, require_column(table.names[position], raw.names), entry.decimal)
        is_new = is_missing[:, position] & (column.spellings[0] >= 0)
        is_missing[is_new, position] = False
        if is_new.any():
            notify(
                f"{raw.path}: in {counted(int(is_new.sum()), 'row')}, {column.name!r} has a value "
                f"that no training row has, such as {column.text[is_new.argmax()].as_py()!r:.60}. "
                "It counts as missing."
            )
    return np.count_nonzero(is_missing, axis=1) > 0
