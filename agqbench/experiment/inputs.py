"""A config's data set, loaded and made ready to split."""

from dataclasses import dataclass

import numpy as np

from agqbench.data.dataset import Dataset
from agqbench.data.frames import to_table
from agqbench.data.labels import to_labels
from agqbench.experiment.config import DatasetEntry
from agqbench.experiment.fingerprint import data_digest
from agqbench.experiment.manifest import DatasetInfo
from agqbench.experiment.splits import LabelledData, SplitSpec
from agqbench.support.errors import AgqbenchError


@dataclass(frozen=True, eq=False)
class Input:
    info: DatasetInfo
    data: LabelledData | None
    """None if only an earlier run's description of it is at hand."""


def prepare_input(entry: DatasetEntry, dataset: Dataset) -> Input:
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
    labels = to_labels(target, positive=entry.positive)
    table = to_table(dataset.features if is_kept.all() else dataset.features[is_kept])
    data = LabelledData(table, labels, dataset.truth)
    split = SplitSpec.of(len(table), entry.test, entry.initial, entry.missing == "impute")
    info = DatasetInfo(
        label=entry.title,
        digest=data_digest(data),
        rows=len(table),
        attributes=len(table.attributes),
        classes=dict(zip(labels.classes, np.bincount(labels.codes).tolist(), strict=True)),
        rows_left_out=len(is_kept) - len(table),
        columns_left_out=dataset.left_out,
        initial_rows=split.initial_rows,
        test_rows=split.test_rows,
    )
    return Input(info, data)
