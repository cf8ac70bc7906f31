"""Each attribute cut into a few bins: numbers at round thresholds, categories one a bin."""

from typing import NamedTuple, Self

import numpy as np

from agqbench.data.table import Attribute, Table
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.compiled import kernel

MOST_CUTS = 15
_HEAVIEST_VALUE = 0.25
"""A more common value, such as a count of zero, would leave no cuts for the others."""
_FEW_CATEGORIES = 16
_CATEGORY_BUDGET = 600
"""Bins shared between the attributes that have more than a few categories."""


class AttributeBins(NamedTuple):
    """The bins in order: one for each edge, one for all other values, and one for missing ones."""

    edges: Floats
    """Ascending. The upper bound of each numeric bin, or the code of each bin's category."""
    nominal: bool

    @property
    def size(self) -> int:
        return len(self.edges) + 2


class Bins:
    """Bins are numbered through all attributes: those of attribute j start at `starts[j]`."""

    def __init__(self, attributes: list[AttributeBins]) -> None:
        self.attributes = attributes
        self.starts = np.cumsum([0, *(each.size for each in attributes)])
        self._nominal = np.array([each.nominal for each in attributes], dtype=bool)
        self._edges = np.array([e for each in attributes for e in (*each.edges, np.inf, 0)])

    @classmethod
    def of(cls, table: Table) -> Self:
        wide = int(np.count_nonzero(table.arities > _FEW_CATEGORIES))
        most_categories = max(_FEW_CATEGORIES, _CATEGORY_BUDGET // max(wide, 1))
        attributes = []
        for column, attribute in zip(table.values.T, table.attributes, strict=True):
            values, counts = np.unique(column[~np.isnan(column)], return_counts=True)
            if attribute.categories:
                edges = values[np.sort(np.argsort(-counts, kind="stable")[:most_categories])]
            else:
                edges = _round_cuts(attribute, values, counts)
            attributes.append(AttributeBins(edges, bool(attribute.categories)))
        return cls(attributes)

    def encode(self, values: Floats) -> Ints:
        """The bin of every cell."""
        codes = np.empty(values.shape, dtype=np.uint32)
        _find_bins(np.ascontiguousarray(values), self._edges, self.starts, self._nominal, codes)
        return codes


def _round_cuts(attribute: Attribute, values: Floats, counts: Ints) -> Floats:
    """Thresholds near evenly spaced quantiles, each as round as its neighbourhood allows."""
    gaps = len(values) - 1
    if gaps <= MOST_CUTS:
        first = last = np.arange(max(gaps, 0))
    else:
        weights = np.minimum(counts / counts.sum(), _HEAVIEST_VALUE)
        reached = np.cumsum(weights) * ((MOST_CUTS + 1) / weights.sum())
        wanted = np.arange(1, MOST_CUTS + 1)
        first, last = np.searchsorted(reached[: gaps - 1], [wanted - 0.4, wanted + 0.4])
    lows, highs = values[first].tolist(), values[last + 1].tolist()
    cuts = np.array(list(map(attribute.round_cut, lows, highs)))
    _, distinct = np.unique(np.searchsorted(values, cuts, side="right"), return_index=True)
    return cuts[distinct]


@kernel
def _find_bins(values: Floats, edges: Floats, starts: Ints, nominal: Bools, codes: Ints) -> None:
    for row in range(values.shape[0]):
        for attribute in range(values.shape[1]):
            value = values[row, attribute]
            found, other = starts[attribute], starts[attribute + 1] - 2
            for at in range(found, other):
                found += edges[at] < value
            if np.isnan(value):
                found = other + 1
            elif nominal[attribute] and edges[found] != value:
                found = other
            codes[row, attribute] = found
