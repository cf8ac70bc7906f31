"""What every strategy must do."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from agqbench import AgqbenchError, Kind, check_strategy
from agqbench.experiment.splits import make_split
from agqbench.experiment.trial import Simulation, run_trial
from agqbench.strategies.registry import STRATEGIES
from agqbench.support.seeds import derive_rng
from tests.tasks import labelled, patients, trial

CASES = {name: {"use": name} for name in STRATEGIES} | {
    "activeml": {"use": "activeml", "query": "UncertaintySampling"},
    "pool with scikit-learn": {"use": "pool", "learner": "sklearn.naive_bayes:GaussianNB"},
    "agq with scikit-learn": {
        "use": "agq",
        "learner": {"use": "sklearn.ensemble.RandomForestClassifier", "n_estimators": 5},
    },
}


@pytest.fixture(params=CASES)
def case(request):
    return CASES[request.param]


@pytest.fixture(scope="module")
def data():
    return labelled(*patients())


def without_times(record):
    return record["curve"], record["questions"] | {"seconds": None}


def in_test(data, spec):
    return derive_rng(spec.seed, "split").permutation(len(data.table))[: spec.split.test_rows]


def test_the_same_seed_gives_the_same_result_and_another_seed_does_not(case, data):
    first, again, other = (run_trial(data, trial(**case, seed=seed)) for seed in (1, 1, 2))
    assert without_times(first) == without_times(again)
    assert first["questions"]["question"] != other["questions"]["question"]
    assert first["curve"]["queries"] == list(range(7))


@pytest.mark.parametrize("impute", [False, True])
def test_changing_the_test_rows_changes_no_question_and_no_answer(case, data, impute):
    spec = trial(**case, impute=impute)
    rows = in_test(data, spec)
    codes, values = data.labels.codes.copy(), data.table.values.copy()
    codes[rows] = 1 - codes[rows]
    values[rows, :2] *= -50
    values[rows, 2:] = 0
    changed = replace(
        data, table=replace(data.table, values=values), labels=replace(data.labels, codes=codes)
    )
    before, after = run_trial(data, spec), run_trial(changed, spec)
    assert without_times(before)[1] == without_times(after)[1]
    assert before["curve"]["error"] != after["curve"]["error"]


def test_the_strategy_is_given_no_pool_label_and_no_test_row(case, data):
    problem = Simulation(data, trial(**case)).learner.problem
    assert len(problem.table) == 120
    assert np.count_nonzero(problem.labels.codes >= 0) == 10


def test_it_ends_well_above_chance(case):
    data = labelled(*patients(400))
    spec = trial(**case, queries=25, initial=2, test=150)
    errors = np.mean(
        [run_trial(data, replace(spec, seed=s))["curve"]["error"] for s in range(3)], 0
    )
    assert errors[-5:].mean() < 0.35  # The classes are balanced, so chance is 0.5.


def test_duplicate_rows_that_differ_in_label(case):
    X, y = patients(20)
    y = pd.concat([y, y, y[::-1], y], ignore_index=True)
    record = run_trial(labelled(pd.concat([X] * 4, ignore_index=True), y), trial(**case, test=20))
    assert len(record["curve"]["error"]) == 7


@pytest.mark.parametrize("initial", [0, 1])
def test_one_class_or_none_in_the_initial_rows(case, data, initial):
    curve = run_trial(data, trial(**case, initial=initial))["curve"]
    assert len(curve["log_loss"]) == 7
    assert np.isfinite(curve["log_loss"]).all()


def test_a_pool_smaller_than_the_budget(case):
    simulation = Simulation(labelled(*patients(12)), trial(**case, queries=30, initial=4, test=3))
    record = simulation.run()
    if simulation.learner.strategy.asks is Kind.ROW_SHARE:
        questions = record["questions"]["question"]
        assert 0 < len(set(questions)) == len(questions) <= 30
    else:
        assert record["curve"]["queries"][-1] == 5


def test_no_attribute_varies(case):
    X, y = patients(30, gaps=0)
    record = run_trial(
        labelled(X.assign(age=1, weight=2, pain="no", ward="a"), y), trial(**case, test=8)
    )
    assert set(record["curve"]["auc"]) == {0.5}


def test_three_classes_work_or_ask_for_a_positive_one(case):
    data = labelled(*patients(classes=3))
    if case["use"].startswith(("al-gqa", "al-bayes")):
        with pytest.raises(AgqbenchError, match="positive"):
            run_trial(data, trial(**case))
        return
    simulation = Simulation(data, trial(**case))
    simulation.run()
    probabilities = simulation.learner.predict_proba(data.table)
    assert probabilities.shape == (160, 3)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)


def test_it_passes_the_public_check(case):
    options = dict(case)
    assert check_strategy(options.pop("use"), **options) is None


def test_a_skipped_question_is_not_asked_again_and_undo_brings_it_back(case, data):
    learner = Simulation(data, trial(**case)).learner
    query = learner.ask()
    learner.skip(query)
    assert learner.ask() != query
    learner.undo()
    assert learner.ask() == query


def test_the_ceiling_uses_every_label(case, data):
    spec = trial(**case, queries=None)
    split = make_split(data, spec.split, derive_rng(spec.seed, "split"))
    simulation = Simulation(data, spec)
    np.testing.assert_array_equal(simulation.learner.problem.labels.codes, split.train.labels.codes)
    (error,) = simulation.run()["curve"]["error"]
    assert error < 0.25
