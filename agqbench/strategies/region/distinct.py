"""Sets of rows of which none nearly repeats another."""

from collections.abc import Sequence

import numpy as np

from agqbench.support.arrays import Bools

MOST_OVERLAP = 0.55
"""The rows that two sets share, as a part of the rows that either has."""


def as_bits(rows: Bools) -> int:
    """Questions about the same rows are the same question, however they are worded."""
    return int.from_bytes(np.packbits(rows).tobytes())


def from_bits(sets: Sequence[int], size: int) -> Bools:
    """A row of `size` for each set."""
    width = (size + 7) // 8
    packed = np.frombuffer(b"".join([bits.to_bytes(width) for bits in sets]), dtype=np.uint8)
    return np.unpackbits(packed.reshape(len(sets), width), axis=1, count=size).view(bool)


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
        for other in reversed(self._sets):  # The newest is the likeliest to be near.
            if (bits & other).bit_count() > MOST_OVERLAP * (bits | other).bit_count():
                return False
        return True
