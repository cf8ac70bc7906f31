"""J48's tolerances are absolute, so it is blind to a column of tiny numbers. We magnify those."""

import math

import numpy as np

from agqbench.learners.c45.cuts import LEAST_GAP
from agqbench.support.arrays import Floats

_TINY_SPREAD = 0.05
_MOST_MERGED = 0.5
_ROUNDING = 1e-10
_LARGEST_EXPONENT = 1_000


def magnification(levels: Floats) -> float:
    """For a column's distinct values in order: a power of two, so that scaling by it is exact.

    It is 1 unless J48 would merge most neighbours, and the middle half spans under 0.05.
    """
    if len(levels) < 2 or np.mean(levels[:-1] + LEAST_GAP >= levels[1:]) <= _MOST_MERGED:
        return 1.0
    low, high = float(levels[len(levels) // 4]), float(levels[-1 - len(levels) // 4])
    if not _ROUNDING * abs(high) < high - low < _TINY_SPREAD:
        return 1.0
    wanted = 1 - math.frexp(high - low)[1]
    room = _LARGEST_EXPONENT - max(math.frexp(np.abs(levels).max())[1], 0)
    return 2.0 ** max(min(wanted, room), 0)


def magnified(values: Floats, scales: Floats) -> Floats:
    if scales.max(initial=1) == 1:
        return values
    with np.errstate(over="ignore"):
        return values * scales
