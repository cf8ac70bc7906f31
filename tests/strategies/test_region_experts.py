"""region with biased experts, single cases, many classes and rare ones."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit

from agqbench import ActiveLearner, AgqbenchError, Answer, Condition, Kind, Query
from tests.interviews import chances, error, interview, start, true_answer
from tests.tasks import patients


def biased_interview(learner, y, shift, questions=25):
    for _ in range(questions):
        query = learner.ask()
        answer = true_answer(learner, query, y)
        if query.row is None:
            answer = expit(0.5 * logit(np.clip(answer, 0.01, 0.99)) + shift)
        learner.tell(query, answer)
    return learner


def group(about, *conditions):
    return Query(Kind.ROW_SHARE, tuple(Condition(*each) for each in conditions), about)


def case(learner, row, about):
    return Query.from_row(Kind.ROW_SHARE, learner.problem.table, row, about=about)


def cases_asked(learner):
    return sum(query.row is not None for query, _ in learner.history)


@pytest.mark.parametrize("shift", [-1, 1])
def test_a_biased_expert_is_found_out_and_corrected(shift):
    X, y = patients(500)
    wary, trusting = (biased_interview(start(X, y, noise=each), y, shift) for each in (None, 0))
    assert wary.strategy.learner.models[0].habits.slope < 0.8
    assert chances(wary, X, "ill").mean() == pytest.approx(0.5, abs=0.08)
    assert abs(chances(trusting, X, "ill").mean() - 0.5) > 0.12
    assert error(wary, X, y) < error(trusting, X, y)


@pytest.mark.parametrize("order", [("fair", "high"), ("high", "fair")])
def test_each_expert_has_a_bias_of_their_own(order):
    X, y = patients(600)
    named, pooled = start(X, y, labelled=30), start(X, y, labelled=30)
    for query in ActiveLearner(X, classes=y.unique(), noise=0).ask(12):
        if query.row is None:
            share = np.clip((y[query.matches(X)] == query.about).mean(), 0.01, 0.99)
            said = {"fair": share, "high": expit(0.6 * logit(share) + 1.2)}
            wordings = query, replace(query, conditions=query.conditions + query.conditions[:1])
            for expert, worded in zip(order, wordings, strict=True):
                if worded.conditions:
                    named.tell(worded, said[expert], expert=expert)
                    pooled.tell(worded, said[expert])
    biases = named.strategy.learner.biases()
    assert biases["fair"].slope > 0.9
    assert abs(biases["fair"].lean) < 0.2
    assert biases["high"].slope < 0.75
    assert biases["high"].lean == pytest.approx(1.2, abs=0.4)
    misses = [np.abs(chances(each, X, "ill") - (y == "ill")).mean() for each in (named, pooled)]
    assert misses[0] < misses[1]


def test_an_exact_expert_is_trusted_and_gets_fewer_cases():
    X, y = patients(500)
    exact = start(X, y)
    interview(exact, y, 15)
    assert exact.strategy.learner.models[0].habits.slope > 0.95
    assert cases_asked(exact) < cases_asked(biased_interview(start(X, y), y, 1, 15))


def test_a_pure_share_vouches_for_an_expert_who_counts_and_not_for_one_who_rounds():
    X, y = patients(500)

    def error_assumed_after(middle):
        learner = start(X, y)
        learner.tell(group("ill", ("age", "<=", 80)), middle)
        learner.tell(group("ill", ("age", ">", 80)), 1.0)
        return learner.strategy.learner.biases()[None].noise

    assert error_assumed_after(0.42) < 0.1
    assert error_assumed_after(0.4) > 0.3


def test_a_case_keeps_the_public_form_and_is_asked_once():
    X, y = patients(200, gaps=0.3)
    learner = start(X, y, min_rows=200)
    asked = [query for query in interview(learner, y, 12) if query.conditions]
    assert len({query.row for query in asked} - {None}) == len(asked) >= 11
    for query in asked:
        assert (query.kind, query.about) == ("row-share", "ill")
        assert query.matches(X)[query.row]
    with pytest.raises(AgqbenchError, match="already known"):
        learner.tell(Query(Kind.LABEL, (), row=asked[0].row), "ill")


def test_a_case_takes_a_class_or_a_confidence():
    X, y = patients()

    def after(answer):
        learner = start(X, y)
        learner.tell(case(learner, 7, "ill"), answer)
        return chances(learner, X[7:8], "ill")[0]

    assert after("ill") == after(1.0) == after({"well": 0}) > after(0.8) > 0.5 > after("well")


def test_a_case_follows_its_row_through_a_changed_table(tmp_path):
    X, y = patients()
    learner = start(X, y, journal=tmp_path / "journal")
    learner.tell(case(learner, 7, "ill"), 0.8)
    ((query, answer),) = ActiveLearner(X[::-1], journal=tmp_path / "journal").history
    assert (query.row, query.about, answer) == (len(X) - 8, "ill", Answer({"ill": 0.8}))


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("critical", [1, 0, 0]),
        ({"critical": 0.7, "ill": 0.3}, [0.7, 0.3, 0]),
        ({"well": 0.8}, [0.1, 0.1, 0.8]),
        (0.0, [0.5, 0, 0.5]),
    ],
)
def test_the_whole_answer_teaches_every_class(answer, expected):
    X, y = patients(400, classes=3)
    learner, query = start(X, y, noise=0), group("ill", ("age", ">", 70))
    learner.tell(query, answer)
    found = learner.predict_proba(X[query.matches(X)]).mean(axis=0)
    assert found == pytest.approx(expected, abs=0.1)


@pytest.mark.parametrize(
    "answer", [{"ill": 1, "well": 1}, {}, {"ill": 0, "well": 0, "critical": 0}]
)
def test_shares_that_cannot_be_are_refused(answer):
    X, y = patients(classes=3)
    with pytest.raises(AgqbenchError, match="add up"):
        start(X, y).tell(group("ill"), answer)


def test_it_asks_about_the_class_that_it_expects_to_be_commonest():
    X, y = patients(500, classes=3)
    learner = start(X, y, labelled=30)
    for _ in range(5):
        query = learner.ask()
        expected = learner.predict_proba(X[query.matches(X)]).mean(axis=0)
        assert expected[list(learner.classes_).index(query.about)] > expected.max() - 0.05
        learner.tell(query, y[query.matches(X)].value_counts(normalize=True).to_dict())


@pytest.mark.parametrize("answers", [1, 2, 5])
def test_groups_without_the_rare_class_are_predicted_to_be_without_it(answers):
    X, _ = patients(2000)
    y = pd.Series(np.where((X.age > 85) & (X.pain == "yes"), "ill", "well"))
    learner, groups = start(X, y), []
    while len(groups) < answers:
        query = learner.ask()
        learner.tell(query, answer := true_answer(learner, query, y))
        if answer == 0:
            groups.append(query.matches(X))
    assert max(chances(learner, X[rows], "ill").mean() for rows in groups) < 0.03


def test_no_group_is_tiny_or_nearly_one_that_was_asked_about():
    X, y = patients(1400, classes=3)
    groups = [each.matches(X) for each in interview(start(X, y), y, 25) if each.row is None]
    assert len(groups) > 10
    assert min(rows.sum() for rows in groups) >= 0.03 * len(X)
    for at, rows in enumerate(groups):
        assert all((rows & other).sum() < 0.9 * (rows | other).sum() for other in groups[:at])


def test_questions_name_the_target_and_read_zero_and_one_as_no_and_yes(tmp_path):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"female": rng.integers(0, 2, 900), "floor": rng.integers(1, 3, 900)})
    X["town"] = pd.Categorical(np.where(rng.random(900) < 0.2, 7, rng.integers(0, 300, 900)))
    y = X.female.map({0: "well", 1: "ill"}).rename("outcome")
    learner = start(X, y, noise=0, journal=tmp_path / "journal")
    groups = [query for query in interview(learner, y, 8) if query.row is None]
    words = {str(condition) for query in groups for condition in query.conditions}
    assert {"female = no", "female = yes"} & words
    assert words <= {"female = no", "female = yes", "floor = 1", "floor = 2", "town = 7"}
    assert all(str(query).endswith("what share have outcome = ill?") for query in groups)
    resumed = ActiveLearner(X[::-1], journal=tmp_path / "journal")
    assert resumed.history[0].query.where == learner.history[0].query.where
