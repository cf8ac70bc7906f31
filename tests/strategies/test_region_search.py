import numpy as np
import pytest

from agqbench.learners.shares.expert import steepness
from agqbench.learners.shares.lines import RECALLED_CASES
from agqbench.strategies.region.conditions import Vocabulary
from agqbench.strategies.region.distinct import Distinct
from agqbench.strategies.region.search import MOST_KEPT, Groups, Search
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
    (scores,) = Search(Groups(vocabulary), sketch, LEAST).narrowed(rows[np.newaxis])
    assert scores == pytest.approx(expected, rel=1e-2)


def test_the_sketch_is_close_to_the_exact_score(parts):
    value, sketch, vocabulary = parts
    finalists = Search(Groups(vocabulary), sketch, LEAST).finalists(3, Distinct())[1:]
    groups = np.array([vocabulary.rows(each.conditions) for each in finalists])
    assert (Groups(vocabulary).rows(finalists) == groups).all()
    sketched, exact = [slow_score(sketch, rows) for rows in groups], value.of_groups(groups)
    assert exact[np.argmax(sketched)] > 0.9 * exact.max()
    assert np.median(np.abs(sketched / exact - 1)) < 0.05


def test_the_beam_comes_close_to_the_best_of_all_pairs(parts):
    value, sketch, vocabulary = parts
    singles = np.array([vocabulary.holds(at) for at in range(len(vocabulary.conditions))])
    pairs = (singles[:, np.newaxis] & singles).reshape(-1, singles.shape[1])
    best = value.of_groups(pairs[pairs.sum(axis=1) >= LEAST]).max()
    finalists = Search(Groups(vocabulary), sketch, LEAST).finalists(2, Distinct())
    assert value.of_groups(Groups(vocabulary).rows(finalists)).max() > 0.9 * best
