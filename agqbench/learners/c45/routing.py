"""Entries handed from a node to its children, during a depth-first walk."""

from typing import Any

from agqbench.learners.c45.bits import ONE, ZERO, unsigned
from agqbench.learners.c45.layout import NONE, Records, Training, Workspace
from agqbench.support.arrays import Floats
from agqbench.support.compiled import subkernel


@subkernel
def count_classes(work: Workspace, node: Records, counts: Floats) -> tuple[float, float, bool]:
    """Fill `counts`; return their sum, the errors of a leaf, and whether all weights are whole."""
    for label in range(len(counts)):
        counts[label] = 0.0
    is_whole = True
    for at in range(node.start, node.end):
        entry = work.entries[at]
        counts[entry.label] += entry.weight
        is_whole &= entry.weight == int(entry.weight)
    weight = most = 0.0
    for label in range(len(counts)):
        weight += counts[label]
        most = max(most, counts[label])
    return weight, weight - most, is_whole


@subkernel
def distribute(data: Training, work: Workspace, index: int) -> None:
    """Sort the node's entries by branch, and give each child its range and share."""
    node = work.nodes[index]
    bins, missing_bin = data.bins[node.attribute], data.missing_bin[node.attribute]
    is_nominal = data.arities[node.attribute] > 0
    children = work.nodes[node.first_child : node.first_child + node.children]
    for branch in range(len(children)):
        children[branch].end, children[branch].share = ZERO, 0.0
    for at in range(node.start, node.end):
        entry = work.entries[at]
        work.spare_entries[at - node.start] = entry
        if bins[entry.row] != missing_bin:
            child = children[_branch(bins[entry.row], node.cut, is_nominal)]
            child.end += ONE
            child.share += entry.weight

    start, known = node.start, 0.0
    for branch in range(len(children)):
        child = children[branch]
        child.parent, child.start, child.end, start = index, start, start, start + child.end
        known += child.share
    for branch in range(len(children)):
        children[branch].share = children[branch].share / known if known else 1 / len(children)

    node.missing, node.visited = start, 0
    for at in range(node.end - node.start):
        entry = work.spare_entries[at]
        if bins[entry.row] == missing_bin:
            work.entries[start] = entry
            start += ONE
        else:
            child = children[_branch(bins[entry.row], node.cut, is_nominal)]
            work.entries[child.end] = entry
            child.end += ONE


@subkernel
def next_child(work: Workspace, node: Records) -> int:
    """The next child to visit, with its share of the entries that lack the value; or NONE."""
    if node.visited >= node.children:
        return NONE
    index = node.first_child + node.visited
    node.visited += 1
    child = work.nodes[index]
    child.free = node.free
    if node.missing == node.end or child.share == 0:
        return index
    if node.free + (node.end - node.start) > len(work.entries):
        work.usage[0].overflowed = True
        return NONE
    for at in range(child.start, child.end):
        work.entries[child.free] = work.entries[at]
        child.free += ONE
    for at in range(node.missing, node.end):
        work.entries[child.free] = work.entries[at]
        work.entries[child.free].weight *= child.share
        child.free += ONE
    child.start, child.end = node.free, child.free
    return index


@subkernel
def _branch(rank: Any, cut: Any, is_nominal: bool) -> Any:
    return unsigned(rank) if is_nominal else unsigned(rank > cut)
