import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import AgqbenchError, Answer, Kind, Query
from agqbench.interview.replies import Command, parse_reply

TWO, THREE = ("ill", "well"), ("low", "very high", "mid, or so")
SHARE = Query(Kind.ROW_SHARE, (), "ill")
SHARES = Query(Kind.CASE_SHARES, ())
LABEL = Query(Kind.LABEL, (), row=0)
ANY = Query(Kind.ANY, (), "ill")


@pytest.mark.parametrize(
    "text",
    ["80%", " 80 % ", "0.8", ".8", "0,8", "4/5", "4 in 5", "8 out of 10", "ill 80%", "20% WELL\r"],
)
def test_spellings_of_one_share(text):
    assert parse_reply(text, SHARE, TWO).value == {"ill": pytest.approx(0.8)}


@pytest.mark.parametrize(
    ("text", "share"), [("ILL", 1), ("well", 0), ("all", 1), ("none", 0), ("1", 1), ("1%", 0.01)]
)
def test_classes_and_extremes_as_shares(text, share):
    assert parse_reply(text, SHARE, TWO).value == {"ill": share}


@pytest.mark.parametrize(
    "text",
    [
        "",
        "80",
        "1.5",
        "120%",
        "-0.2",
        "5/4",
        "1/0",
        "nan",
        "yes",
        "il",
        "0.8 0.2",
        "ill 9%, ill 5%",
    ],
)
def test_unclear_shares_are_not_guessed(text):
    with pytest.raises(AgqbenchError):
        parse_reply(text, SHARE, TWO)


def test_a_number_that_is_also_a_class_counts_only_where_both_readings_agree():
    assert parse_reply("1", Query(Kind.ROW_SHARE, (), "1"), ("0", "1")).value == {"1": 1}
    with pytest.raises(AgqbenchError, match="both a class and a share"):
        parse_reply("1", Query(Kind.ROW_SHARE, (), "0"), ("0", "1"))


@pytest.mark.parametrize(
    "text",
    ["low 70%, very high 30%", "0,7 low,0,3 Very High", "low=7/10; mid, or so: 0; very high .3"],
)
def test_shares_of_several_classes(text):
    expected = {"low": 0.7, "very high": 0.3, "mid, or so": 0}
    assert parse_reply(text, SHARES, THREE).value == pytest.approx(expected)


@pytest.mark.parametrize(
    ("text", "shares"),
    [
        ("30% low, the rest high", {"low": 0.3, "high": 0.7}),
        ("low 10%; mid 1 in 5; Rest High", {"low": 0.1, "mid": 0.2, "high": 0.7}),
        ("no low", {"low": 0}),
        ("not low, mostly mid", {"low": 0, "mid": 0.75}),
    ],
)
def test_the_rest_and_a_class_that_is_ruled_out(text, shares):
    query = Query(Kind.ROW_SHARE, (), "low")
    assert parse_reply(text, query, ("low", "mid", "high")).value == shares


@pytest.mark.parametrize("text", ["rest high", "rest high, low 30%", "low 90%, mid 40%, rest high"])
def test_the_rest_follows_shares_that_leave_one(text):
    with pytest.raises(AgqbenchError):
        parse_reply(text, Query(Kind.ROW_SHARE, (), "low"), ("low", "mid", "high"))


@pytest.mark.parametrize("text", ["70%", "low 70%", "low 70%, very high 70%"])
def test_shares_of_several_classes_must_add_up(text):
    with pytest.raises(AgqbenchError):
        parse_reply(text, SHARES, THREE)


def test_yes_and_no():
    assert [parse_reply(text, ANY, TWO).value for text in ("Y", "no")] == [True, False]
    assert parse_reply("n", LABEL, ("No", "Yes")) == Answer("No")
    for text, query in [("80%", ANY), ("ill", ANY), ("yes", LABEL)]:
        with pytest.raises(AgqbenchError):
            parse_reply(text, query, TWO)


def test_a_class_named_like_a_command_is_typed_in_quotes():
    assert parse_reply("Quit", LABEL, ("quit", "stayed")) is Command.QUIT
    assert parse_reply('"quit"', LABEL, ("quit", "stayed")) == Answer("quit")


@given(
    st.text() | st.text("0123456789.,/% =;ilwe", max_size=12),
    st.sampled_from([SHARE, SHARES, LABEL, ANY]),
)
def test_any_text_is_a_command_a_valid_answer_or_a_clear_error(text, query):
    try:
        reply = parse_reply(text, query, TWO)
    except AgqbenchError:
        return
    assert isinstance(reply, Command) or query.accept(reply, TWO) == reply


def test_no_is_the_rest_where_the_positive_class_is_yes():
    assert parse_reply("N", LABEL, ("Yes", "not Yes")) == Answer("not Yes")
    with pytest.raises(AgqbenchError):
        parse_reply("no", LABEL, ("ill", "not ill"))


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("70%", {"low": 0.7}),
        ("very high", {"very high": 1}),
        ("low 10%, very high 60%", {"low": 0.1, "very high": 0.6}),
    ],
)
def test_of_many_classes_all_that_is_said_about_a_group_is_kept(text, stored):
    assert parse_reply(text, Query(Kind.ROW_SHARE, (), "low"), THREE).value == stored


def test_about_a_case_a_number_that_names_a_class_is_that_class():
    assert parse_reply("1", Query(Kind.ROW_SHARE, (), "2", row=0), "012") == Answer("1")
