import numpy as np
import pandas as pd
import pytest

from agqbench import ActiveLearner, AgqbenchError, Condition, Kind, Query
from tests.clinic import FEATURES, patients, teach

pytestmark = pytest.mark.filterwarnings("ignore:Not using")
FRAME = patients().set_index("patient_id")
NEW = patients(5, seed=2, first=500).set_index("patient_id")


def open_on(frame, journal, y=None, strategy="al-us", **keywords):
    keywords = keywords or {"classes": ["ill", "well"]}
    return ActiveLearner(frame.drop(columns="outcome"), y, strategy, journal=journal, **keywords)


def labelled(learner, frame):
    return [(frame.index[query.row], answer.value) for query, answer in learner.history]


@pytest.fixture
def labels(journal):
    return labelled(teach(open_on(FRAME, journal), FRAME, 4), FRAME)


def test_rows_are_found_after_sorting_adding_and_respelling(journal, labels):
    changed = pd.concat([NEW, FRAME.sort_values("age")]).assign(height=np.arange(125))
    changed = changed.assign(pain=changed.pain.str.upper()).rename(columns={"age": "Age"})
    assert labelled(open_on(changed, journal), changed) == labels
    assert labelled(ActiveLearner.load(journal), changed) == labels


@pytest.mark.parametrize("index", [pd.RangeIndex(125), pd.RangeIndex(1, 126, name="id")])
def test_rows_are_found_by_their_values_without_ids_or_with_renumbered_ones(journal, index):
    before = FRAME.set_axis(index[:120])
    rows = [step.query.row for step in teach(open_on(before, journal), before, 4).history]
    after = open_on(pd.concat([NEW, FRAME]).set_axis(index), journal)
    assert [step.query.row for step in after.history] == [row + 5 for row in rows]


def test_a_label_follows_its_id_through_a_corrected_cell_but_not_to_another_case(journal, labels):
    changed = FRAME.copy()
    changed.loc[labels[0][0], "age"] = 19
    changed.loc[labels[1][0], ["age", "bmi"]] = 18, 50.0
    learner = open_on(changed, journal)
    assert labelled(learner, changed) == [labels[0], *labels[2:]]
    assert Condition("age", "=", 19) in learner.history[0].query.conditions


def test_equal_rows_keep_one_label_each(journal):
    twins = pd.DataFrame({"x": [1, 1, 2, 2], "outcome": ["ill", "well", "ill", "well"]})
    teach(open_on(twins, journal), twins, 4)
    learner = open_on(pd.concat([twins[:1].assign(x=3), twins], ignore_index=True), journal)
    assert sorted(step.query.row for step in learner.history) == [1, 2, 3, 4]


def test_the_label_of_a_deleted_case_does_not_pass_to_its_twin(journal):
    twins = pd.DataFrame({"x": [1, 1, 2, 2], "outcome": "ill"}, index=[*"abcd"])
    row = teach(open_on(twins, journal), twins, 1).history[0].query.row
    assert open_on(twins.drop(twins.index[row]), journal).answers == 0
    assert open_on(twins.rename(index=str.upper), journal).answers == 1


def test_an_answer_is_named_while_it_does_not_apply_and_returns_with_its_row(journal, labels):
    without = FRAME.drop(labels[1][0])
    with pytest.warns(UserWarning, match="no longer in the table"):
        learner = open_on(without, journal)
    learner.undo()
    assert labelled(learner, without) == [labels[0], labels[2]]
    assert labelled(open_on(FRAME, journal), FRAME) == labels[:3]


def test_a_class_entered_in_the_table_takes_over(journal, labels):
    learner = open_on(FRAME, journal, {labels[0][0]: "well"})
    assert labelled(learner, FRAME) == labels[1:]
    assert "now gives its row the class well" in learner.set_aside[0].reason


def test_not_ill_becomes_well_once_the_table_names_it(journal):
    learner = open_on(FRAME, journal, positive="ill")
    learner.tell(learner.ask(), "not ill")
    assert open_on(FRAME, journal).history[0].answer.value == "well"


@pytest.mark.parametrize(
    ("before", "label", "positive", "after"),
    [
        ({"classes": ["a", "b", "c"]}, "c", "a", ["not a"]),
        ({"positive": "il"}, "il", "ill", []),
        ({"positive": "a"}, "not a", "b", []),
    ],
)
def test_a_label_joins_the_rest_only_if_it_is_known_not_to_be_the_positive_class(
    journal, before, label, positive, after
):
    learner = open_on(FRAME, journal, **before)
    learner.tell(learner.ask(), label)
    history = open_on(FRAME, journal, positive=positive).history
    assert [step.answer.value for step in history] == after


def test_shares_of_merged_classes_add_up(journal):
    learner = open_on(FRAME, journal, strategy="al-gqn", classes=["a", "b", "c"])
    learner.tell(learner.ask(), {"a": 0.25, "b": 0.25, "c": 0.5})
    learner = open_on(FRAME, journal, strategy="al-gqn", positive="b")
    assert learner.history[0].answer.value == {"b": 0.25, "not b": 0.75}


def test_shares_apply_while_their_conditions_and_class_do(journal):
    learner = open_on(FRAME, journal, strategy="region")
    conditions = [("age", ">", 60), ("pain", "!=", "mild"), ("bmi", "<=", 25), ("age", "<=", 25)]
    for condition in conditions:
        learner.tell(Query(Kind.ROW_SHARE, (Condition(*condition),), "ill"), 0.75)
    changed = FRAME[FRAME.age > 25].drop(columns="bmi").replace("mild", "slight")
    learner = open_on(changed, journal, strategy="region", classes=["ill", "well"], positive="well")
    assert [str(step.answer) for step in learner.history] == ["75% ill"]
    assert learner.ask().about == "well"
    for aside, reason in zip(learner.set_aside, ["mild", "'bmi' is gone", "no row"], strict=True):
        assert reason in aside.reason


@pytest.mark.parametrize("strategy", ["region", "agq", "al-gqa-bayes"])
def test_any_strategy_goes_on_from_labels(journal, labels, strategy):
    first = open_on(FRAME, journal)
    first.skip(first.ask())
    learner = open_on(FRAME, journal, strategy=strategy)
    assert labelled(learner, FRAME) == labels
    assert teach(learner, FRAME, 1).history == ActiveLearner.load(journal).history


def test_a_journal_of_another_task_is_refused_untouched(journal):
    teach(open_on(FRAME, journal, FRAME.outcome[:9], "region"), FRAME, 1)
    written = journal.read_bytes()
    with pytest.raises(AgqbenchError, match="about 'outcome'"):
        open_on(FRAME, journal, FRAME.outcome.rename("relapse"))
    with pytest.raises(AgqbenchError, match="other columns"):
        ActiveLearner(FRAME[FEATURES].add_prefix("x"), None, "pool", journal=journal)
    with pytest.raises(AgqbenchError, match="another kind of question"):
        open_on(FRAME, journal, strategy="agq")
    assert journal.read_bytes() == written


def test_a_label_does_not_follow_a_line_number_to_a_similar_row(journal):
    before = pd.DataFrame({"x": range(6), "z": [0, 0, 0, 1, 1, 1], "outcome": "ill"}).rename_axis(
        "id"
    )
    open_on(before, journal).tell(Query(Kind.LABEL, (), row=1), "ill")
    after = pd.concat([before[:1].assign(x=9), before], ignore_index=True).rename_axis("id")
    assert open_on(after, journal).history[0].query.row == 2
