"""Rows prepared once for a whole forest, so that no tree sorts anything."""

import numpy as np

from agqbench.learners.c45.layout import Training
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import kernel

_MANY_CATEGORIES_PER_ROW = 0.3


def prepare(values: Floats, arities: Ints, labels: Ints, n_classes: int, size: float) -> Training:
    """`size` is the number of rows that a tree is trained on."""
    rows, attributes = values.shape
    nominal = arities > 0
    widths = (arities + 1) * nominal * n_classes
    has_many = arities >= _MANY_CATEGORIES_PER_ROW * size
    counts = np.arange(rows + 1.0)
    training = Training(
        labels=labels.astype(np.uint32),
        n_classes=n_classes,
        arities=arities,
        bins=np.empty((attributes, rows), np.uint32),
        missing_bin=arities.astype(np.uint64),
        levels=np.empty((attributes, rows)),
        cells=np.empty((rows, np.count_nonzero(nominal)), np.uint32),
        first_cell=(widths.cumsum() - widths).astype(np.uint64),
        in_mean_gain=(~has_many | has_many.all()).astype(np.int64),
        xlogx=counts * np.log2(np.maximum(counts, 1)),
    )
    columns = values.T.copy()
    _assign_bins(columns, columns[~nominal].argsort(axis=1), training)
    return training


@kernel
def _assign_bins(columns: Floats, numeric_orders: Ints, training: Training) -> None:
    numeric = nominal = 0
    for attribute in range(len(columns)):
        column, bins = columns[attribute], training.bins[attribute]
        arity = training.arities[attribute]
        if arity:
            first_cell = np.int64(training.first_cell[attribute])
            for row in range(len(column)):
                category = arity if np.isnan(column[row]) else int(column[row])
                bins[row] = category
                training.cells[row, nominal] = (
                    first_cell + category * training.n_classes + training.labels[row]
                )
            nominal += 1
            continue
        levels, ranks = training.levels[attribute], 0
        for row in numeric_orders[numeric]:
            if np.isnan(column[row]):  # These sort last, so the ranks are complete by now.
                bins[row] = ranks
                continue
            if ranks == 0 or column[row] != levels[ranks - 1]:
                levels[ranks] = column[row]
                ranks += 1
            bins[row] = ranks - 1
        training.missing_bin[attribute] = ranks
        numeric += 1
