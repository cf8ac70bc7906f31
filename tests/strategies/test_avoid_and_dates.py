import numpy as np
import pandas as pd
import pytest

from agqbench import ActiveLearner, AgqbenchError
from agqbench.strategies.registry import STRATEGIES
from tests.clinic import FEATURES, ask, patients, questions, run, teach

FRAME = patients(200)
FRAME["seen"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(FRAME.age * 20 + FRAME.index % 20, "D")
KNOWN = patients(200, known=3).outcome
OURS = [name for name in STRATEGIES if name != "activeml"]


@pytest.mark.parametrize(
    ("strategy", "bins"), [(s, None) for s in OURS] + [("region", 4), ("agq", 4)]
)
def test_no_strategy_asks_about_an_avoided_column(strategy, bins):
    learner = ActiveLearner(FRAME[FEATURES], KNOWN, strategy, avoid="Age", bins=bins)
    for _ in range(3):
        query = learner.ask()
        assert "age" not in str(query)
        learner.tell(query, "yes" if query.kind == "any" else "ill")


def test_an_avoided_column_stays_in_the_model():
    X = FRAME[FEATURES]
    learner = ActiveLearner(X, patients(200, known=30).outcome, avoid=["age"])
    ill = [teach(learner, FRAME, 2).predict_proba(X.assign(age=age))[:, 0] for age in (30, 80)]
    assert ill[1].mean() > ill[0].mean() + 0.3


@pytest.mark.parametrize(("names", "why"), [(["agee"], "Did you mean 'age'"), (FEATURES, "every")])
def test_what_cannot_be_avoided(names, why):
    with pytest.raises(AgqbenchError, match=why):
        ActiveLearner(FRAME[FEATURES], KNOWN, avoid=names)


@pytest.mark.parametrize(
    ("strategy", "bins"), [("region", None), ("region", 5), ("al-gqn", None), ("al-gqn", 5)]
)
def test_dates_are_asked_about_stored_and_predicted_from(strategy, bins, tmp_path):
    frame = FRAME.assign(seen=FRAME.seen.dt.strftime("%m/%d/%Y"))
    X, path = frame[["seen", "pain"]], tmp_path / "j.jsonl"
    learner = ActiveLearner(X, KNOWN, strategy, dates=["seen"], bins=bins, journal=path)
    teach(learner, frame, 6)
    assert any("seen" in str(query) and "202" in str(query) for query, _ in learner.history)
    loaded = ActiveLearner.load(path)
    assert loaded.history == learner.history
    np.testing.assert_allclose(loaded.predict_proba(FRAME), learner.predict_proba(X))


def test_an_interview_remembers_both_and_asks_about_round_dates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = FRAME.assign(seen=FRAME.seen.dt.strftime("%d.%m.%Y"), outcome=KNOWN)
    frame.to_csv("patients.csv", index=False)
    ask("--dates", "seen", "--avoid", "age,patient_id", typed=["50%"])
    output = ask(typed=["50%"] * 5)
    shown = output[output.index("Question") : output.rindex("Question")]
    assert "age" not in shown and "P0" not in shown
    days = pd.Series(questions(output)).str.extractall(r"(?:before|after) \d{4}-\d\d-(\d\d)")
    assert set(days[0]) == {"01"}
    run("predict", "patients.journal.jsonl", "patients.csv", "--out", "out.csv")
    expected = ActiveLearner.load("patients.journal.jsonl").predict_proba(FRAME)[:, 0]
    np.testing.assert_allclose(pd.read_csv("out.csv").probability_ill, expected, atol=1e-3)
