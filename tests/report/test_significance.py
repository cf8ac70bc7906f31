import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agqbench.report import significance
from agqbench.report.significance import Outcome, paired_t_test

# Student (1908): extra hours of sleep under two drugs, for ten patients.
SLEEP = np.array([
    [0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0],
    [1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4],
])  # fmt: skip
# Darwin's maize, the worked example of SciPy's manual: crossed less self-fertilized heights.
MAIZE = np.array([6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75], dtype=float)
# Demsar (2006): the ranks of four variants of C4.5 on 14 data sets.
RANKS = np.array([
    [4, 3, 2, 1], [1, 2, 3, 4], [4, 1, 2, 3], [4, 1, 3, 2], [4, 2, 3, 1], [1, 2.5, 4, 2.5],
    [3, 2, 4, 1], [2.5, 2.5, 4, 1], [4, 3, 2, 1], [2.5, 2.5, 2.5, 2.5], [4, 2.5, 1, 2.5],
    [3, 2, 4, 1], [4, 1, 2, 3], [3, 1, 4, 2],
])  # fmt: skip

samples = st.lists(st.integers(-50, 50), min_size=2, max_size=30).map(lambda s: np.array(s) / 100)


def test_t_test_on_students_sleep_data():
    outcome, p_value = paired_t_test(SLEEP[0] - SLEEP[1], alpha=0.05)
    assert outcome is Outcome.WIN
    assert p_value == pytest.approx(0.002833, abs=1e-6)
    assert paired_t_test(SLEEP[0] - SLEEP[1], alpha=0.001).outcome is Outcome.TIE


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
    low, high = stats.ttest_1samp(SLEEP.T, 0).confidence_interval(0.9)
    assert significance.confidence_margin(SLEEP.T, 0.1) == pytest.approx((high - low) / 2)
    assert significance.confidence_margin(SLEEP.T[:1], 0.1).tolist() == [0, 0]


def test_wilcoxon_on_darwins_maize():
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


def test_friedman_and_nemenyi_on_demsars_example():
    ranks = significance.mean_ranks(RANKS / 10)
    assert ranks == pytest.approx([3.143, 2.000, 2.893, 1.964], abs=5e-4)
    # He gives 9.28 without the correction for ties: three pairs and one row of four.
    statistic = 9.28 / (1 - (3 * 6 + 60) / (14 * 60))
    assert significance.friedman(RANKS) == pytest.approx(stats.chi2.sf(statistic, 3), rel=0.01)
    assert significance.critical_difference(4, 14, 0.05) == pytest.approx(1.25, abs=0.005)
    at_ten_percent = significance.critical_difference(4, 14, 0.10)
    assert at_ten_percent == pytest.approx(1.12, abs=0.005)
    assert significance.cliques(sorted(ranks), at_ten_percent) == [(0, 2), (2, 3)]


def test_friedman_on_two_strategies_and_on_equal_ones():
    assert significance.friedman(np.array([[0.1, 0.2]] * 6 + [[0.3, 0.3]])) == 2 / 2**6
    assert significance.friedman(np.ones((4, 3))) == 1
