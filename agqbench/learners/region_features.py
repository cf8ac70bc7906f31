"""The features of region's model: smooth effects of single attributes, and their interactions."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import ndtri

from agqbench.data.table import Table
from agqbench.learners.bins import Bins
from agqbench.learners.gaussian import Reals
from agqbench.support.arrays import Floats, Ints
from agqbench.support.compiled import kernel


@dataclass(frozen=True)
class Design:
    linear: float = 4.0
    pairs: float = 1.0
    constant: float = 2.0
    pcs: float = 0.0
    npcs: int = 4
    decay: float = 1.0
    z: float = 0.0
    standardize: float = 0.0
    budget: int = 240
    landmarks: int = 100
    ard: float = 0.5
    scale: float = 0.0
    fard: float = 0.0
    passes: int = 3
    damping: float = 0.7
    overlap: bool = True
    weight: float = 2.0
    boundary: float = -1.0
    rank: int = 29
    beam: int = 4
    sample: int = 1500
    floor: float = 1e-4
    power: int = 2
    numeric: float = 0.27
    missing: float = 0.5
    settle: int = 150
    rpow: float = 1.0
    couple: float = 0.0
    iters: int = 1
    vmul: float = 1.0
    rmul: float = 1.0


class Effects:
    """Centred features of single attributes, whose squares add up to 1 on average."""

    def __init__(self, sample: Table, design: Design) -> None:
        self.bins = Bins(sample)
        self.codes = self.bins.encode(sample.values)
        starts = self.bins.starts
        shares = np.bincount(self.codes.ravel(), minlength=starts[-1]) / max(len(sample), 1)
        waves = max(3, design.budget // max(np.count_nonzero(sample.arities == 0), 1))
        tables, variances = [], []
        for at, bins in enumerate(self.bins.attributes):
            own = shares[starts[at] : starts[at + 1]]
            table = _bin_features(own, bins.nominal, waves, design)
            variance = own @ np.square(table).sum(axis=1)
            table *= max(variance, 0.01) ** (-design.standardize / 2)
            tables.append(table)
            variances.append(own @ np.square(table))
        total = sum(each.sum() for each in variances) or 1.0
        self.variances = np.concatenate([[], *variances]) / total
        widths = np.array([table.shape[1] for table in tables], dtype=np.int64)
        self.owners = np.repeat(np.arange(len(tables)), widths)
        """The attribute of each feature."""
        self._widths = widths
        self._offsets = np.cumsum([0, *np.repeat(widths, np.diff(starts))])
        flat = np.concatenate([[], *(table.ravel() for table in tables)])
        self._flat = (flat / np.sqrt(total)).astype(np.float32)

    def of(self, values: Floats) -> Reals:
        features = np.empty((len(values), len(self.owners)), dtype=np.float32)
        _look_up(self.bins.encode(values), self._flat, self._offsets, self._widths, features)
        return features


def _bin_features(shares: Floats, nominal: bool, waves: int, design: Design) -> Floats:
    """Bins by features, for one attribute. A missing value is average, plus a feature of its own."""
    known, missing = shares[:-1] / (shares[:-1].sum() or 1.0), shares[-1]
    seen = np.flatnonzero(known)
    if len(seen) < 2:
        table = np.empty((len(known), 0))
    elif nominal:
        table = np.eye(len(known))[:, seen]
        table = table[:, :1] if len(seen) == 2 else table / np.sqrt(2)
        table[seen] -= known @ table
    else:
        ranks = np.cumsum(known) - known / 2
        orders = np.arange(1, min(len(seen) - 1, waves) + 1)
        table = np.cos(np.pi * np.outer(ranks, orders)) / orders**design.decay
        table[:, 0] = (1 - design.z) * table[:, 0] - design.z * 0.7 * ndtri(ranks)
        table -= known @ table
        table *= np.sqrt(design.numeric * (1 - known @ known) / (known @ np.square(table).sum(1)))
    table = np.vstack([table, np.zeros(table.shape[1])])
    if missing:
        is_missing = np.arange(len(shares)) == len(known)
        table = np.column_stack([table, (is_missing - missing) * np.sqrt(design.missing)])
    return table


class Interactions:
    """Nystroem features of the squared product of two rows' effects, weighted by relevance."""

    def __init__(self, landmarks: Reals, relevance: Floats, power: int) -> None:
        self.power = power
        self._weighted = (landmarks * relevance.astype(np.float32)).T
        similarity = self._kernel(landmarks).astype(np.float64)
        identity = np.eye(len(landmarks))
        root = np.linalg.cholesky(similarity + 1e-3 * (1 + similarity.max(initial=0)) * identity)
        self._whiten = solve_triangular(root, identity, lower=True, check_finite=False).T.astype(
            np.float32
        )

    def _kernel(self, effects):
        dots = effects @ self._weighted
        return dots * dots if self.power == 2 else dots * dots * (1 + dots) / 2

    def of(self, effects: Reals) -> Reals:
        return self._kernel(effects) @ self._whiten


@kernel
def _look_up(codes: Ints, flat: Reals, offsets: Ints, widths: Ints, features: Reals) -> None:
    for row in range(codes.shape[0]):
        column = np.uint64(0)
        for attribute in range(codes.shape[1]):
            offset, width = np.uint64(offsets[codes[row, attribute]]), np.uint64(widths[attribute])
            for at in range(width):
                features[row, column + at] = flat[offset + at]
            column += width
