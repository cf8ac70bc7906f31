import numpy as np
import pandas as pd
import pytest

from agqbench import ActiveLearner, AgqbenchError, RowStrategy, load_dataset
from agqbench.strategies.registry import STRATEGIES

X, Y = load_dataset("vote")
BATCHING = sorted(set(STRATEGIES) - {"agq-opt", "activeml"})


def started(strategy, **options):
    return ActiveLearner(X, Y[:30], strategy, **options)


def truth(query):
    if query.is_case:
        return Y.iloc[query.row]
    share = (Y[query.matches(X)] == query.about).mean()
    return bool(share) if query.kind == "any" else share


@pytest.mark.parametrize("strategy", BATCHING)
def test_a_batch_is_distinct_changes_nothing_and_is_answered_in_any_order(strategy):
    learner = started(strategy)
    single, batch = learner.ask(), learner.ask(4)
    assert len(set(batch)) == 4
    assert (learner.ask(), learner.ask(1), learner.ask(4)) == (single, [single], batch)
    assert not set(batch) & set(learner.ask(3, out=batch))
    for query in reversed(batch):
        learner.tell(query, truth(query))
    assert learner.answers == 4


def test_a_batch_does_not_spend_its_questions_on_copies_of_one_row():
    x = np.r_[-3, 3, np.linspace(0, 0.001, 8), np.linspace(-2, 2, 90)]
    learner = ActiveLearner(pd.DataFrame({"x": x}), {0: "a", 1: "b"}, "al-us")
    assert sum(2 <= query.row < 10 for query in learner.ask(4)) == 1


def test_regions_groups_in_a_batch_are_about_different_rows():
    batch = ActiveLearner(X, classes=Y.unique(), noise=0).ask(8)
    groups = [query.matches(X) for query in batch if query.row is None]
    assert len(groups) > 2
    for at, one in enumerate(groups):
        assert all((one & other).sum() <= 0.6 * (one | other).sum() for other in groups[:at])


@pytest.mark.parametrize("strategy", ["pool", "random", "al-gqa-bayes"])
def test_a_batch_ends_with_the_pool(strategy):
    learner = ActiveLearner(X[:33], Y[:30], strategy)
    batch = learner.ask(10)
    assert sorted(query.row for query in batch) == [30, 31, 32]
    assert learner.ask(2, out=batch) == []


def test_choose_may_return_several_rows():
    class LastThree(RowStrategy):
        def choose(self, pool):
            return pool[::-1][:3]

    learner, last = started(LastThree), len(X) - 1
    assert learner.ask().row == last
    assert [query.row for query in learner.ask(3)] == [last, last - 1, last - 2]
    assert len({query.row for query in learner.ask(7)}) == 7


@pytest.mark.parametrize("rows", [[], [0], [40, 40], "x", None, [True]])
def test_rows_that_cannot_be_asked_about_are_refused(rows):
    class Wrong(RowStrategy):
        def choose(self, pool):
            return rows

    with pytest.raises(AgqbenchError, match="`choose` returned"):
        started(Wrong).ask(2)


def test_a_strategy_that_cannot_batch_says_so():
    with pytest.raises(AgqbenchError, match="agq-opt cannot ask several"):
        started("agq-opt").ask(2)


@pytest.mark.parametrize("n", [0, -1, 2.5, "3", 10**6])
def test_a_bad_count_is_refused(n):
    with pytest.raises(AgqbenchError, match="ask for 1 to"):
        started("pool").ask(n)


def test_activeml_gives_its_own_batch():
    pytest.importorskip("skactiveml")
    assert len(set(started("activeml", query="Badge").ask(5))) == 5
