"""The greedy search for don't-cares (Section 3.2), for many rows at once."""

from typing import NamedTuple, Protocol

import numpy as np

from agqbench.support.arrays import Bools, Floats


class Score(Protocol):
    """The worth of questions, each a row in a linear model's columns and its free attributes."""

    def __call__(self, rows: Floats, free: Bools) -> Floats: ...

    def one_more(self, rows: Floats, free: Bools, to_beat: Floats) -> Floats:
        """Rows by attributes: the worth with that attribute freed as well.

        It is -inf where that is not allowed, and may be where it is below the row's best or its
        `to_beat`.
        """
        ...


class Candidates(NamedTuple):
    free: Bools
    scores: Floats


def generalize(rows: Floats, free: Bools, score: Score, least_gain: float) -> Candidates:
    """Free each row's best attribute for as long as that gains over `least_gain`.

    One condition always stays: without it, every row would give the same question.
    """
    free, scores = free.copy(), score(rows, free)
    active = np.flatnonzero(np.isfinite(scores))
    while len(active := active[(~free[active]).sum(axis=1) > 1]):
        to_beat = scores[active] + least_gain
        wider = score.one_more(rows[active], free[active], to_beat)
        best = wider.argmax(axis=1)
        reached = wider[np.arange(len(active)), best]
        gained = reached > to_beat
        active = active[gained]
        free[active, best[gained]] = True
        scores[active] = reached[gained]
    return Candidates(free, scores)
