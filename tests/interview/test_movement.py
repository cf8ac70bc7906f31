from types import SimpleNamespace

import numpy as np
import pytest

from agqbench.interview.movement import CALM_ANSWERS, Movement
from tests.tasks import labelled, patients


@pytest.mark.parametrize(("members", "has_settled"), [(30, False), (500, True)])
def test_a_move_is_judged_by_the_size_of_the_class(members, has_settled):
    """Each answer gives ten more of the thousand rows to the first class."""
    sizes = iter(range(members, 1000, 10))
    learner = SimpleNamespace(
        problem=labelled(*patients(1000)),
        answers=20,
        predict_proba=lambda _: np.eye(2)[(np.arange(1000) >= next(sizes)).astype(int)],
        strategy=SimpleNamespace(decide=lambda chances: chances.argmax(axis=1)),
    )
    movement = Movement(learner)
    for _ in range(CALM_ANSWERS):
        assert movement.measure().switched == pytest.approx(0.01)
    assert movement.has_settled == has_settled
