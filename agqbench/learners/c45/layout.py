"""The arrays that the kernels read and write."""

from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.c45.bits import TWO, unsigned
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import subkernel

Records = Any
"""A structured array, or one element of it. In a kernel its fields are attributes."""

Weights = Any
"""An array of integer or of fractional weights."""

EPSILON = 1e-6
"""Weights, gains and thresholds closer than this are equal, as in J48."""
LANES = 4
"""Numeric attributes are counted this many at a time, so that the additions overlap."""
LEAF = -1
NONE = -1

NODE = np.dtype(
    [
        ("attribute", np.int32),  # LEAF, or the attribute tested.
        ("first_child", np.int32),  # Children are adjacent: one a category, or <= then >.
        ("threshold", np.float64),
        ("weight", np.float64),
    ]
)

ENTRY = {
    weight: np.dtype([("row", np.uint32), ("label", np.uint32), ("weight", weight)])
    for weight in (np.int32, np.float64)
}
CUT = {
    weight: np.dtype(
        [("entropy", np.float64), ("left", weight), ("below", np.uint32), ("above", np.uint32)],
        align=True,
    )
    for weight in (np.int32, np.float64)
}

DRAFT_NODE = np.dtype(
    [
        ("attribute", np.int64),
        ("cut", np.uint64),  # The threshold's bin.
        ("parent", np.int64),
        ("first_child", np.int64),
        ("children", np.int64),
        ("visited", np.int64),  # Children that the current walk has been to.
        ("start", np.uint64),  # Its entries are start:end, those without the tested value last.
        ("missing", np.uint64),
        ("end", np.uint64),
        ("free", np.uint64),  # Entries from here on are unused.
        ("share", np.float64),  # Of the parent's entries that have the tested value.
        ("weight", np.float64),
        ("leaf_errors", np.float64),
        ("errors", np.float64),  # Training errors of its subtree as grown.
        ("cost", np.float64),  # Pessimistic errors of its subtree as pruned.
        ("is_new", np.bool_),
    ],
    align=True,
)

SPLIT = np.dtype(
    [
        ("gain", np.float64),  # Negative if the attribute has no valid split.
        ("ratio", np.float64),
        ("below", np.uint64),  # The bins on either side of a numeric cut.
        ("above", np.uint64),
    ]
)

USAGE = np.dtype([("nodes", np.int64), ("overflowed", np.bool_)], align=True)


class Training(NamedTuple):
    """Training rows with each value replaced by its bin: its category or its rank."""

    labels: Ints
    n_classes: int | None
    """None for two, which the compiler then knows."""
    arities: Ints
    """0 for a numeric attribute."""
    numeric: Ints
    nominal: Ints
    is_complete: bool
    """Whether no value is missing."""
    has_missing: Ints
    has_close_levels: Ints
    """Whether any two values are too close to cut between."""
    bins: Ints
    """Attributes by rows."""
    ranks: Ints
    """The bins of the numeric attributes again: groups by rows by lanes."""
    missing_bin: Ints
    """For each attribute, the bin after its last value."""
    levels: Floats
    """Attributes by bins: the value of each rank."""
    cells: Ints
    """Rows by nominal attributes: where the row counts in the workspace's `by_category`."""
    first_cell: Ints
    in_mean_gain: Ints
    harmless_errors: float
    """No subtree could mend this few errors, so a node with them is not worth splitting."""
    xlogx: Floats
    """n log2 n for whole n: bootstrap counts never need a logarithm."""


class Workspace(NamedTuple):
    """Scratch space for one tree at a time. Weights are integers wherever they can be."""

    usage: Records
    nodes: Records
    counts: Weights
    """Nodes by classes."""
    entries: Records
    spare_entries: Records
    splits: Records
    cuts: Records
    by_category: Weights
    """Categories by classes, flat. This and the next two are all zero between uses."""
    by_rank: Weights
    """For each lane, ranks by classes, flat."""
    occupied: Ints
    """For each lane, a bit for each rank that has been counted."""
    in_tree: Ints
    """Attributes by words: a bit for each bin that the tree's training rows occupy."""
    known: Weights
    left: Weights


@subkernel
def count_of(n_classes: int | None) -> Any:
    if n_classes is None:
        return TWO
    return unsigned(n_classes)


class Trees(NamedTuple):
    arities: Ints
    scales: Floats
    """Thresholds are for values times these."""
    roots: Ints
    nodes: Records
    probabilities: Floats
    """Nodes by classes."""
