import numpy as np
import pytest

from agqbench.learners.shares.expert import steepness
from agqbench.learners.shares.lines import RECALLED_CASES
from agqbench.strategies.region.conditions import Vocabulary
from agqbench.strategies.region.distinct import Distinct
from agqbench.strategies.region.search import MOST_KEPT, Search
from agqbench.strategies.region.value import Value, draw_probes
from tests.interviews import interview, start
from tests.tasks import patients

LEAST = 10


@pytest.fixture(scope="module")
def parts():
    X, y = patients(300)
    learner = start(X, y, labelled=4)
    interview(learner, y, 4)
    strategy = learner.strategy
    value = Value(strategy.learner, 0)
    sample, bins = strategy.learner.sample, strategy.learner.effects.bins
    vocabulary = Vocabulary(sample, bins, learner.problem.table)
    return value, value.sketch(draw_probes(strategy.learner)), vocabulary


def slow_score(sketch, rows):
    loadings, share = sketch.loadings[rows].mean(axis=0), sketch.chance[rows].mean()
    stretch = steepness(share)
    loadings = stretch * loadings + sketch.shift
    sampling = sketch.residual[rows].mean() / rows.sum() + share * (1 - share) / RECALLED_CASES
    noise = stretch**2 * sampling + sketch.noise
    return sketch.gains @ loadings**2 / (loadings @ loadings + noise)


@pytest.mark.parametrize("parent", [(), (9,), (14, 45)])
def test_the_kernel_agrees_with_its_slow_twin(parts, parent):
    _, sketch, vocabulary = parts
    rows = vocabulary.rows(parent)
    children = [rows & vocabulary.holds(at) for at in range(len(vocabulary.conditions))]
    expected = [
        slow_score(sketch, each) if LEAST <= each.sum() <= MOST_KEPT * rows.sum() else -1
        for each in children
    ]
    assert max(expected) > 0
    scores = Search(vocabulary, sketch, LEAST).narrowed(rows)
    assert scores == pytest.approx(expected, rel=1e-2)


def test_the_sketch_is_close_to_the_exact_score(parts):
    value, sketch, vocabulary = parts
    finalists = Search(vocabulary, sketch, LEAST).finalists(3, Distinct())[1:]
    sketched = [slow_score(sketch, each.rows) for each in finalists]
    exact = value.of_groups(np.array([each.rows for each in finalists]))
    assert sketched == pytest.approx(exact, rel=0.2)


def test_the_beam_comes_close_to_the_best_of_all_pairs(parts):
    value, sketch, vocabulary = parts
    singles = np.array([vocabulary.holds(at) for at in range(len(vocabulary.conditions))])
    pairs = (singles[:, np.newaxis] & singles).reshape(-1, singles.shape[1])
    best = value.of_groups(pairs[pairs.sum(axis=1) >= LEAST]).max()
    finalists = Search(vocabulary, sketch, LEAST).finalists(2, Distinct())
    assert value.of_groups(np.array([each.rows for each in finalists])).max() > 0.9 * best
