"""A task as the journal lines that hold it."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels, is_against_the_rest, plain, yes_class
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task, TaskOptions
from agqbench.support.arrays import Floats

Fields = dict[str, Any]
"""One line of a journal."""


def task_lines(task: Task) -> Iterator[Fields]:
    """One line a column, to bound memory. The last line makes the others count."""
    for name, cells in task.identifiers.items():
        yield {"type": "column", "role": "id", "name": name, "values": cells}
    for attribute, column in zip(task.table.attributes, task.table.values.T, strict=True):
        feature: Fields = {
            "role": "feature",
            "name": attribute.name,
            "categories": attribute.categories,
        }
        if attribute.is_date:
            feature["date_order"] = attribute.date_order
        if attribute.is_avoided:
            feature["avoided"] = True
        yield {"type": "column", **feature, "values": _compact(column)}
    codes = np.where(task.labels.codes == UNKNOWN, np.nan, task.labels.codes)
    yield {"type": "column", "role": "target", "name": task.target, "values": _compact(codes)}
    yield _summary(task)


def task_from_lines(columns: Sequence[Fields], summary: Fields) -> Task:
    """Any of `columns` before those that `summary` counts are from an interrupted write."""
    *others, target = columns = columns[-summary["columns"] :]
    if len(columns) != summary["columns"] or target["role"] != "target":
        raise ValueError("a column is missing")
    if any(len(column["values"]) != summary["rows"] for column in columns):
        raise ValueError("a column has the wrong number of rows")
    names = [*summary["classes"], *(column["name"] for column in others), summary["target"] or ""]
    names += [name for column in others for name in column.get("categories") or ()]
    if not all(isinstance(name, str) for name in names):
        raise ValueError("a name is not text")
    if not 2 <= len(summary["classes"]) == len(summary["class_values"]):
        raise ValueError("a class is missing")
    features = [column for column in others if column["role"] == "feature"]
    values = np.empty((summary["rows"], len(features)))
    attributes = []
    for position, column in enumerate(features):
        categories = None if column["categories"] is None else tuple(column["categories"])
        order, is_avoided = column.get("date_order"), bool(column.get("avoided"))
        attributes.append(Attribute(column["name"], categories, order, is_avoided))
        values[:, position] = _checked(column["values"], categories)
    classes = tuple(summary["classes"])
    codes = np.nan_to_num(_checked(target["values"], classes), nan=UNKNOWN).astype(np.int64)
    positive = None if summary["positive"] is None else classes.index(summary["positive"])
    return Task(
        Table(tuple(attributes), values),
        Labels(classes, codes, positive, tuple(map(plain, summary["class_values"]))),
        summary["target"] or None,
        {column["name"]: column["values"] for column in others if column["role"] == "id"},
    )


def options_behind(task: Task) -> TaskOptions:
    """What a snapshot shows of the options, for a journal that did not record them."""
    labels, classes = task.labels, task.labels.typed_classes
    # Python used to ask about the first class even where that was "no".
    is_chosen = labels.positive is not None or yes_class(labels.classes) is not None
    unshown = [each for code, each in enumerate(classes) if code not in labels.codes]
    return TaskOptions(
        target=task.target,
        classes=() if is_against_the_rest(labels.classes) else tuple(unshown),
        positive=classes[labels.focus] if is_chosen else None,
    )


def have_same_lines(one: Task, other: Task) -> bool:
    return one.table is other.table or (
        _summary(one) == _summary(other)
        and one.table.attributes == other.table.attributes
        and one.identifiers == other.identifiers
        and np.array_equal(one.labels.codes, other.labels.codes)
        and np.array_equal(one.table.values, other.table.values, equal_nan=True)
    )


def _summary(task: Task) -> Fields:
    labels = task.labels
    return {
        "type": "table",
        "rows": len(task.table),
        "columns": len(task.identifiers) + len(task.table.attributes) + 1,
        "target": task.target,
        "classes": labels.classes,
        "class_values": [*map(plain, labels.typed_classes)],
        "positive": None if labels.positive is None else labels.classes[labels.positive],
    }


def packed(column: Fields) -> Fields:
    """A column line with its numbers in an array, a quarter of the size of a list."""
    if column["role"] == "id":
        return column
    return column | {"values": np.array(column["values"], dtype=np.float64)}


def _compact(column: Floats) -> list[float | None]:
    """Whole numbers without their ".0", and None for a gap."""
    gaps = np.isnan(column)
    known = np.where(gaps, 0, column)
    are_whole = (np.abs(known) < 2**53).all() and (known == np.floor(known)).all()
    cells = known.astype(np.int64) if are_whole else known
    return (np.where(gaps, np.array(None), cells) if gaps.any() else cells).tolist()


def _checked(values: Floats, categories: Sequence[str] | None) -> Floats:
    """Kernels index by these codes without looking."""
    known = values[~np.isnan(values)]
    fits = np.isfinite(known) if categories is None else np.isin(known, range(len(categories)))
    if not fits.all():
        raise ValueError("a column holds an impossible value")
    return values
