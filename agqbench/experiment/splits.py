"""Rows divided into test, initial and pool. No test row's values affect the other two."""

from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal, NamedTuple

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.table import Table
from agqbench.data.task import Task
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError
from agqbench.support.seeds import derive_rng


class Fold(NamedTuple):
    number: int
    of: int
    seed: int
    """Shared by the folds of one cross-validation."""


@dataclass(frozen=True)
class SplitSpec:
    test_rows: int
    initial_rows: int
    impute: bool
    choice: Literal["random", "stratified", "last"] | Fold = "random"
    """Which rows are the test rows. Those of a `test_file` are the last."""

    @classmethod
    def of(cls, rows: int, test: int | str, initial: int | str, impute: bool) -> "SplitSpec":
        spec = cls(row_count(test, rows), row_count(initial, rows), impute)
        check_sizes(rows, spec.test_rows, spec.initial_rows)
        return spec


class Draw(NamedTuple):
    """All that decides the rows of one repeat."""

    spec: SplitSpec
    seed: int

    def rng(self) -> np.random.Generator:
        return derive_rng(self.seed, "split")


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


def row_count(size: int | str, rows: int) -> int:
    return size if isinstance(size, int) else max(1, int(Fraction(size) * rows))


def check_sizes(rows: int, test_rows: int, initial_rows: int) -> None:
    if test_rows < 1:
        raise AgqbenchError("test: an experiment needs at least one test row. Raise it.")
    if test_rows + initial_rows >= rows:
        raise AgqbenchError(
            f"{test_rows} test rows and {initial_rows} initial rows leave none of "
            f"the {rows} for the pool. Lower `test` or `initial`."
        )


def split_rows(codes: Ints, spec: SplitSpec, rng: np.random.Generator) -> tuple[Ints, Ints]:
    """The positions of the initial rows and then the pool, and those of the test rows."""
    if spec.choice == "random":
        shuffled: Ints = rng.permutation(len(codes))
        test_rows, rest = np.split(shuffled, [spec.test_rows])
    else:
        test_rows = _test_rows(codes, spec, rng)
        rest = rng.permutation(np.delete(np.arange(len(codes)), test_rows))
    # The first row of each class moves to the front, so the initial rows hold all that fit.
    firsts = np.full(codes.max() + 1, len(rest))
    np.minimum.at(firsts, codes[rest], np.arange(len(rest)))  # np.unique would sort every row.
    firsts = firsts[firsts < len(rest)]
    return np.concatenate([rest[np.sort(firsts)], np.delete(rest, firsts)]), test_rows


def make_split(data: Task, spec: SplitSpec, rng: np.random.Generator) -> Split:
    train_rows, test_rows = split_rows(data.labels.codes, spec, rng)
    present = np.flatnonzero(np.bincount(data.labels.codes[train_rows]))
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


def _test_rows(codes: Ints, spec: SplitSpec, rng: np.random.Generator) -> Ints:
    """Evenly spaced among rows that are sorted by class, so each class has its share within 1."""
    count, choice = len(codes), spec.choice
    if choice == "last":
        return np.arange(count - spec.test_rows, count)
    if isinstance(choice, Fold):
        return _by_class(codes, np.random.default_rng(choice.seed))[choice.number :: choice.of]
    spaced = (np.arange(spec.test_rows) * count + rng.integers(count)) // spec.test_rows
    return _by_class(codes, rng)[spaced]


def _by_class(codes: Ints, rng: np.random.Generator) -> Ints:
    shuffled = rng.permutation(len(codes))
    return shuffled[np.argsort(codes[shuffled], kind="stable")]


def _typical_values(table: Table) -> Floats:
    typical = np.empty(len(table.attributes))
    for position, column in enumerate(table.values.T):
        known = column[~np.isnan(column)]
        is_nominal = table.arities[position] > 0
        typical[position] = np.bincount(known.astype(int)).argmax() if is_nominal else known.mean()
    return typical


def _filled(table: Table, typical: Floats) -> Table:
    return Table(table.attributes, np.where(np.isnan(table.values), typical, table.values))
