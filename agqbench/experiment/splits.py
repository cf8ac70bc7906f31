"""Rows divided into test, initial and pool. Nothing about a test row affects the other two."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.table import Table
from agqbench.data.task import Task
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError


@dataclass(frozen=True)
class SplitSpec:
    test_rows: int
    initial_rows: int
    impute: bool

    @classmethod
    def of(cls, rows: int, test: int | str, initial: int | str, impute: bool) -> "SplitSpec":
        spec = cls(_count(test, rows), _count(initial, rows), impute)
        if spec.test_rows < 1:
            raise AgqbenchError("test: an experiment needs at least one test row. Raise it.")
        if spec.test_rows + spec.initial_rows >= rows:
            raise AgqbenchError(
                f"{spec.test_rows} test rows and {spec.initial_rows} initial rows leave none of "
                f"the {rows} for the pool. Lower `test` or `initial`."
            )
        return spec


@dataclass(frozen=True, eq=False)
class Split:
    train: Task
    """The initial rows, then the pool, with every label and only the classes that those show."""
    initial_rows: int
    test: Table
    test_labels: Ints
    """Positions among all the classes of the data."""
    class_positions: Ints
    """Where each class of `train` stands among all the classes."""

    @property
    def task(self) -> Task:
        """`train` without the labels of the pool."""
        codes = self.train.labels.codes.copy()
        codes[self.initial_rows :] = UNKNOWN
        return replace(self.train, labels=replace(self.train.labels, codes=codes))


def parse_size(given: object) -> int | str:
    """A whole number counts rows. `1/4`, `0.25` and `25%` are all the share "1/4"."""
    text = str(given).replace(" ", "")
    if text.isdecimal():
        return int(text)
    try:
        # Exponents are refused unread: 1e999999999 would take minutes to expand.
        share = Fraction(text.removesuffix("%") if "e" not in text.lower() else str(float(text)))
        share /= 100 if text.endswith("%") else 1
    except (ValueError, ZeroDivisionError):
        share = Fraction(0)
    if not 0 < share < 1:
        raise ValueError(f"give a number of rows, or a share below 1 such as 1/4, not {given!r}.")
    return str(share)


def make_split(data: Task, spec: SplitSpec, rng: np.random.Generator) -> Split:
    test_rows, rest = np.split(rng.permutation(len(data.table)), [spec.test_rows])
    # The first row of each class moves to the front, so the initial rows hold all that fit.
    present, firsts = np.unique(data.labels.codes[rest], return_index=True)
    train_rows = np.concatenate([rest[np.sort(firsts)], np.delete(rest, firsts)])
    train = data.table.take(train_rows).informative()
    test = data.table.take(test_rows).conform(train.attributes)
    if spec.impute:
        typical = _typical_values(train)
        train, test = _filled(train, typical).informative(), _filled(test, typical)
        test = test.conform(train.attributes)
    labels = data.labels.take(train_rows)
    if 1 < len(present) < len(labels.classes):
        classes = tuple(labels.classes[code] for code in present)
        labels = Labels(classes, present.searchsorted(labels.codes))
    else:
        present = np.arange(len(labels.classes))
    test_labels = data.labels.codes[test_rows]
    return Split(Task(train, labels), spec.initial_rows, test, test_labels, present)


def _count(size: int | str, rows: int) -> int:
    return size if isinstance(size, int) else max(1, int(Fraction(size) * rows))


def _typical_values(table: Table) -> Floats:
    typical = np.empty(len(table.attributes))
    for position, column in enumerate(table.values.T):
        known = column[~np.isnan(column)]
        is_nominal = table.arities[position] > 0
        typical[position] = np.bincount(known.astype(int)).argmax() if is_nominal else known.mean()
    return typical


def _filled(table: Table, typical: Floats) -> Table:
    return Table(table.attributes, np.where(np.isnan(table.values), typical, table.values))
