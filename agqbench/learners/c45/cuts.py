"""The cuts of one numeric attribute at one node, listed in order from its counted ranks."""

import math
from typing import Any, NamedTuple

from agqbench.learners.c45.bits import (
    ONE,
    SIX,
    TWO,
    WORD,
    ZERO,
    bits_at,
    by_weight_type,
    lower,
    lowest_bit,
    set_flags,
    unsigned,
)
from agqbench.learners.c45.entropy import LEAST_BRANCH_WEIGHT, both_sides, reaching
from agqbench.learners.c45.layout import NONE, Records, Training, Weights, Workspace, count_of
from agqbench.support.arrays import Floats
from agqbench.support.compiled import subkernel

LEAST_GAP = 1e-5
_MOST_SIDE_WEIGHT_REQUIRED = 25.0


class CutList(NamedTuple):
    length: Any
    """Of `Workspace.cuts`."""
    allowed: Any
    lowest: float
    """The lowest entropy after any cut."""


@subkernel
def list_cuts(
    data: Training,
    work: Workspace,
    attribute: Any,
    lane: int,
    counts: Weights,
    known: Any,
    is_root: bool,
) -> CutList:
    """Fill `work.cuts` by emptying the attribute's lane or, if that is NONE, from its cells."""
    n_classes, start = count_of(data.n_classes), unsigned(lane * data.lane_size)
    if lane == NONE:
        histogram = work.by_bin[data.first_cell[attribute] :]
    else:
        histogram = work.by_rank[start * n_classes :]
    least = _least_side(data, known)
    # The first two classes are kept in registers; most tasks have no others.
    left_0 = left_1 = left = 0
    for label in range(TWO, n_classes):
        work.left[label] = 0
    length, allowed, lowest = ZERO, ZERO, math.inf
    base, end, first_bin = ZERO, data.missing_bin[attribute], data.first_cell[attribute] // TWO
    while base < end:
        if lane == NONE:
            ranks = bits_at(work.filled, first_bin + base, min(end - base, WORD))
        else:
            ranks = set_flags(work.occupied, start + base)
            for offset in range(WORD):
                work.occupied[start + base + offset] = 0
        if is_root:
            work.in_tree[attribute, base >> SIX] = ranks
        while ranks:
            rank = base + lowest_bit(ranks)
            ranks &= ranks - ONE
            entropy = _entropy_after(data, work, counts, known, least, left_0, left_1, left)
            cut = work.cuts[length]
            cut.entropy, cut.left, cut.rank = entropy, left, rank
            length += ONE
            allowed += unsigned(entropy < math.inf)
            lowest = lower(lowest, entropy)
            cell = rank * n_classes
            left_0 += histogram[cell]
            left_1 += histogram[cell + ONE]
            left = left_0 + left_1
            if lane != NONE:
                histogram[cell] = histogram[cell + ONE] = 0
            for label in range(TWO, n_classes):
                work.left[label] += histogram[cell + label]
                left += work.left[label]
                histogram[cell + label] = 0
        base += WORD
    if data.has_close_levels[attribute]:
        return _without_close_cuts(work.cuts, length, data.levels[attribute])
    return CutList(length, allowed, lowest)


@subkernel
def _without_close_cuts(cuts: Records, length: Any, levels: Floats) -> CutList:
    allowed, lowest = ZERO, math.inf
    for at in range(ONE, length):
        if not levels[cuts[at - ONE].rank] + LEAST_GAP < levels[cuts[at].rank]:
            cuts[at].entropy = math.inf
        allowed += unsigned(cuts[at].entropy < math.inf)
        lowest = lower(lowest, cuts[at].entropy)
    return CutList(length, allowed, lowest)


@subkernel
def tabulate_sides(data: Training, work: Workspace, counts: Weights, weight: Any) -> None:
    """With whole weights, every attribute of a node looks up the same few terms."""
    for term in range(3):
        total = int(weight if term == 2 else counts[term])
        for left in range(total + 1):
            work.sides[term, left] = both_sides(data, left, total)
    for light in range(int(_least_side(data, weight))):
        work.sides[2, light] = work.sides[2, int(weight) - light] = math.inf


def _looked_up(
    data: Training,
    work: Workspace,
    counts: Weights,
    known: int,
    least: int,
    left_0: int,
    left_1: int,
    left: int,
) -> float:
    sides = work.sides
    return sides[2, unsigned(left)] - (sides[0, unsigned(left_0)] + sides[1, unsigned(left_1)])


@by_weight_type(_looked_up)
def _entropy_after(
    data: Training,
    work: Workspace,
    counts: Weights,
    known: float,
    least: float,
    left_0: float,
    left_1: float,
    left: float,
) -> float:
    """Infinite if a side is too light."""
    if min(left, known - left) < least:
        return math.inf
    entropy = both_sides(data, left, known)
    entropy -= both_sides(data, left_0, counts[0]) + both_sides(data, left_1, counts[1])
    for label in range(TWO, count_of(data.n_classes)):
        entropy -= both_sides(data, work.left[label], counts[label])
    return entropy


@subkernel
def _least_side(data: Training, known: Any) -> Any:
    side = max(0.1 * known / count_of(data.n_classes), LEAST_BRANCH_WEIGHT)
    return reaching(min(side, _MOST_SIDE_WEIGHT_REQUIRED), known)
