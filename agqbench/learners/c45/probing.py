"""What freeing one more attribute does to a forest's prediction, without predicting afresh.

One walk down a tree serves every candidate, as only the attributes on its path can change it. When
an attribute is freed, only the walks that its sampled value diverts are made again.
"""

from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.c45.bits import ZERO, bit, signed, unsigned
from agqbench.learners.c45.layout import LEAF, Records, Trees
from agqbench.learners.c45.predicting import is_above
from agqbench.learners.c45.units import magnified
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
    diverted_by: Ints
    """Trees by cases: a bit for each attribute, modulo 64, that would divert one of the walks."""
    path: Ints


class ForestProbe:
    def __init__(self, trees: Trees, cases: Floats, samples: Floats, label: int) -> None:
        self._trees = trees
        count, attributes = cases.shape
        self.unused = (
            np.bincount(trees.nodes["attribute"] - LEAF, minlength=attributes + 1)[1:] == 0
        )
        self._state = _State(
            magnified(cases, trees.scales).copy(),
            magnified(samples, trees.scales),
            label,
            np.zeros(count),
            np.zeros((attributes, count)),
            np.full((len(trees.roots), count), ~ZERO),
            np.empty(attributes, np.uint64),
        )
        _tally(trees, self._state, 0, 1.0)

    def probabilities(self, candidates: Ints, p_u: Floats, theta: float) -> tuple[Ints, Floats]:
        votes = self._state.votes + self._state.shifts[candidates]
        return candidates, votes / len(self._trees.roots)

    def free(self, attribute: int) -> None:
        _tally(self._trees, self._state, attribute, -1.0)
        self._state.cases[:, attribute] = self._state.samples[:, attribute]
        _tally(self._trees, self._state, attribute, 1.0)


@kernel
def _tally(trees: Trees, state: _State, attribute: int, sign: float) -> None:
    """Add or take out the walks that `attribute` diverts."""
    for tree in range(unsigned(len(trees.roots))):
        for case in range(unsigned(len(state.cases))):
            if state.diverted_by[tree, case] & bit(unsigned(attribute)):
                diverted_by = _tally_case(trees, state, unsigned(trees.roots[tree]), case, sign)
                if sign > 0:
                    state.diverted_by[tree, case] = diverted_by


@subkernel
def _tally_case(trees: Trees, state: _State, root: Any, case: Any, sign: float) -> Any:
    own, sampled = state.cases[case], state.samples[case]
    vote, on_path = _walk(trees, state, root, case, signed(LEAF))
    state.votes[case] += sign * vote
    diverted_by, forks, node = on_path, 0, trees.nodes[root]
    while on_path and node.attribute != LEAF:
        attribute = unsigned(node.attribute)
        child, other = _child(trees, node, own[attribute]), _child(trees, node, sampled[attribute])
        # Only the first node where the paths part matters for an attribute.
        if other != child and not _is_among(attribute, state.path, forks):
            state.path[forks] = attribute
            forks += 1
            other_vote, beyond = _walk(trees, state, other, case, signed(attribute))
            state.shifts[attribute, case] += sign * (other_vote - vote)
            diverted_by |= beyond
        node = trees.nodes[child]
    return diverted_by


@subkernel
def _walk(trees: Trees, state: _State, index: Any, case: Any, swapped: int) -> tuple[float, Any]:
    """The vote with the attribute `swapped` sampled, and the attributes that would divert it."""
    diverted_by = ZERO
    while trees.nodes[index].attribute != LEAF:
        node = trees.nodes[index]
        attribute = unsigned(node.attribute)
        child = _child(trees, node, state.cases[case, attribute])
        other = _child(trees, node, state.samples[case, attribute])
        diverted_by |= bit(attribute) * unsigned(child != other)
        index = other if node.attribute == swapped else child
    return trees.probabilities[index, unsigned(state.label)], diverted_by


@subkernel
def _child(trees: Trees, node: Records, value: float) -> Any:
    is_nominal = trees.arities[unsigned(node.attribute)]
    branch = int(value) if is_nominal else int(is_above(value, node.threshold))
    return unsigned(node.first_child + branch)


@subkernel
def _is_among(attribute: Any, attributes: Ints, count: int) -> bool:
    found = False
    for at in range(count):
        found |= attributes[at] == attribute
    return found
