"""A config's data set, loaded and made ready to split."""

from dataclasses import dataclass

import numpy as np

from agqbench.data.generated import Truth
from agqbench.data.reading import TypedColumns
from agqbench.data.task import Task, TaskOptions, make_task
from agqbench.experiment.config import DatasetEntry
from agqbench.experiment.fingerprint import data_digest
from agqbench.experiment.manifest import DatasetInfo
from agqbench.experiment.splits import SplitSpec
from agqbench.support.errors import AgqbenchError


@dataclass(frozen=True, eq=False)
class Input:
    info: DatasetInfo
    data: Task | None = None
    """None if only an earlier run's description of it is at hand."""
    truth: Truth | None = None


def prepare_input(entry: DatasetEntry, dataset: TypedColumns, truth: Truth | None = None) -> Input:
    is_kept = dataset.target.notna()
    if entry.missing == "drop":
        is_kept &= dataset.features.notna().all(axis=1)
    target = dataset.target[is_kept].cat.remove_unused_categories()
    shown = list(target.cat.categories)
    if len(shown) < 2:
        raise AgqbenchError(
            f"an experiment needs two classes, and the {len(target)} usable rows of "
            f"{target.name!r} show {len(shown)}. Check `target` and `missing`."
        )
    features = dataset.features if is_kept.all() else dataset.features[is_kept]
    data = make_task(features, target, TaskOptions(positive=entry.positive), yes_is_positive=False)
    table, labels = data.table, data.labels
    split = SplitSpec.of(len(table), entry.test, entry.initial, entry.missing == "impute")
    info = DatasetInfo(
        label=entry.title,
        digest=data_digest(data, truth is not None),
        rows=len(table),
        attributes=len(table.attributes),
        classes=dict(zip(labels.classes, np.bincount(labels.codes).tolist(), strict=True)),
        rows_left_out=len(is_kept) - len(table),
        columns_left_out=dict(dataset.left_out),
        initial_rows=split.initial_rows,
        test_rows=split.test_rows,
    )
    return Input(info, data, truth)
