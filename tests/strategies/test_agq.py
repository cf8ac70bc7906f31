from collections import defaultdict

import numpy as np
import pytest

from agqbench import ActiveLearner, AgqbenchError, Condition, Kind, Query, RowStrategy, load_dataset
from agqbench.data.labels import to_labels
from agqbench.data.marginals import Marginals
from agqbench.data.table import Attribute, Table
from agqbench.experiment.trial import Simulation, run_trial
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.oracles.base import Knowledge
from agqbench.oracles.case_shares import CaseSharesOracle
from agqbench.strategies.agq import find_dont_cares
from tests.tasks import labelled, patients, trial


def algorithm_1(model, x_u, samples, theta):
    """As the paper prints it, one prediction an example."""
    majority = model.predict_proba(x_u[None])[0].argmax()
    p_u = model.predict_proba(x_u[None])[0, majority]
    dont_cares = []
    while len(dont_cares) < len(x_u):
        s = defaultdict(float)
        for i in sorted(set(range(len(x_u))) - set(dont_cares)):
            for sample in samples:
                x_n = x_u.copy()
                x_n[[*dont_cares, i]] = sample[[*dont_cares, i]]
                s[i] += (model.predict_proba(x_n[None])[0, majority] - p_u) ** 2 / len(samples)
        if min(s.values()) >= theta:
            break
        dont_cares.append(min(s, key=s.get))
    return dont_cares


@pytest.mark.parametrize("learner", ["bagged-c45", "logistic"])
@pytest.mark.parametrize("seed", range(4))
def test_dont_cares_are_those_of_the_papers_pseudocode(learner, seed):
    X, y = load_dataset("credit-g")
    data, rng = labelled(X.iloc[:, :10], y), np.random.default_rng(seed)
    rows = rng.choice(1000, 30, replace=False)
    fit = ClassifierSpec(use=learner).make(data.table, 2)
    model = fit(data.table.values[rows], data.labels.codes[rows], np.ones(30), seed)
    row, samples = data.table.values[seed], Marginals(data.table).sample(20, rng)
    expected = algorithm_1(model, row, samples, 3e-3)
    assert 0 < len(expected) < 10
    assert sorted(find_dont_cares(model, row, samples, 3e-3)) == sorted(expected)


def every_candidate_in_full(model, row, samples, theta):
    """Algorithm 1 with no shortcut, but fast enough for wide tables."""
    cases, dont_cares = np.tile(row, (len(samples), 1)), []
    majority = model.predict_proba(cases)[0].argmax()
    p_u = model.predict_proba(cases)[:, majority]
    while candidates := [at for at in range(len(row)) if at not in dont_cares]:
        trials = [np.where(np.arange(len(row)) == at, samples, cases) for at in candidates]
        p_n = model.predict_proba(np.vstack(trials))[:, majority].reshape(len(trials), -1)
        s = np.square(p_n - p_u).mean(axis=1)
        if s.min() >= theta:
            break
        dont_cares.append(candidates[s.argmin()])
        cases = trials[s.argmin()]
    return dont_cares


class Steps:
    """A black box with many exact ties: it ignores most attributes, and some only at first."""

    def __init__(self, rng):
        self.pairs, self.sizes = rng.integers(60, size=(2, 40)), rng.integers(-3, 4, size=40)

    def predict_proba(self, values):
        both = (values[:, self.pairs[0]] > 0) & (values[:, self.pairs[1]] > 0)
        positive = 0.5 + both @ self.sizes / 256
        return np.column_stack([1 - positive, positive])


@pytest.mark.parametrize("kind", ["logistic", "black box"])
@pytest.mark.parametrize("seed", range(5))
def test_leaving_candidates_out_changes_neither_the_dont_cares_nor_their_order(
    kind, seed, monkeypatch
):
    monkeypatch.setattr("agqbench.learners.models._ROWS_WORTH_A_CALL", 0)
    rng = np.random.default_rng(seed)
    table = Table(tuple(Attribute(f"x{at}") for at in range(60)), rng.normal(size=(70, 60)))
    if kind == "logistic":
        fit = ClassifierSpec(use="logistic").make(table, 2)
        model = fit(table.values[:40], rng.integers(2, size=40), np.ones(40), 0)
    else:
        model = Steps(rng)
    row, samples = table.values[40], table.values[41:]
    theta = 1e-2 if kind == "logistic" else 1e-4
    expected = every_candidate_in_full(model, row, samples, theta)
    assert 5 < len(expected) < 60
    assert find_dont_cares(model, row, samples, theta) == expected


def test_pool_asks_about_the_row_nearest_to_the_threshold():
    X, y = patients()
    known = y.where(y.index < 30)
    for threshold in (None, 0.2):
        learner = ActiveLearner(X, known, "pool", positive="ill", threshold=threshold)
        ill = learner.predict_proba(X)[:, list(learner.classes_).index("ill")]
        assert learner.ask().row == 30 + np.abs(ill[30:] - (threshold or 0.5)).argmin()
    np.testing.assert_array_equal(learner.predict(X) == "ill", ill > 0.2)


@pytest.mark.parametrize(
    ("initial", "freed", "examples"),
    [
        (30, [], 1),
        (30, ["pain", "ward"], 6),
        (30, ["age"], 15),
        (300, ["weight"], 100),
        (1, ["age"], 1),
    ],
)
def test_an_answer_adds_the_papers_number_of_examples(initial, freed, examples):
    X, y = patients(400, gaps=0)
    learner = ActiveLearner(X, y.where(y.index < initial), "agq", classes=["ill", "well"])
    table = learner.problem.table
    query = Query.from_row(Kind.CASE_SHARES, table, 399, list(map(table.position, freed)), "ill")
    learner.tell(query, 0.9)
    strategy = learner.strategy
    assert strategy.examples_added == examples
    assert query.matches(Table(table.attributes, strategy.learner.examples[initial:])).all()
    is_ill = strategy.learner.labels[initial:] == strategy.classes.index("ill")
    np.testing.assert_allclose(strategy.learner.weights[initial:], np.where(is_ill, 0.9, 0.1))


def test_a_missing_value_is_a_dont_care():
    X, y = patients(gaps=0)
    X.loc[30:, "age"] = np.nan
    query = ActiveLearner(X, y.where(y.index < 30), "agq").ask()
    assert "age" not in str(query)


def test_agq_opt_narrows_until_the_answer_is_certain_and_counts_only_that():
    simulation = Simulation(
        labelled(*load_dataset("vote")), trial("agq-opt", queries=12, impute=True)
    )
    asked = simulation.run()["questions"]
    assert sum(asked["counted"]) == 12 < len(asked["counted"])
    steps = simulation.learner.history
    for at, counted in enumerate(asked["counted"]):
        assert counted == (asked["certainty"][at] >= 0.95)
        if not counted:
            wider, narrower = (set(steps[each].query.conditions) for each in (at, at + 1))
            assert wider < narrower
            assert len(narrower - wider) == 1


class BarelySure:
    """Calls a case positive, at 51%, when x is above 7."""

    def predict_proba(self, values):
        positive = np.where(values[:, 0] > 7, 0.51, 0.49)
        return np.column_stack([positive, 1 - positive])


def shares(conditions, **options):
    values = np.column_stack([np.arange(10.0), np.arange(10.0)])
    table = Table((Attribute("x"), Attribute("z")), values)
    knowledge = Knowledge(table, to_labels(["a", "b"] * 5), BarelySure)
    settings = CaseSharesOracle.Options(**options)
    oracle = CaseSharesOracle(knowledge, settings, np.random.default_rng(0))
    return np.array([oracle.answer(Query(Kind.CASE_SHARES, conditions))["a"] for _ in range(300)])


def test_the_oracle_counts_classifications_and_does_not_average_probabilities():
    assert shares((Condition("z", "=", 9.0),)).mean() == pytest.approx(0.2, abs=0.01)
    assert set(shares((Condition("x", "=", 9.0),))) == {1}


def test_noise_is_uniform_and_clipped():
    noisy = shares((Condition("x", "=", 9.0),), noise=0.3)
    assert 0.7 <= noisy.min() < 0.71
    assert np.mean(noisy == 1) == pytest.approx(0.5, abs=0.1)


def test_only_the_leaking_oracle_depends_on_test_labels():
    X, y = patients()
    spec = trial("pool", queries=30, test=120, oracle={"labels": "model", "trained_on": "all"})
    leaky = Simulation(labelled(X, y), spec).oracle.knowledge
    is_train = X.weight.isin(leaky.table.values[:, 1])
    flipped = labelled(X, y.where(is_train, y.map({"ill": "well", "well": "ill"})))
    answers = [run_trial(data, spec)["questions"]["answer"] for data in (labelled(X, y), flipped)]
    assert answers[0] != answers[1]


def test_a_model_that_has_learned_nothing_asks_about_the_row_itself():
    X, _ = patients(gaps=0)
    assert len(ActiveLearner(X, {0: "ill", 1: "well"}, "agq").ask().conditions) == 4


def test_a_strategy_cannot_choose_a_row_outside_the_pool():
    class FirstRow(RowStrategy):
        def choose(self, pool):
            return 0

    problem = ActiveLearner(patients()[0], {0: "ill", 1: "well"}, "pool").problem
    with pytest.raises(AgqbenchError, match="not in `pool`"):
        FirstRow(problem, FirstRow.Options()).ask()
