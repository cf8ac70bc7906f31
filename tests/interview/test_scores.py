import numpy as np
import pytest
from scipy.stats import binomtest
from sklearn import metrics

from agqbench.interview.scores import score


def predictions(rows, classes, seed=0):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=rows)
    votes = rng.integers(1, 5, (rows, classes)) + 2 * np.eye(classes)[truth]
    return truth, votes.argmax(axis=1), votes / votes.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("classes", [2, 4])
def test_weighted_figures_are_those_of_scikit_learn(classes):
    truth, predicted, probabilities = predictions(200, classes)
    weights = np.random.default_rng(1).uniform(0.05, 2, 200)
    found = score(truth, predicted, probabilities, "abcd"[:classes], weights)
    rated = probabilities if classes > 2 else probabilities[:, 1]
    given = {"y_true": truth, "sample_weight": weights}
    assert found.auc == pytest.approx(
        metrics.roc_auc_score(y_score=rated, multi_class="ovr", **given), abs=1e-3
    )
    assert found.accuracy.value == pytest.approx(metrics.accuracy_score(y_pred=predicted, **given))
    precisions, recalls, _, sizes = metrics.precision_recall_fscore_support(
        y_pred=predicted, **given
    )
    assert [each.recall.value for each in found.classes] == pytest.approx(recalls)
    assert [each.precision.value for each in found.classes] == pytest.approx(precisions)
    assert found.guessing == pytest.approx(sizes.max() / sizes.sum())


@pytest.mark.parametrize(("right", "rows"), [(0, 1), (1, 1), (0, 9), (27, 30), (30, 30), (7, 500)])
def test_equal_weights_give_the_exact_binomial_interval(right, rows):
    predicted = (np.arange(rows) >= right).astype(int)
    found = score(np.zeros(rows, int), predicted, np.eye(2)[predicted], "ab", np.full(rows, 3.0))
    assert found.accuracy[1:] == pytest.approx(tuple(binomtest(right, rows).proportion_ci()))
    assert not found.is_weighted


@pytest.mark.parametrize(("wins", "losses"), [(5, 0), (6, 0), (12, 4), (13, 4), (0, 0), (2, 9)])
def test_it_beats_guessing_when_the_sign_test_says_so(wins, losses):
    truth = np.repeat([1, 0, 0], [wins, losses, 50])
    predicted = np.repeat([1, 1, 0], [wins, losses, 50])
    is_clear = wins > losses and binomtest(wins, wins + losses).pvalue < 0.05
    assert score(truth, predicted, np.eye(2)[predicted], "ab").beats_guessing == is_clear


def test_what_cannot_be_measured_is_said():
    well = np.ones(4, int)
    text = " ".join(score(well, well, np.eye(2)[well], ["ill", "well"]).sentences("these"))
    assert "Accuracy on these: 100.0% (4 of 4). 95% interval: 39.8% to 100.0%." in text
    assert "AUC cannot be measured" in text
    assert "Recall of ill: not measured" in text
    assert "may be no better" in text
