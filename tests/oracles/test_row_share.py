from types import SimpleNamespace

import numpy as np
import pytest

from agqbench import AgqbenchError, Condition, Kind, Query
from agqbench.oracles.base import Knowledge
from agqbench.oracles.row_share import RowShareOracle
from tests.tasks import labelled, patients

X, y = patients(400)
TRUE_SHARE = (y[X.weight > 70] == "ill").mean()


def answers(threshold=70, **options):
    data = labelled(X, y)
    always_ill = SimpleNamespace(predict_proba=lambda values: np.tile([1, 0], (len(values), 1)))
    knowledge = Knowledge(data.table, data.labels, lambda: always_ill)
    oracle = RowShareOracle(knowledge, RowShareOracle.Options(**options), np.random.default_rng(0))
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
