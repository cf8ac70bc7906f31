import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from agqbench import ActiveLearner, AgqbenchError, Condition, Kind, Query
from agqbench.strategies.baselines import Pool
from tests.clinic import FEATURES, patients, teach

FRAME = patients()
X, KNOWN = FRAME[FEATURES], patients(known=2).outcome


def test_a_few_answers_make_a_good_model():
    learner = teach(ActiveLearner(X, classes=["ill", "well"]), FRAME, 20)
    new = patients(300, seed=2)
    assert (learner.predict(new) == new.outcome).mean() > 0.85


@pytest.mark.parametrize("values", [(4, 2), (True, False), ("b", "a"), (0.5, 1.5)])
def test_labels_keep_their_type_through_a_journal(values, tmp_path):
    frame = FRAME.assign(outcome=FRAME.outcome.map({"ill": values[0], "well": values[1]}))
    y = [value if at < 60 else None for at, value in enumerate(frame.outcome.tolist())]
    learner = teach(ActiveLearner(X, y, "al-us"), frame, 2)
    learner.save(tmp_path / "journal")
    for each in learner, ActiveLearner.load(tmp_path / "journal"):
        assert each.classes_.tolist() == sorted(values)
        assert {type(value) for value in each.predict(X).tolist()} == {type(values[0])}
        assert (each.predict(X) == frame.outcome).mean() > 0.75


def test_the_opposite_of_true_is_false_and_that_of_one_is_zero():
    assert ActiveLearner(X, positive=True).classes_.tolist() == [False, True]
    assert ActiveLearner(X, positive=1).classes_.tolist() == [0, 1]
    assert ActiveLearner(X, {0: 2}, positive=1).classes_.tolist() == [2, 1]


@pytest.mark.parametrize(
    "y",
    [
        [1, None, 0],
        np.array([1, np.nan, 0]),
        pd.Series([1, pd.NA, 0], index=[*"abc"], dtype="Int64"),
        pd.Series([0, None, 1], index=[*"cba"]),
        pd.Series({"c": 0, "a": 1}),
        pd.DataFrame({"y": {"c": 0, "a": 1}}),
        {"c": 0, "a": 1},
    ],
)
def test_ways_to_give_known_labels(y):
    labels = ActiveLearner(pd.DataFrame({"x": [1, 2, 3]}, index=[*"abc"]), y).problem.labels
    assert (labels.classes, labels.codes.tolist()) == (("0", "1"), [1, -1, 0])


def test_arrays_are_matched_by_position():
    learner = ActiveLearner(X[["age", "bmi"]], FRAME.outcome, "al-us")
    on_array = ActiveLearner(X[["age", "bmi"]].to_numpy(), FRAME.outcome.to_numpy(), "al-us")
    rows = X[["age", "bmi"]].to_numpy()
    np.testing.assert_array_equal(learner.predict_proba(rows), learner.predict_proba(X))
    np.testing.assert_array_equal(on_array.predict_proba(rows), learner.predict_proba(X))
    with pytest.raises(AgqbenchError, match="1 columns, not 2"):
        learner.predict(rows[:, :1])


@pytest.mark.parametrize(
    ("table", "y", "message"),
    [
        (X, ["ill", "well"], "120 rows and y has 2"),
        (X, {500: "ill"}, "500, which is not in X's index"),
        (X, "outcome", "y must be"),
        (X, None, "two classes are needed"),
        (X[:0], [], "no rows"),
        (X[[]], KNOWN, "no columns"),
        (FRAME, KNOWN, "also a column of X"),
    ],
)
def test_bad_input(table, y, message):
    with pytest.raises(AgqbenchError, match=message):
        ActiveLearner(table, y)


def test_a_question_is_told_once_until_it_is_undone():
    learner = ActiveLearner(X, KNOWN)
    before, query = learner.predict_proba(X), learner.ask()
    learner.tell(query, 0.9)
    with pytest.raises(AgqbenchError, match="already answered"):
        learner.tell(query, 0.9)
    assert learner.undo().query == query == learner.ask()
    np.testing.assert_array_equal(learner.predict_proba(X), before)
    with pytest.raises(AgqbenchError, match="nothing to undo"):
        learner.undo()


@pytest.mark.parametrize(
    "query",
    [
        None,
        Query(Kind.ANY, (), "ill"),
        Query(Kind.ROW_SHARE, (), "dead"),
        Query(Kind.ROW_SHARE, (Condition("height", ">", 1),), "ill"),
        Query(Kind.ROW_SHARE, (Condition("age", ">", 200),), "ill"),
        Query(Kind.ROW_SHARE, (Condition("pain", ">", 1),), "ill"),
    ],
)
def test_a_question_that_does_not_fit_never_reaches_the_journal(query, journal):
    learner = ActiveLearner(X, KNOWN, journal=journal)
    written = journal.read_bytes()
    with pytest.raises(AgqbenchError):
        learner.tell(query, 0.5)
    assert (learner.history, journal.read_bytes()) == ([], written)


def test_users_may_volunteer_a_share(journal):
    learner = ActiveLearner(X, positive="ill", journal=journal)
    learner.tell(Query(Kind.ROW_SHARE, (Condition("age", ">", np.int64(60)),), "ill"), 0.9)
    assert ActiveLearner.load(journal).history == learner.history
    assert learner.predict_proba(X[X.age > 60])[:, 0].mean() > 0.7


def test_an_answer_outlives_an_interruption_of_the_strategy(journal, monkeypatch):
    learner = ActiveLearner(X, KNOWN, "pool", journal=journal)
    query = learner.ask()

    def interrupted(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Pool, "tell", interrupted)
        learner.tell(query, "ill")
    loaded = ActiveLearner.load(journal)
    assert loaded.answers == learner.answers == 1
    assert loaded.ask() == learner.ask() != query


def test_saving_again_follows_undo_but_never_drops_another_learners_answers(journal):
    learner = teach(ActiveLearner(X, KNOWN), FRAME, 3)
    learner.save(journal)
    written = journal.read_bytes()
    with pytest.raises(AgqbenchError, match="answers that this learner lacks"):
        teach(ActiveLearner(X, KNOWN), FRAME, 1).save(journal)
    loaded = ActiveLearner.load(journal)
    loaded.undo()
    loaded.skip(loaded.ask())
    assert journal.read_bytes() == written
    loaded.save(journal)
    assert ActiveLearner.load(journal).history == loaded.history != learner.history
    assert journal.read_bytes().startswith(written)


@pytest.mark.parametrize(("ill", "well"), [(True, False), (0, 1), (4, 2)])
def test_a_question_is_about_a_class_that_the_labels_can_be_compared_with(ill, well, tmp_path):
    frame = FRAME.assign(outcome=FRAME.outcome.map({"ill": ill, "well": well}))
    learner = teach(ActiveLearner(X, classes=[ill, well], journal=tmp_path / "j"), frame, 20)
    assert (learner.predict(X) == frame.outcome).mean() > 0.85
    query = learner.ask()
    about = well if well == 1 else ill
    assert (query.about, type(query.about)) == (about, type(ill))
    assert str(ActiveLearner(X, classes=[ill, well]).ask()).endswith(f"what share are {about}?")
    assert ActiveLearner.load(tmp_path / "j").ask() == query
    learner.tell(Query(Kind.ROW_SHARE, (Condition("age", "<=", 33.5),), ill), 0)
    assert learner.history[-1].answer.value == {str(ill): 0}


def test_blank_text_is_a_gap_and_not_a_class():
    y = pd.Categorical(["ill", "", " ", "well"], ["well", "", " ", "ill"])
    labels = ActiveLearner(X[:4], y).problem.labels
    assert (labels.classes, labels.codes.tolist()) == (("well", "ill"), [1, -1, -1, 0])


@pytest.mark.parametrize(
    ("y", "classes", "codes"),
    [
        (np.array(["a", "nan", "b", "a"]), None, [0, -1, 1, 0]),
        (pd.Categorical(["a", "nan", "b", "a"]), None, [0, -1, 1, 0]),
        (["a", "nan", "a", "a"], ["a", "nan"], [0, 1, 0, 0]),
        ([0, -1, 1, 0], [0, 1], [0, -1, 1, 0]),
        (np.array([-1.0, -1, -1, -1]), ["a", "b"], [-1, -1, -1, -1]),
        ([0, -1, 1, 0], None, [1, 0, 2, 1]),
        ([0, -1, 1, 2], [0, 1], [1, 0, 2, 3]),
        ([1, -1, 1, 1], [-1, 1], [1, 0, 1, 1]),
        ([1, -1, 1, 1], [1], [1, 0, 1, 1]),
    ],
)
def test_nan_is_a_gap_and_so_is_minus_one_where_all_classes_are_named(y, classes, codes):
    assert ActiveLearner(X[:4], y, classes=classes).problem.labels.codes.tolist() == codes


def test_a_sparse_table_works_within_the_cell_limit():
    dense = np.nan_to_num(X[["age", "bmi"]].to_numpy())
    learners = [ActiveLearner(each, KNOWN) for each in (dense, sparse.csr_matrix(dense))]
    assert learners[0].ask() == learners[1].ask()
    np.testing.assert_array_equal(
        learners[0].predict(dense), learners[1].predict(sparse.coo_array(dense))
    )
    with pytest.raises(AgqbenchError, match="cells is over the limit"):
        ActiveLearner(sparse.csr_matrix((1_000_000, 1_000)), positive=1)
