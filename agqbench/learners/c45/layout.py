"""The arrays that the kernels read and write."""

from typing import Any, NamedTuple

import numpy as np

from agqbench.learners.c45.bits import TWO, unsigned
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import bundle, subkernel

Records = Any
"""A structured array, or one element of it. In a kernel its fields are attributes."""

Weights = Any
"""An array of integer or of fractional weights."""

EPSILON = 1e-6
"""Weights, gains and thresholds closer than this are equal, as in J48."""
LANES = 4
"""Numeric attributes are counted this many at a time, so that the additions overlap."""
SPAN = 512
"""This many bins are searched at once for those that hold an entry: 64 bytes of bits."""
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

DRAFT_NODE = np.dtype(
    [
        ("attribute", np.int64),
        ("cut", np.uint64),  # The threshold's bin.
        ("parent", np.int64),
        ("first_child", np.int64),
        ("children", np.int64),
        ("lead", np.int64),  # The branch that a walk takes first.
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
        ("spread", np.float64),  # The entropy of the branches' weights. Both are times the weight.
        ("below", np.uint64),  # The bins on either side of a numeric cut.
        ("above", np.uint64),
    ]
)

USAGE = np.dtype(
    [
        ("nodes", np.int64),
        ("counted", np.int64),  # The node whose entries are in `by_bin`.
        ("overflowed", np.bool_),
    ],
    align=True,
)


@bundle
class Training(NamedTuple):
    """Training rows with each value replaced by its bin: its category or its rank."""

    labels: Ints
    n_classes: int | None
    """None for two, which the compiler then knows."""
    arities: Ints
    """0 for a numeric attribute."""
    nominal: Ints
    numeric: Ints
    group_starts: Ints
    """In `numeric`. Group 0 has cells, as the nominal attributes do. The others take the lanes."""
    group_bins: Ints
    """How many bins each group has."""
    group_of: Ints
    is_complete: bool
    """Whether no value is missing."""
    has_missing: Ints
    close_span: Ints
    """How many ranks apart two values can be, and yet too close to cut between."""
    bins: Ints
    """Attributes by rows."""
    missing_bin: Ints
    """For each attribute, the bin after its last value."""
    first_bin: Ints
    """Where the attribute's bins start in `Workspace.by_bin`, or in the lanes."""
    levels: Floats
    """Attributes by bins: the value of each rank."""
    cells: Ints
    """Rows by the attributes that have cells: where the row counts in `Workspace.by_bin`."""
    n_cells: int
    places: Ints
    """Groups in lanes, by (rows by lanes, flat): the attribute's first bin plus the rank."""
    room_for_bins: int
    """For the largest group, and then for the attributes that the last group lacks."""
    in_mean_gain: Ints
    harmless_errors: float
    """No subtree could mend this few errors, so a node with them is not worth splitting."""
    is_twin: Ints
    """Whether a row repeats the one before it, but with a later class. Empty if none does."""
    xlogx: Floats
    """n log2 n for whole n: bootstrap counts never need a logarithm."""


@bundle
class Workspace(NamedTuple):
    """Scratch space for one tree at a time. Weights are integers wherever they can be."""

    usage: Records
    nodes: Records
    counts: Weights
    """Nodes by classes."""
    entries: Records
    spare_entries: Records
    splits: Records
    by_bin: Weights
    """Attributes by bins by classes, flat."""
    by_rank: Weights
    """Lanes by ranks by classes, flat. This and the next are all zero between uses."""
    occupied: Ints
    """Bytes, with a bit for each of the present group's bins that holds an entry."""
    in_tree: Ints
    """For each group, what `occupied` was at the root."""
    listed_bytes: Ints
    listed: Ints
    """The occupied bins in order, and then a number past them all."""
    sides: Floats
    """For whole weights: the node's terms of entropy after a cut, by the weight on its left."""
    known: Weights
    left: Weights


@subkernel
def count_of(n_classes: int | None) -> Any:
    if n_classes is None:
        return TWO
    return unsigned(n_classes)


@bundle
class Trees(NamedTuple):
    arities: Ints
    scales: Floats
    """Thresholds are for values times these."""
    roots: Ints
    nodes: Records
    probabilities: Floats
    """Nodes by classes."""
