"""Entropy in bits, times the weight that it is spread over, and the rating of a split by it."""

import math
from typing import Any

import numpy as np

from agqbench.learners.c45.bits import by_weight_type, unsigned
from agqbench.learners.c45.layout import EPSILON, Records, Training, Weights, count_of
from agqbench.support.arrays import Floats
from agqbench.support.compiled import subkernel

LEAST_BRANCH_WEIGHT = 2
INVALID = -1.0


@by_weight_type(lambda table, weight: table[unsigned(weight)])
def xlogx(table: Floats, weight: Any) -> float:
    whole = unsigned(int(weight))
    if whole < unsigned(len(table)) and weight == np.floor(weight):
        return table[whole]
    return weight * math.log2(weight) if weight >= EPSILON else 0.0


@by_weight_type(lambda least, weight: math.ceil(least - EPSILON))
def reaching(least: float, weight: Any) -> Any:
    """The lowest value, of the type of `weight`, that counts as reaching `least`."""
    return least - EPSILON


@by_weight_type(lambda weight: True)
def is_whole(weight: Any) -> bool:
    """Whether this build counts in integers. It then has two classes and no missing values."""
    return False


@subkernel
def weight_and_entropy(data: Training, counts: Weights) -> tuple[Any, float]:
    weight, class_terms = 0, 0.0
    for label in range(count_of(data.n_classes)):
        weight += counts[label]
        class_terms += xlogx(data.xlogx, counts[label])
    return weight, xlogx(data.xlogx, weight) - class_terms


@subkernel
def take_missing(data: Training, missing: Weights, counts: Weights, known: Weights) -> None:
    """Empty a histogram's bin of missing values, and leave the other entries' counts in `known`."""
    for label in range(count_of(data.n_classes)):
        known[label] = counts[label] - missing[label]
        missing[label] = 0


@subkernel
def rate(
    data: Training, split: Records, gain: float, branch_terms: float, known: Any, weight: Any
) -> None:
    # Missing values count as one more branch.
    split.spread = xlogx(data.xlogx, weight) - branch_terms - xlogx(data.xlogx, weight - known)
    split.gain = gain


@subkernel
def both_sides(data: Training, left: Any, total: Any) -> float:
    return xlogx(data.xlogx, left) + xlogx(data.xlogx, total - left)
