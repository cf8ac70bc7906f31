from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import entropy
from sklearn.linear_model import LogisticRegression

from agqbench.learners.encoding import Standardizer, with_intercept
from agqbench.learners.yes_no.corners import MOST_CORNERS, Levels
from agqbench.learners.yes_no.objective import Alphas, CornerSets, Objective
from tests.linear_tables import labelled_table

seeds = st.integers(0, 10_000)


def random_objective(seed, scale=1.0):
    rng = np.random.default_rng(seed)
    questions = CornerSets(np.empty((0, 4)))
    for size, yes in [(1, 1), (2, 0), (4, 1), (8, 0.75)]:
        questions = questions.plus(scale * rng.normal(size=(size, 4)), yes)
    labelled, unlabelled = scale * rng.normal(size=(2, 7, 4))
    alphas = Alphas(*rng.uniform(0.1, 2, 3))
    return Objective(labelled, questions, unlabelled, alphas), rng.normal(size=4) / 2


def differences(function, at, step=1e-6):
    moves = step * np.eye(len(at))
    return np.array([function(at + move) - function(at - move) for move in moves]) / (2 * step)


@given(seeds)
def test_the_error_is_equation_6_with_a_ridge(seed):
    objective, w = random_objective(seed)
    questions, pool = objective.questions, expit(objective.unlabelled @ w)
    bags = np.split(questions.corners, questions.sizes.cumsum()[:-1])
    no = np.array([np.prod(1 - expit(bag @ w)) for bag in bags])
    terms = [
        w @ w / 2 - np.log(expit(objective.labelled @ w)).sum(),
        -(questions.yes @ np.log(1 - no) + (1 - questions.yes) @ np.log(no)),
        entropy([pool, 1 - pool]).sum(),
    ]
    assert objective(w)[0] == pytest.approx(np.dot(objective.alphas, terms))


@pytest.mark.filterwarnings("error")
@given(seeds, st.sampled_from([1, 30, 3_000]))
def test_the_derivatives_match_finite_differences_near_and_far(seed, scale):
    objective, w = random_objective(seed, scale)
    gradient = differences(lambda at: objective(at)[0], w, 1e-4 / scale)
    np.testing.assert_allclose(objective(w)[1], gradient, atol=1e-6 * scale)
    hessian = differences(lambda at: objective(at)[1], w, 1e-4 / scale)
    np.testing.assert_allclose(objective.hessian(w), hessian, atol=1e-6 * scale**2)


def test_a_yes_that_the_model_thought_impossible_still_pulls():
    none = np.empty((0, 1))
    objective = Objective(none, CornerSets(none), none, Alphas(1, 1, 1))
    error, gradient = objective.plus(np.full((2, 1), -5_000.0), yes=1)(np.ones(1))
    assert (error, gradient[0]) == pytest.approx((0.5 + 5_000 - np.log(2), 1 + 5_000))


def test_on_separable_labels_alone_the_minimum_is_ridge_logistic_regression():
    table, codes = labelled_table(arities=(0, 0, 0))
    rows, none = with_intercept(table.values), np.empty((0, 4))
    objective = Objective(
        rows * (2 * codes - 1)[:, None], CornerSets(none), none, Alphas(0.1, 1, 1)
    )
    expected = LogisticRegression(fit_intercept=False, tol=1e-9).fit(rows, codes).coef_[0]
    for root in (None, objective.inverse_root(expected)):
        np.testing.assert_allclose(objective.minimum(np.zeros(4), root)[0], expected, atol=1e-3)


def test_the_corners_are_the_row_with_every_mix_of_ends_and_categories():
    table, _ = labelled_table()
    standardize, row = Standardizer(table), table.values[0]
    free = np.array([True, True, True, False, True, False])
    ends = [table.values[:, 0].min(), table.values[:, 0].max()]
    cases = np.array(list(product(ends, range(2), range(3), row[[3]], range(4), row[[5]])))
    expected, levels = with_intercept(standardize(cases)), Levels.of(standardize)
    source = with_intercept(standardize(table.values[:1]))[0]
    np.testing.assert_allclose(levels.corners(source, free, source), expected, atol=1e-12)
    assert levels.counts(free) == 48


def test_past_the_cap_the_most_positive_corner_is_kept():
    table, _ = labelled_table(arities=(0,) * 40)
    standardize, weights = Standardizer(table), np.random.default_rng(1).normal(size=41)
    corners = Levels.of(standardize).corners(np.eye(41)[-1], np.ones(40, bool), weights)
    assert len(np.unique(corners, axis=0)) == len(corners) == MOST_CORNERS
    top = (standardize.ends * weights[:-1]).max(axis=0).sum() + weights[-1]
    assert (corners @ weights).max() == pytest.approx(top)
