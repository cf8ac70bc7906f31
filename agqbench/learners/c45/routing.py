"""Entries handed from a node to its children, during a depth-first walk."""

from typing import Any

from agqbench.learners.c45.bits import ONE, TWO, ZERO, unsigned
from agqbench.learners.c45.entropy import is_whole
from agqbench.learners.c45.layout import NONE, Records, Training, Weights, Workspace, count_of
from agqbench.support.arrays import Ints
from agqbench.support.compiled import subkernel


@subkernel
def add_counts(data: Training, work: Workspace, node: Records, counts: Weights) -> tuple[Any, Any]:
    """Add the node's entries to `counts`; return their weight then, and their errors as a leaf."""
    first = second = 0
    for at in range(node.start, node.end):
        entry = work.entries[at]
        first += entry.weight * (entry.label == 0)
        second += entry.weight * (entry.label == 1)
        if count_of(data.n_classes) > TWO and entry.label > 1:
            counts[entry.label] += entry.weight
    counts[0] += first
    counts[1] += second
    weight = most = 0
    for label in range(count_of(data.n_classes)):
        weight += counts[label]
        most = max(most, counts[label])
    return weight, weight - most


@subkernel
def distribute(data: Training, work: Workspace, index: int) -> None:
    """Sort the node's entries by branch, and give each child its range and share."""
    node = work.nodes[index]
    bins = data.bins[node.attribute]
    children = work.nodes[node.first_child : node.first_child + node.children]
    node.missing, node.visited = node.end, 0
    if data.has_missing[node.attribute]:
        last_value = data.missing_bin[node.attribute] - ONE
        node.missing = _partition(work.entries, node.start, node.end, bins, last_value)
    if node.children == 2:
        middle = _partition(work.entries, node.start, node.missing, bins, node.cut)
        children[0].start, children[0].end = node.start, middle
        children[1].start, children[1].end = middle, node.missing
    else:
        _sort_by_category(work, node, bins, children)
    node.lead = _largest(children) if is_whole(work.entries[0].weight) else 0
    if node.missing < node.end:
        _set_shares(work, children)


@subkernel
def _largest(children: Records) -> int:
    largest, most = 0, ZERO
    for branch in range(len(children)):
        size = children[branch].end - children[branch].start
        largest, most = branch if size > most else largest, max(size, most)
    return largest


@subkernel
def _partition(entries: Records, start: Any, end: Any, bins: Ints, cut: Any) -> Any:
    """Move the entries up to `cut` to the front, without a branch to mispredict."""
    for at in range(start, end):
        is_below = bins[entries[at].row] <= cut
        swap(entries, at, start)
        start += unsigned(is_below)
    return start


@subkernel
def swap(entries: Records, first: Any, second: Any) -> None:
    one, other = entries[first], entries[second]
    mine, theirs = (one.row, one.label, one.weight), (other.row, other.label, other.weight)
    one.row, one.label, one.weight = theirs
    other.row, other.label, other.weight = mine


@subkernel
def _sort_by_category(work: Workspace, node: Records, bins: Ints, children: Records) -> None:
    for branch in range(len(children)):
        children[branch].end = ZERO
    for at in range(node.start, node.missing):
        work.spare_entries[at - node.start] = work.entries[at]
        children[bins[work.entries[at].row]].end += ONE
    start = node.start
    for branch in range(len(children)):
        child = children[branch]
        child.start, child.end, start = start, start, start + child.end
    for at in range(node.missing - node.start):
        child = children[bins[work.spare_entries[at].row]]
        work.entries[child.end] = work.spare_entries[at]
        child.end += ONE


@subkernel
def _set_shares(work: Workspace, children: Records) -> None:
    known = 0.0
    for branch in range(len(children)):
        weight = 0.0
        for at in range(children[branch].start, children[branch].end):
            weight += work.entries[at].weight
        children[branch].share = weight
        known += weight
    for branch in range(len(children)):
        children[branch].share = children[branch].share / known if known else 1 / len(children)


@subkernel
def next_child(work: Workspace, parent: int) -> int:
    """The next child to visit, with its share of the entries that lack the value; or NONE."""
    node = work.nodes[parent]
    if node.visited >= node.children:
        return NONE
    branch = node.lead + node.visited
    index = node.first_child + (branch if branch < node.children else branch - node.children)
    node.visited += 1
    child = work.nodes[index]
    child.parent, child.free = parent, node.free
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
