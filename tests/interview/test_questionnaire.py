import csv
import datetime
from functools import partial
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from agqbench import ActiveLearner
from tests.clinic import ask, patients, run

JOURNAL = Path("patients.journal.jsonl")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    patients(known=2).to_csv("patients.csv", index=False)


def send(name="q.csv", *more, questions=6):
    """Region questions, which but for a few cases are about groups."""
    ask("--questionnaire", name, "--questions", questions, *more)
    read = pd.read_csv if name.endswith(".csv") else partial(pd.read_excel, engine="openpyxl")
    return read(name, dtype=str, keep_default_na=False)


def take(sheet, *more, succeeds=True, **saving):
    sheet.to_csv("back.csv", index=False, **saving)
    return run("answers", JOURNAL, "--import", "back.csv", *more, succeeds=succeeds)


def shares(expert=...):
    steps = [s for s in ActiveLearner.load(JOURNAL).steps if expert in (..., s.expert)]
    return {step.id: step.answer and round(step.answer.share("ill"), 6) for step in steps}


def test_a_sheet_as_an_expert_returns_it():
    sheet = send(questions=8)
    sheet["answer"] = ["0,8", "about 30%", "", "20-Jan", "I don't know", "80", "5% (a guess)", "-"]
    sheet.loc[0, "comment"] = "ask Kim"
    sheet[""] = ["", "see chart", *[""] * 6]
    output = take(sheet.sort_values("question"), sep=";", encoding="utf-16")
    assert shares() == {1: 0.8, 2: 0.3, 5: None, 7: 0.05}
    assert "3 new answers, 1 skipped, 2 left blank, 2 unclear" in output
    for said in ("(id 4): '20-Jan' is a date", "type 80%", "ask Kim", "see chart", "a guess"):
        assert said in output
    assert [step.id for step in ActiveLearner.load(JOURNAL).out] == [3, 4, 6, 8]


def test_importing_twice_changes_nothing_and_a_changed_cell_corrects():
    sheet = send().assign(answer=["1/3", "20%", "ill", "no idea", "1 in 7", "almost all"])
    take(sheet)
    before, stored = shares(), JOURNAL.read_bytes()
    assert "6 unchanged" in take(sheet[::-1])
    assert JOURNAL.read_bytes() == stored
    sheet.loc[1:2, "answer"] = "60%", ""
    assert "had the answer 20% ill, and now 60% ill" in take(sheet)
    assert shares() == before | {2: 0.6}


def test_an_old_sheet_undoes_no_later_correction():
    sheet = send(questions=3).assign(answer=["10%", "20%", "30%"])
    take(sheet)
    run("answers", JOURNAL, "--change", 1, "15%")
    assert "has since been changed to 15% ill" in take(sheet)
    sheet.assign(answer=["10%", "25%", "30%"]).to_csv("second.csv", index=False)
    run("answers", JOURNAL, "--import", "second.csv")
    take(sheet)
    assert shares() == {1: 0.15, 2: 0.25, 3: 0.3}
    take(sheet, "--expert", "ann")
    assert shares() == {1: 0.15, 2: 0.25, 3: 0.3}
    send("back.csv")  # All that it said has been heard.


def test_a_cell_can_be_changed_back():
    sheet = send(questions=1)
    for share in 0.1, 0.6, 0.1:
        take(sheet.assign(answer=share))
        assert shares() == {1: share}


def test_a_second_experts_answer_that_was_dropped_stays_dropped():
    sheet = send(questions=2)
    take(sheet.assign(answer="10%"), "--expert", "ann")
    take(sheet.assign(answer="40%"), "--expert", "bob")
    run("answers", JOURNAL, "--drop", 3)
    take(sheet.assign(answer="40%"), "--expert", "bob")
    assert shares() == {1: 0.1, 2: 0.1, 4: 0.4}


@pytest.mark.parametrize(("name", "answers"), [("bob", 12), ("", 6)])
def test_a_copy_that_mostly_differs_must_say_whose_it_is(name, answers):
    sheet = send()
    take(sheet.assign(answer="10%"))
    sheet.assign(answer=["10%", *["40%"] * 5]).to_csv("other.csv", index=False)
    stored, importing = JOURNAL.read_bytes(), ["answers", JOURNAL, "--import", "other.csv"]
    assert "may be another expert's" in run(*importing, succeeds=False)
    assert JOURNAL.read_bytes() == stored
    run(*importing, "--expert", name)
    assert (len(shares()), [*shares().values()].count(0.4)) == (answers, 5)


def test_comments_are_kept_once_and_listed():
    sheet = send(questions=2).assign(
        answer=["10% (a guess)", ""], comment=["=in winter", "ask Kim"]
    )
    take(sheet)
    stored = JOURNAL.read_bytes()
    run("answers", JOURNAL, "--out", "all.csv")
    assert "Comment" not in take(sheet) + run("answers", JOURNAL, "--import", "all.csv")
    assert JOURNAL.read_bytes() == stored
    assert pd.read_csv("all.csv").comment.tolist() == ["'=in winter; a guess", "ask Kim"]
    assert "Not answered yet\n       Comment: ask Kim" in run("answers", JOURNAL)


def test_imported_check_rows_are_scored_at_once():
    sheet = send("q.csv", "--check", 3, questions=2).assign(answer="ill")
    assert "Accuracy on the check rows" in take(sheet)


def test_an_expert_is_one_in_any_letter_case():
    ask("--expert", "Ann", typed=["20%"])
    ask("--expert", "ann ", typed=["30%"])
    assert shares("Ann") == {1: 0.2, 2: 0.3}


def test_the_model_is_that_of_the_same_answers_in_python():
    frame, said = patients(known=2), [0.9, 0.1, 0.4, 0.7, 0.2, 0.5]
    take(send().assign(answer=said)[::-1])
    X = frame.drop(columns=["outcome", "patient_id"])
    learner = ActiveLearner(X, frame.outcome)
    for query, share in zip(learner.ask(6), said, strict=True):
        learner.tell(query, share)
    np.testing.assert_allclose(
        ActiveLearner.load(JOURNAL).predict_proba(X), learner.predict_proba(X)
    )


def test_a_workbook_with_formatted_cells_notes_and_a_title():
    send("q.xlsx")
    book = openpyxl.load_workbook("q.xlsx")
    page = book["Questions"]
    cells = [(0.8, "0%"), (1, "0.0%"), (30, '0"%"'), (datetime.date(2025, 1, 20), "d-mmm")]
    for row, (value, style) in enumerate([*cells, (0.25, "General"), (" <5 % ", "@")], 2):
        page.cell(row, 3, value).number_format = style
    page["J3"] = "a note beside the table"
    page.insert_rows(1, 2)
    page["A1"] = "Dr Kim's answers"
    book.move_sheet("Help", -2)
    book.save("q.xlsx")
    output = run("answers", JOURNAL, "--import", "q.xlsx")
    assert shares() == {1: 0.8, 2: 1, 3: 0.3, 5: 0.25, 6: 0.025}
    assert "row 7 (id 4): '2025-01-20' is a date" in output


def test_a_percentage_is_not_taken_for_the_class_1():
    frame = patients(known=2).replace({"outcome": {"ill": "2", "well": "1"}})
    frame.to_csv("patients.csv", index=False)
    sheet = send("q.xlsx", "--positive", 2, "--option", "min_rows=200", questions=3)
    book, row = openpyxl.load_workbook("q.xlsx"), sheet.question.str.startswith("What").argmax()
    book.active.cell(row + 2, 3, 1).number_format = "0%"
    book.save("q.xlsx")
    run("answers", JOURNAL, "--import", "q.xlsx")
    (step,) = ActiveLearner.load(JOURNAL).steps
    assert (step.query.is_case, step.answer.share("2")) == (True, 1)


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (["80", "30", "1"], "1 could be 1% or all"),
        (["30% (well)"], "Not recorded"),
        (["all, except smokers"], "Not recorded"),
        (["30% - or 60"], "Not recorded"),
        (["03/01/2027"], "is a date"),
    ],
)
def test_cells_that_could_mislead_are_not_recorded(cells, why):
    sheet = send(questions=len(cells)).assign(answer=cells)
    assert why in take(sheet, succeeds=False)
    assert not shares()


def test_a_decimal_comma_typed_into_a_comma_separated_file_is_not_zero():
    send()
    lines = Path("q.csv").read_text().splitlines()
    lines[1], lines[2] = lines[1].replace('""', "0,8", 1), lines[2].replace('""', "0.3", 1)
    lines[2] += ",a note after the last column"
    Path("q.csv").write_text("\n".join(lines))
    assert "line 2 (id 1): its answer seems split" in run("answers", JOURNAL, "--import", "q.csv")
    assert shares() == {2: 0.3}


def test_an_answer_belongs_to_the_question_beside_it():
    sheet = send().assign(answer="10%")
    sheet.loc[:1, "id"] = "2", "1"
    sheet.loc[2, "question"] += " (odd question)"
    sheet = pd.concat([sheet, sheet[3:4].assign(answer="90%"), sheet[4:5]])
    output = take(sheet)
    assert output.count("edited or moved") == 2
    assert "another answer to the same question" in output
    assert shares() == {3: 0.1, 5: 0.1, 6: 0.1}


def test_a_sheet_from_another_journal_is_refused():
    other = send("other.csv", "--journal", "other.jsonl", "--avoid", "age,pain")
    send()
    stored = JOURNAL.read_bytes()
    assert "was not made from" in take(other.assign(answer="10%"), succeeds=False)
    assert JOURNAL.read_bytes() == stored


def test_a_sheet_outlasts_a_change_of_the_table_and_a_dropped_answer_stays_dropped():
    sheet = send("q.csv", "--check", 2).assign(answer="ill")
    pd.concat([patients(5, seed=9, first=900), patients(known=2)]).to_csv(
        "patients.csv", index=False
    )
    ask(typed=["20%"])
    assert "8 new answers" in take(sheet)
    run("answers", JOURNAL, "--drop", 2)
    assert "7 unchanged, 1 passed over" in take(sheet)
    learner = ActiveLearner.load(JOURNAL)
    assert (len(learner.checks), learner.answers) == (2, 6)


def test_two_experts_fill_in_copies_of_one_sheet():
    sheet = send("q.csv", "--check", 1, questions=3)
    ann, bob = (sheet.assign(answer=["10%", "50%", last, "ill"]) for last in ("90%", "20%"))
    take(ann, "--expert", "ann")
    assert "a check row counts once" in take(bob, "--expert", "bob")
    stored = JOURNAL.read_bytes()
    for copy, naming in (ann, ["--expert", "ann"]), (bob, ["--expert", "Bob"]), (bob, []):
        take(copy, *naming)
    assert JOURNAL.read_bytes() == stored
    output = run("answers", JOURNAL)
    assert "disagree on 1 of the 3 questions" in output
    assert "ann: 90% ill (id 3); bob: 20% ill (id 7)" in output
    bob.loc[0, "answer"] = "15%"
    assert "Say with --expert" in take(bob)
    take(bob, "--expert", "bob")
    assert [[*shares(name).values()] for name in ("ann", "bob")] == [
        [0.1, 0.5, 0.9],
        [0.15, 0.5, 0.2],
    ]


def test_a_named_expert_can_follow_an_unnamed_one():
    sheet = send(questions=2)
    take(sheet.assign(answer="10%"))
    take(sheet.assign(answer=["10%", "no idea"]), "--expert", "bob")
    assert (shares(None), shares("bob")) == ({1: 0.1, 2: 0.1}, {3: 0.1, 4: None})


def test_naming_the_expert_afterwards_doubles_no_answer():
    sheet = send().assign(answer="10%")
    take(sheet[:4])
    take(sheet, "--expert", "ann")
    assert shares() == shares("ann") == dict.fromkeys(range(1, 7), 0.1)


@pytest.mark.parametrize("strategy", ["pool", "agq", "al-gqa-bayes"])
def test_other_kinds_of_question(strategy):
    sheet = send("q.csv", "--strategy", strategy, questions=3)
    assert "3 new answers" in take(sheet.assign(answer="Yes" if "gqa" in strategy else "ILL"))


def test_no_file_with_unimported_answers_is_replaced():
    send().assign(answer="10%").to_csv("q.csv", index=False)
    Path("notes.csv").write_text("mine")
    for name, why in ("q.csv", "Import them"), ("notes.csv", "exists"), ("patients.csv", ""):
        before = Path(name).read_bytes()
        assert why in ask("--questionnaire", name, succeeds=False)
        assert why in run("answers", JOURNAL, "--out", name, succeeds=False)
        assert Path(name).read_bytes() == before
    take(pd.read_csv("q.csv").assign(answer="20%"), "--expert", "ann")
    assert "Import them" in ask("--questionnaire", "q.csv", succeeds=False)
    run("answers", JOURNAL, "--import", "q.csv", "--expert", "bob")
    assert len(send()) == len(ActiveLearner.load(JOURNAL).out) == 6


def test_text_stays_text():
    frame = patients(known=2).rename(columns={"age": "=age"})
    frame = frame.replace({"mild": "=1+1", "none": "<r>x</r>", "ill": "@ill", "well": "-well"})
    frame.to_csv("patients.csv", index=False)
    sheet = send("q.xlsx", "--expert", "=me", "--strategy", "pool")
    take(sheet.assign(answer=["@ill", "-well"] * 3))
    run("answers", JOURNAL, "--out", "all.xlsx")
    cells = [
        c for f in ("q.xlsx", "all.xlsx") for s in openpyxl.load_workbook(f) for r in s for c in r
    ]
    assert {"=1+1", "<r>x</r>", "=age", "=me", "@ill"} <= {cell.value for cell in cells}
    assert not [cell for cell in cells if cell.data_type == "f"]
    send("q.csv", "--expert", "=me")
    run("answers", JOURNAL, "--out", "all.csv")
    for name in ("q.csv", "all.csv"):
        rows = csv.reader(Path(name).read_text().splitlines())
        assert not [cell for row in rows for cell in row if cell.startswith(tuple("=+-@"))]
    assert "6 unchanged" in run("answers", JOURNAL, "--import", "all.csv")
    assert len(ActiveLearner.load(JOURNAL).steps) == 6


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("a.csv", b"", "no row names"),
        ("a.csv", b'id,answer\n1,"10%\n2,5%\n', "never closed"),
        ("a.csv", b"id,answer\n1,\xe9\n", "--encoding"),
        ("a.csv", b"id,answer,Answer\n1,10%,20%\n", "two columns"),
        ("a.xlsx", b"id,answer\n", "not a readable xlsx"),
        ("a.ods", b"x", "Save it as xlsx"),
    ],
)
def test_a_file_that_is_no_sheet(name, content, why):
    send(questions=2)
    Path(name).write_bytes(content)
    assert why in run("answers", JOURNAL, "--import", name, succeeds=False)
    assert not shares()
