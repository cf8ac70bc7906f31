"""Prediction for 512 rows at a time: a node splits a set of rows that is eight machine words."""

from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.c45.bits import ONE, SIX, WORD, ZERO, bit, lowest_bit, unsigned
from agqbench.learners.c45.layout import EPSILON, LEAF, Records, Trees
from agqbench.learners.c45.units import magnified
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import bundle, kernel, subkernel
from agqbench.support.cores import on_cores, slices

_WORDS = unsigned(8)
_ROWS = int(_WORDS * WORD)
_ROWS_A_PART = 16 * _ROWS
_VISIT = np.dtype([("node", np.uint64), ("weight", np.float64)])
_MEMBERS, _MISSING, _ABOVE, _BELOW = range(4)


@bundle
class _Block(NamedTuple):
    """Some rows, by attribute. An attribute is loaded when a tree first tests it."""

    loaded_for: Ints
    columns: Floats
    missing: Ints
    first_category: Ints
    in_category: Ints
    pending: Records
    pending_rows: Ints
    sets: Ints
    """The rows at the present node, and parts of them."""
    votes: Floats
    """Classes by rows."""


def predict_proba(trees: Trees, values: Floats) -> Floats:
    values = np.require(magnified(values, trees.scales), np.float64, ["C", "W"])
    totals = np.empty((len(values), trees.probabilities.shape[1]))

    def predict(part: slice) -> None:
        _add_votes(trees, values[part], _allocate(trees), totals[part])

    on_cores(predict, slices(len(values), _ROWS_A_PART))
    return totals


def _allocate(trees: Trees) -> _Block:
    attributes, ends = len(trees.arities), trees.arities.cumsum()
    n_classes = trees.probabilities.shape[1]
    # The visits that wait are to children of the nodes on one path, at most two to each.
    visits = 2 * len(trees.nodes) + 1
    return _Block(
        loaded_for=np.full(attributes, -1),
        columns=np.empty((attributes, _ROWS)),
        missing=np.empty((attributes, _WORDS), np.uint64),
        first_category=(ends - trees.arities).astype(np.uint64),
        in_category=np.empty((ends[-1] if attributes else 0, _WORDS), np.uint64),
        pending=np.empty(visits, _VISIT),
        pending_rows=np.empty((visits, _WORDS), np.uint64),
        sets=np.empty((4, _WORDS), np.uint64),
        votes=np.zeros((n_classes, _ROWS)),
    )


@kernel
def _add_votes(trees: Trees, values: Floats, block: _Block, totals: Floats) -> None:
    members = block.sets[_MEMBERS]
    for start in range(0, len(values), _ROWS):
        rows = values[start : start + _ROWS]
        for root in trees.roots:
            for word in range(_WORDS):
                count = unsigned(min(max(len(rows) - 64 * int(word), 0), 64))
                members[word] = ~ZERO >> (WORD - count) if count else ZERO
            waiting = _push(block, ZERO, unsigned(root), members, 1.0)
            while waiting:
                waiting -= ONE
                index, weight = block.pending[waiting].node, block.pending[waiting].weight
                for word in range(_WORDS):
                    members[word] = block.pending_rows[waiting, word]
                node = trees.nodes[index]
                if node.attribute == LEAF:
                    _vote(trees.probabilities[index], members, weight, block.votes)
                    continue
                attribute = unsigned(node.attribute)
                if block.loaded_for[attribute] != start:
                    _load(trees, block, rows, attribute)
                    block.loaded_for[attribute] = start
                waiting = _split(trees, block, waiting, node, weight)
        _take_shares(block.votes, len(trees.roots), totals[start : start + _ROWS])


@subkernel
def _split(trees: Trees, block: _Block, waiting: Any, node: Records, weight: float) -> Any:
    attribute, first = unsigned(node.attribute), unsigned(node.first_child)
    members, missing = block.sets[_MEMBERS], block.sets[_MISSING]
    above, below = block.sets[_ABOVE], block.sets[_BELOW]
    arity, any_missing = unsigned(trees.arities[attribute]), ZERO
    for word in range(_WORDS):
        missing[word] = members[word] & block.missing[attribute, word]
        any_missing |= missing[word]
    if any_missing:
        for child in range(first, first + max(arity, ONE + ONE)):
            share = trees.nodes[child].weight / node.weight
            if share:
                waiting = _push(block, waiting, child, missing, weight * share)
    if arity:
        for category in range(arity):
            alike = block.in_category[block.first_category[attribute] + category]
            waiting = _push(block, waiting, first + category, alike, weight)
        return waiting
    words = _filled_words(members)
    while words:
        word, words = lowest_bit(words), words & (words - ONE)
        above[word] = rows_above(block.columns[attribute, word * WORD :], node.threshold)
    for word in range(_WORDS):
        below[word] = ~(above[word] | missing[word])
    waiting = _push(block, waiting, first, below, weight)
    return _push(block, waiting, first + ONE, above, weight)


@subkernel
def rows_above(values: Floats, threshold: float) -> Any:
    """A bit for each of the first 64 values that takes the upper branch."""
    above = ZERO
    for row in range(WORD):
        above |= unsigned(values[row] - threshold >= EPSILON) << row
    return above


@subkernel
def _push(block: _Block, waiting: Any, node: Any, rows: Ints, weight: float) -> Any:
    """Plan a visit by the present members that are among `rows`, if there are any."""
    block.pending[waiting].node, block.pending[waiting].weight = node, weight
    anyone = ZERO
    for word in range(_WORDS):
        visitors = block.pending_rows[waiting, word] = block.sets[_MEMBERS, word] & rows[word]
        anyone |= visitors
    return waiting + unsigned(anyone != ZERO)


@subkernel
def _vote(probabilities: Floats, members: Ints, weight: float, votes: Floats) -> None:
    for label in range(ONE, unsigned(len(probabilities))):
        vote = weight * probabilities[label]
        words = _filled_words(members) if vote else ZERO
        while words:
            word, words = lowest_bit(words), words & (words - ONE)
            voters = members[word]
            for row in range(WORD):
                votes[label, word * WORD + row] += vote if voters & (ONE << row) else 0.0


@subkernel
def _filled_words(rows: Ints) -> Any:
    """Deep in a large tree, most words of a set are empty."""
    words = ZERO
    for word in range(_WORDS):
        words |= unsigned(rows[word] != ZERO) << word
    return words


@subkernel
def _take_shares(votes: Floats, trees: int, shares: Floats) -> None:
    """The first class was not counted: it has what the others leave."""
    for row in range(len(shares)):
        rest = 1.0
        for label in range(1, len(votes)):
            shares[row, label], votes[label, row] = min(votes[label, row] / trees, 1.0), 0.0
            rest -= shares[row, label]
        shares[row, 0] = max(rest, 0.0)


@subkernel
def _load(trees: Trees, block: _Block, rows: Floats, attribute: Any) -> None:
    arity, first = unsigned(trees.arities[attribute]), block.first_category[attribute]
    for word in range(_WORDS):
        block.missing[attribute, word] = ZERO
        for category in range(first, first + arity):
            block.in_category[category, word] = ZERO
    for row in range(unsigned(len(rows))):
        value = block.columns[attribute, row] = rows[row, attribute]
        if np.isnan(value) or (arity and not 0 <= value < arity):
            block.missing[attribute, row >> SIX] |= bit(row)
        elif arity:
            block.in_category[first + unsigned(int(value)), row >> SIX] |= bit(row)
