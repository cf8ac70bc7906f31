"""C4.5's error-based pruning, with subtree raising."""

import math
from statistics import NormalDist
from typing import Any

from agqbench.learners.c45.bits import ONE
from agqbench.learners.c45.layout import EPSILON, LEAF, NONE, Records, Training, Workspace, count_of
from agqbench.learners.c45.routing import add_counts, distribute, next_child, swap
from agqbench.support.compiled import subkernel

_CONFIDENCE = 0.25
_LOG_CONFIDENCE = math.log(_CONFIDENCE)
_Z = NormalDist().inv_cdf(1 - _CONFIDENCE)
_SIMPLER_TREE_BONUS = 0.1 + EPSILON
_COLLAPSE_SLACK = 1e-3


@subkernel
def leaf_cost(weight: float, errors: float) -> float:
    """The upper confidence limit on a leaf's errors."""
    if weight < EPSILON:
        return 0.0
    if errors >= 1:
        return _normal_limit(weight, errors)
    without_errors = weight * (1 - math.exp(_LOG_CONFIDENCE / weight))
    if errors == 0:
        return without_errors
    return without_errors + errors * (_normal_limit(weight, 1.0) - without_errors)


@subkernel
def _normal_limit(weight: float, errors: float) -> float:
    if errors + 0.5 >= weight:
        return max(weight, errors)
    rate, z_term = (errors + 0.5) / weight, _Z * _Z / weight
    spread = math.sqrt(z_term * (rate * (1 - rate) + z_term / 4))
    return weight * (rate + z_term / 2 + spread) / (1 + z_term)


@subkernel
def prune(data: Training, work: Workspace, index: int) -> bool:
    """Prune a node whose children are pruned. True if a branch was raised: walk it again."""
    node = work.nodes[index]
    as_leaf = leaf_cost(node.weight, node.leaf_errors)

    as_tree, tree_errors, heaviest = 0.0, 0.0, node.first_child
    for at in range(node.first_child, node.first_child + node.children):
        as_tree += work.nodes[at].cost
        tree_errors += work.nodes[at].errors
        if work.nodes[at].weight > work.nodes[heaviest].weight - EPSILON:
            heaviest = at
    branch = work.nodes[heaviest]
    collapses = node.is_new and tree_errors >= node.leaf_errors - _COLLAPSE_SLACK
    if node.is_new:
        node.errors, node.is_new = tree_errors, False

    as_branch = as_leaf
    if not collapses and branch.attribute != LEAF:
        as_branch = _cost_if_raised(data, work, index, heaviest, as_tree + _SIMPLER_TREE_BONUS)
    if collapses or as_leaf <= min(as_tree, as_branch) + _SIMPLER_TREE_BONUS:
        node.attribute, node.children, node.cost = LEAF, 0, as_leaf
    elif as_branch <= as_tree + _SIMPLER_TREE_BONUS:
        _copy_split(branch, node)
        return True
    else:
        node.cost = as_tree
    return False


@subkernel
def _cost_if_raised(data: Training, work: Workspace, index: int, top: int, enough: float) -> float:
    """The cost of the subtree at `top` given all the node's entries, or any cost above `enough`."""
    node, branch = work.nodes[index], work.nodes[top]
    start = node.start
    if data.is_complete:
        # Without missing values its own entries stay where they are; only the others are routed.
        start += branch.end - branch.start
        _swap_to_front(work.entries, node.start, branch.start, branch.end)
    branch.start, branch.end, branch.free = start, node.end, node.free
    cost, at, is_arriving = 0.0, top, True
    while at != index and cost <= enough:
        current = work.nodes[at]
        if is_arriving and data.is_complete and current.start == current.end:
            cost += current.cost
            current.visited = current.children
        elif is_arriving and current.attribute == LEAF:
            for label in range(count_of(data.n_classes)):
                work.left[label] = work.counts[at, label] * data.is_complete
            weight, errors = add_counts(data, work, current, work.left)
            cost += leaf_cost(float(weight), float(errors))
        elif is_arriving:
            distribute(data, work, at)
        child = next_child(work, at)
        is_arriving = child != NONE
        at = child if is_arriving else current.parent
    return cost


@subkernel
def _swap_to_front(entries: Records, front: Any, start: Any, end: Any) -> None:
    for offset in range(min(start - front, end - start)):
        swap(entries, front + offset, end - ONE - offset)


@subkernel
def _copy_split(source: Records, target: Records) -> None:
    target.attribute, target.cut = source.attribute, source.cut
    target.first_child, target.children = source.first_child, source.children
