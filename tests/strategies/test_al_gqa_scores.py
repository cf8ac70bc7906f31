import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.special import expit
from scipy.stats import spearmanr

from agqbench.strategies.al_gqa.bayes import ALGQABayes
from agqbench.strategies.al_gqa.paper import ALGQANormalized, ALGQAUniform
from agqbench.strategies.al_gqa.scores import FastScore, RefitScore
from agqbench.strategies.al_gqa.search import generalize
from tests.linear_tables import MIXED, labelled_table, problem_of

seeds = st.integers(0, 10_000)


def candidates(kind, seed, count=6, arities=MIXED):
    strategy = kind(problem_of(*labelled_table(seed, arities=arities)), kind.Options())
    free = np.random.default_rng(seed).random((count, len(arities))) < 0.25
    free[:, 0] = False
    return strategy, strategy.learner.unlabelled[:count], free


def slow_estimate(exact, row, free):
    corners = exact.levels.corners(row, free, exact.weights)
    scores, no = corners @ exact.weights, 0.5 ** len(corners)
    total = np.logaddexp(0, scores).sum()
    gradient = expit(scores) @ corners / total
    variance = np.square(gradient @ exact.root).sum() * exact.objective.alphas.questions

    def loss(move):
        moved = total * np.exp(move)
        return move**2 / (2 * variance) + no * moved - (1 - no) * np.log(-np.expm1(-moved))

    return -minimize_scalar(loss, bounds=(-20, 20), method="bounded").fun


def widened(score, rows, free):
    each = [score(rows, free | one) for one in np.eye(free.shape[1], dtype=bool)]
    return np.where(free, -np.inf, np.transpose(each))


@given(seeds, st.sampled_from([ALGQAUniform, ALGQANormalized]))
def test_the_kernel_matches_its_slow_twin(seed, kind):
    strategy, rows, free = candidates(kind, seed)
    exact = RefitScore(strategy.learner)
    expected = [slow_estimate(exact, *each) for each in zip(rows, free, strict=True)]
    np.testing.assert_allclose(FastScore(exact)(rows, free), expected, rtol=1e-2, atol=1e-3)


@given(seeds, st.sampled_from([MIXED, (0,) * 12]))
def test_pruning_keeps_each_rows_best_attribute(seed, arities):
    strategy, rows, free = candidates(ALGQANormalized, seed, 30, arities)
    fast = FastScore(RefitScore(strategy.learner))
    pruned = fast.one_more(rows, free, np.full(len(rows), -np.inf))
    np.testing.assert_allclose(pruned.max(axis=1), widened(fast, rows, free).max(axis=1), atol=1e-6)


def test_of_attributes_that_tie_at_the_best_possible_score_the_first_is_kept():
    strategy, rows, _ = candidates(ALGQAUniform, 1, count=30, arities=(0,) * 12)
    fast = FastScore(RefitScore(strategy.learner))
    free = np.tile(np.arange(12) < 5, (30, 1))
    pruned, full = fast.one_more(rows, free, np.full(30, -np.inf)), widened(fast, rows, free)
    assert ((full == full.max(axis=1, keepdims=True)).sum(axis=1) > 1).any()
    assert pruned.argmax(axis=1).tolist() == full.argmax(axis=1).tolist()


def test_the_fast_score_ranks_like_refitting():
    strategy, rows, free = candidates(ALGQANormalized, 1, count=60)
    exact = RefitScore(strategy.learner)
    assert spearmanr(FastScore(exact)(rows, free), exact(rows, free)).statistic > 0.95


def test_a_candidate_scores_at_most_minus_the_entropy_of_its_estimated_label():
    strategy, rows, _ = candidates(ALGQAUniform, 1, count=70, arities=(0,) * 6)
    fast = FastScore(RefitScore(strategy.learner))
    best = [fast(rows, np.tile(np.arange(6) < n, (70, 1))).max() for n in range(4)]
    bounds = [-0.6931, -0.5623, -0.2337, -0.0255]
    assert np.less(best, bounds).all()
    np.testing.assert_allclose(best, bounds, atol=0.03)


def test_questions_past_the_corner_cap_are_ruled_out():
    strategy, rows, _ = candidates(ALGQAUniform, 1, count=3, arities=(0,) * 80)
    exact, free = RefitScore(strategy.learner), np.arange(80) < np.array([[10], [11], [79]])
    for score in (exact, FastScore(exact)):
        assert np.isfinite(score(rows, free)).tolist() == [True, False, False]


@given(seeds)
def test_the_bayesian_score_of_one_more_dont_care_is_that_of_the_wider_question(seed):
    strategy, rows, free = candidates(ALGQABayes, seed)
    score = strategy.score(0.01, np.ones_like(free))
    expected = np.where(np.array(MIXED) > 2, -np.inf, widened(score, rows, free))
    np.testing.assert_allclose(score.one_more(rows, free, np.zeros(6)), expected, atol=1e-12)


class Additive:
    def __call__(self, rows, free):
        return (rows * free).sum(axis=1)

    def one_more(self, rows, free, to_beat):
        return widened(self, rows, free)


def test_the_search_frees_what_gains_enough_and_keeps_one_condition():
    gains = np.array([[1.0, 0.005, 2.0], [3.0, 1.0, 2.0], [-1.0, -1.0, -1.0]])
    missing = np.array([[0, 0, 0], [0, 0, 0], [0, 1, 0]], bool)
    free, scores = generalize(gains, missing, Additive(), least_gain=0.01)
    assert free.astype(int).tolist() == [[1, 0, 1], [1, 0, 1], [0, 1, 0]]
    assert scores == pytest.approx([3, 5, -1])
