"""Prediction for 64 rows at a time: a node splits a set of rows that is one machine word."""

from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.c45.bits import ONE, WORD, ZERO, lowest_bit, unsigned
from agqbench.learners.c45.layout import EPSILON, LEAF, Records, Trees
from agqbench.learners.c45.units import magnified
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import kernel, subkernel

_VISIT = np.dtype([("node", np.uint64), ("rows", np.uint64), ("weight", np.float64)])


class _Block(NamedTuple):
    """Up to 64 rows, by attribute. An attribute is loaded when a tree first tests it."""

    loaded_for: Ints
    columns: Floats
    missing: Ints
    first_category: Ints
    in_category: Ints
    pending: Records


def predict_proba(trees: Trees, values: Floats) -> Floats:
    attributes, ends = len(trees.arities), trees.arities.cumsum()
    block = _Block(
        loaded_for=np.full(attributes, -1),
        columns=np.empty((attributes, WORD)),
        missing=np.empty(attributes, np.uint64),
        first_category=(ends - trees.arities).astype(np.uint64),
        in_category=np.empty(ends[-1] if attributes else 0, np.uint64),
        # The visits that wait are to children of the nodes on one path, at most two to each.
        pending=np.empty(2 * len(trees.nodes) + 1, _VISIT),
    )
    totals = np.zeros((len(values), trees.probabilities.shape[1]))
    values = magnified(values, trees.scales)
    _add_votes(trees, np.require(values, np.float64, ["C", "W"]), block, totals)
    return totals


@kernel
def _add_votes(trees: Trees, values: Floats, block: _Block, totals: Floats) -> None:
    for start in range(0, len(values), 64):
        rows, votes = values[start : start + 64], totals[start : start + 64]
        everyone = ~ZERO >> unsigned(64 - len(rows))
        for root in trees.roots:
            waiting = _push(block, ZERO, root, everyone, 1.0)
            while waiting:
                waiting -= ONE
                visit = block.pending[waiting]
                index, members, weight = visit.node, visit.rows, visit.weight
                node = trees.nodes[index]
                if node.attribute == LEAF:
                    _vote(trees.probabilities[index], members, weight, votes)
                    continue
                attribute = unsigned(node.attribute)
                if block.loaded_for[attribute] != start:
                    _load(trees, block, rows, attribute)
                    block.loaded_for[attribute] = start
                waiting = _split(trees, block, waiting, node, members, weight)
        _normalize(votes, len(trees.roots))


@subkernel
def _split(
    trees: Trees, block: _Block, waiting: Any, node: Records, members: Any, weight: float
) -> Any:
    attribute, first = unsigned(node.attribute), unsigned(node.first_child)
    arity, column = trees.arities[attribute], block.columns[attribute]
    missing = members & block.missing[attribute]
    if missing:
        for child in range(first, first + unsigned(max(arity, 2))):
            share = trees.nodes[child].weight / node.weight
            waiting = _push(block, waiting, child, missing if share else ZERO, weight * share)
        members ^= missing
    if arity:
        while members:
            category = unsigned(int(column[lowest_bit(members)]))
            alike = members & block.in_category[block.first_category[attribute] + category]
            waiting = _push(block, waiting, first + category, alike, weight)
            members ^= alike
        return waiting
    above = ZERO
    for row in range(WORD):
        above |= unsigned(is_above(column[row], node.threshold)) << row
    waiting = _push(block, waiting, first, members & ~above, weight)
    return _push(block, waiting, first + ONE, members & above, weight)


@subkernel
def is_above(value: float, threshold: float) -> bool:
    return value - threshold >= EPSILON


@subkernel
def _push(block: _Block, waiting: Any, node: Any, members: Any, weight: float) -> Any:
    visit = block.pending[waiting]
    visit.node, visit.rows, visit.weight = node, members, weight
    return waiting + unsigned(members != ZERO)


@subkernel
def _vote(probabilities: Floats, members: Any, weight: float, votes: Floats) -> None:
    for label in range(ONE, unsigned(len(probabilities))):
        vote = weight * probabilities[label]
        voters = members if vote else ZERO
        while voters:
            votes[lowest_bit(voters), label] += vote
            voters &= voters - ONE


@subkernel
def _normalize(votes: Floats, trees: int) -> None:
    """The first class was not counted: it has what the others leave."""
    for row in range(len(votes)):
        rest = 1.0
        for label in range(1, votes.shape[1]):
            votes[row, label] = min(votes[row, label] / trees, 1.0)
            rest -= votes[row, label]
        votes[row, 0] = max(rest, 0.0)


@subkernel
def _load(trees: Trees, block: _Block, rows: Floats, attribute: Any) -> None:
    arity, first = unsigned(trees.arities[attribute]), block.first_category[attribute]
    for category in range(first, first + arity):
        block.in_category[category] = ZERO
    missing = ZERO
    for row in range(unsigned(len(rows))):
        value = block.columns[attribute, row] = rows[row, attribute]
        if np.isnan(value) or (arity and not 0 <= value < arity):
            missing |= ONE << row
        elif arity:
            block.in_category[first + unsigned(int(value))] |= ONE << row
    block.missing[attribute] = missing
