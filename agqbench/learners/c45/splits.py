"""The search for a node's split: C4.5's gain ratio, with J48's thresholds and tie-breaks.

Entropies are in bits, times the weight that they are spread over.
"""

import math
from typing import Any

from agqbench.learners.c45.bits import ONE, SIX, TWO, ZERO, bit, lowest_bit, unsigned
from agqbench.learners.c45.layout import EPSILON, LEAF, Records, Training, Workspace
from agqbench.support.arrays import Floats
from agqbench.support.compiled import subkernel

LEAST_BRANCH_WEIGHT = 2.0
_MOST_SIDE_WEIGHT_REQUIRED = 25.0
_LEAST_GAP = 1e-5
_MEAN_GAIN_SLACK = 1e-3
_INVALID = -1.0


@subkernel
def choose_split(data: Training, work: Workspace, index: int, is_whole: bool) -> None:
    """Set the node's attribute and cut. `is_whole` says that all its weights are whole numbers."""
    node, counts = work.nodes[index], work.counts[index]
    for at in range(node.start, node.end):
        entry = work.entries[at]
        for column in range(data.cells.shape[1]):
            work.histogram[data.cells[entry.row, column]] += entry.weight
    for attribute in range(len(data.arities)):
        if data.arities[attribute]:
            _rate_nominal(data, work, attribute, node.weight, counts, is_whole)
    for attribute in range(len(data.arities)):
        if not data.arities[attribute]:
            _fill_histogram(data, work, attribute, node, index == 0)
            _rate_numeric(data, work, attribute, node.weight, counts, is_whole)
    node.attribute = _best_attribute(data, work.splits)
    if node.attribute != LEAF and not data.arities[node.attribute]:
        node.cut = _threshold_bin(data, work, node.attribute)


@subkernel
def _best_attribute(data: Training, splits: Records) -> int:
    """The highest gain ratio among the splits of at least average gain."""
    gains, rated = 0.0, 0
    for attribute in range(len(splits)):
        counts = data.in_mean_gain[attribute] * (splits[attribute].gain >= 0)
        gains += counts * splits[attribute].gain
        rated += counts
    if not rated:
        return LEAF
    least_gain = gains / rated - _MEAN_GAIN_SLACK
    best, best_ratio = LEAF, 0.0
    for attribute in range(len(splits)):
        split = splits[attribute]
        if (split.gain >= least_gain) & (split.ratio > best_ratio + EPSILON):
            best, best_ratio = attribute, split.ratio
    return best


@subkernel
def _rate_nominal(
    data: Training, work: Workspace, attribute: int, weight: float, counts: Floats, is_whole: bool
) -> None:
    histogram, n_classes = work.histogram, unsigned(data.n_classes)
    first = data.first_cell[attribute]
    last = first + data.missing_bin[attribute] * n_classes
    known, entropy = _take_missing(data, work, last, counts, is_whole)
    branch_terms, heavy_branches, cell = 0.0, 0, first
    while cell < last:
        branch = 0.0
        for label in range(n_classes):
            branch += histogram[cell + label]
            entropy += _xlogx(data, histogram[cell + label], is_whole)
            histogram[cell + label] = 0.0
        branch_terms += _xlogx(data, branch, is_whole)
        heavy_branches += branch > LEAST_BRANCH_WEIGHT - EPSILON
        cell += n_classes
    removed = entropy - branch_terms
    gain = removed / weight if removed >= EPSILON else 0.0
    gain = gain if heavy_branches >= 2 else _INVALID
    _record(data, work.splits[attribute], gain, branch_terms, known, weight, is_whole)


@subkernel
def _fill_histogram(
    data: Training, work: Workspace, attribute: int, node: Records, is_root: bool
) -> None:
    """A counting sort: the occupied bits give the node's values in order."""
    bins, n_classes = data.bins[attribute], unsigned(data.n_classes)
    for at in range(node.start, node.end):
        entry = work.entries[at]
        rank = unsigned(bins[entry.row])
        work.histogram[rank * n_classes + entry.label] += entry.weight
        work.occupied[rank >> SIX] |= bit(rank)
    missing = data.missing_bin[attribute]
    work.occupied[missing >> SIX] &= ~bit(missing)
    if is_root:
        for word in range((missing >> SIX) + ONE):
            work.in_tree[attribute, word] = work.occupied[word]


@subkernel
def _rate_numeric(
    data: Training, work: Workspace, attribute: int, weight: float, counts: Floats, is_whole: bool
) -> None:
    histogram, levels, n_classes = work.histogram, data.levels[attribute], unsigned(data.n_classes)
    missing = data.missing_bin[attribute]
    known, entropy = _take_missing(data, work, missing * n_classes, counts, is_whole)
    least = min(max(0.1 * known / data.n_classes, LEAST_BRANCH_WEIGHT), _MOST_SIDE_WEIGHT_REQUIRED)
    least -= EPSILON

    # The first two classes are kept in registers; most tasks have no others.
    known_0, known_1, left_0, left_1, left = work.known[0], work.known[1], 0.0, 0.0, 0.0
    for label in range(TWO, n_classes):
        work.left[label] = 0.0
    cuts, previous, tolerance = 0, ZERO, EPSILON * weight
    best, best_left, below, above = entropy, 0.0, ZERO, ZERO
    for word in range((missing >> SIX) + ONE):
        ranks, work.occupied[word] = work.occupied[word], ZERO
        while ranks:
            rank = (word << SIX) + lowest_bit(ranks)
            ranks &= ranks - ONE
            right = known - left
            if min(left, right) > least and levels[previous] + _LEAST_GAP < levels[rank]:
                cuts += 1
                after = _xlogx(data, left, is_whole) + _xlogx(data, right, is_whole)
                after -= _both_sides(data, left_0, known_0, is_whole)
                after -= _both_sides(data, left_1, known_1, is_whole)
                for label in range(TWO, n_classes):
                    after -= _both_sides(data, work.left[label], work.known[label], is_whole)
                if after < best - tolerance:
                    best, best_left, below, above = after, left, previous, rank
            cell = rank * n_classes
            left_0 += histogram[cell]
            left_1 += histogram[cell + ONE]
            left += histogram[cell] + histogram[cell + ONE]
            histogram[cell] = histogram[cell + ONE] = 0.0
            for label in range(TWO, n_classes):
                work.left[label] += histogram[cell + label]
                left += histogram[cell + label]
                histogram[cell + label] = 0.0
            previous = rank

    # Choosing among many cuts is paid for, in the bits that it takes to name one.
    gain = (entropy - best - data.xlogx[cuts] / max(cuts, 1)) / weight
    split = work.splits[attribute]
    split.below, split.above = below, above
    branch_terms = _both_sides(data, best_left, known, is_whole)
    _record(
        data, split, gain if gain >= EPSILON else _INVALID, branch_terms, known, weight, is_whole
    )


@subkernel
def _take_missing(
    data: Training, work: Workspace, cell: Any, counts: Floats, is_whole: bool
) -> tuple[float, float]:
    """Empty the bin of missing values; return the weight and entropy of the other entries."""
    known, class_terms = 0.0, 0.0
    for label in range(unsigned(data.n_classes)):
        work.known[label] = counts[label] - work.histogram[cell + label]
        work.histogram[cell + label] = 0.0
        known += work.known[label]
        class_terms += _xlogx(data, work.known[label], is_whole)
    return known, _xlogx(data, known, is_whole) - class_terms


@subkernel
def _record(
    data: Training,
    split: Records,
    gain: float,
    branch_terms: float,
    known: float,
    weight: float,
    is_whole: bool,
) -> None:
    # Missing values count as one more branch.
    spread = _xlogx(data, weight, is_whole) - branch_terms - _xlogx(data, weight - known, is_whole)
    split.gain = gain
    split.ratio = gain * weight / spread if spread >= EPSILON else 0.0


@subkernel
def _threshold_bin(data: Training, work: Workspace, attribute: int) -> Any:
    """The largest of the tree's training values that is not above the middle of the cut."""
    split, levels = work.splits[attribute], data.levels[attribute]
    middle = levels[split.below] / 2 + levels[split.above] / 2
    best = split.below
    for rank in range(split.below + ONE, split.above):
        if levels[rank] - middle >= EPSILON:
            break
        if work.in_tree[attribute, rank >> SIX] & bit(rank):
            best = rank
    return best


@subkernel
def _both_sides(data: Training, left: float, total: float, is_whole: bool) -> float:
    return _xlogx(data, left, is_whole) + _xlogx(data, total - left, is_whole)


@subkernel
def _xlogx(data: Training, weight: float, is_whole: bool) -> float:
    if is_whole:
        return data.xlogx[unsigned(int(weight))]
    return weight * math.log2(weight) if weight >= EPSILON else 0.0
