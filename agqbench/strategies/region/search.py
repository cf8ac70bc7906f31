"""Beam search for the conjunctions whose answers would teach most."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Reals
from agqbench.learners.shares.expert import MARGIN
from agqbench.learners.shares.lines import RECALLED_CASES
from agqbench.strategies.region.conditions import NO_BIN, Vocabulary
from agqbench.strategies.region.distinct import Distinct, as_bits, from_bits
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
    bits: int
    """Its rows in the sample."""


class Groups:
    """The sample's rows that meet each condition, as bits, found when first needed."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.everything = Candidate((), as_bits(vocabulary.rows(())))
        self._bits: dict[int, int] = {}

    def passing(self, condition: int) -> int:
        if condition not in self._bits:
            self._bits[condition] = as_bits(self.vocabulary.holds(condition))
        return self._bits[condition]

    def rows(self, candidates: Sequence[Candidate]) -> Bools:
        return from_bits([each.bits for each in candidates], len(self.vocabulary.codes))


class Search:
    def __init__(self, groups: Groups, sketch: Sketch, least: int) -> None:
        self._groups, self._sketch, self._least = groups, sketch, least
        ones = np.ones_like(sketch.chance)
        self._terms = np.column_stack([sketch.loadings, ones, sketch.chance, sketch.residual])

    def finalists(self, depth: int, asked: Distinct) -> list[Candidate]:
        """The best few new groups of each length up to `depth`, shortest first."""
        everything = self._groups.everything
        seen, beam = {everything.bits}, [everything]
        found = [everything] if asked.allows(everything.bits) else []
        for left in reversed(range(depth)):
            # Near copies of the best would fill the beam, and all lead to the same place.
            children: list[Candidate] = []
            unlike, finalists, width = Distinct(), 0, BEAM if left else 0
            for parent, condition in self._best_children(beam):
                if finalists >= _FINALISTS_A_DEPTH and len(children) >= width:
                    break
                if (bits := parent.bits & self._groups.passing(condition)) in seen:
                    continue
                seen.add(bits)
                if len(children) < width and unlike.allows(bits):
                    unlike.add(bits)
                    children.append(Candidate((*parent.conditions, condition), bits))
                if finalists < _FINALISTS_A_DEPTH and asked.allows(bits):
                    finalists += 1
                    found.append(Candidate((*parent.conditions, condition), bits))
            beam = children
        return found

    def _best_children(self, beam: list[Candidate]) -> Iterator[tuple[Candidate, int]]:
        """A parent and one more condition, best first."""
        scores = self.narrowed(self._groups.rows(beam)).ravel()
        best = np.flatnonzero(scores != _UNFIT)
        if len(best) > _MOST_CHILDREN:
            best = best[scores[best] >= np.partition(scores, -_MOST_CHILDREN)[-_MOST_CHILDREN]]
        for at in best[np.argsort(-scores[best], kind="stable")][:_MOST_CHILDREN].tolist():
            parent, condition = divmod(at, len(self._groups.vocabulary.spans))
            yield beam[parent], condition

    def narrowed(self, groups: Bools) -> Floats:
        """The sketched score of each group of rows under each further condition."""
        words, sketch = self._groups.vocabulary, self._sketch
        scores = np.empty((len(groups), len(words.spans)))
        sums = np.empty((words.bin_count + 2, self._terms.shape[1]), dtype=np.float32)
        for rows, own in zip(groups, scores, strict=True):
            _score(
                rows.nonzero()[0], words.codes, words.spans, self._terms, sketch.gains,
                sketch.shift, sketch.noise, MARGIN, self._least, sums, own,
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
