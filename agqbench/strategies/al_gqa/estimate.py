"""The kernel that scores a candidate without refitting.

A candidate enters Eq. 6 only through u = log S, where P(no) = exp(-S). If the rest of Eq. 6 is a
quadratic with Hessian H, and u is linear in the weights with gradient g, then moving u by t costs
t^2 / (2 g'H^-1 g). So the refit comes down to a search over the one number t.
"""

import math
from typing import NamedTuple

import numpy as np

from agqbench.learners.yes_no.corners import MOST_CORNERS, Levels
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.compiled import kernel, subkernel

_NEWTON_STEPS = 8
_LONGEST_STEP = 2.0
_SHORTEST_STEP = 1e-3
_SOFTPLUS_IS_EXP = -30.0


class Quadratic(NamedTuple):
    weights: Floats
    give: Floats
    """alpha2 H^-1."""


class Tangent(NamedTuple):
    """A line above the log-likelihood of the label `no`, which is concave in u.

    The tangent at a row's best candidate so far rules out most others without a search.
    """

    no: float
    height: float
    slope: float


class Scratch(NamedTuple):
    freed: Ints
    corners: Floats
    columns: Ints
    offsets: Floats

    @classmethod
    def sized(cls, width: int) -> "Scratch":
        positions = np.empty((2, width), np.int64)
        return cls(positions[0], np.empty(MOST_CORNERS), positions[1], np.empty(width))


@kernel
def estimate_all(
    model: Quadratic,
    levels: Levels,
    rows: Floats,
    spreads: Floats,
    free: Bools,
    to_beat: Floats,
    widen: bool,
    scratch: Scratch,
    scores: Floats,
) -> None:
    """Score each row as it is or, with `widen`, with each further attribute freed in turn."""
    for at in range(len(rows)):
        if to_beat[at] >= 0:  # No score is above 0, and most searches end here.
            continue
        row, spread = rows[at], spreads[at]
        score = variance = 0.0
        for column in range(len(row)):
            score += row[column] * model.weights[column]
            variance += row[column] * spread[column]
        n_free, count = 0, 1
        for position in range(free.shape[1]):
            if free[at, position] and count <= MOST_CORNERS:
                scratch.freed[n_free] = position
                n_free += 1
                count *= levels.starts[position + 1] - levels.starts[position]
        best, tangent = to_beat[at], Tangent(-1.0, 0.0, 0.0)
        for position in range(scores.shape[1]):
            total = count
            if widen:
                if free[at, position]:
                    continue
                scratch.freed[n_free] = position
                total *= levels.starts[position + 1] - levels.starts[position]
            no = 0.5**total
            if total > MOST_CORNERS or (no != tangent.no and _best_possible(no) <= best):
                continue
            freed = scratch.freed[: n_free + widen]
            _score_corners(model.weights, levels, row, score, freed, scratch.corners)
            log_sum, pull = _noisy_or(scratch.corners[:total])
            moved = _mean_corner(levels, row, freed, total, scratch)
            give = pull * pull * _variance(model.give, variance, spread, moved, scratch)
            bound = tangent.height + tangent.slope * (log_sum + tangent.slope * give / 2)
            if no != tangent.no or bound > best:
                scores[at, position], touching = _best_move(log_sum, give, no)
                if scores[at, position] > best:
                    best, tangent = scores[at, position], touching


@subkernel
def _best_possible(no: float) -> float:
    """No model fits a soft label better than its entropy allows."""
    return no * math.log(no) + (1 - no) * math.log1p(-no) if no else 0.0


@subkernel
def _score_corners(
    weights: Floats, levels: Levels, row: Floats, score: float, freed: Ints, corners: Floats
) -> None:
    """Fill `corners` with their log-odds. The attribute freed last varies slowest."""
    corners[0], count = score, 1
    for position in freed:
        to_base = 0.0
        for column in range(levels.column_starts[position], levels.column_starts[position + 1]):
            to_base += (levels.base[column] - row[column]) * weights[column]
        first, size = levels.starts[position], levels.starts[position + 1] - levels.starts[position]
        for copy in range(size - 1, -1, -1):
            effect = to_base + levels.values[first + copy] * weights[levels.columns[first + copy]]
            for corner in range(count):
                corners[copy * count + corner] = corners[corner] + effect
        count *= size


@subkernel
def _noisy_or(corners: Floats) -> tuple[float, float]:
    """log S, and its slope when all log-odds rise. Leaves each corner's share of that slope."""
    top = corners[0]
    for score in corners:
        top = max(top, score)
    shift = min(top - _SOFTPLUS_IS_EXP, 0.0)
    # The sum of log(1 + odds) takes one logarithm: 1 + excess is the product of its terms.
    margins = excess = slope = 0.0
    for corner in range(len(corners)):
        score = corners[corner] - shift
        odds = math.exp(-abs(score))
        margins += max(score, 0.0)
        excess += odds * (1 + excess)
        if excess > 1e100:
            margins, excess = margins + math.log(excess), 0.0
        corners[corner] = (1.0 if score > 0 else odds) / (1 + odds)
        slope += corners[corner]
    for corner in range(len(corners)):
        corners[corner] /= slope
    total = margins + math.log1p(excess)
    return math.log(total) + shift, slope / total


@subkernel
def _mean_corner(levels: Levels, row: Floats, freed: Ints, count: int, scratch: Scratch) -> int:
    """Where the mean corner, by those shares, differs from the row. Returns how many columns."""
    shares, moved = scratch.corners, 0
    for at in range(len(freed) - 1, -1, -1):
        position = freed[at]
        for column in range(levels.column_starts[position], levels.column_starts[position + 1]):
            scratch.columns[moved] = column
            scratch.offsets[column] = levels.base[column] - row[column]
            moved += 1
        first, size = levels.starts[position], levels.starts[position + 1] - levels.starts[position]
        count //= size
        for copy in range(size):
            share = 0.0
            for corner in range(count):
                share += shares[copy * count + corner]
                if copy:
                    shares[corner] += shares[copy * count + corner]
            scratch.offsets[levels.columns[first + copy]] += share * levels.values[first + copy]
    return moved


@subkernel
def _variance(give: Floats, of_row: float, spread: Floats, moved: int, scratch: Scratch) -> float:
    """x' give x at the mean corner, from its value at the row."""
    variance = of_row
    for column in scratch.columns[:moved]:
        slope = 2 * spread[column]
        for other in scratch.columns[:moved]:
            slope += give[column, other] * scratch.offsets[other]
        variance += slope * scratch.offsets[column]
    return max(variance, 1e-12)


@subkernel
def _best_move(log_sum: float, give: float, no: float) -> tuple[float, Tangent]:
    """The largest log-likelihood(log_sum + t) - t^2 / (2 give), by Newton's method."""
    move = 0.0
    for steps_left in range(_NEWTON_STEPS, -1, -1):
        total = math.exp(log_sum + move)
        yes = -math.expm1(-total)
        ratio = total * (1 - yes) / yes if yes else 1.0
        slope = (1 - no) * ratio - no * total
        bend = (1 - no) * ratio * (total + ratio - 1) + no * total + 1 / give
        step = min(max((slope - move / give) / bend, -_LONGEST_STEP), _LONGEST_STEP)
        if abs(step) < _SHORTEST_STEP or not steps_left:
            break
        move += step
    log_yes = math.log(yes) if yes else log_sum + move
    likelihood = (1 - no) * log_yes - no * total
    tangent = Tangent(no, likelihood - slope * (log_sum + move), slope)
    return likelihood - move * move / (2 * give), tangent
