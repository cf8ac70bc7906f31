import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import AgqbenchError, Condition, Kind, Query
from agqbench.data.frames import to_table
from agqbench.data.labels import to_labels
from agqbench.support.text import as_text, for_spreadsheet, for_terminal

FRAME = pd.DataFrame({"age": [30, 55.5, None, 70], "pain": ["yes", "no", "yes", None]})
TABLE = to_table(FRAME)


@pytest.mark.parametrize(
    ("condition", "rows"),
    [
        (("age", "<=", 55.5), [0, 1]),
        (("age", ">", 55.5), [3]),
        (("age", "is missing"), [2]),
        (("pain", "is known"), [0, 1, 2]),
        (("pain", "=", "yes"), [0, 2]),
        (("pain", "!=", "yes"), [1]),
        (("pain", "=", "unseen"), []),
        (("age", "<", 55.5), [0]),
        (("age", ">=", 55.5), [1, 3]),
        (("age", "in", [30, 70]), [0, 3]),
        (("pain", "in", {"no", "unseen"}), [1]),
        (("pain", "in", []), []),
        (("pain", "=", "YES"), [0, 2]),
    ],
)
def test_a_missing_value_passes_only_is_missing(condition, rows):
    query = Query(Kind.ROW_SHARE, (Condition(*condition),), "ill")
    for table in TABLE, FRAME, FRAME.assign(pain=FRAME.pain.str.title(), day=pd.Timestamp(0)):
        assert np.flatnonzero(query.matches(table)).tolist() == rows


@given(
    st.lists(st.none() | st.integers(-3, 3), min_size=1),
    st.sampled_from(["<", "<=", ">", ">=", "=", "!="]),
    st.integers(-3, 3),
)
def test_conditions_select_what_pandas_does(cells, operator, value):
    frame = pd.DataFrame({"x0": pd.Series(cells, dtype=float)})
    expected = frame.eval(f"x0 {'==' if operator == '=' else operator} {value}") & frame.x0.notna()
    query = Query(Kind.ROW_SHARE, (Condition("x0", operator, value),), "ill")
    assert query.matches(frame).tolist() == query.matches(frame.to_numpy()).tolist()
    assert query.matches(frame).tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        (("age", "==", 1), "unknown operator '=='"),
        (("age", ">"), "takes one value"),
        (("age", "=", [1]), "takes one value"),
        (("pain", "in", "yes"), "takes a list"),
        (("age", "is known", 1), "takes no value"),
        (("pain", ">", 1), "holds categories"),
        (("age", "=", "old"), "holds numbers"),
        (("height", "=", 1), "unknown column"),
    ],
)
def test_a_condition_without_sense_is_named(condition, message):
    with pytest.raises(AgqbenchError, match=message):
        Query(Kind.ROW_SHARE, (Condition(*condition),), "ill").matches(FRAME)


def test_questions_read_as_sentences():
    bounds = (
        Condition("age", "<=", 70.0),
        Condition("pain", "=", "yes"),
        Condition("age", ">", 50.5),
    )
    assert str(Query(Kind.ROW_SHARE, bounds, "ill")) == (
        "Of the cases where pain = yes and 50.5 < age <= 70, what share are ill?"
    )
    bounds = (("age", ">=", 50), ("age", "<", 70), ("pain", "in", ["yes", "no"]))
    assert "where 50 <= age < 70 and pain in (yes, no)," in str(Query("row-share", bounds, "ill"))
    assert str(Query.from_row(Kind.LABEL, TABLE, 2)) == (
        "Which class is the case where age is missing and pain = yes?"
    )
    assert str(Query.from_row(Kind.ANY, TABLE, 0, [0], "ill")) == (
        "Could any case where pain = yes be ill, whatever its other values?"
    )


@pytest.mark.parametrize(
    ("kind", "about", "classes", "given", "value"),
    [
        (Kind.LABEL, None, "24", 4.0, "4"),
        (Kind.LABEL, None, "ab", "B", "b"),
        (Kind.ANY, "a", "ab", np.True_, True),
        (Kind.CASE_SHARES, "b", "ab", 0.75, {"a": 0.25, "b": 0.75}),
        (Kind.CASE_SHARES, None, "abc", "c", {"a": 0, "b": 0, "c": 1}),
        (Kind.CASE_SHARES, None, "abc", {"a": 0.5, "b": 0.25}, {"a": 0.5, "b": 0.25, "c": 0.25}),
        (Kind.ROW_SHARE, "b", "abc", 0.25, {"b": 0.25}),
        (Kind.ROW_SHARE, "b", "abc", "a", {"a": 1}),
        (Kind.ROW_SHARE, "b", "abc", {"c": 0.6}, {"c": 0.6}),
        (Kind.ROW_SHARE, "b", "ab", "a", {"b": 0}),
    ],
)
def test_answers_are_put_in_one_form(kind, about, classes, given, value):
    assert Query(kind, (), about).accept(given, list(classes)).value == value


@pytest.mark.parametrize(
    ("kind", "given"),
    [
        (Kind.LABEL, 0.8),
        (Kind.ANY, 0.8),
        (Kind.ROW_SHARE, 80),
        (Kind.ROW_SHARE, float("nan")),
        (Kind.ROW_SHARE, True),
        (Kind.CASE_SHARES, {"a": 0.9, "b": 0.9}),
    ],
)
def test_an_answer_of_another_kind_is_refused(kind, given):
    with pytest.raises(AgqbenchError):
        Query(kind, (), "a").accept(given, ["a", "b"])


def test_positive_means_that_class_against_the_rest():
    labels = to_labels(["b", "a", None, "c"], positive="B")
    assert (labels.classes, labels.codes.tolist()) == (("b", "not b"), [0, 1, -1, 1])
    with pytest.raises(AgqbenchError, match="Did you mean 'healthy'"):
        to_labels(["healthy", "ill"], positive="helthy")


def test_text_stays_text():
    assert [as_text(each) for each in (2.0, np.float32(2.5), True, "2.0")] == [
        "2",
        "2.5",
        "True",
        "2.0",
    ]
    assert [for_spreadsheet(each) for each in ("=1+1", "@a", "-1.5", "-")] == [
        "'=1+1",
        "'@a",
        "-1.5",
        "-",
    ]
    assert for_terminal("a\x1b[2J\nb") == r"a\x1b[2J\nb"


def test_a_blank_column_meets_only_is_missing():
    for condition, rows in ((("pain", "=", "yes"), 0), (("pain", "is missing"), 4)):
        assert (
            Query(Kind.ROW_SHARE, [condition], "ill").matches(FRAME.assign(pain=None)).sum() == rows
        )
