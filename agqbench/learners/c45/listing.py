"""The bins that hold a node's entries, listed in order, for a group of numeric attributes.

A loop over the set bits of each word would end in a jump that is hard to predict. So each byte's
positions come from a table: first those of the bytes that are not zero, then those of their bits.
"""

from typing import Any

import numpy as np

from agqbench.learners.c45.bits import (
    BYTE,
    ONE,
    TWO,
    WORD,
    ZERO,
    copy_eight,
    filled_pairs,
    set_flags,
    unsigned,
)
from agqbench.learners.c45.counting import count_lanes
from agqbench.learners.c45.entropy import is_whole
from agqbench.learners.c45.layout import Records, Training, Workspace
from agqbench.support.arrays import Ints
from agqbench.support.compiled import subkernel

_PAST_ALL = 2**32 - 1
_BITS = np.unpackbits(np.arange(256, dtype=np.uint8)[:, np.newaxis], axis=1, bitorder="little")
_COUNTS = _BITS.sum(axis=1)
_POSITIONS = np.argsort(1 - _BITS, kind="stable").astype(np.uint32).ravel()


@subkernel
def list_bins(data: Training, work: Workspace, group: Any, node: Records, is_root: bool) -> Any:
    """Fill `work.listed`, and return its length."""
    size = (data.group_bins[group] + BYTE - ONE) // BYTE
    if group:
        count_lanes(data, work, group, node)
    elif is_whole(work.entries[0].weight):
        for byte in range(size):
            work.occupied[byte] = filled_pairs(work.by_bin, byte * BYTE * TWO)
    if is_root:
        for byte in range(size):
            work.in_tree[group, byte] = work.occupied[byte]
    count, length = ZERO, ZERO
    for span in range((size + WORD - ONE) // WORD):
        flags = set_flags(work.occupied, span * WORD)
        if flags:
            for part in range(BYTE):
                eight = (flags >> (part * BYTE)) & unsigned(255)
                count = _append(work.listed_bytes, count, span * WORD + part * BYTE, eight)
    for at in range(count):
        byte = work.listed_bytes[at]
        length = _append(work.listed, length, byte * BYTE, work.occupied[byte])
        work.occupied[byte] = 0
    work.listed[length] = _PAST_ALL
    return length


@subkernel
def _append(listed: Ints, length: Any, first: Any, byte: Any) -> Any:
    """Add the positions of a byte's set bits, counted from `first`, and return the new length."""
    copy_eight(listed, length, _POSITIONS, byte * BYTE, first)
    return length + _COUNTS[byte]
