"""The choice of a node's split: C4.5's gain ratio, with J48's tie-breaks."""

from agqbench.learners.c45.bits import ZERO, lower
from agqbench.learners.c45.counting import count_bins
from agqbench.learners.c45.layout import EPSILON, LEAF, Records, Training, Workspace
from agqbench.learners.c45.nominal_splits import rate_nominal_splits
from agqbench.learners.c45.numeric_splits import rate_numeric_splits, threshold_bin
from agqbench.support.compiled import subkernel

_MEAN_GAIN_SLACK = 1e-3


@subkernel
def choose_split(data: Training, work: Workspace, index: int) -> None:
    """Set a leaf's attribute and cut, if it has a split."""
    node, counts = work.nodes[index], work.counts[index]
    count_bins(data, work, index)
    rate_nominal_splits(data, work, counts)
    rate_numeric_splits(data, work, node, counts, index == 0)
    node.cut = ZERO
    _choose_attribute(data, work.splits, node)
    if node.attribute != LEAF and not data.arities[node.attribute]:
        node.cut = threshold_bin(data, work, node.attribute)


@subkernel
def _choose_attribute(data: Training, splits: Records, node: Records) -> None:
    """The highest gain ratio among the splits of at least average gain."""
    gains, rated = 0.0, 0
    for attribute in range(len(splits)):
        counts = data.in_mean_gain[attribute] * (splits[attribute].gain >= 0)
        gains += counts * splits[attribute].gain
        rated += counts
    if not rated:
        return
    least_gain = gains / rated - _MEAN_GAIN_SLACK * node.weight
    ratio_to_beat = EPSILON
    for attribute in range(len(splits)):
        gain, spread = splits[attribute].gain, max(splits[attribute].spread, EPSILON)
        # Both conditions as one: either alone would be a jump that is hard to predict.
        if lower(gain - least_gain, gain - ratio_to_beat * spread) > 0:
            node.attribute, ratio_to_beat = attribute, gain / spread + EPSILON
