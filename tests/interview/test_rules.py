import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agqbench import ActiveLearner
from agqbench.data.frames import to_table
from agqbench.interview.rule_search import MOST_CONDITIONS, meets
from agqbench.interview.rules import MOST_RULES, summarize, summarize_predictions
from tests.clinic import FEATURES, patients


def summary_of(frame, chance):
    chance = np.asarray(chance, dtype=float)
    probabilities = np.column_stack([1 - chance, chance])
    predicted = probabilities.argmax(axis=1)
    return summarize_predictions(to_table(frame), predicted, probabilities, ["no", "yes"])


def phrases(frame, chance):
    return [f"{rule.label} {rule.when}" for rule in summary_of(frame, chance).rules]


def normal(rows, columns=8):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("x")


def test_a_simple_model_is_put_into_its_own_words_with_its_shares():
    frame = patients(1000)
    ill = frame.outcome == "ill"
    summary = summary_of(frame[FEATURES], np.where(ill, 0.8, 0.1))
    assert [*map(str, summary.rules)] == [
        f"yes if age > 50 and pain != none  ({ill.mean():.1%} of rows, about 80% of them yes)",
        f"no otherwise  ({1 - ill.mean():.1%} of rows, about 90% of them no)",
    ]
    assert "100.0% of 1,000 rows and 100.0% of those it calls yes" in summary.note


def test_ranges_round_numbers_gaps_and_lists():
    x = np.array([0.1234, 0.3817, 0.4312, 0.6789, 0.7123, np.nan]).repeat(10)
    frame = pd.DataFrame({"x": x, "word": np.array([*"abcdef"]).repeat(10)})
    assert phrases(frame[["x"]], (x > 0.4) & (x < 0.7))[0] == "yes if 0.4 < x <= 0.7"
    assert phrases(frame[["x"]], np.isnan(x))[0] == "yes if x is missing"
    assert phrases(frame[["x"]], ~(x < 0.7))[0] == "yes if x > 0.7 (or missing)"
    assert phrases(frame[["word"]], frame.word.isin([*"be"]))[0] == "yes if word in (b, e)"


def test_zero_and_one_read_as_no_and_yes():
    female = np.tile([0, 0, 1], 20)
    assert phrases(pd.DataFrame({"female": female}), female)[0] == "yes if female = yes"


@pytest.mark.parametrize("columns", [8, 60])
def test_a_class_of_one_row_in_two_hundred_gets_its_rule(columns):
    X = normal(20_000, columns)
    assert phrases(X, (X.x3 > 1.5) & (X.x7 <= -1.4)) == [
        "yes if x3 > 1.5 and x7 <= -1.4",
        "no otherwise",
    ]


def test_a_class_that_is_never_predicted_is_told_where_it_is_likeliest():
    X = normal(2_000)
    summary = summary_of(X, np.where(X.x2 > 1.5, 0.3, 0.01))
    assert "predicts no for every row" in summary.heading
    (rule,) = summary.rules
    assert (rule.label, rule.when) == ("yes", "is likeliest if x2 > 1.5")
    assert (rule.covers, rule.share) == pytest.approx(((X.x2 > 1.5).mean(), 0.3))
    assert summary_of(X, np.full(len(X), 0.3)).rules == ()


def test_a_learner_is_summarized():
    frame = patients(400)
    summary = summarize(ActiveLearner(frame[FEATURES], frame.outcome, "pool"))
    assert [rule.when for rule in summary.rules] == ["if age > 50 and pain != none", "otherwise"]


@settings(deadline=None, max_examples=60)
@given(
    st.lists(
        st.tuples(
            st.floats(allow_infinity=False),
            st.sampled_from(["a", "b", "c", None]),
            st.integers(0, 2),
        ),
        min_size=1,
    )
)
def test_the_stated_shares_and_agreement_are_those_of_the_rules(rows):
    frame = pd.DataFrame(rows, columns=["x", "word", "predicted"])
    table, predicted = to_table(frame[["x", "word"]]), frame.predicted.to_numpy()
    summary = summarize_predictions(table, predicted, np.eye(3)[predicted], "012")
    assert len(summary.rules) <= MOST_RULES + 1
    said = np.full(len(table), -1)
    for rule in (rule for rule in summary.rules if rule.is_predicted):
        members = meets(rule.tests, table) if rule.tests else said < 0
        assert len(rule.tests) <= MOST_CONDITIONS
        assert rule.covers == pytest.approx(members.mean())
        assert rule.share == pytest.approx((predicted[members] == int(rule.label)).mean())
        said[members & (said < 0)] = int(rule.label)
    if summary.note:
        assert f"on {np.mean(said == predicted):.1%} of" in summary.note
