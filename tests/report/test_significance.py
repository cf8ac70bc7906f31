import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agqbench.report import significance
from agqbench.report.significance import Outcome, paired_t_test

# The worked example in the docstring of scipy.stats.wilcoxon: differences in the height of corn.
MAIZE = np.array([6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75], dtype=float)
# The example in the docstring of scipy.stats.page_trend_test: ten ratings of three ways to teach.
RATINGS = np.array([
    [3, 4, 3], [2, 2, 4], [3, 3, 5], [1, 3, 2], [2, 3, 2],
    [2, 4, 5], [1, 2, 4], [3, 4, 4], [2, 4, 5], [1, 3, 4],
], dtype=float)  # fmt: skip
# Four classifiers on 14 data sets. SciPy's tests quote these scores from Demsar (2006), with his
# statistic of 9.28 before the correction for ties, and a p-value checked against R and MATLAB.
SCORES = np.array([
    [.763, .599, .954, .628, .882, .936, .661, .583, .775, 1, .940, .619, .972, .957],
    [.768, .591, .971, .661, .888, .931, .668, .583, .838, 1, .962, .666, .981, .978],
    [.771, .590, .968, .654, .886, .916, .609, .563, .866, 1, .965, .614, .9751, .946],
    [.798, .569, .967, .657, .898, .931, .685, .625, .875, 1, .962, .669, .975, .970],
]).T  # fmt: skip

samples = st.lists(st.integers(-50, 50), min_size=2, max_size=30).map(lambda s: np.array(s) / 100)


def test_the_outcome_follows_the_sign_and_alpha():
    p_value = stats.ttest_1samp(MAIZE, 0).pvalue
    assert paired_t_test(-MAIZE, alpha=p_value * 1.01).outcome is Outcome.WIN
    assert paired_t_test(MAIZE, alpha=p_value * 1.01).outcome is Outcome.LOSS
    assert paired_t_test(MAIZE, alpha=p_value * 0.99).outcome is Outcome.TIE


@given(samples.filter(lambda differences: np.ptp(differences) > 0))
def test_t_tests_agree_with_scipy(differences):
    plain, splits = stats.ttest_1samp(differences, 0), len(differences)
    assert paired_t_test(differences, 0.05).p_value == pytest.approx(plain.pvalue)
    shrunk = abs(plain.statistic) / math.sqrt(1 + splits / 3)
    corrected = paired_t_test(differences, 0.05, test_to_train=1 / 3)
    assert corrected.p_value == pytest.approx(2 * stats.t.sf(shrunk, splits - 1))


@given(samples)
def test_one_sides_win_is_the_others_loss(differences):
    mirror = {Outcome.WIN: Outcome.LOSS, Outcome.TIE: Outcome.TIE, Outcome.LOSS: Outcome.WIN}
    ours, theirs = paired_t_test(differences, 0.05), paired_t_test(-differences, 0.05)
    assert theirs == (mirror[ours.outcome], ours.p_value)
    assert 0 <= ours.p_value <= 1


@pytest.mark.parametrize(
    ("differences", "verdict"),
    [
        ([], (Outcome.UNTESTED, None)),
        ([-0.2], (Outcome.UNTESTED, None)),
        ([0.0, 0.0, 0.0], (Outcome.TIE, 1.0)),
        ([0.1 + 0.2 - 0.3] * 3, (Outcome.TIE, 1.0)),
        ([0.25, 0.25], (Outcome.LOSS, 0.0)),
    ],
)
def test_degenerate_samples(differences, verdict):
    assert paired_t_test(np.array(differences), 0.05) == verdict


def test_confidence_margin_is_scipys_interval():
    low, high = stats.ttest_1samp(RATINGS, 0).confidence_interval(0.9)
    assert significance.confidence_margin(RATINGS, 0.1) == pytest.approx((high - low) / 2)
    assert significance.confidence_margin(RATINGS[:1], 0.1).tolist() == [0, 0, 0]


def test_wilcoxon_on_scipys_worked_example():
    assert significance.wilcoxon(MAIZE) == pytest.approx(0.041259765625)
    assert significance.wilcoxon(np.append(MAIZE, [0, 1e-17])) == pytest.approx(0.041259765625)
    assert significance.wilcoxon(np.zeros(5)) == 1


@given(st.lists(st.floats(0, 1), max_size=8), st.sampled_from([0.01, 0.05, 0.5]))
def test_holm_rejects_what_the_step_down_procedure_does(p_values, alpha):
    rejected = set()
    for step, place in enumerate(np.argsort(p_values)):
        if p_values[place] * (len(p_values) - step) > alpha:
            break
        rejected.add(place)
    assert {i for i, p in enumerate(significance.holm(p_values)) if p <= alpha} == rejected


def test_ranks_give_the_statistic_of_scipys_worked_example():
    rank_sums = significance.mean_ranks(RATINGS) * len(RATINGS)
    assert rank_sums @ [1, 2, 3] == pytest.approx(133.5)  # Page's L.


def test_friedman_on_a_published_comparison_of_classifiers():
    ranks = significance.mean_ranks(1 - SCORES)
    assert 12 * 14 / (4 * 5) * ((ranks - 2.5) ** 2).sum() == pytest.approx(9.28, abs=0.005)
    assert significance.friedman(1 - SCORES) == pytest.approx(0.0167215803284414)


@pytest.mark.parametrize("strategies", [2, 4, 10])
def test_equal_strategies_exceed_the_critical_difference_at_the_rate_alpha(strategies):
    losses = np.random.default_rng(0).random((4000, 60, strategies))
    spread = np.ptp(stats.rankdata(losses, axis=2).mean(axis=1), axis=1)
    exceeds = spread >= significance.critical_difference(strategies, 60, 0.1)
    assert exceeds.mean() == pytest.approx(0.1, abs=0.02)


def test_a_bar_joins_each_longest_run_of_close_ranks():
    assert significance.cliques([1.9, 2.0, 2.9, 3.2, 5.0], 1.1) == [(0, 2), (2, 3)]


def test_friedman_on_two_strategies_and_on_equal_ones():
    assert significance.friedman(np.array([[0.1, 0.2]] * 6 + [[0.3, 0.3]])) == 2 / 2**6
    assert significance.friedman(np.ones((4, 3))) == 1
