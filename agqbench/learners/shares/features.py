"""The features of region's model: the effects of single attributes, and their interactions."""

from typing import NamedTuple, Self

import numpy as np

from agqbench.data.table import Table
from agqbench.learners.gaussian import Reals, inverse_root
from agqbench.learners.shares.bins import Bins
from agqbench.support import limits
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import kernel

MOST_EFFECTS = 8_000
_WAVE_BUDGET = 240
"""Features shared between the numeric attributes. Each still gets three, unless they are many."""
_NUMERIC_VARIANCE = 0.35
"""Between that of a two-valued attribute, 0.25, and that of a many-valued one, 0.5."""
_DIRECTIONS = 6
_ITERATIONS = 4


class Effects:
    """Centred features of single attributes. A row's squares add up to 1 on average."""

    def __init__(self, bins: Bins, tables: list[Reals]) -> None:
        """`tables` has each attribute's features, a row for each of its bins."""
        self.bins, self.tables = bins, tables
        self._widths = np.array([table.shape[1] for table in tables], dtype=np.int64)
        self.owners: Ints = np.repeat(np.arange(len(tables)), self._widths)
        """The attribute of each feature."""
        self._offsets = np.cumsum([0, *np.repeat(self._widths, np.diff(bins.starts))])
        self._flat = np.concatenate([[], *(table.ravel() for table in tables)], dtype=np.float32)

    @classmethod
    def fitted(cls, sample: Table) -> Self:
        bins = Bins.of(sample)
        counts = np.bincount(bins.encode(sample.values).ravel(), minlength=bins.starts[-1])
        numeric = max(int(np.count_nonzero(sample.arities == 0)), 1)
        waves = max(_WAVE_BUDGET // numeric, 3 if numeric <= 500 else 1)
        tables, total = [], 0.0
        for own, start in zip(bins.attributes, bins.starts[:-1], strict=True):
            shares = counts[start : start + own.size] / len(sample)
            tables.append(_features_by_bin(shares, own.nominal, waves))
            total += (shares @ np.square(tables[-1])).sum()
        count = sum(table.shape[1] for table in tables)
        limits.check(count, MOST_EFFECTS, "features", "Drop some columns, or use `pool` instead.")
        return cls(bins, [(table / np.sqrt(total or 1.0)).astype(np.float32) for table in tables])

    def of(self, values: Floats) -> Reals:
        features = np.empty((len(values), len(self.owners)), dtype=np.float32)
        _look_up(self.bins.encode(values), self._flat, self._offsets, self._widths, features)
        return features


def _features_by_bin(shares: Floats, nominal: bool, waves: int) -> Floats:
    """One attribute's features. A missing value is average in all but one, which is its own."""
    known, missing = shares[:-1] / (shares[:-1].sum() or 1.0), shares[-1]
    seen = np.flatnonzero(known)
    if len(seen) < 2:
        table = np.empty((len(known), 0))
    elif nominal:
        table = np.eye(len(known))[:, seen]
        table = table[:, :1] if len(seen) == 2 else table / np.sqrt(2)
        table[seen] -= known @ table
    else:
        table = _waves(known, min(len(seen) - 1, waves))
    table = np.vstack([table, np.zeros(table.shape[1])])
    if not missing:
        return table
    is_missing = np.arange(len(shares)) == len(known)
    return np.column_stack([table, (is_missing - missing) / np.sqrt(2)])


def _waves(shares: Floats, count: int) -> Floats:
    """Cosines of the rank. Fading as 1/k, they make a random walk: mostly trend, some steps."""
    ranks, orders = np.cumsum(shares) - shares / 2, np.arange(1, count + 1)
    table = np.cos(np.pi * np.outer(ranks, orders)) / orders
    table -= shares @ table
    wanted = _NUMERIC_VARIANCE * (1 - shares @ shares)
    return table * np.sqrt(wanted / (shares @ np.square(table)).sum())


def principal_directions(effects: Reals, rng: np.random.Generator) -> Reals:
    """Effects by directions: those in which the rows differ most, found by subspace iteration.

    Attributes that vary together tend to act together. Each direction is scaled by its own
    spread, so that they all count for little where the attributes are unrelated.
    """
    basis = rng.standard_normal((effects.shape[1], 2 * _DIRECTIONS), np.float32)
    for _ in range(_ITERATIONS):
        basis = np.linalg.qr(effects.T @ (effects @ basis)).Q
    projected = (effects @ basis).astype(np.float64)
    variances, axes = np.linalg.eigh(projected.T @ projected / len(effects))
    scaled = axes * np.sqrt(np.maximum(variances, 0))
    return (basis @ scaled[:, -_DIRECTIONS:]).astype(np.float32)


class Basis(NamedTuple):
    """What the models of all classes make their features of."""

    effects: Effects
    variances: Floats
    """Of each effect."""
    directions: Reals
    landmarks: Reals

    @classmethod
    def fitted(cls, effects: Effects, rows: Reals, count: int, rng: np.random.Generator) -> Self:
        """`rows` holds the effects of a sample. No landmark is a row, so a model reveals none:
        they are drawn from a normal distribution with the same variances and directions."""
        variances = np.square(rows).mean(axis=0, dtype=np.float64)
        directions = principal_directions(rows, rng)
        rest = np.maximum(variances - np.square(directions).sum(axis=1), 0)
        landmarks = rng.standard_normal((count, directions.shape[1])) @ directions.T
        landmarks += rng.standard_normal(landmarks.shape) * np.sqrt(rest)
        return cls(effects, variances, directions, landmarks.astype(np.float32))


class Interactions:
    """Nystroem features of a kernel on pairs and triples of effects, weighted by relevance."""

    def __init__(self, landmarks: Reals, relevance: Floats) -> None:
        self.landmarks, self.relevance = landmarks, relevance
        self._weighted = (landmarks * relevance.astype(np.float32)).T
        similarities = self._similarities(landmarks).astype(np.float64)
        identity = np.eye(len(landmarks))
        jitter = 1e-3 * (1 + similarities.max(initial=0))
        self._whitening = inverse_root(similarities + jitter * identity).T.astype(np.float32)

    def of(self, effects: Reals) -> Reals:
        return self._similarities(effects) @ self._whitening

    def _similarities(self, effects: Reals) -> Reals:
        dots = effects @ self._weighted
        similarities = dots + 1
        similarities *= dots
        similarities *= dots
        return similarities / 2


@kernel
def _look_up(codes: Ints, flat: Reals, offsets: Ints, widths: Ints, features: Reals) -> None:
    for row in range(codes.shape[0]):
        column = np.uint64(0)  # Unsigned positions spare numba its check for negative ones.
        for attribute in range(codes.shape[1]):
            offset, width = np.uint64(offsets[codes[row, attribute]]), np.uint64(widths[attribute])
            for at in range(width):
                features[row, column + np.uint64(at)] = flat[offset + np.uint64(at)]
            column += width
