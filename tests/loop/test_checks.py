"""A step is checked, then stored, then learned."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from agqbench import ActiveLearner, AgqbenchError, Condition, Kind, Query, RowStrategy
from tests.clinic import FEATURES, patients, teach

FRAME = patients()
X, KNOWN = FRAME[FEATURES], patients(known=2).outcome
OLD = Condition("age", ">", 60)


def assert_refused(journal, strategy, query, answer, message):
    learner = ActiveLearner(X, KNOWN, strategy, journal=journal)
    written = journal.read_bytes()
    with pytest.raises(AgqbenchError, match=message):
        learner.tell(query, answer)
    assert (learner.history, journal.read_bytes()) == ([], written)


@pytest.mark.parametrize(
    "conditions", [[OLD], [("bmi", "is missing")], [("age", "=", 50), ("age", "=", 51)]]
)
@pytest.mark.parametrize(
    ("strategy", "kind", "answer"),
    [
        ("agq", Kind.CASE_SHARES, 0.9),
        ("al-gqn", Kind.CASE_SHARES, 0.9),
        ("al-gqa-u", Kind.ANY, True),
        ("al-gqa-bayes", Kind.ANY, True),
    ],
)
def test_a_condition_that_would_be_dropped_is_refused(journal, strategy, kind, answer, conditions):
    assert_refused(journal, strategy, Query(kind, conditions, "ill"), answer, "cannot be used")


def test_a_yes_or_no_about_the_other_class_is_refused(journal):
    query = Query(Kind.ANY, [("smoker", "=", "yes")], "well")
    assert_refused(journal, "al-gqa-bayes", query, True, "must be about ill")


def test_a_label_whose_conditions_contradict_its_row_is_refused(journal):
    query = Query(Kind.LABEL, [("age", ">", 200)], row=100)
    assert_refused(journal, "pool", query, "ill", "does not meet")


@pytest.mark.parametrize("strategy", ["pool", "agq", "al-us", "al-gqa-u", "al-gqa-bayes", "region"])
def test_a_label_teaches_its_row_whether_or_not_conditions_describe_it(strategy):
    bare, described = (ActiveLearner(X, KNOWN, strategy) for _ in range(2))
    bare.tell(Query(Kind.LABEL, (), row=100), "ill")
    in_full = Query.from_row(Kind.LABEL, described.problem.table, 100)
    described.tell(in_full, "ill")
    np.testing.assert_array_equal(bare.predict_proba(X), described.predict_proba(X))
    with pytest.raises(AgqbenchError, match="already known"):
        bare.tell(in_full, "well")


def test_every_operator_is_learned_from_and_comes_back_from_the_journal(journal):
    learner = ActiveLearner(X, KNOWN, journal=journal)
    conditions = [("age", ">=", 40), ("age", "<", 80), ("pain", "in", ["mild", "severe"])]
    query = Query(Kind.ROW_SHARE, conditions, "ill")
    learner.tell(query, 0.9)
    assert learner.predict_proba(X[query.matches(X)])[:, 0].mean() > 0.75
    assert ActiveLearner(X[::-1], KNOWN, journal=journal).history == learner.history


class Choosy(RowStrategy):
    refused = "well"

    def choose(self, pool):
        return pool[0]

    def tell(self, query, answer):
        if answer.value == self.refused:
            raise AgqbenchError("not that one.")
        return super().tell(query, answer)


def test_what_a_users_strategy_refuses_never_blocks_the_journal(journal, monkeypatch):
    learner = ActiveLearner(X, KNOWN, Choosy, journal=journal)
    query = learner.ask()
    with pytest.raises(AgqbenchError, match="not that one"):
        learner.tell(query, "well")
    learner.tell(query, "ill")
    assert ActiveLearner(X, KNOWN, Choosy, journal=journal).history == learner.history
    monkeypatch.setattr(Choosy, "refused", "ill")
    with pytest.warns(UserWarning, match="not that one"):
        assert ActiveLearner(X, KNOWN, Choosy, journal=journal).answers == 0


@pytest.mark.parametrize("row", [[0.5], [0.2, 0.3, 0.5], [1.5, -0.5], [0.9, 0.9], [np.nan, 1]])
def test_what_is_not_a_probability_is_never_used(row):
    class Wrong(Choosy):
        def predict_proba(self, values):
            return np.tile(row, (len(values), 1))

    with pytest.raises(AgqbenchError, match="Wrong gave probabilities"):
        ActiveLearner(X, KNOWN, Wrong).predict(X)


def test_a_strategy_always_runs_on_one_thread():
    threads = set()

    class Watched(Choosy):
        refused = None

        def __getattribute__(self, name):
            if name in ("ask", "tell", "predict_proba"):
                threads.update(each["num_threads"] for each in threadpool_info())
            return super().__getattribute__(name)

    with threadpool_limits(2):
        teach(ActiveLearner(X, KNOWN, Watched), FRAME, 1).predict_proba(X)
        assert {each["num_threads"] for each in threadpool_info()} == {2}
    assert threads == {1}


def test_ids_outlast_undo_and_resuming_and_are_never_reused(journal):
    learner = teach(ActiveLearner(X, KNOWN, journal=journal), FRAME, 2)
    learner.undo()
    again = ActiveLearner(X, KNOWN, journal=journal)
    again.tell(again.ask(), 0.5, expert="a")
    steps = ActiveLearner.load(journal).steps
    assert [(step.id, step.expert) for step in steps] == [(1, None), (3, "a")]
