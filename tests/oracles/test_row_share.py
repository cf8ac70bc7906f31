from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import logit

from agqbench import AgqbenchError, Condition, Kind, Query
from agqbench.oracles.base import Knowledge
from agqbench.oracles.label import LabelOracle
from agqbench.oracles.row_share import RowShareOracle
from tests.tasks import labelled, patients

X, y = patients(400)
TRUE_SHARE = (y[X.weight > 70] == "ill").mean()


def expert(kind=RowShareOracle, data=None, seed=0, **options):
    data = data or labelled(X, y)
    always_ill = SimpleNamespace(predict_proba=lambda values: np.tile([1, 0], (len(values), 1)))
    knowledge = Knowledge(data.table, data.labels, lambda: always_ill)
    return kind(knowledge, kind.Options(**options), np.random.default_rng(seed))


def answers(threshold=70, **options):
    oracle = expert(**options)
    query = Query(Kind.ROW_SHARE, (Condition("weight", ">", threshold),), "ill")
    return np.array([oracle.answer(query) for _ in range(2000)])


def test_the_exact_expert_has_the_error_of_a_hundred_draws():
    given = answers()
    assert given.mean() == pytest.approx(TRUE_SHARE, abs=0.005)
    assert given.var() == pytest.approx(TRUE_SHARE * (1 - TRUE_SHARE) / 100, rel=0.1)


def test_the_rough_expert_errs_by_a_tenth_more_and_speaks_in_tenths():
    given = answers(rough=True)
    assert set(given) <= {tenths / 10 for tenths in range(11)}
    assert given.mean() == pytest.approx(TRUE_SHARE, abs=0.01)
    assert given.var() == pytest.approx(0.25 / 100 + 0.1**2 + 0.1**2 / 12, rel=0.1)


def test_the_model_expert_ignores_the_labels():
    assert set(answers(labels="model")) == {1}


def test_a_region_without_rows_has_no_share():
    with pytest.raises(AgqbenchError, match="no row matches"):
        answers(threshold=1000)


def test_a_biased_expert_squeezes_shifts_one_way_a_trial_and_jitters():
    query = Query(Kind.ROW_SHARE, (Condition("age", ">", 80),), "ill")
    assert (y[query.matches(X)] == "ill").all()
    shifts = set()
    for seed in range(6):
        oracle = expert(seed=seed, slope=0.6, shift=0.8, jitter=0.3)
        off = logit([oracle.answer(query) for _ in range(500)]) - 0.6 * logit(0.99)
        assert off.std() == pytest.approx(0.3, rel=0.15)
        shifts.add(round(off.mean(), 1))
    assert shifts == {-0.8, 0.8}


def test_of_many_classes_it_also_names_a_commoner_one():
    oracle = expert(data=labelled(*patients(400, classes=3)))
    young = (Condition("age", "<=", 30),)
    assert oracle.answer(Query(Kind.ROW_SHARE, young, "well")) > 0.8
    answer = oracle.answer(Query(Kind.ROW_SHARE, young, "critical"))
    assert answer == pytest.approx({"critical": 0, "well": 0.9}, abs=0.11)


@pytest.mark.parametrize("kind", [LabelOracle, RowShareOracle])
@pytest.mark.parametrize("slips", [0, 0.2])
def test_a_single_row_gets_its_label_but_for_slips(kind, slips):
    features, truth = patients(1500, classes=3)
    oracle = expert(kind, labelled(features, truth), slips=slips)
    given = [oracle.answer(Query(kind.answers, (), "ill", row)) for row in range(len(truth))]
    assert (truth != given).mean() == pytest.approx(slips, rel=0.15)
    assert set(truth[truth == given]) == set(given)
