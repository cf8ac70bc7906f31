"""A config's data set, loaded and made ready to split."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from agqbench.data.files import WORKBOOKS, read_raw
from agqbench.data.generated import Truth
from agqbench.data.raw import RawTable
from agqbench.data.reading import TypedColumns
from agqbench.data.sources import DatasetLoader
from agqbench.data.task import Task, TaskOptions, make_task
from agqbench.experiment.config import DatasetEntry
from agqbench.experiment.fingerprint import data_digest
from agqbench.experiment.held_out import with_test_rows
from agqbench.experiment.manifest import DatasetInfo
from agqbench.experiment.splits import check_sizes, row_count
from agqbench.support.arrays import Bools, Ints
from agqbench.support.errors import AgqbenchError


class Files(NamedTuple):
    """What a data set's entry names, as read."""

    columns: TypedColumns
    lines: Ints
    truth: Truth | None = None
    test: RawTable | None = None


class Places(NamedTuple):
    """Where the rows stand in the user's files."""

    lines: list[Ints]
    """Of every row: one array for the data set, and one for any `test_file`."""
    is_kept: Bools
    """Which of all those are in the experiment."""


@dataclass(frozen=True, eq=False)
class Input:
    info: DatasetInfo
    data: Task | None = None
    """None if only an earlier run's description of it is at hand."""
    truth: Truth | None = None
    places: Places | None = None


def read_files(entry: DatasetEntry, loader: DatasetLoader) -> Files:
    raw, columns = loader.read(entry.source, entry.read_options)
    truth = loader.truth(entry.source, entry.read_options)
    if entry.test_file is None:
        return Files(columns, raw.lines, truth)
    sheet = entry.sheet if entry.test_file.suffix.lower() in WORKBOOKS else None
    options = entry.read_options.model_copy(update={"sheet": sheet})
    test = read_raw(entry.test_file, options, [str(columns.target.name), *columns.features])
    if entry.header is False and len(test.names) != len(raw.names):
        raise AgqbenchError(
            f"{test.path} has {len(test.names)} columns, and the training file {len(raw.names)}. "
            "Without a header, they must be the same ones in the same order."
        )
    return Files(columns, raw.lines, truth, test)


def prepare_input(entry: DatasetEntry, files: Files) -> Input:
    dataset = files.columns
    is_kept = dataset.target.notna().to_numpy()
    if entry.missing == "drop":
        is_kept = is_kept & dataset.features.notna().all(axis=1).to_numpy()
    target = dataset.target[is_kept].cat.remove_unused_categories()
    shown = list(target.cat.categories)
    if len(shown) < 2:
        raise AgqbenchError(
            f"an experiment needs two classes, and the {len(target)} usable rows of "
            f"{target.name!r} show {len(shown)}. Check `target` and `missing`."
        )
    features = dataset.features if is_kept.all() else dataset.features[is_kept]
    options, orders = TaskOptions(positive=entry.positive), dataset.date_orders
    data = make_task(features, target, options, date_orders=orders, yes_is_positive=False)
    places = Places([files.lines], is_kept)
    if files.test is not None:
        data, is_tested = with_test_rows(data, shown, files.test, entry)
        places = Places([files.lines, files.test.lines], np.concatenate([is_kept, is_tested]))
    table, labels = data.table, data.labels
    test_rows, initial_rows = _sizes(entry, len(target), len(table))
    info = DatasetInfo(
        label=entry.title,
        digest=data_digest(data, files.truth is not None),
        rows=len(table),
        attributes=len(table.attributes),
        classes=dict(zip(labels.classes, np.bincount(labels.codes).tolist(), strict=True)),
        rows_left_out=len(places.is_kept) - len(table),
        columns_left_out=dict(dataset.left_out),
        initial_rows=initial_rows,
        test_rows=test_rows,
        folds=entry.folds,
        stratified=entry.stratify or entry.folds is not None,
        test_file=files.test is not None,
    )
    return Input(info, data, files.truth, places)


def _sizes(entry: DatasetEntry, own_rows: int, all_rows: int) -> tuple[int, int]:
    """The numbers of test and initial rows. Shares leave the rows of a `test_file` aside."""
    initial = row_count(entry.initial, own_rows)
    if entry.test_file:
        test = most = all_rows - own_rows
    elif entry.folds:
        if entry.folds > all_rows:
            raise AgqbenchError(f"{entry.folds} folds need as many rows, and there are {all_rows}.")
        test, most = all_rows // entry.folds, math.ceil(all_rows / entry.folds)
    else:
        test = most = row_count(entry.test, all_rows)
    check_sizes(all_rows, most, initial)
    return test, initial
