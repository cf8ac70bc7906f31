"""Numbers cut into bins of equal width. A bin holds its upper edge, and the outer two are open."""

import math
from collections.abc import Mapping

import numpy as np

from agqbench.data.table import Table
from agqbench.support.arrays import Floats

Edges = Mapping[str, tuple[float, ...]]
"""The rising edges between the bins of each column that is cut."""

_DIGITS = 6


def find_edges(table: Table, count: int) -> Edges:
    """`count` bins from the lowest value to the highest, for each numeric column that varies."""
    edges = {}
    for attribute, column in zip(table.attributes, table.values.T, strict=True):
        if attribute.categories is None and (found := _edges_of(column, count)):
            days = tuple(sorted({float(math.floor(edge)) for edge in found}))
            edges[attribute.name] = days if attribute.is_date else found
    return edges


def bin_numbers(column: Floats, edges: tuple[float, ...]) -> Floats:
    """From 0. A missing value stays missing."""
    return np.where(np.isnan(column), np.nan, np.searchsorted(edges, column))


def _edges_of(column: Floats, count: int) -> tuple[float, ...]:
    low = float(np.fmin.reduce(column, initial=np.inf))
    high = float(np.fmax.reduce(column, initial=-np.inf))
    width = high / count - low / count  # Their difference may overflow.
    if not width > 0:
        return ()
    # Rounded, so that a question says 0.3 and not 0.30000000000000004.
    decimals = _DIGITS - 1 - math.floor(math.log10(width))
    shares = (step / count for step in range(1, count))
    edges = {round(low * (1 - share) + high * share, decimals) + 0.0 for share in shares}
    return tuple(sorted(edges))
