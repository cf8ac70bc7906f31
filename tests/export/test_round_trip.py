import pickle
import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.inspection import permutation_importance
from sklearn.metrics import log_loss, roc_auc_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

from agqbench import ActiveLearner, AgqbenchError, Kind, RowStrategy, load_model
from agqbench.strategies.baselines import Pool
from agqbench.strategies.registry import STRATEGIES
from tests.tasks import patients

X, Y = patients()
NEW = patients(60, seed=5, gaps=0.2)[0].replace("west", "annex").assign(age=lambda X: X.age * 1.5)


def taught(strategy, X=X, y=Y, known=24, answers=3, **options):
    learner = ActiveLearner(X, y.where(np.arange(len(y)) < known), strategy, **options)
    for _ in range(answers):
        query = learner.ask()
        label = y[query.row or 0]
        if label not in learner.classes_:
            label = learner.classes_[1]
        learner.tell(query, bool(label == query.about) if query.kind is Kind.ANY else label)
    return learner


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.agq"


@pytest.fixture
def same(path):
    def exported(learner, rows=NEW):
        learner.export(path)
        model = load_model(path)
        expected = learner.predict_proba(rows)
        np.testing.assert_allclose(model.predict_proba(rows), expected, rtol=0, atol=1e-12)
        assert model.predict(rows).tolist() == learner.predict(rows).tolist()
        assert model.classes_.tolist() == learner.classes_.tolist()
        return model

    return exported


def test_sorted_columns_suit_scikit_learns_metrics(same):
    X = pd.DataFrame({"x": np.arange(60.0)})
    y = pd.Series(pd.Categorical(["well"] * 30 + ["ill"] * 30, ["well", "ill"]))
    model = same(ActiveLearner(X, y), X)
    assert model.classes_.tolist() == ["well", "ill"]
    in_sorted_order = model.predict_proba(X)[:, model.classes_.argsort()]
    assert roc_auc_score(y, in_sorted_order[:, 1]) > 0.99
    assert log_loss(y, in_sorted_order) < 0.3


@pytest.mark.parametrize("bins", [{}, {"bins": 60}])
@pytest.mark.parametrize("strategy", [name for name in STRATEGIES if name != "agq-opt"])
def test_every_strategy_keeps_its_probabilities(same, strategy, bins):
    if strategy == "activeml":
        pytest.importorskip("skactiveml")
    assert np.ptp(same(taught(strategy, answers=2, **bins)).predict_proba(NEW)[:, 0]) > 0.1


@pytest.mark.parametrize(
    ("strategy", "options"),
    [
        ("region", {}),
        ("region", {"positive": "well"}),
        ("pool", {}),
        ("pool", {"learner": "logistic"}),
        ("pool", {"learner": "logistic", "classes": ["unseen"]}),
        ("al-gqa-bayes", {"positive": "well"}),
        ("al-gqa-n", {"positive": "ill"}),
    ],
)
def test_three_classes(same, strategy, options):
    same(taught(strategy, *patients(classes=3), **options))


def test_region_with_many_labels_or_no_useful_column(same):
    same(taught("region", *patients(600), known=550, answers=1))
    same(taught("region", X[["age"]].assign(age=1.0), answers=0))


@pytest.mark.parametrize("positive", ["ill", "well"])
def test_a_threshold_decides_as_before(same, positive):
    model = same(taught("al-us", threshold=0.15, positive=positive))
    assert (model.predict(NEW) != model.classes_[model.predict_proba(NEW).argmax(axis=1)]).any()


@pytest.mark.parametrize("strategy", ["region", "pool", "al-us"])
def test_a_model_of_one_label(same, strategy):
    same(taught(strategy, known=1, answers=0, classes=["ill", "well"]))


@pytest.mark.parametrize("strategy", ["region", "al-us"])
@pytest.mark.parametrize("bins", [{}, {"bins": 4}])
def test_dates_and_many_categories(same, strategy, bins):
    def dated(X):
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(X.age * 10, "D")
        return X.assign(age=days, ward=[f"w{row % 125}" for row in range(len(X))])

    X, y = patients(400)
    same(taught(strategy, dated(X), y, **bins), dated(NEW))


@pytest.mark.parametrize("values", [(0, 1), (False, True), (2.5, 7)])
def test_classes_keep_their_type(same, values):
    learner = ActiveLearner(X, Y.map(dict(zip(["ill", "well"], values, strict=True))), "al-us")
    assert same(learner).classes_.dtype == learner.classes_.dtype


def test_columns_are_found_by_name_and_an_arrays_by_position(same):
    numbers = X[["age", "weight"]].assign(site=1.0)[["site", "age", "weight"]]
    model = same(taught("al-us", numbers), numbers.to_numpy())
    shuffled = numbers[["weight", "age"]].assign(note="x")
    np.testing.assert_array_equal(model.predict_proba(shuffled), model.predict_proba(numbers))
    assert model.predict_proba(numbers[:0]).shape == (0, 2)
    with pytest.raises(AgqbenchError, match="'age'"):
        model.predict(shuffled.drop(columns="age"))


def test_scikit_learn_takes_it_for_a_fitted_classifier(same):
    model = same(taught("al-us"))
    check_is_fitted(model)
    assert is_classifier(model)
    accuracy = np.mean(model.predict(X) == Y)
    assert make_pipeline(clone(model)).fit(X[:5], Y[:5]).score(X, Y) == accuracy
    assert pickle.loads(pickle.dumps(model)).score(X, Y) == accuracy
    importances = permutation_importance(model, X, Y, n_repeats=1, random_state=0).importances_mean
    assert model.feature_names_in_[importances.argmax()] == "age"


@pytest.mark.parametrize("strategy", ["region", "al-us", "al-gqa-bayes"])
def test_the_file_holds_no_id_and_no_cell(path, strategy):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(len(Y), 3)), [f"case-{row}" for row in Y.index])
    learner = ActiveLearner(table, Y.where(Y.index < 30).tolist(), strategy)
    learner.export(path)
    first = path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    assert b"case-" not in content
    for cell in table.to_numpy().ravel():
        assert cell.tobytes() not in content and repr(float(cell)).encode() not in content
    learner.export(path)
    assert path.read_bytes() == first


def test_a_column_of_ids_is_refused(path):
    learner = taught("al-us", X.assign(name=[f"case-{row}" for row in X.index]))
    with pytest.raises(AgqbenchError, match="most rows have a 'name' of their own"):
        learner.export(path)


class First(RowStrategy):
    def choose(self, pool):
        return pool[0]


def test_outside_code_is_refused_but_our_own_class_is_not(same, path):
    with pytest.raises(AgqbenchError, match=r"First cannot be exported.*never runs code"):
        taught(First).export(path)
    with pytest.raises(AgqbenchError, match="GaussianNB cannot be exported"):
        taught("pool", learner="sklearn.naive_bayes:GaussianNB").export(path)
    with pytest.raises(AgqbenchError, match=r"GaussianNB.* cannot be exported"):
        taught("pool", learner=GaussianNB()).export(path)
    assert not path.exists()
    same(taught(Pool))


def test_nothing_learned_is_refused_and_no_other_file_is_overwritten(path):
    with pytest.raises(AgqbenchError, match="no answer and no label"):
        ActiveLearner(X, None, "al-us", classes=["ill", "well"]).export(path)
    path.write_text("age\n1\n")
    with pytest.raises(AgqbenchError, match="not a model file"):
        taught("al-us").export(path)
    assert path.read_text() == "age\n1\n"
