"""The kernel that scores a candidate without refitting.

A candidate enters Eq. 6 only through u = log S, where P(no) = exp(-S). If the rest of Eq. 6 is a
quadratic with Hessian H, and u is linear in the weights with gradient g, then moving u by t costs
t^2 / (2 g'H^-1 g). So the refit comes down to a search over the one number t.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.yes_no.corners import MOST_CORNERS, Levels
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.compiled import kernel, subkernel

DECIMALS = 7
"""Scores that agree this far tie, so that order decides between them and rounding error cannot."""
_index: Any = np.uint64  # numba checks a signed index for being negative.
_ZERO, _ONE = _index(0), _index(1)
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

    A row's latest rising and falling ones rule out most of its candidates without a search.
    """

    no: float
    height: float
    slope: float


class Scratch(NamedTuple):
    freed: Ints
    corners: Floats
    """The log-odds of the corners of a row's question as it stands."""
    shares: Floats
    """The same for a candidate, and then each corner's share of the slope of S."""
    columns: Ints
    offsets: Floats

    @classmethod
    def sized(cls, width: int) -> "Scratch":
        positions, corners = np.empty((2, width), np.uint64), np.empty((2, MOST_CORNERS))
        return cls(positions[0], corners[0], corners[1], positions[1], np.empty(width))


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
    """Score each row as it is or, with `widen`, with each further attribute freed in turn.

    A candidate that cannot beat `to_beat`, or an earlier one of its row, may be left unscored.
    """
    for at in range(len(rows)):
        if to_beat[at] >= 0:  # No score is above 0, and most searches end here.
            continue
        row, spread, corners = rows[at], spreads[at], scratch.corners
        corners[0] = variance = 0.0
        for column in range(len(row)):
            corners[0] += row[column] * model.weights[column]
            variance += row[column] * spread[column]
        n_free, count = _ZERO, _ONE
        for position in range(_index(free.shape[1])):
            if free[at, position] and count <= MOST_CORNERS:
                scratch.freed[n_free] = position
                n_free += _ONE
                count = _free(model.weights, levels, row, position, corners, count, corners)
        best, no, last_total, ceiling = to_beat[at], 0.0, _ZERO, 0.0
        rising = falling = Tangent(-1.0, 0.0, 0.0)
        for position in range(_index(scores.shape[1])):
            total = count * _size(levels, position) if widen else count
            if (widen and free[at, position]) or total > MOST_CORNERS:
                continue
            if total != last_total:
                no, last_total = 0.5 ** int(total), total
                ceiling = _rounded(_best_possible(no))
            if ceiling <= best:
                continue
            if widen:
                scratch.freed[n_free] = position
                _free(model.weights, levels, row, position, corners, count, scratch.shares)
            log_sum, pull = _noisy_or(scratch.shares if widen else corners, total, scratch.shares)
            moved = _mean_corner(levels, row, n_free + _index(widen), total, scratch)
            give = pull * pull * _variance(model.give, variance, spread, moved, scratch)
            if min(_bound(rising, no, log_sum, give), _bound(falling, no, log_sum, give)) > best:
                score, touching = _best_move(log_sum, give, no)
                scores[at, position] = score = _rounded(score)
                best = max(best, score)
                if touching.slope > 0:
                    rising = touching
                else:
                    falling = touching


@subkernel
def _rounded(score: float) -> float:
    return np.rint(score * 10.0**DECIMALS) / 10.0**DECIMALS


@subkernel
def _size(levels: Levels, position: Any) -> Any:
    return _index(levels.starts[position + _ONE] - levels.starts[position])


@subkernel
def _own_columns(levels: Levels, position: Any) -> range:
    return range(
        _index(levels.column_starts[position]), _index(levels.column_starts[position + _ONE])
    )


@subkernel
def _best_possible(no: float) -> float:
    """No model fits a soft label better than its entropy allows."""
    return no * math.log(no) + (1 - no) * math.log1p(-no) if no else 0.0


@subkernel
def _bound(tangent: Tangent, no: float, log_sum: float, give: float) -> float:
    if no != tangent.no:
        return math.inf
    return tangent.height + tangent.slope * (log_sum + tangent.slope * give / 2)


@subkernel
def _free(
    weights: Floats,
    levels: Levels,
    row: Floats,
    position: Any,
    corners: Floats,
    count: Any,
    wider: Floats,
) -> Any:
    """Copy the corners to `wider` for each level of an attribute. Returns their new number."""
    first, size = _index(levels.starts[position]), _size(levels, position)
    if count * size <= MOST_CORNERS:
        to_base = 0.0
        for column in _own_columns(levels, position):
            to_base += (levels.base[column] - row[column]) * weights[column]
        for done in range(size):
            copy = size - _ONE - done  # The first comes last, as the arrays may be one.
            level = first + copy
            effect = to_base + levels.values[level] * weights[_index(levels.columns[level])]
            for corner in range(count):
                wider[copy * count + corner] = corners[corner] + effect
    return count * size


@subkernel
def _noisy_or(corners: Floats, count: Any, shares: Floats) -> tuple[float, float]:
    """log S, and its slope when all log-odds rise. Leaves each corner's share of that slope."""
    top = corners[0]
    for corner in range(count):
        top = max(top, corners[corner])
    shift = min(top - _SOFTPLUS_IS_EXP, 0.0)
    # The sum of log(1 + odds) takes one logarithm: 1 + excess is the product of its terms.
    margins = excess = slope = 0.0
    for corner in range(count):
        score = corners[corner] - shift
        odds = math.exp(-abs(score))
        margins += max(score, 0.0)
        excess += odds * (1 + excess)
        if excess > 1e100:
            margins, excess = margins + math.log(excess), 0.0
        shares[corner] = (1.0 if score > 0 else odds) / (1 + odds)
        slope += shares[corner]
    for corner in range(count):
        shares[corner] /= slope
    total = margins + math.log1p(excess)
    return math.log(total) + shift, slope / total


@subkernel
def _mean_corner(levels: Levels, row: Floats, n_free: Any, count: Any, scratch: Scratch) -> Any:
    """Where the mean corner, by those shares, differs from the row. Returns how many columns."""
    shares, moved = scratch.shares, _ZERO
    for done in range(n_free):
        position = scratch.freed[n_free - _ONE - done]
        for column in _own_columns(levels, position):
            scratch.columns[moved] = column
            scratch.offsets[column] = levels.base[column] - row[column]
            moved += _ONE
        first, size = _index(levels.starts[position]), _size(levels, position)
        count //= size
        for copy in range(size):
            share = 0.0
            for corner in range(count):
                share += shares[copy * count + corner]
                if copy:
                    shares[corner] += shares[copy * count + corner]
            level = first + copy
            scratch.offsets[_index(levels.columns[level])] += share * levels.values[level]
    return moved


@subkernel
def _variance(give: Floats, of_row: float, spread: Floats, moved: Any, scratch: Scratch) -> float:
    """x' give x at the mean corner, from its value at the row."""
    variance, columns = of_row, scratch.columns
    for one in range(moved):
        slope = 2 * spread[columns[one]]
        for other in range(moved):
            slope += give[columns[one], columns[other]] * scratch.offsets[columns[other]]
        variance += slope * scratch.offsets[columns[one]]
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
