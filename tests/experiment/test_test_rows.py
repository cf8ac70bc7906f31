"""Folds, stratified splits and a fixed test file, and the splits as other tools get them."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import log_loss
from sklearn.naive_bayes import GaussianNB

from agqbench import AgqbenchError
from agqbench.experiment.config import load_config
from agqbench.experiment.splits import Fold, SplitSpec, split_rows
from tests.tasks import patients

classes = st.lists(st.integers(0, 3), min_size=8, max_size=60).map(np.array)
seeds = st.integers(0, 2**32)
FIXED = {"path": "train.csv", "test_file": "test.csv"}


def assert_in_proportion(codes, test, share):
    assert (
        np.abs(
            np.bincount(codes[test], minlength=4) - share * np.bincount(codes, minlength=4)
        ).max()
        < 1
    )


@given(classes, st.integers(2, 8), seeds)
def test_folds_test_every_row_once_and_share_out_each_class(codes, folds, seed):
    tested = []
    for number in range(folds):
        spec = SplitSpec(0, 2, False, Fold(number, folds, seed))
        train, test = split_rows(codes, spec, np.random.default_rng(number))
        assert sorted([*train, *test]) == [*range(len(codes))]
        assert_in_proportion(codes, test, 1 / folds)
        tested += [*test]
    assert sorted(tested) == [*range(len(codes))]


@given(classes, st.integers(1, 7), seeds)
def test_a_stratified_split_gives_each_class_its_share(codes, size, seed):
    spec = SplitSpec(size, 0, False, "stratified")
    train, test = split_rows(codes, spec, np.random.default_rng(seed))
    assert len(test) == size
    assert sorted([*train, *test]) == [*range(len(codes))]
    assert_in_proportion(codes, test, size / len(codes))


def test_each_fold_is_a_repeat_and_repeats_are_whole_cross_validations(bench):
    bench.run(folds=3, repeats=None)
    assert set(bench.read("curves").repeat) == {0, 1, 2}
    assert bench.run(folds=3, repeats=None, options={"repeats": 2}).computed == 2 * 3
    is_test = bench.read("splits/patients").filter(like="repeat_").to_numpy() == "test"
    assert (is_test[:, :3].sum(axis=1) == 1).all()
    assert (is_test[:, 3:].sum(axis=1) == 1).all()
    assert (is_test[:, 0] != is_test[:, 3]).any()


def test_a_data_sets_own_way_to_test_beats_the_experiments(bench):
    datasets = ["vote", {"name": "diabetes", "test": 50}, FIXED]
    (experiment,) = load_config(bench.config(folds=5, repeats=None, datasets=datasets))
    assert [(each.folds, each.repeats) for each in experiment.datasets] == [
        (5, 1),
        (None, 20),
        (None, 20),
    ]


@pytest.mark.parametrize("way", [{}, {"stratify": True}, {"folds": 2}, {"test_file": "test.csv"}])
def test_another_tool_gets_the_same_scores_from_the_written_splits(bench, way):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=90), "y": rng.choice(["a", "b", None], 90)})
    table[:60].to_csv(bench.folder / "train.csv", index=False)
    table[60:].to_csv(bench.folder / "test.csv", index=False)
    learner = {"use": "sklearn.naive_bayes.GaussianNB", "var_smoothing": 1}
    bench.run(datasets=[{"path": "train.csv", **way}], learner=learner, repeats=2)
    splits = bench.read("splits/train")
    table = table[: len(splits)]
    assert (splits.line == splits.row + 2).all()
    assert ((splits.repeat_1 == "left out") == table.y.isna()).all()
    test = table[splits.repeat_1 == "test"]
    starts, ceilings = bench.read("curves").query("queries == 0"), bench.read("ceilings")
    for parts, scores in ((["initial"], starts), (["initial", "pool"], ceilings)):
        train = table[splits.repeat_1.isin(parts)]
        model = GaussianNB(var_smoothing=1).fit(train[["x"]], train.y)
        theirs = log_loss(test.y, model.predict_proba(test[["x"]]))
        assert scores.log_loss.iloc[1] == pytest.approx(theirs)


def test_the_written_splits_follow_the_config(bench):
    folder = bench.run(datasets=[{"path": "patients.csv", "label": "../a/b"}]).folder / "splits"
    assert [path.name[:4] for path in folder.glob("*.csv")] == ["a-b-"]
    bench.run()
    before = bench.read("splits/patients")
    bench.run(seed=1)
    assert [path.name for path in folder.glob("*.csv")] == ["patients.csv"]
    assert not before.equals(bench.read("splits/patients"))


@pytest.fixture
def test_rows(bench):
    X, y = patients(100)
    table = X.assign(outcome=y)
    table[:70].to_csv(bench.folder / "train.csv", index=False)
    return table[70:]


def run_on(bench, test_rows, strategies=("al-us",), **entry):
    test_rows.to_csv(bench.folder / "test.csv", index=False)
    outcome = bench.run(datasets=[FIXED | entry], initial="1/10", strategies=strategies)
    return outcome.manifest.datasets[0]


def test_a_test_files_columns_and_classes_are_matched_by_name(bench, test_rows):
    run_on(bench, test_rows)
    plain = bench.read("curves")
    respelled = test_rows.assign(outcome=test_rows.outcome.str.upper() + ".", note="x")
    run_on(bench, respelled.iloc[:, ::-1].rename(columns=str.upper))
    pd.testing.assert_frame_equal(bench.read("curves"), plain)


@pytest.mark.parametrize("entry", [{"missing": "impute"}, {"positive": "well"}])
def test_nothing_in_a_test_file_changes_a_question(bench, test_rows, entry, caplog):
    strategies = [{"use": "agq", "learner": "logistic", "bins": 4}, "region"]
    run_on(bench, test_rows, strategies, **entry)
    asked = bench.read("queries")
    other = test_rows[:20].assign(
        age=1e6, ward="attic", outcome=["ill", "ill", "well", "absent"] * 5
    )
    assert run_on(bench, other, strategies, **entry).test_rows == 20
    pd.testing.assert_frame_equal(bench.read("queries"), asked)
    assert "no training row has the class 'absent'" in caplog.text
    assert "in 20 rows, 'ward' has a value that no training row has" in caplog.text


def test_a_class_that_only_the_test_file_has_counts_as_an_error(bench, test_rows):
    run_on(bench, test_rows.assign(outcome="absent"), classes=["absent"])
    assert set(bench.read("curves").error) == {1}


def test_only_real_gaps_drop_a_test_row(bench, test_rows):
    rows = test_rows.replace({"ward": {"east": "attic"}})
    assert run_on(bench, rows, missing="drop").test_rows == len(rows.dropna()) < len(rows)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda rows: rows.drop(columns="age"), "test.csv: the table lacks a column .* 'age'"),
        (lambda rows: rows.drop(columns="outcome"), "lacks the target"),
        (lambda rows: rows.assign(age="old"), "line 2, column 'age': 'old' is not a number"),
        (lambda rows: rows.assign(outcome=[0, 1] * 15), "unknown class '0'"),
        (lambda rows: rows.replace("well", "healthy"), "unknown class 'healthy'"),
        (lambda rows: rows.assign(outcome=["ill", "well", "welll"] * 10), "Did you mean 'well'"),
    ],
)
def test_a_test_file_that_does_not_fit_is_refused(bench, test_rows, change, message):
    with pytest.raises(AgqbenchError, match=message):
        run_on(bench, change(test_rows))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"folds": 5, "test": 10}, "`test` and `folds` both choose the test rows"),
        ({"datasets": [FIXED | {"folds": 5}]}, "`folds` and `test_file` both"),
        ({"datasets": [FIXED | {"test_file": "./train.csv"}]}, "the training file itself"),
        ({"folds": 81}, "81 folds need as many rows"),
        ({"folds": 3, "initial": 53}, "27 test rows and 53 initial rows leave none"),
        ({"folds": 10, "repeats": 101}, "1,010 splits is over the limit"),
    ],
)
def test_test_rows_that_cannot_be_had_are_refused(bench, keys, message):
    with pytest.raises(AgqbenchError, match=message):
        bench.run(**keys)
