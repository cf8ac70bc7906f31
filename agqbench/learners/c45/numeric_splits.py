"""Splits at a threshold. A node's values are put in order by counting their ranks."""

from typing import Any

from agqbench.learners.c45.bits import ONE, SIX, ZERO, bit, unsigned
from agqbench.learners.c45.counting import count_ranks
from agqbench.learners.c45.cuts import list_cuts, tabulate_sides
from agqbench.learners.c45.entropy import (
    INVALID,
    both_sides,
    is_whole,
    rate,
    take_missing,
    weight_and_entropy,
)
from agqbench.learners.c45.layout import (
    EPSILON,
    LANES,
    NONE,
    Records,
    Training,
    Weights,
    Workspace,
    count_of,
)
from agqbench.support.compiled import subkernel


@subkernel
def rate_numeric_splits(
    data: Training, work: Workspace, node: Records, counts: Weights, is_root: bool
) -> None:
    if not len(data.numeric):
        return
    weight, entropy = weight_and_entropy(data, counts)
    if is_whole(weight):
        tabulate_sides(data, work, counts, weight)
    for at in range(len(data.numeric)):
        lane = NONE if is_whole(weight) and at >= data.in_lanes else at % LANES
        if lane == 0:
            count_ranks(data, work, unsigned(at // LANES), node)
        _rate_one(data, work, data.numeric[at], lane, counts, weight, entropy, is_root)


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
def _rate_one(
    data: Training,
    work: Workspace,
    attribute: Any,
    lane: int,
    counts: Weights,
    weight: Any,
    entropy: float,
    is_root: bool,
) -> None:
    known = weight
    if not is_whole(weight) and data.has_missing[attribute]:
        missing = unsigned(lane * data.lane_size) + data.missing_bin[attribute]
        work.occupied[missing] = 0
        take_missing(data, work.by_rank[missing * count_of(data.n_classes) :], counts, work.known)
        counts = work.known
        known, entropy = weight_and_entropy(data, counts)
    length, allowed, lowest = list_cuts(data, work, attribute, lane, counts, known, is_root)
    cuts = work.cuts[:length]
    # Choosing among many cuts is paid for, in the bits that it takes to name one.
    price = data.xlogx[allowed] / max(allowed, ONE)
    split, tolerance = work.splits[attribute], EPSILON * weight
    split.gain = INVALID
    if entropy - lowest - price < tolerance:
        return
    best = _best_cut(cuts, entropy, lowest, tolerance)
    cut = cuts[best]
    if entropy - cut.entropy - price >= tolerance:
        split.below, split.above = cuts[best - ONE].rank, cut.rank
        branch_terms = both_sides(data, cut.left, known)
        rate(data, split, entropy - cut.entropy - price, branch_terms, known, weight)


@subkernel
def _best_cut(cuts: Records, entropy: float, lowest: float, tolerance: float) -> Any:
    """J48 goes through the cuts in order, and takes one only if it is clearly the best so far."""
    best = ZERO
    while cuts[best].entropy > lowest + tolerance:
        best += ONE
    if cuts[best].entropy > lowest:  # A near tie, so the order matters.
        for at in range(unsigned(len(cuts))):
            if cuts[at].entropy < entropy - tolerance:
                best, entropy = at, cuts[at].entropy
    return best
