"""Beam search for the conjunctions whose answers would teach most."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Reals
from agqbench.learners.share_model import DRAWS
from agqbench.strategies.region.conditions import NO_BIN, Vocabulary
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.compiled import kernel

_FINALISTS_A_DEPTH = 8


class Candidate(NamedTuple):
    conditions: tuple[int, ...]
    rows: Bools


def fingerprint(rows: Bools) -> bytes:
    return np.packbits(rows).tobytes()


def finalists(
    vocabulary: Vocabulary, terms, gains, noise, depth, least, asked: Container[bytes], width
) -> list[Candidate]:
    everything = Candidate((), vocabulary.rows(()))
    seen = {fingerprint(everything.rows)}
    found = [] if fingerprint(everything.rows) in asked else [everything]
    beam = [everything]
    sums = np.empty((vocabulary.bin_count + 2, terms.shape[1]), dtype=np.float32)
    for _ in range(depth):
        scores = np.empty((len(beam), len(vocabulary.spans)))
        for parent, own in zip(beam, scores, strict=True):
            _score(
                np.flatnonzero(parent.rows),
                vocabulary.codes,
                vocabulary.spans,
                terms,
                gains,
                noise,
                least,
                sums,
                own,
            )
        parents, beam, wanted = beam, [], len(found) + _FINALISTS_A_DEPTH
        for at in np.argsort(-scores, axis=None):
            parent, condition = divmod(int(at), scores.shape[1])
            if scores[parent, condition] < 0 or len(found) == wanted:
                break
            rows = parents[parent].rows & vocabulary.holds(condition)
            if (key := fingerprint(rows)) not in seen:
                seen.add(key)
                beam.append(Candidate((*parents[parent].conditions, condition), rows))
                if key not in asked:
                    found.append(beam[-1])
        beam = beam[:width]
    return found


@kernel
def _score(rows, codes, spans, terms, gains, noise, least, sums, scores) -> None:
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
        size, chances, residual = total[rank], total[rank + 1], total[rank + 2]
        if size < least or size == len(rows):
            scores[condition] = -1
            continue
        gain = variance = np.float32(0)
        for at in range(rank):
            square = total[at] * total[at]
            gain += gains[at] * square
            variance += square
        error = max(residual, 0) + max(chances * (size - chances), 0) / DRAWS + noise * size * size
        scores[condition] = max(gain, 0) / (variance + error)
