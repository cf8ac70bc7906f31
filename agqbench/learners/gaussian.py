"""A Gaussian belief about a weight vector, updated by noisy linear observations."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from agqbench.support.arrays import Floats

Reals = NDArray[np.floating[Any]]
"""Single or double precision. Products with a large array keep that array's precision."""


@dataclass(frozen=True, eq=False)
class Gaussian:
    """The covariance is `base - explained.T @ explained`, which keeps few observations cheap."""

    mean: Floats
    base: Floats
    """A covariance matrix, or the diagonal of a diagonal one."""
    explained: Floats

    @classmethod
    def prior(cls, covariance: Floats, mean: Floats | None = None) -> "Gaussian":
        size = len(covariance)
        return cls(np.zeros(size) if mean is None else mean, covariance, np.empty((0, size)))

    @cached_property
    def covariance(self) -> Floats:
        base = np.diag(self.base) if self.base.ndim == 1 else self.base
        return base - self.explained.T @ self.explained

    def given(self, directions: Reals, observed: Reals, noise: Reals) -> "Gaussian":
        """The posterior after seeing `observed = directions @ w + error`.

        `noise` is the covariance matrix of the errors, or the variances of independent ones.
        """
        surprise = observed - directions @ self.mean
        if noise.ndim == 1 and len(noise) > len(self.mean):
            return self._given_many(directions, surprise, noise)
        directions = directions.astype(np.float64, copy=False)
        spread = self.times(directions)
        whiten = inverse_root(
            spread @ directions.T + (np.diag(noise) if noise.ndim == 1 else noise)
        )
        explained = whiten @ spread
        mean = self.mean + (whiten @ surprise) @ explained
        return Gaussian(mean, self.base, np.concatenate([self.explained, explained]))

    def narrowing(self, prior: "Gaussian") -> Floats:
        """The part of each weight's variance under a diagonal `prior` that is gone."""
        base = self.base if self.base.ndim == 1 else self.base.diagonal()
        return (prior.base - base + np.square(self.explained).sum(axis=0)) / prior.base

    def pooled(self) -> "Gaussian":
        """The same belief. But no row of `explained` mirrors one observation any more: its
        triangular factor holds nothing but the covariance."""
        return Gaussian(self.mean, self.base, np.asarray(np.linalg.qr(self.explained, mode="r")))

    def times(self, directions: Reals) -> Reals:
        """`directions @ covariance`."""
        base, explained = self._in_precision_of(directions)
        spread = directions * base if base.ndim == 1 else directions @ base
        return spread - (directions @ explained.T) @ explained

    def means(self, directions: Reals) -> Reals:
        """The mean of `direction @ w` for each row."""
        return directions @ self.mean.astype(directions.dtype)

    def variances(self, directions: Reals) -> Reals:
        """The variance of `direction @ w` for each row."""
        base, explained = self._in_precision_of(directions)
        if base.ndim == 1:
            before = np.square(directions) @ base
        else:
            before = row_dots(directions @ base, directions)
        known = directions @ explained.T
        return np.maximum(before - row_dots(known, known), 0)

    def variance_reduction(self, directions: Reals, noise: Reals | float, targets: Reals) -> Reals:
        """For each direction, how far observing it would cut the summed variance of `targets @ w`.

        Only `targets.T @ targets` matters, so any square root of that matrix serves as `targets`.
        """
        spread = self.times(directions)
        covariances = spread @ targets.T
        return row_dots(covariances, covariances) / (row_dots(spread, directions) + noise)

    def _given_many(self, directions: Reals, surprise: Reals, noise: Reals) -> "Gaussian":
        """The same posterior, in time linear in the number of observations."""
        scaled = directions / np.sqrt(noise)[:, None]
        if self.base.ndim == 1 and not len(self.explained):
            half = inverse_root(np.diag(1 / self.base) + scaled.T @ scaled)
        else:
            root = np.linalg.cholesky(self.covariance)
            half = inverse_root(np.eye(len(root)) + root.T @ (scaled.T @ scaled) @ root) @ root.T
        covariance = half.T @ half
        step = covariance @ ((surprise / noise) @ directions)
        return Gaussian.prior(covariance, self.mean + step)

    def _in_precision_of(self, array: Reals) -> tuple[Reals, Reals]:
        return (
            self.base.astype(array.dtype, copy=False),
            self.explained.astype(array.dtype, copy=False),
        )


def inverse_root(covariance: Reals) -> Reals:
    """The inverse of the lower Cholesky factor."""
    if not len(covariance):
        return covariance
    root, failure = lapack.dpotrf(covariance, lower=True)  # NumPy's checks take longer than this.
    if failure:
        raise np.linalg.LinAlgError("the matrix is not positive definite")
    return lapack.dtrtri(root, lower=True, overwrite_c=True)[0]


def row_dots(left: Reals, right: Reals) -> Reals:
    return np.einsum("ij,ij->i", left, right)
