"""The option `bins`, from Python."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.preprocessing import KBinsDiscretizer

from agqbench import ActiveLearner, AgqbenchError, Condition, Kind, Query, RowStrategy
from agqbench.data.equal_width import bin_numbers, find_edges
from agqbench.data.frames import to_table
from agqbench.experiment.contract import check_strategy
from agqbench.strategies.registry import STRATEGIES
from tests.tasks import patients

X, Y = patients()
KNOWN = Y.where(Y.index < 30)


def interview(learner, count):
    for _ in range(count):
        query = learner.ask()
        if query.kind is Kind.LABEL:
            learner.tell(query, Y[query.row])
        else:
            share = float(np.mean(Y[query.matches(X)] == query.about))
            learner.tell(query, share > 0 if query.kind is Kind.ANY else share)
    return learner


@given(st.integers(0, 10_000), st.integers(2, 30), st.sampled_from([1e-9, 1, 1e12]))
def test_the_edges_are_scikit_learns_uniform_ones(seed, count, scale):
    values = scale * np.random.default_rng(seed).normal(3, 1, (40, 1))
    expected = KBinsDiscretizer(count, strategy="uniform").fit(values).bin_edges_[0]
    edges = find_edges(to_table(values), count)["x0"]
    np.testing.assert_allclose(edges, expected[1:-1], rtol=0, atol=1e-5 * np.diff(expected)[0])


def test_a_bin_holds_its_upper_edge_and_the_outer_ones_are_open():
    table = to_table(pd.DataFrame({"x": [0, 1], "far": [-1e308, 1e308], "box": [1, None]}))
    edges = find_edges(table, 10)
    assert edges["x"] == (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9)
    assert np.isfinite(edges["far"]).all()
    assert "box" not in edges
    numbers = bin_numbers(np.array([-5, 0.3, 0.31, 7, np.nan]), edges["x"])
    np.testing.assert_array_equal(numbers, [0, 2, 3, 9, np.nan])


@pytest.mark.parametrize("strategy", ["pool", "agq", "al-gqn", "al-gqa-bayes"])
def test_it_equals_a_table_cut_by_pandas(strategy):
    cut = X.assign(**{name: pd.cut(X[name], 4) for name in ("age", "weight")})
    ours, theirs = ActiveLearner(X, KNOWN, strategy, bins=4), ActiveLearner(cut, KNOWN, strategy)
    for _, answer in interview(ours, 5).history:
        theirs.tell(theirs.ask(), answer)
    for one, other in zip(ours.history, theirs.history, strict=True):
        np.testing.assert_array_equal(one.query.matches(X), other.query.matches(cut))
    np.testing.assert_allclose(ours.predict_proba(X), theirs.predict_proba(cut))


@pytest.mark.parametrize("strategy", ["region", "region-us", "agq", "pool"])
def test_questions_are_ranges_between_edges(strategy):
    learner = interview(ActiveLearner(X, KNOWN, strategy, bins=5), 6)
    asked = [c for query, _ in learner.history for c in query.conditions if c.attribute == "age"]
    bounds = [each for each in asked if each.value is not None]
    assert {each.operator for each in bounds} == {">", "<="}
    edges = np.linspace(X.age.min(), X.age.max(), 6)[1:-1]
    assert all(np.isclose(each.value, edges).any() for each in bounds)


@pytest.mark.parametrize("strategy", ["region", "agq"])
def test_a_number_out_of_range_is_in_the_outer_bin(strategy):
    learner = interview(ActiveLearner(X, KNOWN, strategy, bins=5), 4)
    ages = [-1e9, X.age.min(), X.age.max(), 1e9]
    below, low, high, above = learner.predict_proba(X.iloc[[0] * 4].assign(age=ages))
    assert (below.tolist(), above.tolist()) == (low.tolist(), high.tolist())
    assert low.tolist() != high.tolist()


def test_the_journal_keeps_the_bins_and_their_edges_when_the_table_grows(tmp_path):
    path = tmp_path / "journal.jsonl"
    first = interview(ActiveLearner(X, KNOWN, "agq", bins=5, journal=path), 4)
    for again in (ActiveLearner(X, KNOWN, journal=path), ActiveLearner.load(path)):
        assert again.ask() == first.ask()
        np.testing.assert_array_equal(again.predict_proba(X), first.predict_proba(X))
    grown = pd.concat([X, X.head(1).assign(age=140.0, weight=20.0)], ignore_index=True)
    assert ActiveLearner(grown, KNOWN, journal=path).history == first.history
    with pytest.warns(UserWarning, match="cuts through a bin"):
        assert ActiveLearner(X, KNOWN, journal=path, bins=3).set_aside


def test_a_condition_that_cuts_a_bin_never_reaches_the_journal(tmp_path):
    path = tmp_path / "journal.jsonl"
    learner = ActiveLearner(X, KNOWN, bins=2, journal=path)
    before = path.read_text()
    with pytest.raises(AgqbenchError, match=r"age > 33 cuts through a bin.* at 54.5"):
        learner.tell(Query(Kind.ROW_SHARE, [Condition("age", ">", 33)], "ill"), 0.5)
    assert path.read_text() == before
    assert learner.tell(Query(Kind.ROW_SHARE, [Condition("age", ">", 54.5)], "ill"), 0.8)


@pytest.mark.parametrize("bins", [1, 0, 2.5, True, "ten", 10**6])
def test_a_bad_number_of_bins_is_named(bins):
    with pytest.raises(AgqbenchError, match=r"^bins: "):
        ActiveLearner(X, KNOWN, "agq", bins=bins)


class OwnBins(RowStrategy):
    class Options(RowStrategy.Options):
        bins: str = "none"

    def choose(self, pool):
        return pool[0]


def test_a_users_class_keeps_its_own_option():
    strategy = ActiveLearner(X, KNOWN, OwnBins, bins="mine").strategy
    assert strategy.options.bins == "mine"
    assert strategy.table.attributes[0].categories is None


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_every_strategy_keeps_the_contract_with_bins(strategy):
    if strategy == "activeml":
        pytest.importorskip("skactiveml")  # An optional extra.
    check_strategy(strategy, bins=4)
