"""The options that vary the papers' methods."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

from agqbench import ActiveLearner, AgqbenchError, Condition, Kind, Query
from agqbench.data.frames import to_table
from agqbench.data.neighbours import Neighbours
from agqbench.learners.encoding import with_intercept
from agqbench.strategies.al_gqa.scores import RefitScore
from tests.tasks import patients

X, Y = patients(gaps=0)
KNOWN = Y.where(Y.index < 30)
NUMBERS = X[["age", "weight"]]
Z_SCORES = ((NUMBERS - NUMBERS.mean()) / NUMBERS.std(ddof=0)).to_numpy()


def added(conditions, **options):
    learner = ActiveLearner(X, KNOWN, "agq", **options)
    learner.tell(Query(Kind.CASE_SHARES, conditions, "ill"), 1.0)
    return learner.strategy.learner.examples[30:]


@pytest.mark.parametrize(("examples", "count"), [(None, 15), (3, 3), (40, 40)])
def test_examples_replaces_the_papers_limit(examples, count):
    assert len(added([Condition("pain", "=", "yes")], examples=examples)) == count


def test_no_answer_adds_more_examples_than_it_has_cases():
    conditions = [Condition("age", "=", 50.0), Condition("weight", "=", 70.0)]
    assert len(added(conditions, examples=40)) == 2 * 3


def test_neighbours_lend_their_dont_cares_whole():
    examples = added([Condition("weight", "=", 60.0)], fill="neighbours", examples=4)
    nearest = (X.weight - 60).abs().nsmallest(4).index
    expected = to_table(X).values[nearest]
    expected[:, 1] = 60
    assert sorted(examples.tolist()) == sorted(expected.tolist())


def test_another_category_or_a_gap_is_as_far_as_a_whole_range():
    frame = {"x": [0, 9, 1, None, 10], "kind": [*"caaac"], "row": range(5)}
    neighbours = Neighbours(to_table(pd.DataFrame(frame)))
    filled = neighbours.fill(np.array([0.5, 0, np.nan]), 9, np.random.default_rng(0))
    assert filled[:, 2].tolist() == [2, 1, 3, 0, 4]


@pytest.mark.parametrize("ridge", [0, 0.1, 30])
def test_the_ridge_of_al_us_is_one_over_scikit_learns_c(ridge):
    expected = LogisticRegression(C=1 / max(ridge, 1e-12), tol=1e-10).fit(Z_SCORES[:30], Y[:30])
    learner = ActiveLearner(NUMBERS, KNOWN, "al-us", ridge=ridge)
    assert [*learner.classes_] == [*expected.classes_]
    found = learner.predict_proba(NUMBERS)
    np.testing.assert_allclose(found, expected.predict_proba(Z_SCORES), atol=1e-5)


@pytest.mark.parametrize("strategy", ["al-gqa-u", "al-gqa-n"])
@pytest.mark.parametrize("ridge", [0, 0.1, 30])
def test_the_ridge_of_al_gqa_covers_the_intercept_too(strategy, ridge):
    rows = with_intercept(Z_SCORES)
    expected = LogisticRegression(C=1 / max(ridge, 1e-12), tol=1e-10, fit_intercept=False)
    expected.fit(rows[:30], Y[:30])
    found = ActiveLearner(NUMBERS, KNOWN, strategy, ridge=ridge, alpha3=0).predict_proba(NUMBERS)
    np.testing.assert_allclose(found, expected.predict_proba(rows), atol=1e-3)


@pytest.mark.parametrize(
    "options",
    [
        {"ridge": -1},
        {"ridge": 1, "learner": "bagged-c45"},
        {"learner": {"use": "logistic", "ridge": -1}},
        {"learner": {"use": "logistic", "ridge": "none"}},
    ],
)
def test_a_ridge_that_cannot_be_used_is_refused(options):
    with pytest.raises(AgqbenchError, match=r"ridge|logistic does not take"):
        ActiveLearner(X, KNOWN, "al-us", **options)


@pytest.mark.parametrize(("freed", "conditions"), [(0, 4), (2, 2), (9, 1)])
def test_random_questions_have_their_size_whatever_the_labels(freed, conditions):
    learners = [
        ActiveLearner(X, labels, "al-gqa-n", random_dont_cares=freed)
        for labels in (KNOWN, KNOWN.map({"ill": "well", "well": "ill"}))
    ]
    for _ in range(3):
        one, other = (learner.ask() for learner in learners)
        assert one.conditions == other.conditions
        assert len(one.conditions) == conditions
        for learner in learners:
            learner.tell(one, True)


@pytest.mark.parametrize("strategy", ["al-gqa-u", "al-gqa-n"])
def test_where_the_optimiser_stopped_does_not_change_a_score(strategy):
    learner = ActiveLearner(X, KNOWN, strategy).strategy.learner
    first = RefitScore(learner)
    learner.weights = learner.weights + 1e-6 * np.random.default_rng(0).normal(size=7)
    again = RefitScore(learner)
    np.testing.assert_allclose(again.weights, first.weights, rtol=0, atol=1e-9)
    np.testing.assert_allclose(again.root, first.root, rtol=0, atol=1e-8)
