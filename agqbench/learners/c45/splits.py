"""The choice of a node's split: C4.5's gain ratio, with J48's tie-breaks."""

from agqbench.learners.c45.bits import ZERO
from agqbench.learners.c45.layout import EPSILON, LEAF, Records, Training, Workspace
from agqbench.learners.c45.nominal_splits import rate_nominal_splits
from agqbench.learners.c45.numeric_splits import rate_numeric_splits, threshold_bin
from agqbench.support.compiled import subkernel

_MEAN_GAIN_SLACK = 1e-3


@subkernel
def choose_split(data: Training, work: Workspace, index: int) -> None:
    """Set the node's attribute and cut."""
    node, counts = work.nodes[index], work.counts[index]
    rate_nominal_splits(data, work, node, counts)
    rate_numeric_splits(data, work, node, counts, index == 0)
    node.attribute, node.cut = _best_attribute(data, work.splits), ZERO
    if node.attribute != LEAF and not data.arities[node.attribute]:
        node.cut = threshold_bin(data, work, node.attribute)


@subkernel
def _best_attribute(data: Training, splits: Records) -> int:
    """The highest gain ratio among the splits of at least average gain."""
    gains, rated = 0.0, 0
    for attribute in range(len(splits)):
        counts = data.in_mean_gain[attribute] * (splits[attribute].gain >= 0)
        gains += counts * splits[attribute].gain
        rated += counts
    if not rated:
        return LEAF
    least_gain = gains / rated - _MEAN_GAIN_SLACK
    best, best_ratio = LEAF, 0.0
    for attribute in range(len(splits)):
        split = splits[attribute]
        if (split.gain >= least_gain) * split.ratio > best_ratio + EPSILON:
            best, best_ratio = attribute, split.ratio
    return best
