import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import ActiveLearner, AgqbenchError, Condition, Kind
from agqbench.questions.condition import describe
from agqbench.questions.typed_rule import example_rule, parse_rule
from tests.tasks import labelled, patients

rng = np.random.default_rng(0)
X, y = patients()
X["R and D: cost"] = rng.integers(0, 90_000, len(X))
X["blood_sugar"] = rng.choice(["<100", ">=200", "high, or so", "missing"], len(X))
X["rate"] = rng.random(len(X))
X["smokes"] = rng.integers(0, 2, len(X))
X["seen"] = pd.Timestamp("2022-01-01") + pd.to_timedelta(7 * X.index, "D")
TASK, KINDS = labelled(X, y), {Kind.LABEL, Kind.ROW_SHARE}

MEANINGS = [
    ("age > 50 and pain = yes", (X.age > 50) & (X.pain == "yes")),
    ("If AGE is over 50, pain", (X.age > 50) & (X.pain == "yes")),
    ("age>=50 & no pain", (X.age >= 50) & (X.pain == "no")),
    ("30 < age <= 50", (X.age > 30) & (X.age <= 50)),
    ("age > 30 and < 50", (X.age > 30) & (X.age < 50)),
    ("age between 30 and 50 and ward east", X.age.between(30, 50) & (X.ward == "east")),
    ("age 30-50", X.age.between(30, 50)),
    ("weight under 70,5", X.weight < 70.5),
    ("ward in (east, west)", X.ward.isin(["east", "west"])),
    ("ward is East or 'west'", X.ward.isin(["east", "west"])),
    ("ward is not east", X.ward.isin(["north", "west"])),
    ("weight is missing and age is known", X.weight.isna() & X.age.notna()),
    ("r and d: cost > 50,000", X["R and D: cost"] > 50_000),
    ("blood sugar = >=200", X.blood_sugar == ">=200"),
    ("blood sugar <100", X.blood_sugar == "<100"),
    ("blood_sugar = high, or so and pain", (X.blood_sugar == "high, or so") & (X.pain == "yes")),
    ("blood sugar = missing", X.blood_sugar == "missing"),
    ("rate > 14%", X.rate > 0.14),
    ("smokes = no", X.smokes == 0),
    ("seen after 2022", X.seen.dt.year > 2022),
    ("seen in March 2023", (X.seen.dt.year == 2023) & (X.seen.dt.month == 3)),
    ("seen <= 2022-01-08", X.index < 2),
    ("seen is on or after 8 Jan 2022 but before 22/1/2022", X.index.isin([1, 2])),
    ("seen between 2023 and 2024", X.seen.dt.year.isin([2023, 2024])),
    ("all", X.rate >= 0),
]


@pytest.mark.parametrize(("text", "rows"), MEANINGS, ids=[text for text, _ in MEANINGS])
def test_conditions_cover_the_rows_that_they_say(text, rows):
    query, answer = parse_rule(f"{text}: about 80%", TASK, KINDS)
    assert query.matches(TASK.table).tolist() == rows.tolist()
    assert answer.value == {"ill": 0.8}


@pytest.mark.parametrize("ending", [" then 1 in 5 well", " -> ill: 80%", ":70-90%"])
def test_endings(ending):
    assert parse_rule(f"age > 50{ending}", TASK, KINDS).answer.value == {"ill": pytest.approx(0.8)}


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("age > 50", "a colon and a share"),
        ("age > 50:", "share is missing"),
        ("age > 50: 80", "type 80%"),
        ("agge > 50: 80%", "Did you mean 'age'"),
        ("age > 50 and ward = easst: 80%", "Did you mean 'east'"),
        ("age > old: 80%", "'old' is not one"),
        ("age >: 80%", "value is missing"),
        ("age: 80%", "Compare it"),
        ("age > 500: 80%", "runs from 20 to 89"),
        ("age > 60 and age < 40: 80%", "at once"),
        ("seen before 5/3/2023: 80%", "not a clear date"),
        ("ward > east: 80%", "no order"),
        ("age > 60 or pain = yes: 80%", "rule of its own"),
        ("pain = yes or age > 60: 80%", "rule of its own"),
    ],
)
def test_a_flaw_is_named(text, why):
    with pytest.raises(AgqbenchError, match=why):
        parse_rule(text, TASK, KINDS)


def test_with_many_classes_a_rule_names_its_class():
    learner = ActiveLearner(patients(classes=3)[0], classes=["well", "ill", "critical"])
    with pytest.raises(AgqbenchError, match="name the class"):
        parse_rule("age > 70: 80%", learner.problem, KINDS)
    query, answer = parse_rule("age > 70: 80% critical", learner.problem, KINDS)
    assert (query.about, answer.value) == ("critical", {"critical": 0.8})


@pytest.mark.parametrize("strategy", ["region", "al-gqn", "al-gqa-bayes"])
def test_a_rule_teaches_each_kind_of_learner(strategy):
    learner = ActiveLearner(X[["pain", "ward"]], y.where(y.index < 6), strategy, positive="ill")
    case = pd.DataFrame({"pain": ["no"], "ward": ["east"]})
    before = learner.predict_proba(case)[0, 0]
    learner.tell(*parse_rule("no pain: never", learner.problem, learner.setup.recipe.kinds))
    assert learner.predict_proba(case)[0, 0] < before


def test_the_example_is_a_rule():
    assert len(parse_rule(example_rule(TASK), TASK, KINDS).query.conditions) == 2


@given(st.integers(0, len(X) - 1), st.lists(st.sampled_from(["=", "<=", ">="]), max_size=8))
def test_whatever_a_question_says_can_be_typed_back(row, operators):
    conditions = []
    for (name, value), operator in zip(X.iloc[row].items(), operators, strict=False):
        if pd.isna(value):
            conditions.append(Condition(name, "is missing"))
        else:
            conditions.append(Condition(name, "=" if isinstance(value, str) else operator, value))
    query, _ = parse_rule(f"{describe(conditions) or 'all'}: 1%", TASK, KINDS)
    assert list(query.conditions) == conditions


@given(st.lists(st.sampled_from([*"<>=:,()%- 5", "age", "ward", " and ", " or ", "east", " in "])))
def test_any_text_is_a_rule_or_a_clear_error(words):
    try:
        query, _ = parse_rule("".join(words) + ": 5%", TASK, KINDS)
    except AgqbenchError:
        return
    assert query.matches(TASK.table).any()
