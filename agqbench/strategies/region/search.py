"""Beam search for the conjunctions whose answers would teach most."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Reals
from agqbench.learners.shares.model import RECALLED_CASES
from agqbench.strategies.region.conditions import NO_BIN, Vocabulary
from agqbench.strategies.region.value import Sketch
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.compiled import kernel

BEAM = 4
_FINALISTS_A_DEPTH = 8
_UNFIT = -1.0


class Candidate(NamedTuple):
    conditions: tuple[int, ...]
    rows: Bools


def fingerprint(rows: Bools) -> bytes:
    """Questions about the same rows are the same question, however they are worded."""
    return np.packbits(rows).tobytes()


class Search:
    def __init__(self, vocabulary: Vocabulary, sketch: Sketch, noise: float, least: int) -> None:
        self._vocabulary, self._gains = vocabulary, sketch.gains
        self._noise, self._least = noise, least
        ones = np.ones_like(sketch.chance)
        self._terms = np.column_stack([sketch.loadings, ones, sketch.chance, sketch.residual])
        self._sums = np.empty((vocabulary.bin_count + 2, self._terms.shape[1]), dtype=np.float32)

    def finalists(self, depth: int, asked: Container[bytes]) -> list[Candidate]:
        """The best few new regions of each length up to `depth`, shortest first."""
        everything = Candidate((), self._vocabulary.rows(()))
        seen, beam = {fingerprint(everything.rows)}, [everything]
        found = [] if fingerprint(everything.rows) in asked else [everything]
        for _ in range(depth):
            scores = np.array([self.narrowed(parent.rows) for parent in beam])
            children, wanted = [], len(found) + _FINALISTS_A_DEPTH
            for at in np.argsort(-scores, axis=None, kind="stable"):
                parent, condition = divmod(int(at), scores.shape[1])
                if scores[parent, condition] == _UNFIT or len(found) == wanted:
                    break
                rows = beam[parent].rows & self._vocabulary.holds(condition)
                if (key := fingerprint(rows)) not in seen:
                    seen.add(key)
                    children.append(Candidate((*beam[parent].conditions, condition), rows))
                    if key not in asked:
                        found.append(children[-1])
            beam = children[:BEAM]
        return found

    def narrowed(self, rows: Bools) -> Floats:
        """The sketched score of `rows` under each further condition."""
        words = self._vocabulary
        scores = np.empty(len(words.spans))
        _score(
            np.flatnonzero(rows), words.codes, words.spans, self._terms, self._gains,
            self._noise, self._least, self._sums, scores,
        )  # fmt: skip
        return scores


@kernel
def _score(
    rows: Ints,
    codes: Ints,
    spans: Ints,
    terms: Reals,
    gains: Reals,
    noise: float,
    least: int,
    sums: Reals,
    scores: Floats,
) -> None:
    """Add up the rows' terms by bin, and accumulate: any span of bins is then one subtraction."""
    width, rank = terms.shape[1], len(gains)
    sums[:] = 0
    for row in rows:
        for code in codes[row]:
            for at in range(width):
                sums[code + 1, at] += terms[row, at]
    for code in range(1, len(sums) - 1):
        for at in range(width):
            sums[code, at] += sums[code - 1, at]
    total = sums[-1]
    for condition in range(len(spans)):
        start, stop, but = spans[condition]
        for at in range(width):
            total[at] = sums[stop, at] - sums[start, at]
        if but != NO_BIN:
            for at in range(width):
                total[at] -= sums[but + 1, at] - sums[but, at]
        size, expected, residual = total[rank], total[rank + 1], total[rank + 2]
        if size < least or size == len(rows):
            scores[condition] = _UNFIT
            continue
        gain = variance = np.float32(0)
        for at in range(rank):
            square = total[at] * total[at]
            gain += gains[at] * square
            variance += square
        recall = max(expected * (size - expected), 0) / RECALLED_CASES + noise * size * size
        scores[condition] = max(gain, 0) / (variance + max(residual, 1e-6) + recall)
