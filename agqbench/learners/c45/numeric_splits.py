"""Splits at a threshold. A node's values are put in order by counting their ranks."""

from typing import Any

from agqbench.learners.c45.bits import BYTE, ONE, ZERO, pick, unsigned
from agqbench.learners.c45.counting import empty_lanes
from agqbench.learners.c45.cuts import best_cut, tabulate_sides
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
    Records,
    Training,
    Weights,
    Workspace,
    count_of,
)
from agqbench.learners.c45.listing import list_bins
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
    for group in range(unsigned(len(data.group_bins))):
        length, at = list_bins(data, work, group, node, is_root), ZERO
        histogram = work.by_rank if group else work.by_bin
        for member in range(data.group_starts[group], data.group_starts[group + ONE]):
            at = _rate_one(data, work, data.numeric[member], histogram, at, counts, weight, entropy)
        if group:
            empty_lanes(data, work, length)


@subkernel
def threshold_bin(data: Training, work: Workspace, attribute: int) -> Any:
    """The largest of the tree's training values that is not above the middle of the cut."""
    split, levels = work.splits[attribute], data.levels[attribute]
    in_tree, first = work.in_tree[data.group_of[attribute]], data.first_bin[attribute]
    middle = levels[split.below] / 2 + levels[split.above] / 2
    best = split.below
    for rank in range(split.below + ONE, split.above):
        if levels[rank] - middle >= EPSILON:
            break
        if (in_tree[(first + rank) // BYTE] >> ((first + rank) % BYTE)) & ONE:
            best = rank
    return best


@subkernel
def _rate_one(
    data: Training,
    work: Workspace,
    attribute: Any,
    histogram: Weights,
    at: Any,
    counts: Weights,
    weight: Any,
    entropy: float,
) -> Any:
    """The attribute's bins are listed from `at` on. Returns where they end."""
    known, first = weight, data.first_bin[attribute]
    missing = first + data.missing_bin[attribute]
    has_missing = not is_whole(weight) and data.has_missing[attribute] > 0
    if has_missing:
        take_missing(data, histogram[missing * count_of(data.n_classes) :], counts, work.known)
        counts = work.known
        known, entropy = weight_and_entropy(data, counts)
    split, tolerance = work.splits[attribute], EPSILON * weight
    cut = best_cut(data, work, attribute, histogram, at, counts, known, entropy, tolerance)
    split.below, split.above = work.listed[cut.at - ONE] - first, work.listed[cut.at] - first
    gain = pick(cut.gain >= tolerance, cut.gain, INVALID)
    rate(data, split, gain, both_sides(data, cut.left, known), known, weight)
    return cut.end + unsigned(has_missing and work.listed[cut.end] == missing)
