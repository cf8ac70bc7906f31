import numpy as np
import pytest
from scipy.special import ndtr

from agqbench.learners.encoding import Standardizer, with_intercept
from agqbench.learners.gaussian import Gaussian
from agqbench.learners.yes_no.corners import Levels
from agqbench.learners.yes_no.posterior import ANSWER_NOISE, LABEL_NOISE, Evidence, Posterior
from agqbench.learners.yes_no.worst_corner import WorstCorner
from agqbench.strategies.al_gqa.bayes import ExpectedGain
from tests.linear_tables import labelled_table


def setting(arities, seed=1, rows=80):
    table, codes = labelled_table(seed, rows, arities)
    standardize = Standardizer(table)
    return with_intercept(standardize(table.values)), 2.0 * codes - 1, Levels.of(standardize)


def draws_of(mean, deviations, count=300_000):
    return np.random.default_rng(1).normal(mean, deviations, (count, len(mean)))


def worst(levels, row, free, draws):
    return (draws @ levels.corners(row, free, draws[0]).T).max(axis=1)


def labels_of(rows, signs, n_attributes):
    fixed = np.zeros((len(rows), n_attributes), bool)
    return Evidence(rows, fixed, signs, np.full(len(rows), LABEL_NOISE))


@pytest.mark.parametrize("seed", [1, 2, 3])
@pytest.mark.parametrize(
    ("arities", "freed"), [((0, 0, 2), ()), ((0, 0, 2), (1, 2)), ((0, 3), (1,))]
)
def test_the_posterior_matches_importance_sampling(arities, freed, seed):
    rows, signs, levels = setting(arities, seed)
    width = rows.shape[1]
    draws = draws_of(np.zeros(width), 1)
    truth = np.linalg.lstsq(rows, signs)[0][np.newaxis]
    posterior = Posterior(Gaussian.prior(np.eye(width)), levels)
    posterior.add(labels_of(rows[:8], signs[:8], len(arities)))
    weights = ndtr(draws @ rows[:8].T * signs[:8] / np.sqrt(LABEL_NOISE)).prod(axis=1)
    for at, position in enumerate(freed * 2, start=8):
        free = np.arange(len(arities)) == position
        sign = np.sign(worst(levels, rows[at], free, truth))
        posterior.add(Evidence(rows[[at]], free[np.newaxis], sign, np.array([ANSWER_NOISE])))
        weights *= ndtr(sign * worst(levels, rows[at], free, draws) / np.sqrt(ANSWER_NOISE))

    deviations = np.sqrt(np.cov(draws.T, aweights=weights).diagonal())
    off = (posterior.belief.mean - np.average(draws, axis=0, weights=weights)) / deviations
    tolerance = 0.3 if freed else 0.05
    assert np.abs(off).max() < tolerance
    found = np.sqrt(posterior.belief.covariance.diagonal())
    np.testing.assert_allclose(found, deviations, rtol=tolerance)


@pytest.mark.parametrize("arities", [(0, 2, 0), (0, 4, 3), (0, 130, 2)])
def test_the_linearised_corner_has_the_mean_and_variance_of_the_true_one(arities):
    rows, _, levels = setting(arities, rows=400)
    rng, free = np.random.default_rng(2), np.array([[False, True, True]])
    mean, deviations = rng.normal(size=rows.shape[1]) / 2, rng.uniform(0.5, 1, rows.shape[1])
    corner = WorstCorner(levels, mean[np.newaxis], deviations[np.newaxis], free)
    (direction,), (offset,), (noise,) = corner.of(rows[:1], free, 0.0)
    true = worst(levels, rows[0], free[0], draws_of(mean, deviations, 20_000))
    assert direction @ mean + offset == pytest.approx(true.mean(), abs=0.1)
    assert np.square(direction * deviations).sum() + noise == pytest.approx(true.var(), rel=0.15)


def test_the_score_is_the_expected_fall_in_the_pools_weighted_variance():
    rows, _, levels = setting((0, 0))
    mean, deviations = np.array([0.5, -0.3, 0.2]), np.array([1.0, 0.5, 0.8])
    draws, fixed = draws_of(mean, deviations), np.zeros((1, 2), bool)
    pool = draws @ rows[:10].T
    doubts = np.exp(-(pool.mean(axis=0) ** 2) / (2 * pool.var(axis=0))) / pool.std(axis=0)
    yes = draws @ rows[20] + np.random.default_rng(2).normal(0, 0.5, len(draws)) > 0
    left = sum(side.mean() * pool[side].var(axis=0) for side in (yes, ~yes))
    score = ExpectedGain(Gaussian.prior(deviations**2, mean), rows[:10], levels, 0.25, fixed)
    assert score(rows[[20]], fixed)[0] == pytest.approx(
        doubts @ (pool.var(axis=0) - left), rel=0.02
    )


def test_thousands_of_labels_give_the_weights_that_made_them():
    rows, _, levels = setting((0, 0, 0), rows=6_000)
    truth = np.array([3.0, -1.0, 0.0, 0.5])
    signs = np.sign(rows @ truth + np.random.default_rng(2).normal(0, LABEL_NOISE**0.5, 6_000))
    posterior = Posterior(Gaussian.prior(np.eye(4)), levels)
    for part in (slice(5_900), slice(5_900, None)):
        posterior.add(labels_of(rows[part], signs[part], 3))
    np.testing.assert_allclose(posterior.belief.mean, truth, atol=0.15)


@pytest.mark.filterwarnings("error")
def test_answers_that_contradict_each_other_leave_a_proper_belief():
    rows, _, levels = setting((0, 0, 0))
    posterior = Posterior(Gaussian.prior(np.eye(4)), levels)
    for step in range(60):
        free, sign = np.array([[step % 3 == 0, False, True]]), np.array([(-1.0) ** step])
        posterior.add(Evidence(rows[[step % 3]], free, sign, np.array([ANSWER_NOISE])))
    assert np.abs(posterior.belief.mean).max() < 3
    assert np.linalg.eigvalsh(posterior.belief.covariance).min() > 0
