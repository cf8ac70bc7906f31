"""When a row of one table is the same case as a row of another."""

from collections.abc import Container, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pandas as pd

from agqbench.data.labels import UNKNOWN
from agqbench.data.spelling import find_column
from agqbench.data.table import Attribute
from agqbench.data.task import Task
from agqbench.support.arrays import Bools, Floats, Ints

_NO_SUCH_VALUE = -np.inf
_FEWEST_RENAMED = 10
_CELLS_AT_ONCE = 16_384
_BY_CHANCE, _MUCH_THE_SAME = 0.01, 0.9
"""Shares of the rows: that repeat another, and that two tables have in common."""


class RowRecord(NamedTuple):
    """Enough to find a row again after the table has changed."""

    position: int
    ids: Mapping[str, str]
    values: Mapping[str, str | float | None]
    copies: int
    """How many rows had these values."""

    @classmethod
    def of(cls, task: Task, row: int) -> "RowRecord":
        table = task.table
        values = {
            attribute.name: None if np.isnan(number) else attribute.decode(number)
            for attribute, number in zip(table.attributes, table.values[row], strict=True)
        }
        ids = {name: column[row] for name, column in task.identifiers.items()}
        copies = np.count_nonzero(_differences(table.values, table.values[row]) == 0)
        return cls(int(row), ids, values, int(copies))

    def find(self, task: Task, taken: Container[int | None]) -> int | None:
        """By ID and values; else by ID, allowing for corrected typos; else by values alone."""
        table = task.table
        numbers = {}
        for old_name, value in self.values.items():
            if name := find_column(old_name, table.names):
                position = table.position(name)
                numbers[position] = _encode(value, table.attributes[position])
        if 2 * len(numbers) < len(self.values):
            return None
        differences = _differences(table.values[:, [*numbers]], np.array([*numbers.values()]))
        names = [name for name in task.identifiers if self.ids.get(name)]
        has_id = np.full(len(table), bool(names))
        for name in names:
            has_id &= np.array(task.identifiers[name], dtype=object) == self.ids[name]
        is_equal, is_close = differences == 0, _are_typos(differences, len(numbers))
        # IDs get renumbered or respelled. But if a copy is gone as well, so is this very case.
        is_deleted = bool(names) and np.count_nonzero(is_equal) < self.copies
        guesses = [has_id & is_close, is_equal & (not is_deleted)]
        if all(_numbers_the_lines(task.identifiers[name]) for name in names):
            guesses.reverse()  # Such a number passes to the next row when one is inserted.
        for matching in (has_id & is_equal, *guesses):
            if rows := [row for row in np.flatnonzero(matching).tolist() if row not in taken]:
                known = task.labels.codes != UNKNOWN
                return min(rows, key=lambda row: (known[row], abs(row - self.position)))
        return None


class Familiarity(IntEnum):
    NEW = 0
    UNLABELLED = 1
    """In the task's table, without a class."""
    TAUGHT = 2
    """Its class was known, or a question was made from it."""


def familiarity(
    task: Task, asked: Sequence[int], values: Floats, ids: Mapping[str, Sequence[str]]
) -> Ints:
    """For rows encoded like the task's table. In doubt, a row counts as seen."""
    known = task.table.values
    levels = np.where(task.labels.codes != UNKNOWN, Familiarity.TAUGHT, Familiarity.UNLABELLED)
    levels[list(asked)] = Familiarity.TAUGHT
    own, theirs = _digests(known), _digests(values)
    by_values = pd.Series(levels).groupby(own).max()
    of_equal_rows = by_values.reindex(theirs, fill_value=Familiarity.NEW).to_numpy()
    if not ids:
        return of_equal_rows
    order = np.argsort(levels, kind="stable")
    known_ids = _id_digests({name: task.identifiers[name] for name in ids})
    by_id = pd.Series(order).groupby(known_ids[order]).last()
    namesakes = by_id.reindex(_id_digests(ids), fill_value=-1).to_numpy()
    # Equal values under a new ID are another case. Under a known one, rows were renumbered.
    is_paired = namesakes >= 0
    rows, namesakes = values[is_paired], namesakes[is_paired]
    differences = _differences(rows, known[namesakes])
    is_other_table = 2 * np.count_nonzero(differences) > len(differences)
    if is_other_table and all(_numbers_the_lines(task.identifiers[name]) for name in ids):
        return of_equal_rows
    if_corrected = np.where(_are_typos(differences, known.shape[1]), levels[namesakes], 0)
    found = np.full(len(values), Familiarity.NEW)
    if _were_renamed(own, theirs[~is_paired]):
        found[:] = of_equal_rows
    found[is_paired] = np.where(
        differences == 0, levels[namesakes], np.maximum(if_corrected, of_equal_rows[is_paired])
    )
    return found


def _were_renamed(own: Ints, strangers: Ints) -> bool:
    """Whether rows under new IDs equal known ones too often for chance, as after 007 became 7."""
    if np.count_nonzero(pd.Index(strangers).isin(own)) < _FEWEST_RENAMED:
        return False
    are_same_rows = np.array_equal(np.sort(own), np.sort(strangers))
    return are_same_rows or bool(pd.Index(own).duplicated().mean() <= _BY_CHANCE)


def _numbers_the_lines(ids: Sequence[str]) -> bool:
    """From 0 or 1, as every exported table does anew."""
    first = 0 if ids[0] == "0" else 1
    return all(each == str(number) for number, each in enumerate(ids, first))


def _differences(rows: Floats, others: Floats) -> Ints:
    """In how many cells each row differs. Two gaps are equal."""
    return np.count_nonzero((rows != others) & ~(np.isnan(rows) & np.isnan(others)), axis=1)


def _are_typos(differences: Ints, columns: int) -> Bools:
    """Two rows with one ID may differ a little. If they differ more, the ID has been reused."""
    return differences <= min(columns - 1, max(1, columns // 5))


def _encode(value: str | float | None, attribute: Attribute) -> float:
    if value is None:
        return np.nan
    try:
        return float(np.nan_to_num(attribute.encode(value), nan=_NO_SUCH_VALUE))
    except ValueError:  # A word, in a column that has since become numeric.
        return _NO_SUCH_VALUE


def _digests(values: Floats) -> Ints:
    """Worked out in pieces that fit the processor's cache."""
    digests, width = np.empty(len(values), np.uint64), values.shape[1]
    factors = pd.util.hash_array(np.arange(1, width + 1)) | np.uint64(1)
    step = _CELLS_AT_ONCE // (width + 1) + 1
    for start in range(0, len(values), step):
        cells = values[start : start + step] + 0.0  # One zero, and below one gap.
        cells[np.isnan(cells)] = np.inf
        hashed = pd.util.hash_array(cells.ravel()).reshape(cells.shape)
        digests[start : start + step] = hashed @ factors
    return digests


def _id_digests(ids: Mapping[str, Sequence[str]]) -> Ints:
    columns = pd.DataFrame(ids, dtype=object)
    return pd.util.hash_pandas_object(columns, index=False, categorize=False).to_numpy()


def same_cases(task: Task, values: Floats, ids: Mapping[str, Sequence[str]]) -> Ints:
    """For rows encoded like the task's table: the row of it that each one is. In doubt, -1."""
    known = task.table.values
    own, theirs = _digests(known), _digests(values)
    if ids:
        own_ids, their_ids = _id_digests({n: task.identifiers[n] for n in ids}), _id_digests(ids)
        found = _only_match(own + own_ids, theirs + their_ids)
        namesakes = _only_match(own_ids, their_ids)
        rows = np.flatnonzero((found < 0) & (namesakes >= 0))
        if all(_numbers_the_lines(task.identifiers[name]) for name in ids):
            found[rows] = _by_values(own, theirs)[rows]
        else:
            differences = _differences(values[rows], known[namesakes[rows]])
            rows = rows[_are_typos(differences, known.shape[1])]
            found[rows] = namesakes[rows]
        return found
    found = _by_values(own, theirs)
    if np.array_equal(own, theirs[: len(own)]):  # The same table, perhaps with rows added.
        found[: len(own)] = np.arange(len(own))
        found[len(own) :] = -1
    return found


def _by_values(own: Ints, theirs: Ints) -> Ints:
    """Where rows are often equal by chance, it takes much the same table to be sure of one."""
    found = _only_match(own, theirs)
    paired = np.flatnonzero(found >= 0)
    is_single = np.bincount(found[paired], minlength=len(own))[found[paired]] == 1
    found[paired[~is_single]] = -1
    if pd.Index(own).duplicated().mean() > _BY_CHANCE:
        overlap = max(np.isin(own, theirs).mean(), np.isin(theirs, own).mean())
        found[:] = found if overlap >= _MUCH_THE_SAME else -1
    return found


def _only_match(own: Ints, theirs: Ints) -> Ints:
    """The position of each of `theirs` in `own`, if it is there just once; otherwise -1."""
    singles = np.flatnonzero(~pd.Index(own).duplicated(keep=False))
    return np.append(singles, -1)[pd.Index(own[singles]).get_indexer(theirs)]
