import re
import subprocess
import sys
from pathlib import Path

import pytest

from agqbench import ActiveLearner, Kind
from agqbench.loop.journal import Journal
from agqbench.strategies.registry import STRATEGIES, Recipe
from tests.clinic import ask, lines_of, patients, questions, run

TYPED = {
    Kind.LABEL: ["ill", "WELL", "well"],
    Kind.ROW_SHARE: ["80%", "0.1", "well"],
    Kind.CASE_SHARES: ["4/5", "well", "ill 30%, well 70%"],
    Kind.ANY: ["yes", "n", "no"],
}


def test_it_shows_how_it_read_the_table_and_what_a_question_covers(journal):
    patients(known=2).assign(site="Leeds", seen="2026-01-31").to_csv("patients.csv", index=False)
    table = Path("patients.csv").read_bytes()
    output = " ".join(ask(typed=["80%"]).split())
    for part in (
        "patient_id left out: an identifier",
        "pain categories: mild, none, severe",
        "site left out: the same in every row",
        "seen left out: dates or times (--dates",
        "2 ill, 2 well, 116 unknown",
        "line patient_id",
        "Predictions changed for",
        "has not been measured",
    ):
        assert part in output
    learner = ActiveLearner.load(journal)
    assert f"covers {learner.history[0].query.matches(learner.problem.table).sum()} of" in output
    assert Path("patients.csv").read_bytes() == table


@pytest.mark.parametrize("name", sorted(STRATEGIES.keys() - {"agq-opt", "activeml"}))
def test_every_strategy_resumes_with_the_questions_of_an_unbroken_interview(journal, name):
    first, second, third = TYPED[Recipe(name).strategy.asks]
    unbroken = ask("--strategy", name, "--journal", "other", typed=[first, "skip", second, third])
    before = ask("--strategy", name, typed=[first, "skip", third, "quit", first])
    after = ask(typed=["undo", second, third])
    assert questions(before)[:3] + questions(after)[2:] == questions(unbroken)
    patients(130, known=2).iloc[::-1].to_csv("patients.csv", index=False)
    assert "The table has changed" in ask()
    learner = ActiveLearner.load(journal)
    assert learner.answers + len(learner.set_aside) == 3


def test_unclear_answers_are_asked_again(journal):
    output = ask(typed=["undo", "80", "", "maybe", "help", "80%"])
    assert output.count("Not recorded") == 3
    assert [line["answer"] for line in lines_of(journal, "answer")] == [{"ill": 0.8}]


def test_a_messy_export_gets_the_same_questions(journal):
    frame = patients(known=2)
    frame.loc[::7, "pain"] = " " + frame.pain[::7].str.upper()
    text = frame.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n")
    Path("messy.csv").write_text(f"Clinic export\r\n\r\n{text};;;;;\r\n", "utf-8-sig")
    messy = run("ask", "messy.csv", "--target", "Outcome", typed=TYPED[Kind.ROW_SHARE])
    assert questions(messy) == questions(ask(typed=TYPED[Kind.ROW_SHARE]))


@pytest.mark.parametrize(
    ("strategy", "typed"), [("region", "20%"), ("agq", "a 60%, c 40%"), ("pool", "b")]
)
def test_three_classes_in_a_new_column(journal, strategy, typed):
    arguments = "--target", "grade", "--classes", "a, b,c", "--strategy", strategy
    run("ask", "patients.csv", *arguments, "--ignore", "outcome", typed=[typed] * 3)
    learner = ActiveLearner.load(journal)
    assert (learner.answers, learner.classes_.tolist()) == (3, ["a", "b", "c"])


def test_options_and_the_seed_are_remembered(journal):
    output = ask("--option", "max_conditions=1", "--seed", "7", typed=["0.5"]) + ask(typed=["0.5"])
    assert not any(" and " in question for question in questions(output))
    assert [line["seed"] for line in lines_of(journal, "setup")] == [7]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--target", "outcom"], "Did you mean 'outcome'"),
        (["--target", "grade"], "--classes"),
        (["--positive", "il"], "Did you mean 'ill'"),
        (["--classes", "ill,wel"], "Did you mean 'well'"),
        (["--strategy", "agq-opt"], "simulated experts"),
        (["--option", "max_conditions=0"], "max_conditions"),
        (["--option", "noise"], "KEY=VALUE"),
        (["--port", "0"], "need --web"),
        (["--web", "--questionnaire", "q.csv"], "Choose --web or"),
        (["--questions", "-1"], "--questions"),
        (["--avoid", "agee"], "Did you mean 'age'"),
        (["--journal", "patients.csv"], "not an agqbench journal"),
        (["--journal", "patients.csv/journal"], "patients.csv"),
    ],
)
def test_bad_arguments_leave_nothing_behind(journal, arguments, message):
    assert message in ask(*arguments, succeeds=False)
    assert not journal.exists()


def test_it_ends_when_no_row_is_left(journal):
    patients(6, known=2).to_csv("patients.csv", index=False)
    assert "nothing left to ask" in ask("--strategy", "random", typed=["ill"] * 9)


def test_it_suggests_stopping_only_when_a_model_that_tells_rows_apart_has_settled(journal):
    frame = patients(2000)
    frame["outcome"] = frame.smoker.map({"yes": "ill", "no": "well"})[:1000]
    frame.to_csv("patients.csv", index=False)
    assert ask("--strategy", "pool", typed=["ill"] * 10).count("settled") == 1
    frame.drop(columns="outcome").to_csv("patients.csv", index=False)
    arguments = "--strategy", "pool", "--positive", "ill", "--journal", "other"
    assert "settled" not in ask(*arguments, typed=["ill"] * 12)


def test_cells_cannot_drive_the_terminal(journal):
    patients(known=2).replace("mild", "[red]\x1b[2J:smile:").to_csv("patients.csv", index=False)
    output = ask(typed=["\x1b[2J"])
    assert "\x1b" not in output
    assert r"[red]\x1b[2J:smile:" in output


def test_a_second_process_is_turned_away_and_a_killed_one_loses_nothing(journal):
    command = [sys.executable, "-m", "agqbench", "ask", "patients.csv", "--target", "outcome"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **pipes) as first:
        print("80%\n10%", file=first.stdin, flush=True)
        third = next(line for line in first.stdout if line.startswith("Question 3"))
        assert "in use by another process" in ask(succeeds=False)
        assert "from 2 answers" in run("predict", journal, "patients.csv", "--out", "out.csv")
        first.kill()
    with journal.open("a") as file:
        file.write('{"type":"answer","numb')
    output = ask(typed=["0.5"])
    assert questions(output)[0] == third.strip()
    assert "cut off" in output
    assert len(lines_of(journal, "answer")) == 3


@pytest.mark.parametrize(
    "arguments",
    [["--strategy", "{}:Mine"], ["--strategy", "pool", "--option", "learner={}:Model"]],
)
def test_a_journal_runs_outside_code_only_on_request(journal, monkeypatch, arguments):
    module = f"mine_{len(arguments)}"
    Path(f"{module}.py").write_text(
        "from sklearn.linear_model import LogisticRegression as Model\n"
        "from agqbench.strategies.baselines import Random as Mine\n"
        "open('imported', 'w').close()\n"
    )
    monkeypatch.setattr(sys, "path", [*sys.path])
    ask(*(each.format(module) for each in arguments), typed=["ill"])
    del sys.modules[module]
    Path("imported").unlink()
    predict = "predict", journal, "patients.csv", "--out", "out.csv"
    assert "--trust-code" in run(*predict, succeeds=False)
    assert "name it again" in ask(succeeds=False)
    assert not Path("imported").exists()
    run(*predict, "--trust-code")
    assert Path("imported").exists()


@pytest.mark.parametrize(
    ("yes", "no", "counts"), [("Yes", "no", "2 Yes"), ("1", "0", "2 of class 0, 2 of class 1")]
)
def test_questions_are_about_yes_and_not_about_no(journal, yes, no, counts):
    patients(known=2).replace({"ill": yes, "well": no}).to_csv("patients.csv", index=False)
    output = ask()
    assert questions(output)[0].endswith(f"what share have outcome = {yes}?")
    assert counts in output


def test_a_slip_in_the_target_does_not_join_the_rest_unseen(journal):
    frame = patients(known=2)
    frame.loc[100, "outcome"] = "il"
    frame.to_csv("patients.csv", index=False)
    assert "These count as not ill: il, well." in ask("--positive", "ill")


def test_a_bound_on_percentages_is_explained(journal):
    Path("patients.csv").write_text("fat,outcome\n12.5%,ill\n30%,well\n14.1%,\n")
    assert "In fat, 0.141 means 14.1%." in ask("--strategy", "random")


def test_earlier_predictions_are_not_learned_from(journal):
    ask(typed=["80%"])
    run("predict", journal, "patients.csv", "--out", "out.csv")
    Path("out.csv").replace("patients.csv")
    output = ask()
    assert output.count("left out: an earlier prediction") == 4
    assert "has changed" not in output


def test_answers_outlast_a_spreadsheet_that_drops_leading_zeros(journal):
    def save(name, codes):
        cells = "".join(f"{code},\n" for code in codes * 20)
        Path("patients.csv").write_text(f"{name},outcome\n{cells}")

    for name, expected in ("zip", "from 2 answers"), ("area", "List it under `nominal`"):
        arguments = "--positive", "ill", "--journal", name
        save(name, ["01067", "04109", "08031"])
        ask(*arguments, typed=["80%", "10%"])
        save(name, ["1067", "4109", "8031"])
        assert expected in ask(*arguments)


def test_a_single_case_is_shown_as_a_record_and_takes_a_class_or_a_share(journal):
    output = ask("--option", "min_rows=120", "--ignore", "bmi", typed=["50%", "well", "70%"])
    assert questions(output)[1] == "Question 2. What is the outcome of this case?"
    record = output.split("Question 2")[1].split("Answer")[0].splitlines()[1:]
    assert [line.split()[0] for line in record] == ["line", "patient_id", "age", "smoker", "pain"]
    assert [line["answer"] for line in lines_of(journal, "answer")][1:] == ["well", {"ill": 0.7}]


def test_questions_asks_that_many_more_and_an_undo_gives_one_back(journal):
    ask(typed=["80%"])
    output = ask("--questions", 2, "--expert", " ann ", typed=["5%", "undo", "no idea", "9%", "1%"])
    assert re.findall(r"(\d) of 2\.", output) == ["1", "2", "1", "2"]
    steps = ActiveLearner.load(journal).steps
    assert [(step.expert, bool(step.answer)) for step in steps[1:]] == [
        ("ann", False),
        ("ann", True),
    ]


def test_check_alone_asks_only_check_rows_and_changes_no_prediction(journal):
    ask(typed=["80%", "10%"])
    before = ActiveLearner.load(journal).predict_proba(patients())
    output = ask("--check", 3, typed=["ill", "undo", "well", "skip", "ill", "ill"])
    assert "Accuracy on the check rows" in output
    learner = ActiveLearner.load(journal)
    assert [step.answer and step.answer.value for step in learner.checks] == ["well", None, "ill"]
    assert (learner.predict_proba(patients()) == before).all()


@pytest.mark.parametrize("quick_replay", [0, 60])
def test_a_rule_is_volunteered_and_an_earlier_answer_changed(journal, monkeypatch, quick_replay):
    monkeypatch.setattr("agqbench.interview.core._QUICK_REPLAY", quick_replay)
    rule = ["rule", "age > 500: 1%", "age > 50 and pain = severe: almost all"]
    output = ask(typed=["80%", *rule, "change", "9", "change", "1", "20%", "list", "5%", "undo"])
    assert "age runs from" in output and "No answer has the id '9'" in output
    assert questions(output)[-1] == questions(output)[-3]
    answers = [str(answer) for _, answer in ActiveLearner.load(journal).history]
    assert answers == ["20% ill", "97% ill"]


def test_avoided_columns_are_never_shown_and_dates_are_used(journal):
    seen = [f"{day % 28 + 1}/03/2024" for day in range(120)]
    patients(known=2).assign(seen=seen).to_csv("patients.csv", index=False)
    output = ask("--avoid", "age,patient_id", "--dates", "seen", "--questions", 0)
    assert "dates from 2024-03-01 to 2024-03-28" in output
    output = ask("--questions", 4, "--check", 1, typed=["50%"] * 4 + ["list", "ill"])
    assert "--avoid age,patient_id" in output
    assert not re.search(r"\bage\b|P0\d", output[output.index("Question 1") :])
    assert "age" in ActiveLearner.load(journal).problem.table.names


def test_questions_in_a_questionnaire_are_not_asked_again(journal):
    assert "Wrote 5 questions" in ask("--questionnaire", "q.csv", "--questions", 3, "--check", 2)
    output = ask(typed=["50%"] * 3)
    learner = ActiveLearner.load(journal)
    assert "not asked here: 5 questions" in output
    assert len({step.query for step in learner.out + learner.steps}) == 8


def test_a_questionnaire_that_cannot_be_written_leaves_no_question_out(journal):
    ask("--questionnaire", "patients.csv/q.csv", succeeds=False)
    assert not Journal(journal).entries


def test_a_class_in_question_that_nobody_chose_is_pointed_out(journal):
    assert "asked about is ill. For well, add --positive well." in ask()
    assert "asked about is" not in ask("--positive", "well")
