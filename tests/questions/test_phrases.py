import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import AgqbenchError, Kind, Query
from agqbench.interview.replies import Command, parse_reply
from agqbench.questions.phrases import read_share

SHARE, CLASSES = Query(Kind.ROW_SHARE, (), "ill"), ("ill", "well")

MEANINGS = {
    0.3: [
        "about 30%",
        "~30 %",
        "Approx. 30 percent",
        "30% or so.",
        "30%?",
        "nearly 30%",
        "ca. 0,3",
    ],
    0.35: [
        "30-40%",
        "30% \u2013 40%",
        "between 30 and 40%",
        "0.3 to 0.4",
        "3 or 4 in 10",
        "40-30%",
    ],
    0.025: ["<5%", "less than 5%", "≤ 5 %", "5% or less", "under 1 in 20", "2,5%"],
    0.95: [">90%", "at least 90%", "90%+", "more than nine out of ten"],
    0.05: ["1 in 20", "one in twenty", "1/20", "maybe 1 in every 20 cases", "5 per 100"],
    0.001: ["1 in 1,000", "1 in 1.000", "one in a thousand", "0.1%", "1e-03"],
    0.97: ["almost all", "Nearly all of them", "almost always", "almost all are ill"],
    0.03: ["almost none", "hardly any", "almost all well"],
    0.5: ["half", "about half", "50/50", "50-50", "fifty-fifty", "½"],
    0.75: ["most", "three quarters", "more than half", "mostly ill", "about a quarter well"],
    0.225: ["1 in 4 or 5", "1 in 4-5"],
    0.25: ["twenty-five %", "twenty five percent", "a quarter"],
    2 / 3: ["two thirds", "2/3", "I'd say two-thirds"],
    0: ["never", "no one", "none of them", "zero", "all well", "not ill"],
}


@pytest.mark.parametrize("share", MEANINGS)
def test_phrases(share):
    for text in MEANINGS[share]:
        assert parse_reply(text, SHARE, CLASSES).value == {"ill": pytest.approx(share)}, text


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (">10%", "anything from 10% to 100%"),
        ("0-100%", "anything from 0% to 100%"),
        ("30-40", "type 30-40%"),
        ("about 30", "type 30%"),
        ("<1", "type <1%"),
        ("40/60", "fraction or odds"),
        ("1:3", "fraction or odds"),
        ("a few", "different things"),
        ("maybe", "different things"),
        ("5 in 4", "more than all"),
        ("not all", "not clear"),
        ("not 30%", "not clear"),
        ("-5%", "not clear"),
    ],
)
def test_what_would_be_a_guess_is_refused_with_its_reason(text, why):
    with pytest.raises(AgqbenchError, match=why):
        parse_reply(text, SHARE, CLASSES)


def test_not_knowing_is_a_skip_unless_it_names_a_class():
    for text in ("I don't know", "i don\u2019t know.", "dont know", "No idea!", "not sure", "n/a"):
        assert parse_reply(text, SHARE, CLASSES) is Command.SKIP
    assert parse_reply("pass", Query(Kind.LABEL, (), row=0), ("pass", "fail")).value == "pass"


@given(st.integers(0, 100), st.integers(0, 50), st.sampled_from(["-", " to ", "% - "]))
def test_a_range_is_its_middle(low, width, dash):
    share = read_share(f"{low}{dash}{low + width}%")
    assert share == (None if low + width > 100 else pytest.approx((low + width / 2) / 100))
