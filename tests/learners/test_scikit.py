import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler, scale

from agqbench import ActiveLearner, AgqbenchError
from agqbench.data.frames import to_table
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.estimators import build, imported_by
from agqbench.learners.scikit import resample
from tests.tasks import patients

KNN = "sklearn.neighbors.KNeighborsClassifier"
PIPELINE = {
    "use": "sklearn.pipeline.Pipeline",
    "steps": ["sklearn.decomposition.PCA", {"use": KNN}],
}
ROWS = scale(np.random.default_rng(0).normal(size=(40, 3)))
LABELS = (ROWS[:, 0] + ROWS[:, 1] ** 2 > 1).astype(int)


def predictions(learner, weights=None, seed=0, rows=slice(None)):
    fit = ClassifierSpec.model_validate(learner).make(to_table(ROWS), 2)
    weights = np.ones(len(ROWS)) if weights is None else weights
    return fit(ROWS[rows], LABELS[rows], weights[rows], seed).predict_proba(ROWS + 0.1)


@pytest.mark.parametrize(
    ("learner", "theirs"),
    [
        (KNN, KNeighborsClassifier()),
        (MultinomialNB(), make_pipeline(MinMaxScaler(clip=True), MultinomialNB())),
        (PIPELINE | {"pca__n_components": 2}, make_pipeline(PCA(2), KNeighborsClassifier())),
        (both := make_pipeline(MinMaxScaler((0, 5)), LogisticRegression()), clone(both)),
        (vote := VotingClassifier([("a", GaussianNB()), ("b", both)], voting="soft"), clone(vote)),
    ],
)
def test_on_labelled_rows_a_learner_is_scikit_learns_own_fit(learner, theirs):
    expected = theirs.fit(ROWS, LABELS).predict_proba(ROWS + 0.1)
    np.testing.assert_allclose(predictions(learner), expected, atol=1e-9)
    stored = ClassifierSpec.model_validate(learner).model_dump(mode="json")
    np.testing.assert_allclose(predictions(stored), expected, atol=1e-9)


def test_a_pipeline_whose_steps_all_take_weights_gets_them():
    weights, pipeline = np.linspace(0.1, 1, 40), make_pipeline(StandardScaler(), GaussianNB())
    given = {"standardscaler__sample_weight": weights, "gaussiannb__sample_weight": weights}
    expected = clone(pipeline).fit(ROWS, LABELS, **given).predict_proba(ROWS + 0.1)
    np.testing.assert_allclose(predictions(pipeline, weights), expected)


@given(st.lists(st.tuples(st.integers(0, 2), st.floats(0, 3)), min_size=1), st.integers(0, 2**32))
def test_resampling_keeps_each_rows_and_each_classes_weight_to_within_one(examples, seed):
    labels, weights = map(np.array, zip(*examples, strict=True))
    copies = np.bincount(resample(labels, weights, seed), minlength=len(labels))
    assert ((np.floor(weights) <= copies) & (copies <= np.ceil(weights))).all()
    assert np.abs(np.bincount(labels, copies - weights)).max() <= 1


def test_resampling_has_no_bias():
    labels, weights = np.array([0, 1, 0, 1, 0]), np.array([0.8, 0.2, 0.05, 0.95, 1])
    drawn = np.concatenate([resample(labels, weights, seed) for seed in range(2000)])
    np.testing.assert_allclose(np.bincount(drawn) / 2000, weights, atol=0.03)


def test_shares_reach_a_learner_without_weights():
    everyone = KNeighborsClassifier(1000)
    weights = np.where(LABELS, 1, 0.25)
    assert predictions(everyone, weights)[0, 1] == pytest.approx(
        np.average(LABELS, weights=weights), abs=0.03
    )


def test_every_part_follows_the_seed():
    learner = make_pipeline(PCA(), ExtraTreesClassifier(3))
    assert (predictions(learner) == predictions(learner)).all()
    assert (predictions(learner) != predictions(learner, seed=1)).any()


def test_a_fit_that_fails_is_an_error_that_says_why():
    with pytest.raises(AgqbenchError, match="Pipeline failed with 40 examples: n_components=9"):
        predictions(PIPELINE | {"pca__n_components": 9})


def test_a_column_transformer_gets_the_table_as_it_is_and_a_journal_keeps_it(tmp_path):
    X, y = patients()
    encoder = make_column_transformer((SimpleImputer(), ["age"]), (OneHotEncoder(), ["pain"]))
    pipeline, journal = make_pipeline(encoder, KNeighborsClassifier()), tmp_path / "journal.jsonl"
    learner = ActiveLearner(X, y[:100], "pool", learner=pipeline, journal=journal)
    expected = clone(pipeline).fit(X[:100], y[:100]).predict_proba(X)
    np.testing.assert_allclose(learner.predict_proba(X), expected)
    with pytest.raises(AgqbenchError, match=r"would import and run .*KNeighborsClassifier"):
        ActiveLearner.load(journal)
    loaded = ActiveLearner.load(journal, trust_code=True)
    np.testing.assert_allclose(loaded.predict_proba(X), expected)


def test_a_class_that_cannot_be_imported_serves_in_python():
    class Local(GaussianNB):
        pass

    np.testing.assert_allclose(predictions(Local()), predictions(GaussianNB()))


def test_a_module_may_hold_an_estimator_or_a_function_that_makes_one(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "makers.py").write_text(
        "from sklearn.neighbors import KNeighborsClassifier as K\n"
        "READY = K(3)\ndef make(k): return K(k)\n"
    )
    assert build({"use": "makers:READY"}).n_neighbors == 3
    assert build({"use": "makers:make", "k": 7}).n_neighbors == 7


def test_every_name_that_would_be_imported_is_listed():
    inner = {"use": "a.B", "estimators": [["name", {"use": "c:d"}]]}
    given = PIPELINE | {"steps": ["e.F", inner]}
    assert list(imported_by(given)) == ["sklearn.pipeline.Pipeline", "e.F", "a.B", "c:d"]
    assert list(imported_by("logistic")) == list(imported_by(None)) == []


@pytest.mark.parametrize(
    ("learner", "message"),
    [
        (PIPELINE | {"steps": ["sklearn.svm.LinearSVC"]}, "LinearSVC gives no probabilities"),
        (PIPELINE | {"steps": [{"use": KNN, "n_neighbors": -1}]}, "'n_neighbors' parameter"),
        (PIPELINE | {"pcaa__whiten": True}, "Invalid parameter 'pcaa'"),
        (PIPELINE | {"steps": []}, "steps"),
        (PIPELINE | {"steps": [3]}, "steps"),
        (PIPELINE["steps"], "A pipeline is"),
        ("collections.Counter", "not a scikit-learn estimator"),
        (make_pipeline(make_column_transformer((PCA(), [0, 1])), GaussianNB()), "by name"),
    ],
)
def test_a_faulty_learner_is_refused_at_once(learner, message):
    with pytest.raises(AgqbenchError, match=message):
        ActiveLearner(*patients(), "pool", learner=learner)
