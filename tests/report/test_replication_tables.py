import numpy as np
import pytest
from scipy import stats

from agqbench.data.generated import synthetic_truth
from agqbench.data.table import Attribute, Table
from scripts.reference import curve_points
from scripts.reference.published import TABLE_I
from scripts.reference.synthetic_tree import leaves_of
from tests.report.stores import falling, study_of


def test_pairing_curve_points_is_scipys_test_on_the_mean_curves(tmp_path):
    curves = {
        f"set{seed}": {"pool": falling(0.1, seed=seed), "agq": falling(0.1, seed=seed + 50)}
        for seed in range(8)
    }
    tests = [
        stats.ttest_rel(*(np.mean(each[label], axis=0)[1:] for label in ("agq", "pool")))
        for each in curves.values()
    ]
    signs = [np.sign(test.statistic) if test.pvalue < 0.05 else 0 for test in tests]
    expected = tuple(signs.count(sign) for sign in (-1, 0, 1))
    assert curve_points.tally(study_of(tmp_path, curves), "agq", "pool") == expected


def test_curve_points_raise_false_alarms_only_where_they_depend_on_each_other():
    noise = np.random.default_rng(0).normal(size=(20, 50))
    assert curve_points.false_alarms(noise, 0.05) == pytest.approx((0.05, 0.05), abs=0.03)
    by_splits, by_points = curve_points.false_alarms(noise.cumsum(axis=1), 0.05)
    assert by_splits == pytest.approx(0.05, abs=0.03)
    assert by_points > 0.5


def test_table_i_falls_into_the_printed_leaves_and_agrees_with_our_tree():
    traced = [*TABLE_I["agq"], *TABLE_I["pool"]]
    printed = ["L2", "L5 L6", "L5", "L6", "L4", "L2", "L3", "L1", "L3", "L2"]
    assert [" ".join(leaves_of(each.values)) for each in traced] == printed
    attributes = tuple(Attribute(f"X{number}", ("0", "1")) for number in range(1, 11))
    for each in traced:
        row = np.array([[*each.values.replace("*", "0")]], dtype=float)
        assert each.answer.endswith(
            ("positive", "negative")[synthetic_truth(Table(attributes, row))[0]]
        )
