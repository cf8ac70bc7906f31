"""What freeing one more attribute does to a forest's prediction, without predicting afresh.

A candidate changes only the trees whose path tests it, and freeing an attribute changes only the
trees that test it. So one walk down a tree serves every candidate, and few trees are walked again.
"""

from typing import NamedTuple

import numpy as np

from agqbench.learners.c45.bits import signed
from agqbench.learners.c45.layout import LEAF, Records, Trees
from agqbench.learners.c45.predicting import is_above
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import kernel, subkernel


class _State(NamedTuple):
    cases: Floats
    samples: Floats
    label: int
    votes: Floats
    """For each case, summed over the trees."""
    shifts: Floats
    """Attributes by cases: what the attribute's sampled value would add to the votes."""
    last_walk: Ints


class ForestProbe:
    def __init__(self, trees: Trees, cases: Floats, samples: Floats, label: int) -> None:
        self._trees = trees
        count, attributes = cases.shape
        self._state = _State(
            cases.copy(),
            samples,
            label,
            np.zeros(count),
            np.zeros((attributes, count)),
            np.empty(attributes, np.int64),
        )
        _tally(trees, self._state, LEAF, 1.0)

    def probabilities(self) -> Floats:
        return (self._state.votes + self._state.shifts) / len(self._trees.roots)

    def free(self, attribute: int) -> None:
        _tally(self._trees, self._state, attribute, -1.0)
        self._state.cases[:, attribute] = self._state.samples[:, attribute]
        _tally(self._trees, self._state, attribute, 1.0)


@kernel
def _tally(trees: Trees, state: _State, tested: int, sign: float) -> None:
    """Add or take out the trees that have a node on `tested`. Every tree has a LEAF."""
    walk = 0
    for attribute in range(len(state.last_walk)):
        state.last_walk[attribute] = -1
    for tree in range(len(trees.roots)):
        end = trees.roots[tree + 1] if tree + 1 < len(trees.roots) else len(trees.nodes)
        for index in range(trees.roots[tree], end):
            if trees.nodes[index].attribute == tested:
                for case in range(len(state.cases)):
                    walk += 1
                    _tally_case(trees, state, trees.roots[tree], case, sign, walk)
                break


@subkernel
def _tally_case(trees: Trees, state: _State, root: int, case: int, sign: float, walk: int) -> None:
    own, sampled = state.cases[case], state.samples[case]
    vote = _vote(trees, root, own, LEAF, 0.0, state.label)
    state.votes[case] += sign * vote
    node = trees.nodes[root]
    while node.attribute != LEAF:
        attribute = signed(node.attribute)
        child = _child(trees, node, own[attribute])
        other = _child(trees, node, sampled[attribute])
        # Only the first node where the paths part matters for an attribute.
        if other != child and state.last_walk[attribute] != walk:
            state.last_walk[attribute] = walk
            other_vote = _vote(trees, other, own, attribute, sampled[attribute], state.label)
            state.shifts[attribute, case] += sign * (other_vote - vote)
        node = trees.nodes[child]


@subkernel
def _vote(trees: Trees, index: int, row: Floats, swapped: int, value: float, label: int) -> float:
    while trees.nodes[index].attribute != LEAF:
        node = trees.nodes[index]
        index = _child(trees, node, value if node.attribute == swapped else row[node.attribute])
    return trees.probabilities[index, label]


@subkernel
def _child(trees: Trees, node: Records, value: float) -> int:
    branch = int(value) if trees.arities[node.attribute] else int(is_above(value, node.threshold))
    return node.first_child + branch
