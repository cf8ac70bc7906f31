import numpy as np
import pytest

from agqbench.learners.shares.model import RECALLED_CASES
from agqbench.strategies.region.conditions import Vocabulary
from agqbench.strategies.region.search import Search
from agqbench.strategies.region.value import FOCUS, RANK, Value, draw_probes
from tests.interviews import interview, start
from tests.tasks import patients

NOISE, LEAST = 0.01, 10


@pytest.fixture(scope="module")
def parts():
    X, y = patients(300)
    learner = start(X, y, labelled=4)
    interview(learner, y, 4)
    strategy = learner.strategy
    value = Value(strategy.learner, 0, NOISE, FOCUS)
    vocabulary = Vocabulary(strategy.learner.sample, strategy.learner.effects.bins)
    return value, value.sketch(draw_probes(strategy.learner, RANK)), vocabulary


def slow_score(sketch, rows):
    loadings, share = sketch.loadings[rows].mean(axis=0), sketch.chance[rows].mean()
    noise = sketch.residual[rows].mean() / rows.sum() + share * (1 - share) / RECALLED_CASES + NOISE
    return sketch.gains @ loadings**2 / (loadings @ loadings + noise)


@pytest.mark.parametrize("parent", [(), (9,), (14, 45)])
def test_the_kernel_agrees_with_its_slow_twin(parts, parent):
    _, sketch, vocabulary = parts
    rows = vocabulary.rows(parent)
    children = [rows & vocabulary.holds(at) for at in range(len(vocabulary.conditions))]
    expected = [
        slow_score(sketch, each) if LEAST <= each.sum() < rows.sum() else -1 for each in children
    ]
    assert max(expected) > 0
    scores = Search(vocabulary, sketch, NOISE, LEAST).narrowed(rows)
    assert scores == pytest.approx(expected, rel=1e-2)


def test_the_sketch_is_close_to_the_exact_score(parts):
    value, sketch, vocabulary = parts
    finalists = Search(vocabulary, sketch, NOISE, LEAST).finalists(3, set())[1:]
    sketched = [slow_score(sketch, each.rows) for each in finalists]
    exact = value.exactly(np.array([each.rows for each in finalists]))
    assert sketched == pytest.approx(exact, rel=0.2)


def test_the_beam_comes_close_to_the_best_of_all_pairs(parts):
    value, sketch, vocabulary = parts
    singles = np.array([vocabulary.holds(at) for at in range(len(vocabulary.conditions))])
    pairs = (singles[:, np.newaxis] & singles).reshape(-1, singles.shape[1])
    best = value.exactly(pairs[pairs.sum(axis=1) >= LEAST]).max()
    finalists = Search(vocabulary, sketch, NOISE, LEAST).finalists(2, set())
    assert value.exactly(np.array([each.rows for each in finalists])).max() > 0.9 * best
