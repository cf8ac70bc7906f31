import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from agqbench.data.frames import to_table
from agqbench.interview.rules import MOST_RULES, find_rules
from tests.clinic import FEATURES, patients


def rules_for(frame, predicted):
    rules = find_rules(to_table(frame), np.asarray(predicted, dtype=int))
    return {str(rule): rule.predicts for rule in rules}


def test_a_simple_model_is_put_into_its_own_words():
    frame = patients(1000)
    rules = rules_for(frame[FEATURES], frame.outcome == "ill")
    assert rules == {"age <= 50": 0, "age > 50 and pain = none": 0, "age > 50 and pain != none": 1}


def test_ranges_round_numbers_and_gaps():
    x = np.array([0.1234, 0.3817, 0.4312, 0.6789, 0.7123, np.nan]).repeat(10)
    rules = rules_for(pd.DataFrame({"x": x}), (x > 0.4) & (x < 0.7))
    assert [rule for rule, predicts in rules.items() if predicts] == ["0.4 < x <= 0.7"]
    assert sum("or missing" in rule for rule in rules) == 1
    assert rules_for(pd.DataFrame({"x": x}), np.isnan(x)) == {"x is known": 0, "x is missing": 1}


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
def test_every_row_meets_one_rule_which_predicts_its_majority(rows):
    frame = pd.DataFrame(rows, columns=["x", "word", "predicted"])
    table, predicted = to_table(frame[["x", "word"]]), frame.predicted.to_numpy()
    rules = find_rules(table, predicted)
    assert len(rules) <= MOST_RULES
    assert (sum(rule.holds(table) for rule in rules) == 1).all()
    for rule in rules:
        assert np.bincount(predicted[rule.holds(table)]).argmax() == rule.predicts


def test_zero_and_one_read_as_no_and_yes():
    female = np.tile([0, 1], 20)
    rules = rules_for(pd.DataFrame({"female": female}), female)
    assert rules == {"female = no": 0, "female = yes": 1}
