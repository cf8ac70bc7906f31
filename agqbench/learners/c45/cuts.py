"""The best cut of one numeric attribute at one node, from its listed bins."""

import math
from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.c45.bits import ONE, TWO, ZERO, by_weight_type, pick, signed, unsigned
from agqbench.learners.c45.entropy import LEAST_BRANCH_WEIGHT, both_sides, reaching
from agqbench.learners.c45.layout import Training, Weights, Workspace, count_of
from agqbench.support.compiled import subkernel

LEAST_GAP = 1e-5
_MOST_SIDE_WEIGHT_REQUIRED = 25.0


class Cut(NamedTuple):
    gain: float
    left: Any
    """The weight below it."""
    at: Any
    """In `Workspace.listed`: the first bin above it."""
    end: Any
    """In `Workspace.listed`: after the attribute's last value."""


@subkernel
def best_cut(
    data: Training,
    work: Workspace,
    attribute: Any,
    histogram: Weights,
    at: Any,
    counts: Weights,
    known: Any,
    entropy: float,
    tolerance: float,
) -> Cut:
    """J48 goes through the cuts in order, and takes one only if it is clearly the best so far."""
    n_classes, least = count_of(data.n_classes), _least_side(data, known)
    first, close_span = data.first_bin[attribute], data.close_span[attribute]
    end, levels = first + data.missing_bin[attribute], data.levels[attribute]
    # The first two classes are kept in registers; most tasks have no others.
    left_0 = left_1 = left = best_left = known - known
    for label in range(TWO, n_classes):
        work.left[label] = 0
    lowest, best, allowed = _as_integer(entropy), at + ONE, ZERO
    while work.listed[at] < end:
        place = unsigned(work.listed[at])
        after = _entropy_after(data, work, counts, known, least, left_0, left_1, left)
        if close_span and left and place - work.listed[at - ONE] <= close_span:
            is_apart = levels[work.listed[at - ONE] - first] + LEAST_GAP < levels[place - first]
            after = after if is_apart else math.inf
        allowed += unsigned(after < math.inf)
        wins = _as_integer(after + tolerance) < lowest
        lowest = pick(wins, _as_integer(after), lowest)
        best, best_left = pick(wins, at, best), pick(wins, left, best_left)
        cell = place * n_classes
        left_0 += histogram[cell]
        left_1 += histogram[cell + ONE]
        left = left_0 + left_1
        for label in range(TWO, n_classes):
            work.left[label] += histogram[cell + label]
            left += work.left[label]
        at += ONE
    # Choosing among many cuts is paid for, in the bits that it takes to name one.
    price = data.xlogx[allowed] / max(allowed, ONE)
    return Cut(entropy - signed(lowest).view(np.float64) - price, best_left, best, at)


@subkernel
def _as_integer(entropy: float) -> Any:
    """Positive numbers are in the order of their bits, and integers are quicker to pick from."""
    return np.float64(entropy).view(np.int64)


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
