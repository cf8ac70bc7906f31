"""Corrections, questions that are out, and check rows."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench import ActiveLearner, AgqbenchError, Condition, Kind, Query
from agqbench.loop.journal import Journal
from agqbench.loop.steps import Purpose
from agqbench.strategies.baselines import Random
from tests.clinic import FEATURES, lines_of, patients, teach, truthful

FRAME = patients(60)
X = FRAME[FEATURES]


def group(age):
    return Query(Kind.ROW_SHARE, [Condition("age", ">", age)], "a")


def start(path=None, strategy="region", table=X, **options):
    return ActiveLearner(table, None, strategy, classes=["ill", "well"], journal=path, **options)


@pytest.mark.parametrize("strategy", ["region", "pool"])
def test_a_correction_gives_the_model_of_having_said_so_at_once(journal, strategy):
    learner, direct = teach(start(journal, strategy), FRAME, 5), start(None, strategy)
    written = journal.read_bytes()
    other = "ill" if learner.step(2).answer.share("ill") < 0.5 else "well"
    before = learner.predict_proba(X)
    assert learner.change(2, other)
    assert not learner.change(2, other)
    learner.drop(4)
    for step in learner.steps:
        direct.tell(*step.exchange)
    for each in learner, ActiveLearner.load(journal):
        assert [step.id for step in each.steps] == [1, 2, 3, 5]
        np.testing.assert_array_equal(each.predict_proba(X), direct.predict_proba(X))
    assert not np.allclose(before, direct.predict_proba(X))
    assert journal.read_bytes().startswith(written)
    assert len(lines_of(journal, "change")) == 1


def test_a_bad_correction_is_not_written(journal):
    learner = teach(start(journal), FRAME, 2)
    learner.drop(2)
    written = journal.read_bytes()
    for step_id, answer, message in [(1, 7.0, "between"), (2, 0.5, "dropped"), (3, 0.5, "no q")]:
        with pytest.raises(AgqbenchError, match=message):
            learner.change(step_id, answer)
    assert journal.read_bytes() == written


@pytest.mark.parametrize("strategy", ["region", "pool", "agq", "al-gqa-bayes"])
def test_questions_that_are_out_wait_and_are_not_asked_again(journal, strategy):
    first = start(journal, strategy)
    sent = first.send(first.ask(3), expert="ann")
    learner = start(journal, strategy)
    assert learner.out == sent
    assert learner.ask() not in [step.query for step in sent]
    teach(learner, FRAME, 1)
    learner.change(3, truthful(sent[2].query, FRAME))
    learner.tell(sent[0].query, truthful(sent[0].query, FRAME))
    for each in learner, ActiveLearner.load(journal):
        assert [(s.id, s.expert) for s in each.steps] == [(4, None), (3, "ann"), (1, "ann")]
        assert each.out == [sent[1]]
    with pytest.raises(AgqbenchError, match="out twice"):
        learner.send([sent[1].query])


@pytest.mark.parametrize("strategy", ["region", "pool", "agq", "al-gqa-bayes"])
def test_check_rows_change_no_prediction_and_are_never_asked_about(journal, strategy):
    learner = teach(start(journal, strategy), FRAME, 4)
    before, asked = learner.predict_proba(X), {step.query.row for step in learner.steps}
    weights = {row: 1 + row / 8 for row in range(50) if row not in asked}
    for step in learner.send_checks(weights)[1:]:
        learner.change(step.id, "ill" if step.id % 5 else None)
    learner = start(journal, strategy)
    np.testing.assert_array_equal(learner.predict_proba(X), before)
    assert {s.query.row: s.weight for s in learner.out + learner.checks} == weights
    assert {step.purpose for step in learner.checks} == {Purpose.CHECK}
    assert learner.answers == len(lines_of(journal, "answer")) == 4
    assert not {step.query.row for step in teach(learner, FRAME, 5).steps} & weights.keys()
    with pytest.raises(AgqbenchError, match="already"):
        learner.send_checks({next(iter(weights)): 1.0})


def test_a_correction_follows_its_row_to_another_table(journal):
    learner = teach(start(journal, "pool"), FRAME, 2)
    row = learner.step(1).query.row
    start(journal, "pool", X[::-1]).change(1, None)
    assert ActiveLearner.load(journal).step(1).query.row == len(X) - 1 - row
    assert start(journal, "pool").step(1).exchange == (learner.step(1).query, None)


def test_an_answer_that_is_set_aside_can_be_dropped(journal):
    row = teach(start(journal, "pool"), FRAME, 2).step(1).query.row
    with pytest.warns(UserWarning, match="Not using"):
        learner = start(journal, "pool", X.drop(index=row))
    with pytest.raises(AgqbenchError, match="no longer applies: its row"):
        learner.change(1, "ill")
    learner.drop(1)
    assert list(Journal(journal).entries) == [2]


@given(st.lists(st.tuples(st.sampled_from("tsckdw"), st.integers(0, 99)), max_size=10))
def test_any_steps_come_back_from_the_journal_and_from_a_saved_copy(tmp_path_factory, moves):
    folder = tmp_path_factory.mktemp("steps")
    learner = start(folder / "live", "random", learner="logistic")
    for move, number in moves:
        steps = learner.all_steps
        free = sorted(set(range(len(X))) - {step.query.row for step in steps})
        if move == "t":
            teach(learner, FRAME, 1)
        elif move == "s":
            learner.send(learner.ask(2))
        elif move == "k":
            learner.send_checks({free[number % len(free)]: 2.5})
        elif move == "w":
            learner.save(folder / "copy")
        elif steps and move == "c":
            learner.change(steps[number % len(steps)].id, ["ill", "well", None][number % 3])
        elif steps:
            learner.drop(steps[number % len(steps)].id)
    learner.save(folder / "copy")
    for name in "live", "copy":
        assert ActiveLearner.load(folder / name).all_steps == learner.all_steps


def test_i_dont_know_is_a_skip():
    learner = start()
    assert not learner.tell(learner.ask(), "I don't know")
    assert [answer for _, answer in learner.history] == [None]


def test_avoid_reaches_the_table_unless_a_strategy_has_that_option(journal):
    class Own(Random):
        class Options(Random.Options):
            avoid: int = 0

    learner = teach(start(journal, avoid=["age"]), FRAME, 4)
    assert "age" not in "".join(str(query) for query, _ in learner.history)
    assert start(journal).problem.table.avoided.tolist() == [True, False, False, False]
    assert start(None, Own, avoid=3).strategy.options.avoid == 3


def test_check_rows_are_withheld_under_bins():
    learner = start(None, "pool", bins=4)
    learner.send_checks(dict.fromkeys(range(1, len(X)), 1.0))
    assert learner.ask().row == 0


@pytest.mark.parametrize(
    "novelty",
    [
        lambda learner: learner.change(1, "c"),
        lambda learner: learner.send(learner.ask(1)),
        lambda learner: learner.tell(replace(group(40), conditions=(), row=3), 0.5),
        lambda learner: learner.tell(group(60), {"a": 0.2, "b": 0.7}),
    ],
)
def test_the_first_release_is_stopped_just_before_what_it_would_misread(journal, novelty):
    learner = ActiveLearner(X, None, classes=["a", "b", "c"], journal=journal)
    learner.tell(group(50), 0.3)
    plain = journal.read_text()
    assert "needs-" not in plain
    novelty(learner)
    ActiveLearner(X, journal=journal).change(1, "b")
    assert journal.read_text().startswith(plain + '{"type":"needs-agqbench-0.2"}\n')
    assert len(lines_of(journal, "needs-agqbench-0.2")) == 1


@pytest.mark.parametrize("strategy", ["region", "pool"])
def test_each_expert_answers_a_question_once(journal, strategy):
    learner = start(journal, strategy)
    query = learner.ask()
    learner.tell(query, "ill", expert="a")
    learner.tell(query, "well", expert="b")
    for expert in "a", None:
        with pytest.raises(AgqbenchError, match="already"):
            learner.tell(query, "ill", expert=expert)
    assert start(journal, strategy, X[::-1]).answers == 2
