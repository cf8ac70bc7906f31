"""What is not given again is remembered, and Python reads a table as `ask` does."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from agqbench import ActiveLearner, AgqbenchError
from agqbench.learners.shares.learner import ShareLearner
from tests.clinic import FEATURES, ask, lines_of, patients, questions, run, teach

FRAME = patients()
X, KNOWN = FRAME[FEATURES], patients(known=2).outcome


def test_python_remembers_the_strategy_its_options_the_seed_and_the_classes(journal):
    given = {"classes": ["ill", "well"], "positive": "well", "seed": 7, "theta": 0.01}
    first = teach(ActiveLearner(X, None, "al-gqn", journal=journal, **given), FRAME, 4)
    written = journal.read_bytes()
    again = ActiveLearner(X, journal=journal)
    assert (again.ask(), journal.read_bytes()) == (first.ask(), written)
    np.testing.assert_array_equal(again.predict_proba(X), first.predict_proba(X))
    changed = ActiveLearner(X, journal=journal, samples=5, positive="")
    assert (changed.strategy.options.theta, changed.ask().about) == (0.01, "ill")


def test_python_does_not_import_a_journals_code_unasked(journal):
    ActiveLearner(X, KNOWN, "agqbench.strategies.baselines:Random", journal=journal)
    with pytest.raises(AgqbenchError, match="name it again"):
        ActiveLearner(X, KNOWN, journal=journal)


def test_ask_remembers_how_to_read_until_that_is_taken_back(journal):
    frame = patients().drop(columns="outcome").assign(ward=np.arange(120) % 3, site="Münster")
    frame.to_csv("patients.csv", index=False, encoding="cp1252")
    options = (
        "--classes",
        "ill,well",
        "--ignore",
        "bmi",
        "--nominal",
        "ward",
        "--encoding",
        "cp1252",
    )
    before = ask(*options, typed=["0.5"])
    after = run("ask", "patients.csv")
    assert questions(after) == questions(before)[1:]
    assert "As last time: --target outcome --nominal ward --ignore bmi --encoding cp1252" in after
    assert "has changed" not in after
    assert "ward" in ActiveLearner(frame.set_index("patient_id"), journal=journal).task.table.names
    assert lines_of(journal, "table")[1:] == []

    assert "bmi numbers" in " ".join(ask("--ignore", "").split())
    assert "ward numbers" in " ".join(ask("--numeric", "WARD").split())
    frame.drop(columns="ward").to_csv("patients.csv", index=False)
    assert "has changed" in ask("--encoding", "")


def test_an_ignored_column_is_neither_stored_nor_shown(journal):
    emails = [f"case{number}@example.org" for number in range(120)]
    patients(known=2).assign(email=emails).to_csv("patients.csv", index=False)
    output = ask("--ignore", "email,patient_id", "--strategy", "pool", typed=["ill"])
    output += ask(typed=["well"])
    for text in output, journal.read_text():
        assert "example.org" not in text
        assert "P00" not in text


def test_ignoring_a_column_too_late_says_that_the_journal_has_it(journal):
    ask()
    assert "earlier copy of the table still has patient_id" in ask("--ignore", "patient_id")


@pytest.mark.parametrize("names", [("ill", "well"), (1, 0), (True, False), ("Yes", "no")])
def test_python_and_ask_agree_on_a_messy_table(journal, names):
    frame = patients(known=2)
    frame["outcome"] = frame.outcome.map({"ill": names[0], "well": names[1]}).astype(object)
    frame["pain"] = frame.pain.replace("severe", "Severe")
    frame.loc[::7, "pain"] = frame.pain[::7].str.upper() + " "
    frame.loc[::9, "smoker"] = "?"
    frame.to_csv("patients.csv", index=False)
    asked = questions(ask(typed=["80%", "10%"]))
    learner = ActiveLearner(frame[FEATURES], frame.outcome)
    for line, share in zip(asked, [0.8, 0.1], strict=False):
        assert line.endswith(str(learner.ask()))
        assert learner.ask().about == names[0]
        learner.tell(learner.ask(), share)

    new = patients(seed=2)[FEATURES]
    shouted = new.assign(pain=new.pain.str.upper(), smoker=new.smoker.str[0]).rename(
        columns=str.upper
    )
    shouted.to_csv("new.csv", index=False)
    run("predict", journal, "new.csv", "--out", "out.csv")
    np.testing.assert_array_equal(learner.predict_proba(shouted), learner.predict_proba(new))
    np.testing.assert_allclose(
        pd.read_csv("out.csv").filter(like="probability_"), learner.predict_proba(new), atol=1e-6
    )


def test_predictions_are_spelled_as_most_labels_are():
    labels = ["1.0", "1.0", "1", "0.0", "n/a", *[None] * 115]
    assert ActiveLearner(X, labels).classes_.tolist() == ["0.0", "1.0"]


def test_a_changed_method_is_pointed_out_until_the_interview_goes_on(journal, monkeypatch):
    ask(typed=["0.5"])
    assert lines_of(journal, "setup")[0]["resolved"]["max_conditions"] == 3
    monkeypatch.setattr(ShareLearner, "method_version", 99)
    with pytest.warns(UserWarning, match="and now has 99"):
        ActiveLearner.load(journal)
    assert "region has changed" in run("predict", journal, "patients.csv", "--out", "out.csv")
    assert "region has changed" in ask()
    assert "region has changed" not in ask("--option", "max_conditions=2")


def test_a_changed_default_is_pointed_out(journal):
    ask(typed=["0.5"])
    journal.write_text(journal.read_text().replace('"max_conditions":3', '"max_conditions":2'))
    assert "the default of `max_conditions` was 2, and is now 3" in ask()


def test_a_first_interview_needs_its_target(journal):
    assert "Missing option '--target'" in run("ask", "patients.csv", succeeds=False)
    assert list(Path().iterdir()) == [Path("patients.csv")]
