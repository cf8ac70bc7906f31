"""Rows prepared once for a whole forest, so that no tree sorts anything."""

import numpy as np

from agqbench.learners.c45.bits import unsigned
from agqbench.learners.c45.layout import EPSILON, LANES, Training, count_of
from agqbench.learners.c45.numeric_splits import LEAST_GAP
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import kernel

_MANY_CATEGORIES_PER_ROW = 0.3


def prepare(values: Floats, arities: Ints, labels: Ints, n_classes: int, size: float) -> Training:
    """`size` is the number of rows that a tree is trained on."""
    rows, attributes = values.shape
    is_nominal = arities > 0
    nominal, numeric = is_nominal.nonzero()[0], (~is_nominal).nonzero()[0]
    widths = (arities + 1) * is_nominal * n_classes
    has_many = arities >= _MANY_CATEGORIES_PER_ROW * size
    counts = np.arange(rows + 1.0)
    training = Training(
        labels=labels.astype(np.uint32),
        n_classes=n_classes,
        arities=arities,
        numeric=numeric.astype(np.uint64),
        nominal=nominal.astype(np.uint64),
        is_complete=not np.isnan(values).any(),
        has_missing=np.zeros(attributes, np.uint8),
        has_close_levels=np.zeros(attributes, np.uint8),
        bins=np.empty((attributes, rows), np.uint32),
        ranks=np.zeros((-(-len(numeric) // LANES), rows, LANES), np.uint32),
        missing_bin=arities.astype(np.uint64),
        levels=np.empty((attributes, rows)),
        cells=np.empty((rows, len(nominal)), np.uint32),
        first_cell=(widths.cumsum() - widths).astype(np.uint64),
        in_mean_gain=(~has_many | has_many.all()).astype(np.int64),
        # Each side of a two-way split weighs at least 2, so one error cannot become a majority.
        harmless_errors=1.0 if arities.max(initial=0) <= 2 else EPSILON,
        xlogx=counts * np.log2(np.maximum(counts, 1)),
    )
    columns = values.T.copy()
    _assign_bins(columns, columns[numeric].argsort(axis=1), training)
    return training


@kernel
def _assign_bins(columns: Floats, numeric_orders: Ints, data: Training) -> None:
    for at in range(len(data.nominal)):
        attribute = data.nominal[at]
        for row in range(columns.shape[1]):
            value = columns[attribute, row]
            category = data.arities[attribute] if np.isnan(value) else int(value)
            data.bins[attribute, row] = category
            data.has_missing[attribute] |= np.isnan(value)
            cell = unsigned(category) * count_of(data.n_classes) + data.labels[row]
            data.cells[row, at] = data.first_cell[attribute] + cell
    for at in range(len(data.numeric)):
        attribute = data.numeric[at]
        levels, ranks = data.levels[attribute], 0
        for row in numeric_orders[at]:
            value = columns[attribute, row]
            if np.isnan(value):  # These sort last, so the ranks are complete by now.
                data.bins[attribute, row], data.has_missing[attribute] = ranks, True
                continue
            if ranks == 0 or value != levels[ranks - 1]:
                if ranks and not levels[ranks - 1] + LEAST_GAP < value:
                    data.has_close_levels[attribute] = True
                levels[ranks] = value
                ranks += 1
            data.bins[attribute, row] = ranks - 1
        data.missing_bin[attribute] = ranks
        for row in range(columns.shape[1]):
            data.ranks[at // LANES, row, at % LANES] = data.bins[attribute, row]
