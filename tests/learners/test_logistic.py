import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import zscore
from sklearn.linear_model import LogisticRegression

from agqbench.learners.encoding import MOST_INDICATORS, Standardizer
from agqbench.learners.logistic import Logistic
from tests.linear_tables import labelled_table, table_of

seeds = st.integers(0, 10_000)


def test_numeric_and_two_valued_attributes_become_z_scores():
    table, _ = labelled_table(arities=(0, 2, 0))
    standardize = Standardizer(table)
    expected = zscore(table.values)
    np.testing.assert_allclose(standardize(table.values), expected, atol=1e-12)
    np.testing.assert_allclose(standardize.ends, [expected.min(axis=0), expected.max(axis=0)])


def test_a_wide_attribute_is_one_hot_with_a_total_variance_of_one():
    table, _ = labelled_table(arities=(5,))
    design = Standardizer(table)(table.values)
    np.testing.assert_array_equal(design > 0, np.eye(5)[table.values[:, 0].astype(int)])
    np.testing.assert_allclose(design.mean(axis=0), 0, atol=1e-12)
    assert design.var(axis=0).sum() == pytest.approx(1)


def test_a_missing_value_sits_at_the_mean():
    table, _ = labelled_table(missing=0.2)
    assert not Standardizer(table)(np.full((1, 6), np.nan)).any()


@pytest.mark.parametrize(("tick", "arity"), [(0, 1), (1, 0), (0, 0), (1e20, 0)])
def test_a_ticked_box_differs_from_a_blank(tick, arity):
    table = table_of([[tick], [np.nan], [tick], [np.nan]], [arity])
    design = Standardizer(table)(table.values)[:, 0]
    np.testing.assert_allclose(design * design[0], [1, -1, 1, -1])


def test_only_the_commonest_of_thousands_of_categories_get_a_column():
    table = table_of(np.append(np.arange(5000), [4321] * 50)[:, None], [5000])
    design = Standardizer(table)(np.array([[4321.0], [4000.0], [4001.0]]))
    assert design.shape == (3, MOST_INDICATORS)
    assert (design > 0).sum(axis=1).tolist() == [1, 0, 0]


@given(seeds)
def test_times_is_the_product_with_the_columns(seed):
    table, _ = labelled_table(seed, arities=(0, 2, 3, 150, 0), missing=0.1)
    standardize = Standardizer(table)
    weights = np.random.default_rng(seed).normal(size=(standardize.width, 2))
    np.testing.assert_allclose(
        standardize.times(table.values, weights), standardize(table.values) @ weights, atol=1e-9
    )


@given(seeds, st.sampled_from([2, 3]), st.integers(3, 80))
def test_the_fit_is_that_of_scikit_learn(seed, n_classes, rows):
    table, _ = labelled_table(seed, missing=0.1)
    rng = np.random.default_rng(seed)
    labels, weights = np.arange(rows) % n_classes, rng.uniform(0.1, 3, rows)
    design = Standardizer(table)(table.values)
    theirs = LogisticRegression(solver="newton-cg", tol=1e-9).fit(design[:rows], labels, weights)
    ours = Logistic(table, n_classes)(table.values[:rows], labels, weights, 0)
    np.testing.assert_allclose(
        ours.predict_proba(table.values), theirs.predict_proba(design), atol=2e-4
    )


@pytest.mark.parametrize(
    ("labels", "weights", "possible"),
    [
        ([], [], [0, 1, 2, 3]),
        ([2, 2], [1, 1], [2]),
        ([3, 1], [1, 1], [1, 3]),
        ([0, 1, 3], [1, 1, 1], [0, 1, 3]),
        ([0, 1, 3], [1, 0, 1], [0, 3]),
    ],
)
def test_classes_without_examples_get_no_probability(labels, weights, possible):
    table, _ = labelled_table()
    fit = Logistic(table, 4)
    model = fit(table.values[: len(labels)], np.array(labels, int), np.array(weights, float), 0)
    probabilities = model.predict_proba(table.values)
    assert np.flatnonzero(probabilities.any(axis=0)).tolist() == possible
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e-200, 1e-9, 1e9, 1e307])
def test_units_do_not_matter_and_far_values_do_not_overflow(unit):
    table, labels = labelled_table(arities=(0, 0, 0))
    scaled = table_of(table.values * unit)
    plain, model = (Logistic(t, 2)(t.values, labels, np.ones(80), 0) for t in (table, scaled))
    np.testing.assert_allclose(
        model.predict_proba(scaled.values), plain.predict_proba(table.values), atol=1e-9
    )
    assert np.isfinite(model.predict_proba(np.array([[1.7e308, -1.7e308, 1.7e308]]))).all()
