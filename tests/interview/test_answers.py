import re
from pathlib import Path

import pandas as pd
import pytest

from agqbench import ActiveLearner
from agqbench.interview.review import weigh_answers
from tests.clinic import FEATURES, patients, run, teach, truthful

FRAME, JOURNAL = patients(300), Path("j.jsonl")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def taught(answers, strategy="region"):
    known = patients(300, known=2).outcome
    return teach(ActiveLearner(FRAME[FEATURES], known, strategy, journal=JOURNAL), FRAME, answers)


def marked():
    lines = run("answers", JOURNAL).splitlines()
    return [int(line.split()[1]) for line in lines if line.startswith("!  ")]


def test_an_answer_given_the_wrong_way_round_is_marked():
    groups = [step for step in taught(16).steps if not step.query.is_case]
    slip = max(groups, key=lambda step: step.answer.share("ill"))
    assert slip.id not in marked()
    run("answers", JOURNAL, "--change", slip.id, "almost none")
    assert slip.id in marked()


def test_each_answer_is_weighed_by_a_model_that_has_heard_only_the_others():
    learner = taught(8, "al-us")
    for doubt in weigh_answers(learner):
        others = ActiveLearner.load(JOURNAL)
        others.drop(doubt.step.id)
        chances = others.predict_proba(FRAME.iloc[[doubt.step.query.row]])[0]
        assert doubt.expected == pytest.approx(chances[[*others.classes_].index(doubt.name)], 1e-3)


def test_changes_and_drops_are_made_all_or_none():
    taught(4)
    stored = JOURNAL.read_bytes()
    for flaw, why in (["--change", 2, "80"], "type 80%"), (["--drop", 9], "no question 9"):
        assert why in run("answers", JOURNAL, "--change", 1, "5%", *flaw, succeeds=False)
    assert JOURNAL.read_bytes() == stored
    run("answers", JOURNAL, "--change", 1, "1 in 20", "--change", 2, "no idea", "--drop", 3)
    first, second, fourth = ActiveLearner.load(JOURNAL).steps
    assert (first.answer.share("ill"), second.answer, fourth.id) == (0.05, None, 4)


@pytest.mark.parametrize("name", ["all.csv", "all.xlsx"])
def test_the_list_can_be_edited_and_imported(name):
    learner = taught(4)
    learner.tell(learner.ask(), 1 / 3, expert="ann")
    learner.skip(learner.ask())
    learner.send(learner.ask(1))
    stored = JOURNAL.read_bytes()
    run("answers", JOURNAL, "--out", name)
    assert "6 unchanged, 1 left blank" in run("answers", JOURNAL, "--import", name)
    assert JOURNAL.read_bytes() == stored
    sheet = pd.read_csv(name) if name.endswith("csv") else pd.read_excel(name, engine="openpyxl")
    assert sheet.status.tolist()[-3:] == ["answered", "skipped", "out"]
    sheet.loc[4:, "answer"] = "70%"
    sheet.to_csv("edited.csv", index=False)
    run("answers", JOURNAL, "--import", "edited.csv", "--out", name)
    steps = ActiveLearner.load(JOURNAL).steps[4:]
    assert [(s.answer.share("ill"), s.expert) for s in steps] == [(0.7, "ann"), *[(0.7, None)] * 2]


def test_only_an_edited_cell_of_a_list_corrects_and_no_edit_is_overwritten():
    taught(3)
    run("answers", JOURNAL, "--out", "all.csv")
    run("answers", JOURNAL, "--change", 1, "11%")
    sheet = pd.read_csv("all.csv")
    sheet.loc[1, "answer"] = "22%"
    sheet.to_csv("all.csv", index=False)
    assert "Import them" in run("answers", JOURNAL, "--out", "all.csv", succeeds=False)
    run("answers", JOURNAL, "--import", "all.csv", "--out", "all.csv")
    assert pd.read_csv("all.csv").answer.tolist() == ["11% ill", "22% ill", sheet.answer[2]]


def test_one_experts_answers():
    learner = taught(2)
    learner.tell(learner.ask(), 0.5, expert="ann")
    assert "j.jsonl: 1 answer." in run("answers", JOURNAL, "--expert", "Ann")
    assert "Did you mean 'ann'" in run("answers", JOURNAL, "--expert", "anne", succeeds=False)


def test_each_experts_bias_is_shown():
    learner = ActiveLearner(FRAME[FEATURES], FRAME.outcome[:150], journal=JOURNAL)
    for query in learner.ask(30):
        share = truthful(query, FRAME)
        if not query.is_case:
            learner.tell(query, share, expert="ann")
            learner.tell(query, 0.25 + 0.72 * share, expert="bob")
    found = re.findall(r"(\w+): \d+ answers.* tends to say \d+%, (\d+)%", run("answers", JOURNAL))
    for_half = {name: int(share) for name, share in found}
    assert abs(for_half["ann"] - 50) <= 5 and for_half["bob"] >= 60


def test_without_a_journal():
    assert "does not exist" in run("answers", JOURNAL, "--drop", 1, succeeds=False)
