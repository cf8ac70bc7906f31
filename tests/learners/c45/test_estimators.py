import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from agqbench import BaggedC45Classifier, C45Classifier, load_dataset


def cannot_apply(estimator):
    if isinstance(estimator, BaggedC45Classifier):
        reason = "a bag has as many draws as there are rows, so a weight is not a repeated row"
        return {
            f"check_sample_weight_equivalence_on_{kind}_data": reason
            for kind in ("dense", "sparse")
        }
    return {}


@parametrize_with_checks(
    [C45Classifier(), BaggedC45Classifier(n_estimators=10)], expected_failed_checks=cannot_apply
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.fixture
def shapes():
    X = pd.DataFrame(
        {
            "shape": ["round"] * 8 + ["square"] * 4 + ["star"] * 4,
            "size": [1, 2, 3, 4, 11, 12, 13, 14, 1, 12, 3, 14, 1, 12, 3, 14],
        }
    )
    return X, ["small"] * 4 + ["big"] * 4 + ["box"] * 4 + ["star"] * 4


def test_a_tree_prints_one_line_a_branch(shapes):
    assert C45Classifier().fit(*shapes).export_text().splitlines() == [
        "shape = round",
        "|   size <= 4: small (4)",
        "|   size > 4: big (4)",
        "shape = square: box (4)",
        "shape = star: star (4)",
    ]


def test_an_unseen_category_is_missing_and_goes_down_every_branch(shapes):
    tree = C45Classifier().fit(*shapes)
    unseen = tree.predict_proba(pd.DataFrame({"shape": ["oval", None], "size": [2, 2]}))
    assert list(tree.classes_) == ["big", "box", "small", "star"]
    np.testing.assert_allclose(unseen, [[0, 0.25, 0.5, 0.25]] * 2)


def test_categories_are_matched_by_name_and_not_by_code(shapes):
    X, y = shapes
    recoded = X.astype({"shape": pd.CategoricalDtype(["star", "oval", "square", "round"])})
    assert list(C45Classifier().fit(X, y).predict(recoded)) == y


def test_the_tree_on_vote_is_the_one_that_j48_prints():
    tree = C45Classifier().fit(*load_dataset("vote"))
    lines = tree.export_text().splitlines()
    assert lines[0] == "physician-fee-freeze = n: democrat (253.41/3.75)"
    assert tree.get_n_leaves() == 6


def test_cross_validation_pipelines_and_pickles():
    X, y = load_dataset("vote")
    bagged = BaggedC45Classifier(n_estimators=10, random_state=0)
    assert cross_val_score(bagged, X, y, cv=3).min() > 0.9
    X, y = load_dataset("diabetes")
    pipeline = make_pipeline(StandardScaler(), bagged).fit(X[::2], y[::2])
    assert pickle.loads(pickle.dumps(pipeline)).score(X[1::2], y[1::2]) > 0.7


def test_an_array_that_holds_text_gives_the_same_tree(shapes):
    X, y = shapes
    assert list(C45Classifier().fit(X.to_numpy(), y).predict(X.to_numpy())) == y


def test_booleans_are_found_again_as_0_and_1():
    X = pd.DataFrame({"smokes": [True, False] * 4})
    tree = C45Classifier().fit(X, ["ill", "well"] * 4)
    assert list(tree.predict(X.astype(float))) == ["ill", "well"] * 4


@pytest.mark.parametrize("unit", [1e-3, 1e-4, 1e-6, 1e-12, 1e-200])
@pytest.mark.parametrize("model", [C45Classifier(), BaggedC45Classifier(10, random_state=0)])
def test_the_result_does_not_depend_on_a_columns_unit(model, unit):
    X, y = load_dataset("diabetes")
    X = X + np.random.default_rng(0).integers(100, size=X.shape) / 1009  # No value is a midpoint.
    tiny = X.assign(plas=X.plas / 100 * unit, mass=5 * unit + X.mass / 100 * unit)
    expected = model.fit(X[::2], y[::2]).predict_proba(X[1::2])
    found = model.fit(tiny[::2], y[::2]).predict_proba(tiny[1::2])
    assert np.isclose(found, expected).all(axis=1).mean() > 0.97
    cut = float(re.search(r"plas <= ([\d.e-]+)", model.export_text())[1])
    assert cut in set(tiny.plas)


def test_rounding_error_is_not_magnified():
    X = np.array([[0.3], [0.1 + 0.2]] * 10)
    assert C45Classifier().fit(X, [0, 1] * 10).get_n_leaves() == 1
