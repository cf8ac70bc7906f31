"""Curves against effort and the break-even, against arithmetic done by hand or by brute force."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from agqbench.report.contents import Report
from agqbench.report.costs import BreakEven, Effort, Prices
from agqbench.report.summary import summary
from agqbench.support.errors import AgqbenchError
from tests.report.stores import falling, study_of


def line(slope, queries=20, start=0.9):
    return [[start - slope * query for query in range(queries + 1)]] * 2


def asked(**columns):
    usual = {"question": "Which?", "answer": "ill", "conditions": 2, "dont_cares": 8, "rows": 30}
    usual |= {"examples": 0, "certainty": 1.0, "counted": True, "seconds": 0.1}
    return pd.DataFrame(usual | columns).to_dict("list")


def test_a_group_costs_its_price_and_its_conditions_and_a_label_only_its_own(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": line(0.01), "agq": line(0.04)}})
    effort = Effort(study, Prices.of("label=10, group=20, condition=5"))  # Six conditions each.
    assert (effort.per_question("pool"), effort.per_question("agq")) == (10, 50)
    (trials,) = effort.study.trials
    spent = effort.step * np.arange(trials.budget + 1)
    assert spent[-1] == 200
    assert trials.curves["pool"].mean == pytest.approx(0.9 - 0.01 * spent / 10)
    assert trials.curves["agq"].mean == pytest.approx(0.9 - 0.04 * spent / 50)


def test_dear_questions_turn_the_answer_round(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": line(0.01), "agq": line(0.04)}})
    report = Report(study, prices=Prices.of({"group": 5}))
    assert report.answer[0] == "At equal effort: The baseline, pool, had the lowest mean error."
    assert report.answer[2].startswith("With every question as one label: agq had the lowest")
    row = summary(report).iloc[1]
    assert (row["outcome"], row["effort_outcome"], row["effort"]) == ("win", "loss", 20)
    assert row["effort_mean"] == pytest.approx(0.9 - 0.04 * 10.5 / 5)
    (axes,) = report.charts[0].draw().axes
    ends = [each.get_xydata()[-1] for each in axes.lines if each.get_label() in ("pool", "agq")]
    assert np.array(ends) == pytest.approx(np.array([[20, 70], [20, 74]]))


def test_uncounted_questions_are_charged_and_a_single_case_costs_a_label(tmp_path):
    questions = {
        "opt": asked(query=[1, 1, 1, 2], counted=[False, False, True, True]),
        "region": asked(query=[1, 2], rows=[1, 30], dont_cares=[0, 8], conditions=[10, 2]),
    }
    curves = {"pool": line(0.01, 9), "opt": line(0.1, 2), "region": line(0.1, 2)}
    study = study_of(tmp_path, {"a": curves}, questions=questions, asks={"region": "row-share"})
    effort = Effort(study, Prices(label=1, group=2, condition=0.5))
    assert (effort.per_question("opt"), effort.per_question("region")) == (4 * 3 / 2, (1 + 3) / 2)
    (trials,) = effort.study.trials
    assert trials.curves["region"].mean == pytest.approx(
        [0.9, 0.8, 0.8 - 1 / 30, 0.8 - 2 / 30, 0.7]
    )


def test_a_strategy_that_runs_out_of_questions_does_not_cut_the_others_short(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": line(0.01), "agq": line(0.1, 2)}}, budget=20)
    (trials,) = Effort(study, Prices.of("group=2")).study.trials
    assert trials.curves["agq"].mean == pytest.approx([0.9, 0.85, 0.8, 0.75, *[0.7] * 17])


@pytest.mark.parametrize("metric", ["error", "auc"])
@pytest.mark.parametrize("speed", [0.25, 1, 1.5, 4])
def test_a_strategy_so_many_times_as_fast_breaks_even_at_that_price(tmp_path, speed, metric):
    curves = {"a": {"pool": line(0.01), "agq": line(0.01 * speed)}}
    study = study_of(tmp_path, curves, {"metric": metric})
    assert BreakEven(study)("agq", "pool") == (pytest.approx(speed, rel=1e-4), "")


@settings(max_examples=10)
@given(st.floats(0.03, 0.5), st.integers(0, 99))
def test_at_the_break_even_price_the_means_at_equal_effort_are_equal(tmp_path_factory, speed, seed):
    curves = {
        name: {"pool": falling(0.1, 3, seed=seed), "agq": falling(factor * speed, 3, seed=seed)}
        for name, factor in (("a", 1), ("b", 1.5))
    }
    study = study_of(tmp_path_factory.mktemp("run"), curves)
    price = BreakEven(study)("agq", "pool")
    assert (price.value > 1) == (study.lag("agq") < 0)
    effort = Effort(study, Prices.of({"group": price.value}))
    assert effort.study.difference("agq", "pool") == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize(
    ("curve", "cell", "sentence"),
    [
        (line(0.03), pytest.approx(3, rel=1e-4), "agq pays until a question costs 3.0 labels"),
        (line(0.005), pytest.approx(0.5, rel=1e-4), "only if a question costs under 0.50 labels"),
        (line(0, start=0.5), "> 20", "pays even if a question costs 20 labels"),
        (line(0), "< 0.1", "does not pay even if a question costs 0.1 labels"),
    ],
)
def test_the_break_even_is_always_given_even_without_a_target(tmp_path, curve, cell, sentence):
    report = Report(study_of(tmp_path, {"a": {"pool": line(0.01), "agq": curve}}, ceiling=0.95))
    assert sentence in " ".join(report.answer)
    assert summary(report)["break_even"].tolist() == [None, cell]


@pytest.mark.parametrize("metric", ["error", "auc"])
def test_at_each_end_of_the_interval_the_paired_test_is_at_its_level(tmp_path, metric):
    curves = {
        name: {"pool": falling(0.1, seed=seed), "agq": falling(0.2, seed=seed + 1)}
        for name, seed in (("a", 0), ("b", 2))
    }
    report = Report(study_of(tmp_path, curves, {"metric": metric, "alpha": 0.1}))
    low, high = report.break_even.interval("agq", "pool")
    assert 1 < low.value < report.break_even("agq", "pool").value < high.value
    assert f"(90% interval: {low:.2f} to {high:.1f})" in " ".join(report.answer)
    efforts = np.arange(1, 26)
    pool = np.mean([each["pool"] for each in curves.values()], axis=0)[:, 1:].mean(axis=1)
    agq = np.mean([each["agq"] for each in curves.values()], axis=0)
    for price in (low.value, high.value):
        dear = [np.interp(efforts, price * np.arange(26), curve).mean() for curve in agq]
        assert stats.ttest_rel(dear, pool).pvalue == pytest.approx(0.1, rel=1e-2)


def test_one_split_gives_a_break_even_without_an_interval(tmp_path):
    report = Report(study_of(tmp_path, {"a": {"pool": line(0.01)[:1], "agq": line(0.03)[:1]}}))
    assert "pays until a question costs 3.0 labels." in " ".join(report.answer)
    assert "95% interval" not in report.main_tables[0].header


def test_with_prices_the_answer_is_about_questions_and_not_about_worse_labels(tmp_path):
    curves = {"a": {"pool": line(0.01), "random": line(0.009), "agq": line(0.04)}}
    study = study_of(tmp_path, curves, asks={"random": "label"})
    assert "the mean error of agq was" in Report(study, prices=Prices.of("group=5")).answer[1]


def test_the_break_even_is_also_given_against_the_best_single_labels(tmp_path):
    curves = {"a": {"pool": line(0.01), "us": line(0.02), "agq": line(0.04)}}
    answer = " ".join(Report(study_of(tmp_path, curves, asks={"us": "label"})).answer)
    assert "; against us, the best with single labels, it pays until" in answer


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("groups=2", "Did you mean 'group'"),
        *((text, "each price once") for text in ("", "2", "group=-1", "group=nan", "group=inf")),
        ("group=2,group=3", "each price once"),
        ("condition=0,2", "each price once"),
        ({"group": None}, "each price once"),
        ("label=0", "no question is free"),
        ("group=0", "no question is free"),
    ],
)
def test_bad_prices(given, message):
    with pytest.raises(AgqbenchError, match=message):
        Prices.of(given)
