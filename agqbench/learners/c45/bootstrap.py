"""Bootstrap samples, as a whole-number weight for each row."""

from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.c45.bits import ONE, unsigned
from agqbench.learners.c45.layout import Weights
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import subkernel

_GUIDES_PER_ROW = 4
# The constants of SplitMix64 (Steele, Lea and Flood, 2014).
_STEP, _MIX_1, _MIX_2 = map(unsigned, (0x9E3779B97F4A7C15, 0xBF58476D1CE4E5B9, 0x94D049BB133111EB))


class Urn(NamedTuple):
    cumulative: Floats
    """The rows' shares of the weight, summed."""
    guide: Ints
    """For evenly spaced shares, the first row that can reach them: a search is then one step."""


def make_urn(weights: Floats) -> Urn:
    cumulative = weights.cumsum()
    cumulative /= cumulative[-1]
    guides = _GUIDES_PER_ROW * len(weights)
    return Urn(cumulative, cumulative.searchsorted(np.arange(guides) / guides).astype(np.uint32))


@subkernel
def draw_bag(urn: Urn, seed: Any, counts: Weights) -> None:
    """As many draws as there are rows, in proportion to weight."""
    for row in range(len(counts)):
        counts[row] = 0
    for _ in range(len(counts)):
        seed += _STEP
        share = _uniform(seed)
        drawn = unsigned(urn.guide[unsigned(int(share * len(urn.guide)))])
        drawn += unsigned(urn.cumulative[drawn] <= share)
        while urn.cumulative[drawn] <= share:
            drawn += ONE
        counts[drawn] += 1


@subkernel
def _uniform(state: Any) -> float:
    state = (state ^ (state >> unsigned(30))) * _MIX_1
    state = (state ^ (state >> unsigned(27))) * _MIX_2
    return np.int64((state ^ (state >> unsigned(31))) >> unsigned(12)) * 2.0**-52
