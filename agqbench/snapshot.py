"""A table as an interview read it, and the journal lines that hold it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.table import Attribute, Table
from agqbench.support.arrays import Floats

Line = dict[str, Any]


class RowRecord(NamedTuple):
    """Enough to find a row again after the table has changed."""

    ids: Mapping[str, str]
    values: Mapping[str, str | float | None]
    copies: int
    """How many rows had these values."""


@dataclass(frozen=True, eq=False)
class Snapshot:
    table: Table
    labels: Labels
    target: str | None = None
    identifiers: Mapping[str, Sequence[str]] = field(default_factory=dict)
    class_values: tuple[object, ...] = ()
    """The classes in the type that a Python user gave them; empty where they are just text."""

    def record(self, row: int) -> RowRecord:
        values, equal_rows = {}, np.arange(len(self.table))
        for attribute, column in zip(self.table.attributes, self.table.values.T, strict=True):
            number, others = column[row], column[equal_rows]
            values[attribute.name] = None if np.isnan(number) else attribute.decode(number)
            equal_rows = equal_rows[np.isnan(others) if np.isnan(number) else others == number]
        ids = {name: column[row] for name, column in self.identifiers.items()}
        return RowRecord(ids, values, len(equal_rows))

    def equals(self, other: "Snapshot") -> bool:
        return (
            self._summary() == other._summary()
            and self.table.attributes == other.table.attributes
            and self.identifiers == other.identifiers
            and np.array_equal(self.labels.codes, other.labels.codes)
            and np.array_equal(self.table.values, other.table.values, equal_nan=True)
        )

    def to_lines(self) -> Iterator[Line]:
        """One line a column, to bound memory. The last line makes the others count."""
        for name, cells in self.identifiers.items():
            yield {"type": "column", "role": "id", "name": name, "values": cells}
        for attribute, column in zip(self.table.attributes, self.table.values.T, strict=True):
            yield {
                "type": "column",
                "role": "feature",
                "name": attribute.name,
                "categories": attribute.categories,
                "values": _compact(column),
            }
        codes = np.where(self.labels.codes == UNKNOWN, np.nan, self.labels.codes)
        yield {"type": "column", "role": "target", "name": self.target, "values": _compact(codes)}
        yield self._summary()

    @classmethod
    def from_lines(cls, columns: Sequence[Line], summary: Line) -> "Snapshot":
        """Any of `columns` before those that `summary` counts are from an interrupted write."""
        *others, target = columns = columns[-summary["columns"] :]
        if len(columns) != summary["columns"] or target["role"] != "target":
            raise ValueError("a column is missing")
        if any(len(column["values"]) != summary["rows"] for column in columns):
            raise ValueError("a column has the wrong number of rows")
        features = [column for column in others if column["role"] == "feature"]
        values = np.empty((summary["rows"], len(features)))
        attributes = []
        for position, column in enumerate(features):
            categories = None if column["categories"] is None else tuple(column["categories"])
            attributes.append(Attribute(column["name"], categories))
            values[:, position] = _checked(column["values"], categories)
        classes, positive = tuple(summary["classes"]), summary["positive"]
        codes = np.nan_to_num(_checked(target["values"], classes), nan=UNKNOWN).astype(np.int64)
        return cls(
            Table(tuple(attributes), values),
            Labels(classes, codes, None if positive is None else classes.index(positive)),
            summary["target"],
            {column["name"]: column["values"] for column in others if column["role"] == "id"},
            tuple(summary["class_values"]),
        )

    def _summary(self) -> Line:
        classes, positive = self.labels.classes, self.labels.positive
        return {
            "type": "table",
            "rows": len(self.table),
            "columns": len(self.identifiers) + len(self.table.attributes) + 1,
            "target": self.target,
            "classes": classes,
            "class_values": [
                value if isinstance(value, int | float) else name
                for name, value in zip(classes, self.class_values or classes, strict=True)
            ],
            "positive": None if positive is None else classes[positive],
        }


def packed(column: Line) -> Line:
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
