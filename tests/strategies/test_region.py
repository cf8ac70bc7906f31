from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import AgqbenchError, Kind, Query
from tests.interviews import chances, error, interview, start
from tests.tasks import patients


def groups(queries):
    return [query for query in queries if query.row is None]


def sizes(learner, queries):
    return [query.matches(learner.problem.table).sum() for query in queries]


@pytest.mark.parametrize("most", [1, 2, 3])
def test_questions_are_short_round_new_and_without_a_redundant_condition(most):
    X, y = patients(500)
    learner = start(X, y, max_conditions=most)
    table, asked = learner.problem.table, interview(learner, y, 30)
    for one, other in pairwise(query.matches(table) for query in asked):
        assert (one & other).sum() <= 0.6 * (one | other).sum()
    assert len({query.matches(table).tobytes() for query in asked}) == 30
    asked = groups(asked)
    assert max(len(query.conditions) for query in asked) == most
    assert min(sizes(learner, asked)) >= 10
    for query in asked:
        for condition in query.conditions:
            others = tuple(each for each in query.conditions if each != condition)
            own, wider = sizes(learner, [query, replace(query, conditions=others)])
            assert own < wider
            if condition.operator in ("<=", ">"):
                assert condition.value == round(condition.value)


@pytest.mark.parametrize(("rows", "least"), [(400, 60), (30_000, 4_000)])
def test_the_least_size_holds_in_the_whole_table(rows, least):
    X, y = patients(rows)
    learner = start(X, y, min_rows=least, sample=500)
    found = sizes(learner, groups(interview(learner, y, 15)))
    assert len(found) >= 5
    assert least <= min(found) < 2 * least


def test_ten_questions_beat_ten_labels():
    errors = {"region": [], "region-us": [], "region-rows": []}
    for seed in range(4):
        X, y = patients(500, seed=seed)
        for name, own in errors.items():
            learner = start(X, y, strategy=name, seed=seed)
            interview(learner, y, 10)
            own.append(error(learner, X, y))
    region, *single_rows = np.mean(list(errors.values()), axis=1)
    assert region < min(single_rows) < 0.25


def test_it_asks_about_missing_values_where_they_matter():
    X, _ = patients(400, gaps=0.3)
    y = X.weight.isna().map({True: "ill", False: "well"}).rename("outcome")
    learner = start(X, y, noise=0)
    asked = " ".join(map(str, interview(learner, y, 15)))
    assert "weight is missing" in asked
    assert error(learner, X, y) == 0


def test_it_finds_the_common_one_among_hundreds_of_categories():
    rng = np.random.default_rng(0)
    towns = np.where(rng.random(4000) < 0.2, 7, rng.integers(0, 400, 4000))
    X = pd.DataFrame({"town": pd.Categorical(towns), "x": rng.normal(size=4000)})
    y = pd.Series(np.where(towns == 7, "yes", "no"))
    learner = start(X, y, noise=0)
    interview(learner, y, 12)
    assert error(learner, X, y) < 0.01


def test_it_asks_about_the_positive_class_of_two_and_about_each_of_three():
    X, y = patients()
    assert start(X, y, positive="well").ask().about == "well"
    X, y = patients(500, classes=3)
    learner = start(X, y, noise=0)
    assert {query.about for query in interview(learner, y, 20)} == set(y)
    assert error(learner, X, y) < 0.25


def test_after_a_skip_it_asks_something_unlike():
    X, y = patients(500)
    learner = start(X, y, labelled=6)
    skipped = learner.ask()
    before = chances(learner, X, "ill")
    learner.skip(skipped)
    one, other = (query.matches(learner.problem.table) for query in (skipped, learner.ask()))
    assert (one & other).sum() < 0.7 * (one | other).sum()
    np.testing.assert_array_equal(chances(learner, X, "ill"), before)


@pytest.mark.parametrize("strategy", ["region", "region-us", "region-rows"])
def test_nothing_is_asked_when_every_label_is_known(strategy):
    X, y = patients()
    assert start(X, y, len(y), strategy).ask() is None


def test_single_rows_are_found_outside_the_sample():
    X, y = patients(2000)
    learner = start(X, y, 1997, "region-rows", sample=100)
    assert {query.row for query in interview(learner, y, 9)} == {1997, 1998, 1999}


def test_a_table_that_tells_nothing_gets_one_question():
    X, y = pd.DataFrame({"x": [1] * 40}), pd.Series(["a"] * 32 + ["b"] * 8)
    learner = start(X, y, noise=0)
    assert [query.conditions for query in interview(learner, y, 9)] == [()]
    assert chances(learner, X, "a") == pytest.approx(0.8, abs=0.08)


@given(
    st.lists(
        st.tuples(st.sampled_from([None, -1e300, 0, 1e-9, 2]), st.sampled_from([None, "a", "b"])),
        min_size=2,
        max_size=5,
    ),
    st.sampled_from([0.0, 0.5, 1.0]),
)
def test_tiny_tables_run_out_of_questions_whatever_the_answers(rows, share):
    X = pd.DataFrame(rows, columns=["x", "kind"]).astype({"x": float, "kind": "category"})
    learner = start(X, pd.Series(["no", *["yes"] * (len(X) - 1)]), noise=0)
    for _ in range(2 ** len(X) + len(X)):
        if query := learner.ask():
            learner.tell(query, share)
    assert learner.ask() is None
    assert np.isfinite(chances(learner, X, "yes")).all()


def test_another_kind_of_question_is_refused():
    X, y = patients()
    with pytest.raises(AgqbenchError, match="question"):
        start(X, y).tell(Query(Kind.ANY, (), "ill"), True)
