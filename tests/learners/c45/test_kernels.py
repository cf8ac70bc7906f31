from unittest.mock import patch

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

from agqbench.learners.c45 import binning, growing, predicting
from agqbench.learners.c45.bootstrap import draw_bag, make_urn
from agqbench.learners.c45.forest import Forest
from agqbench.learners.c45.growing import grow_trees
from agqbench.learners.c45.layout import LEAF
from agqbench.learners.c45.predicting import predict_proba
from tests.learners.c45.slow_c45 import SlowC45, leaves, upper_limit

seeds = st.integers(0, 2**32)


def random_task(seed, rows, missing=0.0, n_classes=2):
    """Mixed attributes with ties, and labels that follow them but for noise."""
    rng = np.random.default_rng(seed)
    arities = rng.choice([0, 0, 0, 2, 3, 7], size=rng.integers(1, 7))
    columns = [
        rng.integers(arity, size=rows) if arity else rng.normal(size=rows).round(rng.integers(3))
        for arity in arities
    ]
    X = np.column_stack(columns).astype(float)
    score = np.sin(X * rng.normal(size=len(arities))).sum(axis=1) + rng.normal(0, 0.3, rows)
    y = score.argsort().argsort() * n_classes // rows
    X[rng.random(X.shape) < missing] = np.nan
    return X, arities, y, rng


@numba.njit
def _draw(urn, seed, counts):
    draw_bag(urn, seed, counts)


def bag(weights, seed):
    counts = np.empty(len(weights))
    _draw(make_urn(weights), np.uint64(seed), counts)
    return counts


@settings(max_examples=80)
@given(
    seeds,
    st.integers(2, 130),
    st.sampled_from([0, 0, 0.1, 0.5]),
    st.sampled_from([2, 2, 3, 4]),
    st.sampled_from(["ones", "whole", "any"]),
)
def test_a_tree_equals_its_slow_twin(seed, rows, missing, n_classes, weighting):
    X, arities, y, rng = random_task(seed, 2 * rows, missing, n_classes)
    weights = {
        "ones": np.ones(rows),
        "whole": np.r_[1.0, rng.poisson(1, rows - 1)],
        "any": rng.uniform(0.1, 3, rows),
    }[weighting]
    slow = SlowC45(X[:rows], arities, y[:rows], n_classes, weights)
    trees = grow_trees(X[:rows], arities, y[:rows], n_classes, weights)
    assert np.count_nonzero(trees.nodes["attribute"] == LEAF) == len(leaves(slow.root))
    np.testing.assert_allclose(predict_proba(trees, X), [slow.predict(row) for row in X], atol=1e-9)


def assert_equals_slow_twin(X, arities, y, weights, trees):
    slow = SlowC45(X, arities, y, 2, weights)
    assert np.count_nonzero(trees.nodes["attribute"] == LEAF) == len(leaves(slow.root))
    np.testing.assert_allclose(predict_proba(trees, X), [slow.predict(row) for row in X], atol=1e-9)


@settings(max_examples=15)
@given(seeds)
def test_a_bagged_tree_on_rows_with_both_classes_equals_its_slow_twin(seed):
    # Such rows are what AGQ makes of a share. Nodes whose errors are all theirs are not split.
    X, arities, y, _ = random_task(seed, 40)
    X, own, y = X.repeat(2, axis=0), y.repeat(2), np.tile([0, 1], 40)
    weights = np.where(y == own, 0.85, 0.15)
    trees = grow_trees(X, arities, y, 2, weights, np.array([seed], np.uint64))
    assert_equals_slow_twin(X, arities, y, bag(weights, seed), trees)


def test_attributes_with_many_values_and_with_few_give_the_slow_twins_tree():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.normal(size=(600, 2)).round(1), rng.normal(size=600)])
    y = ((X[:, 0] > 1) ^ (X[:, 2] > 1) | (X[:, 1] > 1.5)).astype(int)
    arities, weights = np.zeros(3, int), np.ones(600)
    assert_equals_slow_twin(X, arities, y, weights, grow_trees(X, arities, y, 2, weights))


@settings(max_examples=10)
@given(seeds, st.sampled_from([0, 0.1]), st.sampled_from([2, 512]))
def test_several_groups_of_lanes_with_close_values_give_the_slow_twins_tree(seed, missing, few):
    rng = np.random.default_rng(seed)
    # Runs of up to five values that are too close to cut between, though the class changes there.
    X = rng.integers(6, size=(90, 9)) + rng.integers(5, size=(90, 9)) * 4e-6
    y = ((X[:, 8] > 2 + 6e-6) ^ (X[:, 4] > 4 + 6e-6) ^ (rng.random(90) < 0.1)).astype(int)
    X[rng.random(X.shape) < missing] = np.nan
    arities, weights = np.zeros(9, int), np.ones(90)
    with patch.object(binning, "_FEW_RANKS", few):
        trees = grow_trees(X, arities, y, 2, weights, np.array([seed], np.uint64))
    assert_equals_slow_twin(X, arities, y, bag(weights, seed), trees)


def test_no_split_is_worth_the_one_error_that_it_could_mend():
    most = upper_limit(10**9, 1)
    assert most < min(
        upper_limit(2, 1) + upper_limit(2, 0), upper_limit(1, 0) + 2 * upper_limit(2, 0)
    )


def test_threads_give_the_same_forest_and_predictions(monkeypatch):
    X, arities, y, _ = random_task(3, 200)
    alone = grow_trees(X, arities, y, 2, np.ones(200), np.arange(10) * 999)
    expected = predict_proba(alone, X)
    monkeypatch.setattr(growing, "_CELLS_A_PART", 2 * X.size)
    monkeypatch.setattr(predicting, "_ROWS_A_PART", 70)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    assert np.array_equal(predict_proba(alone, X), expected)
    shared = grow_trees(X, arities, y, 2, np.ones(200), np.arange(10) * 999)
    np.testing.assert_array_equal(shared.roots, alone.roots)
    np.testing.assert_array_equal(predict_proba(shared, X), predict_proba(alone, X))


@pytest.mark.parametrize(("missing", "classes"), [(0, 2), (0, 3), (0.6, 3)])
def test_a_forest_is_the_mean_of_single_trees_on_its_bags(missing, classes):
    # Large enough to fill the first buffers, so that growing goes on in new ones.
    X, arities, _, rng = random_task(5, 600, missing)
    y, weights, bag_seeds = (
        rng.integers(classes, size=600),
        rng.uniform(0, 1, 600),
        np.arange(40) * 999,
    )
    singles = [grow_trees(X, arities, y, classes, bag(weights, seed)) for seed in bag_seeds]
    forest = grow_trees(X, arities, y, classes, weights, bag_seeds)
    expected = np.mean([predict_proba(tree, X) for tree in singles], axis=0)
    np.testing.assert_allclose(predict_proba(forest, X), expected, atol=1e-12)


def test_bags_are_drawn_in_proportion_to_weight():
    weights = np.array([5, 0.01, 0.01, 1, 0, 0.5, 2])
    bags = np.array([bag(weights, seed) for seed in np.random.SFC64(1).random_raw(4000)])
    assert (bags.sum(axis=1) == len(weights)).all()
    drawn = bags.sum(axis=0)
    assert drawn[4] == 0
    expected = weights / weights.sum() * drawn.sum()
    assert chisquare(drawn[weights > 0], expected[weights > 0]).pvalue > 0.001


@given(seeds, st.integers(2, 3))
def test_the_forest_probe_equals_predicting_afresh(seed, n_classes):
    X, arities, y, rng = random_task(seed, 120, n_classes=n_classes)
    forest = Forest(grow_trees(X, arities, y, n_classes, np.ones(120), np.arange(10) * 7919))
    cases, samples = np.tile(X[0], (70, 1)), X[rng.integers(120, size=70)]
    probe = forest.probe(cases, samples, 1)
    fixed = rng.permutation(len(arities)).tolist()
    while fixed:
        attributes, p_n = probe.probabilities(np.array(fixed), np.zeros(70), 1.0)
        assert attributes.tolist() == fixed
        for attribute, probabilities in zip(fixed, p_n, strict=True):
            trial = np.where(np.arange(len(arities)) == attribute, samples, cases)
            np.testing.assert_allclose(probabilities, forest.predict_proba(trial)[:, 1], atol=1e-12)
        attribute = fixed.pop()
        probe.free(attribute)
        cases = np.where(np.arange(len(arities)) == attribute, samples, cases)
