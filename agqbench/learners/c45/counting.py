"""A node's entries counted by value and class, in one of two ways.

Attributes with few bins share one histogram, which a child can inherit. The others would fill the
cache with zeros, so they take turns in a few lanes, and flag the ranks that they touch.
"""

from typing import Any

from agqbench.learners.c45.bits import BYTE, ONE, TWO, ZERO, unsigned
from agqbench.learners.c45.entropy import is_whole
from agqbench.learners.c45.layout import LANES, Records, Training, Workspace, count_of
from agqbench.support.compiled import subkernel


@subkernel
def count_bins(data: Training, work: Workspace, index: int) -> None:
    """Fill `work.by_bin`.

    Most splits take a few entries from many. So the larger child is visited first, and takes its
    siblings' entries out of the parent's counts. Only whole weights subtract exactly.
    """
    node, usage = work.nodes[index], work.usage[0]
    start, count, own, sign = node.start, node.end - node.start, ZERO, 1
    if node.parent == usage.counted and is_whole(work.entries[0].weight):
        parent = work.nodes[node.parent]
        if parent.end - parent.start < TWO * count:
            start, count, own, sign = parent.start, parent.end - parent.start - count, count, -1
    if sign > 0:
        for cell in range(len(work.by_bin)):
            work.by_bin[cell] = 0
    for at in range(start, start + count):
        entry = work.entries[at + own * unsigned(at >= node.start)]
        row, added = entry.row, sign * entry.weight
        for column in range(unsigned(data.cells.shape[1])):
            work.by_bin[data.cells[row, column]] += added
    usage.counted = index


@subkernel
def count_lanes(data: Training, work: Workspace, group: Any, node: Records) -> None:
    """Fill `work.by_rank` and `work.occupied` with a group of attributes."""
    places, n_classes = data.places[group - ONE], count_of(data.n_classes)
    for at in range(node.start, node.end):
        row, label, weight = work.entries[at].row, work.entries[at].label, work.entries[at].weight
        for lane in range(unsigned(LANES)):
            place = unsigned(places[row * unsigned(LANES) + lane])
            work.by_rank[place * n_classes + label] += weight
            work.occupied[place // BYTE] |= ONE << (place % BYTE)


@subkernel
def empty_lanes(data: Training, work: Workspace, length: Any) -> None:
    """Zero the counts of the `length` bins that are listed."""
    n_classes = count_of(data.n_classes)
    for at in range(length):
        cell = work.listed[at] * n_classes
        work.by_rank[cell] = work.by_rank[cell + ONE] = 0
        for label in range(TWO, n_classes):
            work.by_rank[cell + label] = 0
