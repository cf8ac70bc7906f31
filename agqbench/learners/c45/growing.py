"""Trees grown and pruned in one depth-first walk, a whole forest in one compiled call."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from agqbench.learners.c45.binning import prepare
from agqbench.learners.c45.bits import ONE, ZERO, signed
from agqbench.learners.c45.bootstrap import Urn, draw_bag, make_urn
from agqbench.learners.c45.entropy import LEAST_BRANCH_WEIGHT, is_whole
from agqbench.learners.c45.layout import (
    DRAFT_NODE,
    ENTRY,
    EPSILON,
    LEAF,
    NODE,
    NONE,
    SPLIT,
    USAGE,
    Records,
    Training,
    Trees,
    Weights,
    Workspace,
    count_of,
)
from agqbench.learners.c45.pruning import leaf_cost, prune
from agqbench.learners.c45.routing import add_counts, distribute, next_child
from agqbench.learners.c45.splits import choose_split
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import kernel, subkernel
from agqbench.support.cores import on_cores, slices

_CELLS_A_PART = 5_000_000  # Over its trees: about a tenth of a second's work.
_FEW_ERRORS = 8  # With more, some are hardly ever without a twin, and looking is a waste.


def grow_trees(
    values: Floats,
    arities: Ints,
    labels: Ints,
    n_classes: int,
    weights: Floats,
    bag_seeds: Ints | None = None,
) -> Trees:
    """One tree for each of `bag_seeds`, or without them one tree on the weighted rows."""
    is_bagged = bag_seeds is not None
    seeds = np.zeros(1, np.uint64) if bag_seeds is None else bag_seeds.astype(np.uint64)
    # A row of weight 3 stands for three rows; a lighter row is still a row.
    size = len(values) if is_bagged else np.maximum(weights, weights > 0).sum()
    n_classes = max(n_classes, 2)
    # Two classes and whole weights have a build of their own, which counts in integers.
    has_whole_weights = is_bagged or bool((weights == 1).all())
    in_integers = n_classes == 2 and has_whole_weights and not np.isnan(values).any()
    data, scales = prepare(values, arities, labels, n_classes, size, in_integers)
    urn = make_urn(weights)

    def grow(part: slice) -> list[Trees]:
        return list(_batches(data, scales, urn, seeds[part], is_bagged, weights))

    # A tree depends on its seed alone, so the forest is the same however it is divided.
    parts = slices(len(seeds), 1 + _CELLS_A_PART // max(values.size, 1))
    return _joined([*chain.from_iterable(on_cores(grow, parts))])


def _batches(
    data: Training, scales: Floats, urn: Urn, seeds: Ints, is_bagged: bool, weights: Floats
) -> Iterator[Trees]:
    """Kernels cannot allocate, so each call grows as many trees as there is room for."""
    grow, weight = (_grow_general, np.float64) if data.n_classes else (_grow_whole, np.int32)
    arities, n_classes = data.arities, data.n_classes or 2
    room = 2 * len(weights) + int(arities.sum())
    while len(seeds):
        work = _allocate(data, n_classes, weight, room)
        capacity = room + len(seeds) * min(room // 8 + 16, 4096)
        roots, nodes = np.empty(len(seeds) + 1, np.int64), np.empty(capacity, NODE)
        trees = Trees(arities, scales, roots, nodes, np.empty((capacity, n_classes)))
        grown = grow(data, work, urn, seeds, is_bagged, weights.astype(weight), trees)
        end = roots[grown]
        kept = roots[:grown], nodes[:end].copy(), trees.probabilities[:end].copy()
        yield Trees(arities, scales, *kept)
        seeds = seeds[grown:]
        room *= 2 if work.usage[0]["overflowed"] else 1


def _allocate(data: Training, n_classes: int, weight: Any, room: int) -> Workspace:
    attributes, rows = data.bins.shape
    bins = data.room_for_bins
    return Workspace(
        usage=np.zeros(1, USAGE),
        nodes=np.empty(room, DRAFT_NODE),
        counts=np.empty((room, n_classes), weight),
        entries=np.empty(2 * room, ENTRY[weight]),
        spare_entries=np.empty(rows, ENTRY[weight]),
        splits=np.zeros(attributes, SPLIT),
        by_bin=np.zeros(data.n_cells, weight),
        by_rank=np.zeros(bins * n_classes, weight),
        occupied=np.zeros(bins // 8, np.uint8),
        in_tree=np.empty((len(data.group_bins), bins // 8), np.uint8),
        listed_bytes=np.empty(bins // 8, np.uint32),
        listed=np.empty(bins, np.uint32),
        sides=np.empty((3, rows + 1)),
        known=np.empty(n_classes, weight),
        left=np.empty(n_classes, weight),
    )


def _joined(batches: list[Trees]) -> Trees:
    if len(batches) == 1:
        return batches[0]
    offset = 0
    for batch in batches:
        batch.roots[:] += offset
        batch.nodes["first_child"] += offset
        offset += len(batch.nodes)
    arities, scales, *parts = zip(*batches, strict=True)
    return Trees(arities[0], scales[0], *map(np.concatenate, parts))


def _grow_until_full(
    data: Training,
    work: Workspace,
    urn: Urn,
    seeds: Ints,
    is_bagged: bool,
    weights: Weights,
    trees: Trees,
) -> int:
    """Return how many trees fitted into `work` and `trees`."""
    trees.roots[0] = 0
    for tree in range(len(seeds)):
        if is_bagged:
            draw_bag(urn, seeds[tree], weights)
        _plant_root(data, work, weights)
        _grow_and_prune(data, work, weights)
        usage = work.usage[0]
        if usage.overflowed or trees.roots[tree] + usage.nodes > len(trees.nodes):
            return tree
        trees.roots[tree + 1] = _store(data, work, trees, trees.roots[tree])
    return len(seeds)


_grow_whole = kernel(_grow_until_full, "whole")
_grow_general = kernel(_grow_until_full, "general")


@subkernel
def _plant_root(data: Training, work: Workspace, weights: Weights) -> None:
    end = ZERO
    for row in range(len(weights)):
        entry = work.entries[end]
        entry.row, entry.label, entry.weight = row, data.labels[row], weights[row]
        end += ONE if weights[row] > 0 else ZERO
    root = work.nodes[0]
    root.parent, root.start, root.end, root.free, root.is_new = NONE, ZERO, end, end, True
    work.usage[0].nodes, work.usage[0].counted = 1, 0


@subkernel
def _grow_and_prune(data: Training, work: Workspace, weights: Weights) -> None:
    """Split nodes on the way down and prune them on the way up.

    A raised branch is walked again with its new entries: recounted and pruned, but not regrown.
    """
    index, is_arriving = signed(0), True
    while index != NONE and not work.usage[0].overflowed:
        node = work.nodes[index]
        if is_arriving:
            _arrive(data, work, weights, index)
        child = next_child(work, index)
        if child != NONE:
            index, is_arriving = child, True
        elif node.attribute != LEAF and not work.usage[0].overflowed and prune(data, work, index):
            is_arriving = True
        else:
            index, is_arriving = node.parent, False


@subkernel
def _arrive(data: Training, work: Workspace, weights: Weights, index: int) -> None:
    node = work.nodes[index]
    for label in range(count_of(data.n_classes)):
        work.counts[index, label] = 0
    node.weight, node.leaf_errors = add_counts(data, work, node, work.counts[index])
    if node.is_new:
        node.attribute, node.children, node.visited, node.errors = LEAF, 0, 0, node.leaf_errors
        is_heavy = node.weight > 2 * LEAST_BRANCH_WEIGHT - EPSILON
        if is_heavy and _has_errors_to_mend(data, work, weights, node):
            choose_split(data, work, index)
        if node.attribute != LEAF:
            _add_children(data, work, index)
    if node.attribute == LEAF:
        node.cost, node.is_new = leaf_cost(node.weight, node.leaf_errors), False
    else:
        distribute(data, work, index)


@subkernel
def _has_errors_to_mend(data: Training, work: Workspace, weights: Weights, node: Records) -> bool:
    """If not, pruning would undo any split. No split parts twins, so the lighter stays an error."""
    if node.leaf_errors <= data.harmless_errors:
        return False
    if not (is_whole(weights[0]) and len(data.is_twin)) or node.leaf_errors > _FEW_ERRORS:
        return True
    lasting = 0
    for at in range(node.start, node.end):
        row = work.entries[at].row
        lasting += data.is_twin[row] * min(weights[row], weights[row - data.is_twin[row]])
    return bool(node.leaf_errors > lasting)


@subkernel
def _add_children(data: Training, work: Workspace, index: int) -> None:
    node, usage = work.nodes[index], work.usage[0]
    children = max(data.arities[node.attribute], 2)
    if usage.nodes + children > len(work.nodes):
        node.attribute, usage.overflowed = LEAF, True
        return
    node.first_child, node.children = usage.nodes, children
    usage.nodes += children
    for child in range(node.first_child, usage.nodes):
        work.nodes[child].is_new = True


@subkernel
def _store(data: Training, work: Workspace, trees: Trees, root: int) -> int:
    """Copy the nodes that survived pruning, breadth first; return where they end."""
    # Until a stored node's turn comes, its first_child holds the index of its draft.
    trees.nodes[root].first_child = 0
    at, end = root, root + 1
    while at < end:
        stored = trees.nodes[at]
        index = signed(stored.first_child)
        node = work.nodes[index]
        stored.attribute, stored.first_child, stored.weight = node.attribute, end, node.weight
        is_numeric = node.attribute != LEAF and not data.arities[node.attribute]
        stored.threshold = data.levels[node.attribute, node.cut] if is_numeric else np.nan
        for child in range(node.first_child, node.first_child + node.children):
            trees.nodes[end].first_child = child
            end += 1
        source = node.parent if node.weight < EPSILON and at != root else index
        for label in range(count_of(data.n_classes)):
            trees.probabilities[at, label] = work.counts[source, label] / work.nodes[source].weight
        at += 1
    return end
