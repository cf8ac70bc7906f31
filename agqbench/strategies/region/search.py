"""Beam search for the conjunctions whose answers would teach most."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Reals
from agqbench.learners.shares.expert import MARGIN
from agqbench.learners.shares.lines import RECALLED_CASES
from agqbench.strategies.region.conditions import NO_BIN, Vocabulary
from agqbench.strategies.region.distinct import Distinct, as_bits
from agqbench.strategies.region.value import Sketch
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.compiled import kernel

BEAM = 5
_MOST_CHILDREN = 200
_FINALISTS_A_DEPTH = 8
MOST_KEPT = 0.95
"""A condition that keeps more of the rows only makes the question longer."""
_UNFIT = -1.0


class Candidate(NamedTuple):
    conditions: tuple[int, ...]
    rows: Bools


class Search:
    def __init__(self, vocabulary: Vocabulary, sketch: Sketch, least: int) -> None:
        self._vocabulary, self._sketch, self._least = vocabulary, sketch, least
        ones = np.ones_like(sketch.chance)
        self._terms = np.column_stack([sketch.loadings, ones, sketch.chance, sketch.residual])
        self._sums = np.empty((vocabulary.bin_count + 2, self._terms.shape[1]), dtype=np.float32)

    def finalists(self, depth: int, asked: Distinct) -> list[Candidate]:
        """The best few new groups of each length up to `depth`, shortest first."""
        everything = Candidate((), self._vocabulary.rows(()))
        seen, beam = {as_bits(everything.rows)}, [everything]
        found = [everything] if asked.allows(as_bits(everything.rows)) else []
        for _ in range(depth):
            # Near copies of the best would fill the beam, and all lead to the same place.
            children: list[Candidate] = []
            unlike, finalists = Distinct(), 0
            for child in self._best_children(beam):
                if finalists >= _FINALISTS_A_DEPTH and len(children) >= BEAM:
                    break
                if (bits := as_bits(child.rows)) in seen:
                    continue
                seen.add(bits)
                if len(children) < BEAM and unlike.allows(bits):
                    unlike.add(bits)
                    children.append(child)
                if finalists < _FINALISTS_A_DEPTH and asked.allows(bits):
                    finalists += 1
                    found.append(child)
            beam = children
        return found

    def _best_children(self, beam: list[Candidate]) -> Iterator[Candidate]:
        """Each with one more condition, best first."""
        scores = np.array([self.narrowed(parent.rows) for parent in beam])
        for at in np.argsort(-scores, axis=None, kind="stable")[:_MOST_CHILDREN]:
            parent, condition = divmod(int(at), scores.shape[1])
            if scores[parent, condition] == _UNFIT:
                return
            rows = beam[parent].rows & self._vocabulary.holds(condition)
            yield Candidate((*beam[parent].conditions, condition), rows)

    def narrowed(self, rows: Bools) -> Floats:
        """The sketched score of `rows` under each further condition."""
        words, sketch = self._vocabulary, self._sketch
        scores = np.empty(len(words.spans))
        _score(
            np.flatnonzero(rows), words.codes, words.spans, self._terms, sketch.gains,
            sketch.shift, sketch.noise, MARGIN, self._least, self._sums, scores,
        )  # fmt: skip
        return scores


@kernel
def _score(
    rows: Ints,
    codes: Ints,
    spans: Ints,
    terms: Reals,
    gains: Reals,
    shift: Reals,
    noise: float,
    margin: float,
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
        if size < least or size > MOST_KEPT * len(rows):
            scores[condition] = _UNFIT
            continue
        share = min(max(expected / size, 0), 1)
        # How many of the group's rows one unit of log-odds stands for.
        unit = np.float32(size / (1 / (share + margin) + 1 / (1 - share + margin)))
        gain = variance = np.float32(0)
        for at in range(rank):
            loading = total[at] + unit * shift[at]
            gain += gains[at] * loading * loading
            variance += loading * loading
        error = size * size * share * (1 - share) / RECALLED_CASES + noise * unit * unit
        scores[condition] = max(gain, 0) / (variance + max(residual, 1e-6) + error)
