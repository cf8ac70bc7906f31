"""What the answer about a set of rows would teach."""

import numpy as np

from agqbench.learners.gaussian import Gaussian, Reals, row_dots
from agqbench.learners.share_model import DRAWS, Linearised
from agqbench.support.arrays import Bools, Floats


class Value:
    def __init__(self, posterior: Gaussian, features: Reals, rows: Linearised, noise, design):
        self._posterior, self._features, self._rows, self.noise = posterior, features, rows, noise
        weights = rows.slope ** (design.weight / 2)
        if design.boundary >= 0:
            spread = rows.variance + design.boundary + 1e-6
            weights = np.sqrt(
                np.exp(-np.minimum(rows.latent**2 / spread / 2, 30)) / np.sqrt(spread)
            )
        self._targets = features * weights[:, None]
        self.design, self._weights = design, weights

    def exactly(self, regions: Bools) -> Reals:
        rows = self._rows
        sizes = regions.sum(axis=1, dtype=np.float32)
        members = regions / sizes[:, None]
        expected = members @ rows.chance
        noise = members @ rows.residual / sizes
        if self.noise is not None:
            noise += expected * (1 - expected) / DRAWS + self.noise
        directions = (members * rows.slope) @ self._features
        return self._posterior.variance_reduction(directions, noise, self._targets)

    def sketch(self, probes: Reals) -> tuple[Reals, Floats]:
        rows, targets = self._rows, self._targets
        directions = probes @ targets
        for _ in range(self.design.iters - 1):
            directions = (self._posterior.times(directions) @ targets.T) @ targets
        spread = self._posterior.times(directions)
        sizes, axes = np.linalg.eigh((spread @ directions.T).astype(np.float64))
        scales = np.where(sizes > 1e-5 * sizes[-1], 1 / np.sqrt(np.maximum(sizes, 1e-30)), 0)
        loadings = self._features @ (spread.T @ (axes * scales).astype(np.float32))
        weighted = loadings * self._weights[:, None]
        gains, axes = np.linalg.eigh(weighted.T @ weighted)
        loadings = (loadings @ axes) * rows.slope[:, None]
        unseen = np.maximum(rows.slope**2 * rows.variance - row_dots(loadings, loadings), 0)
        ones = np.ones_like(unseen)
        return np.column_stack([loadings, ones, rows.chance, rows.residual + unseen]), gains
