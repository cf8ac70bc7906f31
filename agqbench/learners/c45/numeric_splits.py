"""Splits at a threshold. A node's values are put in order by counting their ranks."""

import math
from typing import Any

from agqbench.learners.c45.bits import ONE, SIX, TWO, ZERO, bit, lower, lowest_bit, unsigned
from agqbench.learners.c45.entropy import (
    INVALID,
    LEAST_BRANCH_WEIGHT,
    rate,
    reaching,
    take_missing,
    weight_and_entropy,
    xlogx,
)
from agqbench.learners.c45.layout import (
    EPSILON,
    LANES,
    Records,
    Training,
    Weights,
    Workspace,
    count_of,
)
from agqbench.support.compiled import subkernel

LEAST_GAP = 1e-5
_MOST_SIDE_WEIGHT_REQUIRED = 25.0


@subkernel
def rate_numeric_splits(
    data: Training, work: Workspace, node: Records, counts: Weights, is_root: bool
) -> None:
    weight, entropy = weight_and_entropy(data, counts)
    for at in range(len(data.numeric)):
        attribute, lane = data.numeric[at], at % LANES
        if lane == 0:
            _count_ranks(data, work, at // LANES, node)
        missing = data.missing_bin[attribute]
        work.occupied[lane, missing >> SIX] &= ~bit(missing)
        if is_root:
            for word in range((missing >> SIX) + ONE):
                work.in_tree[attribute, word] = work.occupied[lane, word]
        _rate_one(data, work, attribute, lane, counts, weight, entropy)
    # The lanes that pad the last group have counted every entry at rank 0.
    for lane in range(LANES):
        work.occupied[lane, 0] = ZERO
        for label in range(count_of(data.n_classes)):
            work.by_rank[lane, label] = 0


@subkernel
def threshold_bin(data: Training, work: Workspace, attribute: int) -> Any:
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
def _count_ranks(data: Training, work: Workspace, group: int, node: Records) -> None:
    ranks, n_classes = data.ranks[group], count_of(data.n_classes)
    for at in range(node.start, node.end):
        row, label, weight = work.entries[at].row, work.entries[at].label, work.entries[at].weight
        for lane in range(LANES):
            rank = unsigned(ranks[row, lane])
            work.by_rank[lane, rank * n_classes + label] += weight
            work.occupied[lane, rank >> SIX] |= bit(rank)


@subkernel
def _rate_one(
    data: Training,
    work: Workspace,
    attribute: Any,
    lane: int,
    counts: Weights,
    weight: Any,
    entropy: float,
) -> None:
    known = weight
    if data.has_missing[attribute]:
        missing_cell = data.missing_bin[attribute] * count_of(data.n_classes)
        take_missing(data, work.by_rank[lane, missing_cell:], counts, work.known)
        counts = work.known
        known, entropy = weight_and_entropy(data, counts)
    cuts, lowest = _list_cuts(data, work, attribute, lane, counts, known)
    # Choosing among many cuts is paid for, in the bits that it takes to name one.
    price = data.xlogx[cuts] / max(cuts, ONE)
    split, tolerance = work.splits[attribute], EPSILON * weight
    split.gain, split.ratio = INVALID, 0.0
    if entropy - lowest - price < tolerance:
        return
    best, lowest = ZERO, entropy
    for at in range(cuts):
        if work.cuts[at].entropy < lowest - tolerance:
            best, lowest = at, work.cuts[at].entropy
    if entropy - lowest - price >= tolerance:
        cut = work.cuts[best]
        split.below, split.above = cut.below, cut.above
        branch_terms = _both_sides(data, cut.left, known)
        rate(data, split, (entropy - lowest - price) / weight, branch_terms, known, weight)


@subkernel
def _list_cuts(
    data: Training, work: Workspace, attribute: Any, lane: int, counts: Weights, known: Any
) -> tuple[Any, float]:
    """Empty the lane's histogram into `work.cuts`; return their number and their lowest entropy."""
    histogram, occupied = work.by_rank[lane], work.occupied[lane]
    levels, n_classes = data.levels[attribute], count_of(data.n_classes)
    side = min(max(0.1 * known / n_classes, LEAST_BRANCH_WEIGHT), _MOST_SIDE_WEIGHT_REQUIRED)
    least, checks_gaps = reaching(side, known), data.has_close_levels[attribute]
    # The first two classes are kept in registers; most tasks have no others.
    known_0, known_1, left_0, left_1, left = counts[0], counts[1], 0, 0, 0
    for label in range(TWO, n_classes):
        work.left[label] = 0
    cuts, previous, lowest = ZERO, ZERO, math.inf
    for word in range((data.missing_bin[attribute] >> SIX) + ONE):
        ranks, occupied[word] = occupied[word], ZERO
        while ranks:
            rank = (word << SIX) + lowest_bit(ranks)
            ranks &= ranks - ONE
            if min(left, known - left) >= least and (
                not checks_gaps or levels[previous] + LEAST_GAP < levels[rank]
            ):
                entropy = _both_sides(data, left, known)
                entropy -= _both_sides(data, left_0, known_0) + _both_sides(data, left_1, known_1)
                for label in range(TWO, n_classes):
                    entropy -= _both_sides(data, work.left[label], counts[label])
                cut = work.cuts[cuts]
                cut.entropy, cut.left, cut.below, cut.above = entropy, left, previous, rank
                cuts += ONE
                lowest = lower(lowest, entropy)
            cell = rank * n_classes
            left_0 += histogram[cell]
            left_1 += histogram[cell + ONE]
            left = left_0 + left_1
            histogram[cell] = histogram[cell + ONE] = 0
            for label in range(TWO, n_classes):
                work.left[label] += histogram[cell + label]
                left += work.left[label]
                histogram[cell + label] = 0
            previous = rank
    return cuts, lowest


@subkernel
def _both_sides(data: Training, left: Any, total: Any) -> float:
    return xlogx(data.xlogx, left) + xlogx(data.xlogx, total - left)
