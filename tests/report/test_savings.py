from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from agqbench.report import savings
from agqbench.report.savings import Amount, Gap, Saving
from scripts.reference.published import AVERAGE, REDUCTION_ON_WINS, TABLE_III

curves = st.lists(st.integers(0, 20), min_size=12, max_size=30)


def saving_of(rows):
    return Saving.of([row.pool_queries for row in rows], [row.agq_queries for row in rows])


def test_both_averages_of_table_iii():
    rows = list(TABLE_III.values())
    assert saving_of(rows) == pytest.approx((0.36, 0.31), abs=0.005)
    wins = [row for row in rows if row.outcome == "W"]
    assert saving_of(wins) == pytest.approx((0.58, REDUCTION_ON_WINS), abs=0.005)


def test_table_iii_is_copied_right():
    *columns, outcomes = zip(*TABLE_III.values(), strict=True)
    # The paper prints 12.53 under a column of don't-cares whose mean is 12.43.
    assert [*map(fmean, columns)] == pytest.approx((12.43, *AVERAGE[1:-1]), abs=0.01)
    assert "/".join(str(outcomes.count(letter)) for letter in "WTL") == AVERAGE.outcome
    for row in TABLE_III.values():
        share = savings.reduction(Amount(row.pool_queries), Amount(row.agq_queries))
        assert share.value == pytest.approx(row.reduction, abs=0.005)


def test_the_target_is_three_quarters_of_the_way_down():
    assert savings.target_loss(0.3, 0.1) == pytest.approx(0.15)
    assert savings.target_loss(0.183, 0.187) is Gap.NO_HEADROOM
    assert savings.target_loss(0.1 + 0.2, 0.3) is Gap.NO_HEADROOM


def test_a_curve_reaches_a_loss_first_or_is_censored():
    curve = np.array([0.5, 0.4, 0.1 + 0.2, 0.4, 0.2])
    assert savings.queries_to_reach(curve, 0.3) == Amount(2)
    assert savings.queries_to_reach(curve, 0.1) == Amount(4, ">")


def test_censored_counts_give_bounds():
    reached, censored = Amount(10), Amount(50, ">")
    assert f"{savings.reduction(censored, reached):.0%}" == "> 80%"
    assert f"{savings.reduction(reached, censored):.0%}" == "< -400%"
    assert f"{savings.reduction(censored, censored):.0%}" == "censored"


@given(curves, curves)
def test_labels_to_match_against_exact_arithmetic(baseline, strategy):
    def matches(labels):
        window = baseline[labels - 1 : labels + 2]
        return sum(window) * 3 <= sum(strategy[9:12]) * len(window)

    first = next(filter(matches, range(1, len(baseline))), None)
    expected = Amount(first) if first else Amount(len(baseline) - 1, ">")
    assert savings.labels_to_match(np.array(baseline) / 20, np.array(strategy) / 20, 10) == expected


def test_one_lower_bound_marks_the_geometric_mean():
    assert f"{savings.geometric([Amount(4), Amount(25)]):.1f}" == "10.0"
    assert f"{savings.geometric([Amount(4), Amount(100, '>')]):.1f}" == "> 20.0"
