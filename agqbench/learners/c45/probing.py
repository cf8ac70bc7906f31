"""What freeing one more attribute does to a forest's prediction, without predicting afresh.

One walk down a tree serves every candidate, as only the attributes on its path can change it. When
an attribute is freed, only the walks that its sampled value diverts are made again. Cases walk 64
at a time, as the bits of a word.
"""

from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.c45.bits import ONE, WORD, ZERO, lowest_bit, signed, unsigned
from agqbench.learners.c45.layout import LEAF, NONE, Records, Trees
from agqbench.learners.c45.predicting import rows_above
from agqbench.learners.c45.units import magnified
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import bundle, kernel, subkernel

_WALK = np.dtype([("node", np.uint64), ("cases", np.uint64), ("swapped", np.int64)])


@bundle
class _State(NamedTuple):
    """The arrays of numbers are words by attributes by the 64 cases of a word."""

    cases: Floats
    samples: Floats
    label: int
    votes: Floats
    """Words by cases, summed over the trees."""
    shifts: Floats
    """What the attribute's sampled value would add to the votes."""
    diverted: Ints
    """Words by trees by attributes modulo 64: the cases for which it would divert a walk."""
    walks: Records
    """Those that wait. In each, the attribute `swapped` is sampled, unless that is NONE."""
    own_votes: Floats
    """The present tree's, with nothing swapped."""
    forked: Ints
    """For each attribute, the cases whose walk it has diverted in the present tree."""


class ForestProbe:
    def __init__(self, trees: Trees, cases: Floats, samples: Floats, label: int) -> None:
        self._trees = trees
        self._count, attributes = cases.shape
        words = -(-self._count // 64)
        self.unused = (
            np.bincount(trees.nodes["attribute"] - LEAF, minlength=attributes + 1)[1:] == 0
        )
        diverted = np.full((words, len(trees.roots), WORD), ~ZERO)
        diverted[-1] >>= unsigned(64 * words - self._count)
        self._state = _State(
            _in_words(magnified(cases, trees.scales), words),
            _in_words(magnified(samples, trees.scales), words),
            label,
            np.zeros((words, WORD)),
            np.zeros((words, attributes, WORD)),
            diverted,
            np.empty((attributes + 1) * 64 + 1, _WALK),  # A case is in one walk an attribute.
            np.zeros(WORD),
            np.zeros(attributes, np.uint64),
        )
        _free(trees, self._state, NONE)

    def probabilities(self, candidates: Ints, p_u: Floats, theta: float) -> tuple[Ints, Floats]:
        votes = self._state.votes + self._state.shifts.swapaxes(0, 1)[candidates]
        by_case = votes.reshape(len(candidates), -1)[:, : self._count]
        return candidates, by_case / len(self._trees.roots)

    def free(self, attribute: int) -> None:
        _free(self._trees, self._state, attribute)


def _in_words(rows: Floats, words: int) -> Floats:
    padded = np.zeros((words * 64, rows.shape[1]))
    padded[: len(rows)] = rows
    return padded.reshape(words, 64, -1).swapaxes(1, 2).copy()


@kernel
def _free(trees: Trees, state: _State, attribute: int) -> None:
    """Take out the walks that `attribute` diverts, and add them anew. With NONE, add all."""
    slot = unsigned(attribute) % WORD
    for word in range(unsigned(len(state.votes))):
        for sign in range(1 if attribute == NONE else -1, 2, 2):
            for tree in range(unsigned(len(trees.roots))):
                diverted = state.diverted[word, tree]
                cases = diverted[slot]
                if not cases:
                    continue
                if sign > 0:
                    for other in range(WORD):
                        diverted[other] &= ~cases
                _tally(trees, state, word, tree, cases, sign)
            if sign < 0:
                for case in range(WORD):
                    state.cases[word, attribute, case] = state.samples[word, attribute, case]


@subkernel
def _tally(trees: Trees, state: _State, word: Any, tree: Any, cases: Any, sign: int) -> None:
    """The cases' own walks go first, from the front of `walks`. Their forks wait at its back."""
    end = unsigned(len(state.walks))
    front, back = _plan(state, ZERO, unsigned(trees.roots[tree]), cases, signed(NONE)), end
    while front or back < end:
        if front:
            front -= ONE
            at = front
        else:
            at, back = back, back + ONE
            state.forked[state.walks[at].swapped] = ZERO
        index, members, swapped = (
            state.walks[at].node,
            state.walks[at].cases,
            state.walks[at].swapped,
        )
        node = trees.nodes[index]
        if node.attribute == LEAF:
            vote = trees.probabilities[index, unsigned(state.label)]
            _arrive(state, word, members, swapped, vote, sign)
            continue
        attribute = unsigned(node.attribute)
        own, sampled = state.cases[word, attribute], state.samples[word, attribute]
        parting = members & _parting(trees, node, own, sampled)
        state.diverted[word, tree, attribute % WORD] |= parting
        column = sampled if node.attribute == swapped else own
        while members:
            child, alike = _branch(trees, node, column, members)
            front, members = _plan(state, front, child, alike, swapped), members ^ alike
        if swapped == NONE:
            # Only the first node where the paths part matters for an attribute.
            parting &= ~state.forked[attribute]
            state.forked[attribute] |= parting
            while parting:
                child, alike = _branch(trees, node, sampled, parting)
                back -= ONE
                _plan(state, back, child, alike, signed(attribute))
                parting ^= alike
    for case in range(WORD):
        state.votes[word, case] += sign * state.own_votes[case] if cases & (ONE << case) else 0.0


@subkernel
def _plan(state: _State, at: Any, node: Any, cases: Any, swapped: int) -> Any:
    walk = state.walks[at]
    walk.node, walk.cases, walk.swapped = node, cases, swapped
    return at + ONE


@subkernel
def _arrive(state: _State, word: Any, cases: Any, swapped: int, vote: float, sign: int) -> None:
    own = state.own_votes
    if swapped == NONE:
        for case in range(WORD):
            own[case] = vote if cases & (ONE << case) else own[case]
    else:
        shifts = state.shifts[word, unsigned(swapped)]
        for case in range(WORD):
            shifts[case] += sign * (vote - own[case]) if cases & (ONE << case) else 0.0


@subkernel
def _parting(trees: Trees, node: Records, own: Floats, sampled: Floats) -> Any:
    """The cases whose two values take different branches."""
    if not trees.arities[unsigned(node.attribute)]:
        return rows_above(own, node.threshold) ^ rows_above(sampled, node.threshold)
    parting = ZERO
    for case in range(WORD):
        parting |= unsigned(own[case] != sampled[case]) << case
    return parting


@subkernel
def _branch(trees: Trees, node: Records, column: Floats, cases: Any) -> tuple[Any, Any]:
    """A child that some of the cases go to, and those cases."""
    first = unsigned(node.first_child)
    if not trees.arities[unsigned(node.attribute)]:
        above = cases & rows_above(column, node.threshold)
        return (first + ONE, above) if above else (first, cases)
    category, alike = column[lowest_bit(cases)], ZERO
    for case in range(WORD):
        alike |= unsigned(column[case] == category) << case
    return first + unsigned(int(category)), cases & alike
