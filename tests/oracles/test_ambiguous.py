from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench.questions.condition import Condition
from agqbench.questions.query import Kind, Query
from agqbench.support.errors import AgqbenchError
from tests.linear_tables import labelled_table, oracle_of, table_of


class Function:
    def __init__(self, is_ill):
        self.is_ill = is_ill

    def predict_proba(self, values):
        return np.eye(2)[self.is_ill(values).astype(int)]


@given(st.integers(0, 10_000), st.sets(st.integers(0, 5), max_size=3), st.sampled_from([2, 3]))
def test_the_answer_is_that_of_enumerating_the_corners(seed, dont_cares, n_classes):
    table, codes = labelled_table(seed, missing=0.05)
    classes = ("well", "ill", "unsure")[:n_classes]
    codes[:20] = n_classes - 1
    oracle = oracle_of(table, codes, classes=classes)
    for row, about in product(range(5), range(n_classes)):
        choices = [
            [value]
            if at not in dont_cares and not np.isnan(value)
            else range(arity) or [np.nanmin(column), np.nanmax(column)]
            for at, (value, column, arity) in enumerate(
                zip(table.values[row], table.values.T, table.arities, strict=True)
            )
        ]
        found = oracle.knowledge.classify(np.array(list(product(*choices)), float))
        query = Query.from_row(Kind.ANY, table, row, dont_cares, classes[about])
        assert oracle.answer(query) is (about in found)


def test_a_function_that_is_not_linear_is_tried_at_every_corner():
    table = table_of([[0] * 14, [1] * 14], [2] * 14)
    needle = np.array([1, 0, 0] + [1] * 11)
    oracle = oracle_of(table, np.array([0, 1]), Function(lambda rows: (rows == needle).all(axis=1)))
    answers = [
        oracle.answer(Query.from_row(Kind.ANY, table, row, range(1, 14), "ill")) for row in (0, 1)
    ]
    assert answers == [False, True]


def test_hundreds_of_dont_cares_need_a_linear_model():
    table, codes = labelled_table(arities=(0,) * 300)
    query = Query.from_row(Kind.ANY, table, 0, range(1, 300), "ill")
    assert oracle_of(table, codes).answer(query)
    assert not oracle_of(table, np.zeros_like(codes)).answer(query)
    with pytest.raises(AgqbenchError, match="corners is over the limit"):
        oracle_of(table, codes, Function(lambda rows: rows[:, 0] > 0)).answer(query)


def test_a_box_that_is_a_dont_care_may_be_blank():
    table = table_of([[1], [np.nan]] * 10)
    oracle = oracle_of(table, np.array([0, 1] * 10))
    assert not oracle.answer(Query.from_row(Kind.ANY, table, 0, [], "ill"))
    assert oracle.answer(Query.from_row(Kind.ANY, table, 0, [0], "ill"))


@pytest.mark.parametrize(
    "query", [Query(Kind.ANY, (Condition("x0", ">", 0.0),), "ill"), Query(Kind.ANY, ())]
)
def test_a_question_without_corners_or_a_class_is_refused(query):
    with pytest.raises(AgqbenchError, match=r"fixes each attribute once|unknown class"):
        oracle_of(*labelled_table()).answer(query)
