"""C4.5's error-based pruning, with subtree raising."""

import math
from statistics import NormalDist

from agqbench.learners.c45.layout import EPSILON, LEAF, NONE, Records, Training, Workspace
from agqbench.learners.c45.routing import count_classes, distribute, next_child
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
    leaf_errors = node.weight
    for count in work.counts[index]:
        leaf_errors = min(leaf_errors, node.weight - count)
    as_leaf = leaf_cost(node.weight, leaf_errors)

    as_tree, tree_errors, heaviest = 0.0, 0.0, node.first_child
    for at in range(node.first_child, node.first_child + node.children):
        as_tree += work.nodes[at].cost
        tree_errors += work.nodes[at].errors
        if work.nodes[at].weight > work.nodes[heaviest].weight - EPSILON:
            heaviest = at
    branch = work.nodes[heaviest]
    collapses = node.is_new and tree_errors >= leaf_errors - _COLLAPSE_SLACK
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
    branch.start, branch.end, branch.free = node.start, node.end, node.free
    cost, at, is_arriving = 0.0, top, True
    while at != index and cost <= enough:
        current = work.nodes[at]
        if is_arriving and current.attribute == LEAF:
            weight, errors, _ = count_classes(work, current, work.left)
            cost += leaf_cost(weight, errors)
        elif is_arriving:
            distribute(data, work, at)
        child = next_child(work, current)
        is_arriving = child != NONE
        at = child if is_arriving else current.parent
    return cost


@subkernel
def _copy_split(source: Records, target: Records) -> None:
    target.attribute, target.cut = source.attribute, source.cut
    target.first_child, target.children = source.first_child, source.children
