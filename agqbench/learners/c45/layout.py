"""The arrays that the kernels read and write."""

from typing import Any, NamedTuple

import numpy as np

from agqbench.support.arrays import Floats, Ints

Records = Any
"""A structured array, or one element of it. In a kernel its fields are attributes."""

EPSILON = 1e-6
"""Weights, gains and thresholds closer than this are equal, as in J48."""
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

ENTRY = np.dtype([("row", np.uint32), ("label", np.uint32), ("weight", np.float64)])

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
    n_classes: int
    arities: Ints
    """0 for a numeric attribute."""
    bins: Ints
    """Attributes by rows."""
    missing_bin: Ints
    """For each attribute, the bin after its last value."""
    levels: Floats
    """Attributes by bins: the value of each rank."""
    cells: Ints
    """Rows by nominal attributes: where the row counts in the table of categories by classes."""
    first_cell: Ints
    in_mean_gain: Ints
    xlogx: Floats
    """n log2 n for whole n: bootstrap counts never need a logarithm."""


class Workspace(NamedTuple):
    """Scratch space for one tree at a time."""

    usage: Records
    nodes: Records
    counts: Floats
    """Nodes by classes."""
    entries: Records
    spare_entries: Records
    splits: Records
    histogram: Floats
    """Bins by classes, flat; all zero between uses."""
    occupied: Ints
    """A bit for each bin of the histogram; all zero between uses."""
    in_tree: Ints
    """Attributes by words: a bit for each bin that the tree's training rows occupy."""
    known: Floats
    left: Floats


class Trees(NamedTuple):
    arities: Ints
    roots: Ints
    nodes: Records
    probabilities: Floats
    """Nodes by classes."""
