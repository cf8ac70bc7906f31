"""Rows prepared once for a whole forest, so that no tree sorts anything."""

from itertools import pairwise

import numpy as np

from agqbench.learners.c45.cuts import LEAST_GAP
from agqbench.learners.c45.layout import EPSILON, LANES, SPAN, Training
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
    has_missing, close_span = np.zeros(attributes, np.uint8), np.zeros(attributes, np.uint64)
    orders = columns[numeric].argsort(axis=1)
    _assign_bins(columns, orders, bins, levels, missing_bin, has_missing, close_span)
    scales = np.ones(attributes)
    for attribute in close_span.nonzero()[0]:
        own = levels[attribute, : missing_bin[attribute]]
        scales[attribute] = magnification(own)
        own *= scales[attribute]

    is_small = (missing_bin[numeric] <= _FEW_RANKS) & in_integers
    nominal, small, large = is_nominal.nonzero()[0], numeric[is_small], numeric[~is_small]
    bounds = [0, *range(len(small), len(numeric), LANES), len(numeric)]
    numeric, celled = np.concatenate([small, large]), np.concatenate([small, nominal])
    first_bin, group_of, group_bins, celled_bins = _lay_out(
        (missing_bin + has_missing).tolist(), numeric.tolist(), bounds, nominal.tolist()
    )
    placed, labels = bins + np.array(first_bin, np.uint32)[:, np.newaxis], labels.astype(np.uint32)
    spare_bin = (max(group_bins) // SPAN + 1) * SPAN
    has_many = arities >= _MANY_CATEGORIES_PER_ROW * size
    counts = np.arange(rows + 1.0)
    training = Training(
        labels=labels,
        n_classes=None if in_integers else n_classes,
        arities=arities,
        nominal=nominal.astype(np.uint64),
        numeric=numeric.astype(np.uint64),
        group_starts=np.array(bounds, np.uint64),
        group_bins=np.array(group_bins, np.uint64),
        group_of=np.array(group_of, np.uint64),
        is_complete=not has_missing.any(),
        has_missing=has_missing,
        close_span=close_span,
        bins=bins,
        missing_bin=missing_bin,
        levels=levels,
        first_bin=np.array(first_bin, np.uint64),
        cells=np.ascontiguousarray((placed[celled] * n_classes + labels).T),
        n_cells=(celled_bins // 8 + 1) * 8 * n_classes,  # Read 8 bins at a time.
        places=_places(placed[large], spare_bin),
        room_for_bins=spare_bin + SPAN,
        in_mean_gain=(~has_many | has_many.all()).astype(np.int64),
        # With whole weights, two leaves cost more than the one error that they could mend. So they
        # do in any case if splits are two-way, as each side weighs at least 2.
        harmless_errors=1.0 if in_integers or arities.max(initial=0) <= 2 else EPSILON,
        is_twin=_twins(bins, labels),
        xlogx=counts * np.log2(np.maximum(counts, 1)),
    )
    return training, scales


def _lay_out(
    widths: list[int], numeric: list[int], bounds: list[int], nominal: list[int]
) -> tuple[list[int], list[int], list[int], int]:
    """Each attribute's first bin and its group, each group's bins, and the bins that have cells."""
    first_bin, group_of, group_bins = [0] * len(widths), [0] * len(widths), []
    for group, (start, end) in enumerate(pairwise(bounds)):
        taken = 0
        for attribute in numeric[start:end]:
            first_bin[attribute], group_of[attribute] = taken, group
            taken += widths[attribute]
        group_bins.append(taken)
    taken = group_bins[0]
    for attribute in nominal:
        first_bin[attribute] = taken
        taken += widths[attribute]
    return first_bin, group_of, group_bins, taken


def _twins(bins: Ints, labels: Ints) -> Ints:
    """An answer that is a share gives such pairs. Of two classes, no row is in two of them."""
    in_order = labels[1:] > labels[:-1]
    is_twin = np.zeros(len(labels), np.uint8)
    is_twin[1:] = (bins[:, 1:] == bins[:, :-1]).all(axis=0) & in_order
    return is_twin if is_twin.any() else is_twin[:0]


def _places(ranks: Ints, spare_bin: int) -> Ints:
    """The last group is padded with places past the lanes, which are never read."""
    attributes, rows = ranks.shape
    if not attributes:
        return ranks
    groups = -(-attributes // LANES)
    places = np.empty((groups * LANES, rows), np.uint32)
    places[:attributes] = ranks
    places[attributes:] = spare_bin + np.arange(rows) * 8 % SPAN
    return places.reshape(groups, LANES, rows).transpose(0, 2, 1).reshape(groups, rows * LANES)


@kernel
def _assign_bins(
    columns: Floats,
    numeric_orders: Ints,
    bins: Ints,
    levels: Floats,
    missing_bin: Ints,
    has_missing: Ints,
    close_span: Ints,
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
        own, ranks, span = levels[attribute], 0, 0
        for row in numeric_orders[numeric]:
            value = column[row]
            if np.isnan(value):  # These sort last, so the ranks are complete by now.
                bins[attribute, row], has_missing[attribute] = ranks, True
                continue
            if ranks == 0 or value != own[ranks - 1]:
                if span < ranks and not own[ranks - span - 1] + LEAST_GAP < value:
                    span += 1
                own[ranks] = value
                ranks += 1
            bins[attribute, row] = ranks - 1
        missing_bin[attribute], close_span[attribute] = ranks, span
        numeric += 1
