import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

from agqbench import AgqbenchError
from agqbench.experiment.metrics import Scorer
from agqbench.experiment.splits import SplitSpec, make_split
from tests.tasks import labelled

seeds = st.integers(0, 2**32)


@given(seeds, st.integers(0, 8))
def test_a_split_is_a_partition_whose_initial_rows_hold_every_class_that_fits(seed, initial):
    y = ["common"] * 36 + ["rare", "rare", "rarer", "rarest"]
    data = labelled(pd.DataFrame({"row": range(40)}), y)
    split = make_split(data, SplitSpec(10, initial, False), np.random.default_rng(seed))
    train, test = split.train.table.values[:, 0].astype(int), split.test.values[:, 0].astype(int)
    assert sorted([*train, *test]) == list(range(40))
    assert [split.train.labels.classes[code] for code in split.train.labels.codes] == [
        y[row] for row in train
    ]
    assert [data.labels.classes[code] for code in split.test_labels] == [y[row] for row in test]
    shown = split.task.labels.codes
    assert np.count_nonzero(shown >= 0) == initial
    assert len(set(shown[:initial])) == min(initial, len({y[row] for row in train}))


def test_attributes_categories_and_imputed_values_come_from_the_training_rows():
    test_rows = np.random.default_rng(0).permutation(12)[:3]
    X = pd.DataFrame({"x": np.arange(12.0), "colour": ["red", "red", "blue"] * 4, "flat": 0})
    X.loc[test_rows] = [[1000, "green", 1], [np.nan, "blue", 2], [np.nan, None, 3]]
    split = make_split(labelled(X, ["a", "b"] * 6), SplitSpec(3, 2, True), np.random.default_rng(0))
    assert [each.categories for each in split.train.table.attributes] == [None, ("blue", "red")]
    mean = X.x.drop(test_rows).mean()
    np.testing.assert_allclose(split.test.values, [[1000, 1], [mean, 0], [mean, 1]])


def test_sizes_are_rounded_down_and_must_leave_a_pool():
    assert SplitSpec.of(351, "1/4", "1/20", False) == SplitSpec(87, 17, False)
    with pytest.raises(AgqbenchError, match="leave none of the 100"):
        SplitSpec.of(100, "1/4", 75, False)


@given(seeds, st.integers(2, 4))
def test_metrics_equal_scikit_learns(seed, classes):
    rng = np.random.default_rng(seed)
    labels = np.r_[np.arange(classes), rng.integers(classes, size=30)]
    votes = rng.integers(1, 4, (len(labels), classes))
    probabilities = votes / votes.sum(axis=1, keepdims=True)
    predicted = probabilities.argmax(axis=1)
    scores = probabilities[:, 0] if classes == 2 else probabilities
    assert Scorer(labels, classes)(probabilities, predicted) == pytest.approx(
        {
            "error": 1 - metrics.accuracy_score(labels, predicted),
            "balanced_error": 1 - metrics.balanced_accuracy_score(labels, predicted),
            "auc": metrics.roc_auc_score(
                labels == 0 if classes == 2 else labels, scores, multi_class="ovr"
            ),
            "log_loss": metrics.log_loss(labels, probabilities),
        }
    )


def test_auc_is_absent_when_the_test_rows_hold_one_class():
    assert Scorer(np.zeros(3, int), 2)(np.full((3, 2), 0.5), np.zeros(3, int))["auc"] is None
