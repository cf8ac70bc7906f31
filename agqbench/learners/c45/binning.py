"""Rows prepared once for a whole forest, so that no tree sorts anything."""

import numpy as np

from agqbench.learners.c45.bits import unsigned
from agqbench.learners.c45.cuts import LEAST_GAP
from agqbench.learners.c45.layout import EPSILON, LANES, PADDING, Training
from agqbench.learners.c45.units import magnification
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import kernel

_MANY_CATEGORIES_PER_ROW = 0.3
_FEW_RANKS = 512


def prepare(
    values: Floats, arities: Ints, labels: Ints, n_classes: int, size: float, in_integers: bool
) -> tuple[Training, Floats]:
    """The rows, and the scale of each attribute.

    `size` is the number of rows that a tree is trained on. `in_integers` is for the build that
    counts so.
    """
    rows, attributes = values.shape
    is_nominal, columns = arities > 0, values.T.copy()
    numeric = (~is_nominal).nonzero()[0]
    bins, levels = np.empty((attributes, rows), np.uint32), np.empty((attributes, rows))
    missing_bin = arities.astype(np.uint64)
    has_missing, has_close_levels = np.zeros((2, attributes), np.uint8)
    orders = columns[numeric].argsort(axis=1)
    _assign_bins(columns, orders, bins, levels, missing_bin, has_missing, has_close_levels)
    scales = np.ones(attributes)
    for attribute in has_close_levels.nonzero()[0]:
        own = levels[attribute, : missing_bin[attribute]]
        scales[attribute] = magnification(own)
        own *= scales[attribute]

    has_cells = is_nominal | ((missing_bin <= _FEW_RANKS) & in_integers)
    widths = (missing_bin + has_missing) * has_cells * unsigned(n_classes)
    first_cell, labels = widths.cumsum() - widths, labels.astype(np.uint32)
    cells = (bins[has_cells] * n_classes + labels).T + first_cell[has_cells].astype(np.uint32)
    lane_size = (rows // 64 + 1) * 64
    has_many = arities >= _MANY_CATEGORIES_PER_ROW * size
    counts = np.arange(rows + 1.0)
    training = Training(
        labels=labels,
        n_classes=None if in_integers else n_classes,
        arities=arities,
        nominal=is_nominal.nonzero()[0].astype(np.uint64),
        numeric=numeric[has_cells[numeric].argsort(kind="stable")].astype(np.uint64),
        in_lanes=attributes - cells.shape[1],
        is_complete=not has_missing.any(),
        has_missing=has_missing,
        has_close_levels=has_close_levels,
        bins=bins,
        missing_bin=missing_bin,
        levels=levels,
        cells=np.ascontiguousarray(cells),
        first_cell=first_cell,
        n_cells=int(widths.sum()),
        places=_places(bins[~has_cells], lane_size),
        lane_size=lane_size,
        in_mean_gain=(~has_many | has_many.all()).astype(np.int64),
        # With whole weights, two leaves cost more than the one error that they could mend. So they
        # do in any case if splits are two-way, as each side weighs at least 2.
        harmless_errors=1.0 if in_integers or arities.max(initial=0) <= 2 else EPSILON,
        is_twin=_twins(bins, labels),
        xlogx=counts * np.log2(np.maximum(counts, 1)),
    )
    return training, scales


def _twins(bins: Ints, labels: Ints) -> Ints:
    """An answer that is a share gives such pairs. Of two classes, no row is in two of them."""
    in_order = labels[1:] > labels[:-1]
    is_twin = np.zeros(len(labels), np.uint8)
    is_twin[1:] = (bins[:, 1:] == bins[:, :-1]).all(axis=0) & in_order
    return is_twin if is_twin.any() else is_twin[:0]


def _places(ranks: Ints, lane_size: int) -> Ints:
    """The last group is padded with places past the lanes, which are never read."""
    attributes, rows = ranks.shape
    if not attributes:
        return ranks
    groups = -(-attributes // LANES)
    places = np.empty((groups * LANES, rows), np.uint32)
    places[:attributes] = ranks + (np.arange(attributes) % LANES * lane_size)[:, np.newaxis]
    places[attributes:] = LANES * lane_size + np.arange(rows) % PADDING
    return places.reshape(groups, LANES, rows).transpose(0, 2, 1).reshape(groups, rows * LANES)


@kernel
def _assign_bins(
    columns: Floats,
    numeric_orders: Ints,
    bins: Ints,
    levels: Floats,
    missing_bin: Ints,
    has_missing: Ints,
    has_close_levels: Ints,
) -> None:
    """`missing_bin` starts as the arities."""
    numeric = 0
    for attribute in range(len(columns)):
        column = columns[attribute]
        if missing_bin[attribute]:
            for row in range(len(column)):
                is_missing = np.isnan(column[row])
                bins[attribute, row] = missing_bin[attribute] if is_missing else column[row]
                has_missing[attribute] |= is_missing
            continue
        own, ranks = levels[attribute], 0
        for row in numeric_orders[numeric]:
            value = column[row]
            if np.isnan(value):  # These sort last, so the ranks are complete by now.
                bins[attribute, row], has_missing[attribute] = ranks, True
                continue
            if ranks == 0 or value != own[ranks - 1]:
                if ranks and not own[ranks - 1] + LEAST_GAP < value:
                    has_close_levels[attribute] = True
                own[ranks] = value
                ranks += 1
            bins[attribute, row] = ranks - 1
        missing_bin[attribute] = ranks
        numeric += 1
