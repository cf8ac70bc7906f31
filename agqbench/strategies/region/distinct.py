"""Sets of rows of which none nearly repeats another."""

import numpy as np

from agqbench.support.arrays import Bools

MOST_OVERLAP = 0.6
"""The rows that two sets share, as a part of the rows that either has."""


def as_bits(rows: Bools) -> int:
    """Questions about the same rows are the same question, however they are worded."""
    return int.from_bytes(np.packbits(rows).tobytes())


class Distinct:
    def __init__(self) -> None:
        self._sets: list[int] = []

    def copy(self) -> "Distinct":
        twin = Distinct()
        twin._sets = self._sets.copy()
        return twin

    def __len__(self) -> int:
        return len(self._sets)

    def add(self, bits: int) -> None:
        self._sets.append(bits)

    def allows(self, bits: int) -> bool:
        return all(
            (bits & other).bit_count() <= MOST_OVERLAP * (bits | other).bit_count()
            for other in self._sets
        )
