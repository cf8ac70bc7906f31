import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench.learners.gaussian import Gaussian

SIZE = 5


def random_covariance(rng, size):
    root = rng.normal(size=(size, size))
    return root @ root.T + 0.5 * np.eye(size)


def as_matrix(covariance):
    return np.diag(covariance) if covariance.ndim == 1 else covariance


@given(st.integers(0, 999), st.integers(0, 12), st.booleans(), st.booleans())
def test_posterior_follows_bayes_rule(seed, count, diagonal, independent):
    rng = np.random.default_rng(seed)
    base = rng.uniform(0.5, 2, SIZE) if diagonal else random_covariance(rng, SIZE)
    noise = rng.uniform(0.1, 1, count) if independent else random_covariance(rng, count)
    mean, observed = rng.normal(size=SIZE), rng.normal(size=count)
    directions, probes = rng.normal(size=(count, SIZE)), rng.normal(size=(3, SIZE))

    posterior = Gaussian.prior(base, mean).given(directions, observed, noise)

    before, weighted = (
        np.linalg.inv(as_matrix(base)),
        directions.T @ np.linalg.inv(as_matrix(noise)),
    )
    covariance = np.linalg.inv(before + weighted @ directions)
    assert posterior.covariance == pytest.approx(covariance)
    assert posterior.mean == pytest.approx(covariance @ (before @ mean + weighted @ observed))
    assert posterior.times(probes) == pytest.approx(probes @ covariance)
    assert posterior.variances(probes) == pytest.approx(np.diag(probes @ covariance @ probes.T))
    if diagonal:
        narrowing = posterior.narrowing(Gaussian.prior(base, mean))
        assert narrowing == pytest.approx(1 - covariance.diagonal() / base)


@given(st.integers(0, 999))
def test_the_score_is_the_variance_that_observing_removes(seed):
    rng = np.random.default_rng(seed)
    belief = Gaussian.prior(np.ones(SIZE)).given(rng.normal(size=(2, SIZE)), np.ones(2), np.ones(2))
    direction, targets = rng.normal(size=(1, SIZE)), rng.normal(size=(9, SIZE))
    after = belief.given(direction, np.zeros(1), np.array([0.3]))
    removed = belief.variances(targets).sum() - after.variances(targets).sum()
    assert belief.variance_reduction(direction, 0.3, targets) == pytest.approx([removed])
