"""From stored curves to summary.csv and the opening sentences."""

import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from agqbench.report.contents import Report
from agqbench.report.costs import Prices
from agqbench.report.figures import Figures
from agqbench.report.pages import options as stated_options
from agqbench.report.savings import Amount
from agqbench.report.summary import summary
from agqbench.support.errors import AgqbenchError
from tests.report.stores import falling, study_of

# With the ceiling at 0.1, the target is 0.175.
SLOW = [0.4, 0.35, 0.3, 0.2, 0.15, 0.15]
FAST = [0.4, 0.15, 0.1, 0.1, 0.1, 0.1]
FLAT = [0.4] * 6


def rows_of(study):
    return summary(Report(study)).set_index(["dataset", "strategy"])


def text_of(study, **options):
    report = Report(study, **options)
    return "\n".join([*report.answer, *report.gaps, *(table.markdown() for table in report.tables)])


def test_summary_agrees_with_pandas_and_scipy(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": falling(0.1), "agq": falling(0.11, seed=1)}})
    points = study.results.curves.query("queries > 0")
    scores = points.pivot_table("error", "repeat", "strategy")
    plain = stats.ttest_rel(scores["agq"], scores["pool"])
    row = rows_of(study).loc["a", "agq"]
    assert row["mean_error"] == pytest.approx(scores["agq"].mean())
    assert row["p_value"] == pytest.approx(plain.pvalue)
    corrected = abs(plain.statistic) / np.sqrt(1 + 6 * 100 / 300)
    assert row["corrected_p_value"] == pytest.approx(2 * stats.t.sf(corrected, 5))
    assert row[["dont_cares", "examples", "certainty"]].tolist() == pytest.approx([4, 8, 0.9])


def test_censored_and_no_headroom_cases_are_words_and_stay_visible(tmp_path):
    pairs = {"both": (SLOW, FAST), "ours": (FLAT, FAST), "theirs": (SLOW, FLAT)}
    pairs |= {"neither": (FLAT, FLAT), "flat": (SLOW, FAST), "unknown": (SLOW, FAST)}
    curves = {name: {"pool": [pool] * 2, "agq": [agq] * 2} for name, (pool, agq) in pairs.items()}
    ceiling = dict.fromkeys(pairs, 0.1) | {"flat": 0.41, "unknown": None}
    study = study_of(tmp_path, curves, ceiling=ceiling)
    rows = rows_of(study).xs("agq", level="strategy")
    assert rows["queries_to_target"].tolist() == [1, 1, "> 5", "> 5", "no headroom", "no target"]
    assert rows["reduction"].tolist() == [
        *(0.75, "> 0.8", "< -0.25", "censored", "no headroom", "no target")
    ]
    assert "| agq | 75% | 75% | 75%, 75% (1) | 1 | 1 | 1 | 1 | 2 |" in text_of(study)
    assert "the 4 data sets with a target, agq reached it on 2 and pool on 2" in text_of(study)


@pytest.mark.parametrize(
    ("until", "last", "queries"), [(None, 5, 4), (2, 2, "> 2"), (99, 5, 4), ("target", 4, 4)]
)
def test_until(tmp_path, until, last, queries):
    study = study_of(tmp_path, {"a": {"pool": [SLOW], "agq": [FAST]}}, {"until": until})
    row = rows_of(study).loc["a", "pool"]
    assert row["mean_error"] == pytest.approx(np.mean(SLOW[1 : last + 1]))
    assert row["area"] == pytest.approx((sum(SLOW[: last + 1]) - (0.4 + SLOW[last]) / 2) / last)
    assert (row["until"], row["queries_to_target"]) == (last, queries)


@pytest.mark.parametrize("metric", ["balanced-error", "AUC", "log_loss", "macro-f1", "mine:profit"])
def test_metrics_that_move_with_the_error_give_its_verdicts(tmp_path, metric):
    curves = {"a": {"pool": falling(0.1), "agq": falling(0.3, seed=1)}}
    by_error = rows_of(study_of(tmp_path, curves)).loc["a", "agq"]
    row = rows_of(study_of(tmp_path, curves, {"metric": metric})).loc["a", "agq"]
    assert row["outcome"] == "win"
    assert row["mean"] != by_error["mean"]
    for column in ("mean_error", "p_value", "queries_to_target", "labels_to_match_10"):
        assert row[column] == pytest.approx(by_error[column])


def test_repeats_without_an_auc_are_left_out_and_named(tmp_path):
    curves = {"a": {"pool": falling(0.1), "agq": falling(0.3)}}
    study = study_of(tmp_path, curves, {"metric": "auc"}, undefined_auc={1, 4})
    assert rows_of(study)["repeats"].tolist() == [4, 4]
    assert "Left out on a: 2 repeats" in text_of(study)


def test_ragged_repeats_pair_on_shared_splits(tmp_path):
    pool, agq = falling(0.1), falling(0.12, seed=1)
    curves = {"a": {"pool": [*pool[:5], None], "agq": [None, *agq[1:]]}, "b": {"pool": pool}}
    study = study_of(tmp_path, curves, unavailable={"colic": "Put it in --data-dir."})
    shared = [np.array(each)[1:5, 1:].mean(axis=1) for each in (agq, pool)]
    assert rows_of(study).loc["a", "agq"]["p_value"] == pytest.approx(stats.ttest_rel(*shared)[1])
    assert Report(study).gaps[0] == "The data set colic is missing: Put it in --data-dir."
    assert "lacks 8 of 24 repeats" in Report(study).gaps[1]
    assert Report(study).gaps[3] == "Finished repeats on b: 0 of 6 for agq."


def test_a_curve_that_ends_early_keeps_its_last_value(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": [SLOW], "agq": [[0.4, 0.3, 0.2]]}}, budget=5)
    assert rows_of(study).loc["a", "agq"]["mean_error"] == pytest.approx((0.3 + 4 * 0.2) / 5)


def test_means_share_a_budget_but_labels_to_match_use_whole_curves(tmp_path):
    def line(slope, queries):
        return [[0.9 - slope * query for query in range(queries + 1)]]

    rows = {"pool": line(0.004, 100), "us": line(0.008, 100), "us-leaky": line(0.016, 50)}
    asks = dict.fromkeys(rows, "label")
    study = study_of(tmp_path, {"a": rows | {"region": line(0.032, 25)}}, asks=asks)
    assert rows_of(study).loc["a", "pool"]["mean_error"] == pytest.approx(0.9 - 0.004 * 13)
    row = rows_of(study).loc["a", "region"]
    assert (row["labels_to_match_10"], row["labels_to_match_20"]) == (80, "> 100")
    assert (row["best_labels_to_match_10"], row["best_labels_to_match_20"]) == (40, 80)
    assert study.labels_to_match("region", ["pool"], 20) == pytest.approx(Amount(100, ">"))


def test_uncounted_questions_are_marked_and_yes_answers_counted(tmp_path):
    asked = pd.DataFrame({
        "query": [1, 1, 2], "question": "Which?", "answer": "ill", "conditions": [1, 3, 5],
        "dont_cares": [9, 7, 5], "rows": None, "examples": [0, 4, 2], "certainty": [0.5, 1, 1],
        "counted": [False, True, True], "seconds": 0.1,
    }).to_dict("list")  # fmt: skip
    curves = {"a": {"pool": [SLOW[:5]], "opt": [FAST[:3]], "gqa": [SLOW[:5]]}}
    study = study_of(tmp_path, curves, budget=4, asks={"gqa": "any"}, questions={"opt": asked})
    rows = rows_of(study).loc["a"]
    assert rows.loc["opt", ["dont_cares", "examples", "certainty"]].tolist() == [6, 3, 1]
    assert rows["yes_share"].tolist() == [None, None, 0.75]
    assert "| 1 | Which? | ill | 4 | 1 | 15.0% |\n| 2 | Which? | ill | 2 |" in text_of(study)
    assert "not considered above: opt‡" in text_of(study)


@pytest.mark.parametrize(
    ("curves", "opening"),
    [
        (
            {"pool": [SLOW], "agq": [FAST]},
            "^agq had the lowest.*agq needed the fewest.*chance.*75% fewer",
        ),
        ({"pool": [SLOW] * 2, "agq": [FAST] * 2}, r"agq needed the fewest [a-z ]*error\. "),
        (
            {"pool": [FAST], "agq": [SLOW]},
            "^The baseline, pool, had.*pool, needed the fewest.*300% more",
        ),
        ({"pool": [FAST], "agq": [FLAT]}, "The baseline.*agq needed more than 5 and pool 1"),
        ({"pool": [SLOW] * 3, "agq": [SLOW] * 3}, r"^pool and agq tie.*not significant \(p = 1"),
        ({"pool": [FLAT], "agq": [FLAT]}, "cannot be tested.*No strategy.*none reached a target"),
        (
            {"pool": [FLAT], "agq": [SLOW], "leaky": [FAST]},
            r"^agq had the lowest mean error \(leaky† apart\).*agq needed the fewest.*leaky†",
        ),
        ({"pool": [SLOW], "leaky": [FAST]}, "leaky† needed the fewest.*test rows too"),
        ({"pool": [SLOW]}, "pool is the only strategy"),
        ({"pool": [None], "agq": [SLOW]}, "No data set has results for both"),
        ({"pool": [SLOW, None], "agq": [None, FAST]}, "cannot be tested.*agq needed"),
        ({"pool": [None], "agq": [None]}, "No finished repeat"),
    ],
)
def test_the_opening_fits_the_results_and_nothing_is_nan(tmp_path, curves, opening):
    study = study_of(tmp_path, {"a": curves})
    assert re.search(opening, " ".join(Report(study).answer))
    assert not re.search(r"\b(nan|inf|None)\b", text_of(study) + rows_of(study).to_csv())


repeats = st.lists(
    st.none() | st.sampled_from([SLOW, FAST, FLAT, FAST[:1]]), min_size=2, max_size=2
)
half_finished = st.dictionaries(
    st.sampled_from("abc"),
    st.fixed_dictionaries(dict.fromkeys(["pool", "agq", "leaky"], repeats)),
    min_size=1,
)
any_options = st.fixed_dictionaries({
    "until": st.sampled_from([None, 1, "target"]),
    "metric": st.sampled_from(["error", "auc"]),
    "baseline": st.sampled_from([None, "leaky"]),
    "feature": st.sampled_from([None, "pool", "agq"]),
})  # fmt: skip


@settings(max_examples=20)
@given(half_finished, any_options, st.sampled_from([0.1, 0.4, None]), st.sets(st.integers(0, 1)))
def test_any_half_finished_run_reads_sensibly(tmp_path_factory, curves, options, ceiling, no_auc):
    folder = tmp_path_factory.mktemp("run")
    study = study_of(folder, curves, options, budget=5, ceiling=ceiling, undefined_auc=no_auc)
    text = text_of(study, at=[2], prices=Prices(1, 2, 0.1))
    assert not re.search(r"\b(nan|inf|None)\b", text)
    assert rows_of(study)[["mean_error", "queries_to_target", "reduction"]].notna().all(axis=None)
    lacks_a_repeat = any(None in runs for each in curves.values() for runs in each.values())
    assert ("The run is unfinished" in text) == lacks_a_repeat


def test_a_leak_is_marked_in_every_table(tmp_path):
    by_strategy = {"pool": falling(0.1), "agq": falling(0.2), "leaky": falling(0.3)}
    report = Report(study_of(tmp_path, dict.fromkeys("ab", by_strategy)))
    naming = [table for table in report.tables if "leaky" in table.title + table.markdown()]
    assert len(naming) > 10
    for table in naming:
        assert not re.search("leaky(?!†)", table.title + table.markdown())
        assert "trained on the test rows" in table.note


def test_choosing_strategies_and_the_baseline(tmp_path):
    curves = {"a": {"pool": [FLAT] * 2, "agq": [SLOW] * 2, "region": [FAST] * 2}}
    chosen = study_of(tmp_path, curves, {"strategies": ["region", "agq"]})
    assert rows_of(chosen)["outcome"].tolist() == ["baseline", "loss"]
    against = study_of(tmp_path, curves, {"strategies": ["region"], "baseline": "agq"})
    assert rows_of(against).loc["a"]["outcome"].to_dict() == {"agq": "baseline", "region": "win"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"baseline": "pol"}, "Did you mean 'pool'"),
        ({"strategies": ["agg"]}, "unknown strategy 'agg'"),
        ({"feature": "agg"}, "unknown strategy 'agg'"),
        ({"metric": "f1"}, "unknown metric"),
        ({"alpha": 0.95}, "between 0 and 0.5"),
        ({"alpha": float("nan")}, "between 0 and 0.5"),
        ({"until": 0}, "number of queries from 1"),
        ({"until": "end"}, "or 'target'"),
    ],
)
def test_bad_options(tmp_path, options, message):
    with pytest.raises(AgqbenchError, match=message):
        study_of(tmp_path, {"a": {"pool": [SLOW], "agq": [FAST]}}, options)


@pytest.mark.parametrize(
    ("datasets", "ending"),
    [(5, "too few data sets to say"), (6, "is significant (Wilcoxon, Holm-adjusted p = 0.031)")],
)
def test_winning_everywhere_is_significant_from_six_data_sets(tmp_path, datasets, ending):
    curves = {
        str(seed): {"pool": falling(0.1, 3, seed=seed), "agq": falling(0.3, 3)}
        for seed in range(datasets)
    }
    study = study_of(tmp_path, curves)
    assert study.ranking.ranks == {"pool": 2, "agq": 1}
    assert f"wins on {datasets} data sets" in Report(study).answer[1]
    assert ending in Report(study).answer[1]


def test_one_data_set_under_seven_labels_counts_once_across_data_sets(tmp_path):
    curves = {
        f"a as {seed}": {"pool": falling(0.1, 3, seed=seed), "agq": falling(0.3, 3)}
        for seed in range(7)
    }
    study = study_of(tmp_path, curves)
    assert (study.wilcoxon, study.ranking) == ({}, None)
    assert "too few data sets" in Report(study).answer[1]
    study = study_of(tmp_path / "two", curves | {"b": curves["a as 0"]})
    assert (study.wilcoxon, study.ranking.datasets) == ({"agq": 0.5}, 2)


def test_a_strategy_that_touches_the_target_first_but_loses_does_not_lead(tmp_path):
    relapsing = [0.4, 0.15, 0.4, 0.4, 0.4, 0.4]
    answer = Report(study_of(tmp_path, {"a": {"pool": [SLOW] * 2, "agq": [relapsing] * 2}})).answer
    assert answer[0] == "The baseline, pool, had the lowest mean error."
    assert re.match("agq needed the fewest.*may be chance", answer[2])


def test_a_lead_must_hold_against_every_rival(tmp_path):
    sooner = [[0.4, 0.1, 0.1, 0.1, 0.1, 0.1], [0.4, 0.1, 0.2, 0.2, 0.2, 0.2]] * 3
    later = [[0.4, 0.2, 0.1, 0.1, 0.1, 0.1]] * 6
    study = study_of(tmp_path, {"a": {"pool": [FLAT] * 6, "agq": sooner, "close": later}})
    assert study.tally("agq", "pool") == (1, 0, 0)
    assert re.match("agq needed the fewest.*may be chance", Report(study).answer[2])


@pytest.mark.parametrize(("wins", "is_doubted"), [(1, True), (2, False)])
def test_one_win_among_many_tests_may_be_chance(tmp_path, wins, is_doubted):
    curves = {
        str(n): {"pool": [SLOW] * 2, "agq": [FAST if n < wins else SLOW] * 2} for n in range(10)
    }
    assert ("may be chance" in Report(study_of(tmp_path, curves)).answer[0]) == is_doubted


def test_the_opening_says_how_many_data_sets_are_ranked(tmp_path):
    whole = {"pool": [SLOW], "agq": [FAST], "late": [SLOW]}
    curves = {"a": whole, "b": whole, "c": whole | {"late": [None]}}
    study = study_of(tmp_path, curves, ceiling={"a": 0.1, "b": 0.5, "c": 0.1})
    assert "ranked over 1 of the 3 data sets" in Report(study).answer[2]


def test_a_head_start_from_another_learner_is_named(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": [SLOW], "agq": [[0.15] * 6]}})
    assert "learners" not in Report(study).answer[3]
    study.infos["agq"].learner = "logistic"
    assert re.search("different learners.* was 15.0% and 40.0%", Report(study).answer[3])


def test_the_stated_options_give_the_same_report(tmp_path):
    curves = {"a": {"my pool": [SLOW], "agq": [FAST], "other": [FAST]}}
    study = study_of(tmp_path, curves, {"strategies": ["my pool", "agq"]})
    assert stated_options(Report(study, at=[0], prices=Prices.of("group=2"))) == (
        "--baseline 'my pool' --metric error --alpha 0.05 --at 0 "
        "--cost label=1,group=2,condition=0 --strategy 'my pool' --strategy agq"
    )


def test_an_answer_about_many_classes_is_shown_whole(tmp_path):
    answer = ", ".join(f"{100 * (n == 3)}% kind number {n}" for n in range(7))
    study = study_of(tmp_path, {"a": {"pool": [SLOW], "agq": [FAST]}})
    study.results.queries["answer"] = answer
    (trace,) = (table for table in Report(study).tables if table.name == "trace-agq")
    assert answer in trace.rows[0]
    assert trace.alignments.startswith("rpp")


@pytest.mark.parametrize(("metric", "is_bounded"), [("auc", True), ("log-loss", False)])
def test_wide_bands_end_where_the_metric_does(tmp_path, metric, is_bounded):
    study = study_of(tmp_path, {"a": {"pool": [FAST, FLAT]}}, {"metric": metric})
    (axes,) = Figures(study).grid().draw().axes
    assert (axes.get_ylim()[1] < 1.05) == is_bounded
    assert (axes.collections[0].get_paths()[0].vertices[:, 1].max() <= 1) == is_bounded


def table_of(report, name):
    table = next(table for table in report.tables if table.name == name)
    return pd.DataFrame([[c.text for c in row] for row in table.cells], columns=table.header)


def test_values_at_a_number_of_queries_with_their_deviation_and_their_own_test(tmp_path):
    pool, agq = np.array(falling(0.1)), np.array(falling(0.5, seed=1))
    agq[:, 20] = pool[:, 20] + 0.1
    curves = {"a": {"pool": pool.tolist(), "agq": agq.tolist()}, "short": {"pool": [SLOW] * 6}}
    report = Report(study_of(tmp_path, curves), at=[20, 0])
    cell = f"{100 * agq[:, 20].mean():.1f} ± {100 * agq[:, 20].std(ddof=1):.1f}"
    assert table_of(report, "at-20")["agq"].tolist() == [f"{cell} L"]
    assert table_of(report, "overview")["At 20 queries"][1] == cell
    scores = 100 * agq[:, 1:].mean(axis=1)
    assert (
        table_of(report, "means")["agq"][0] == f"{scores.mean():.1f} ± {scores.std(ddof=1):.1f} W"
    )
    rows = summary(report)
    assert rows["at_20"].tolist() == pytest.approx([pool[:, 20].mean(), agq[:, 20].mean(), None])
    assert rows["at_0_sd"][0] == pytest.approx(pool[:, 0].std(ddof=1))
    with pytest.raises(AgqbenchError, match="from 0 to 50, not 51"):
        Report(report.study, at=[51])


def test_tables_are_from_the_side_of_the_featured_strategy(tmp_path):
    curves = {"a": {"pool": [FLAT] * 2, "best": [FAST] * 2, "mine": [SLOW] * 2}}
    study = study_of(tmp_path, curves, {"feature": "mine"})
    report = Report(study)
    assert report.answer[0] == "mine did better than pool. best had the lowest mean error."
    overview = table_of(report, "overview").set_index("Strategy")
    assert overview["w/t/l"][["pool", "best"]].tolist() == ["1/0/0", "0/0/1"]
    assert overview["Difference"][["pool", "best"]].tolist() == ["-17.0", "+12.0"]
    assert [cell[-1] for cell in table_of(report, "means").loc[0, ["pool", "best"]]] == ["W", "L"]
    assert rows_of(study).loc["a", "best"]["outcome"] == "win"  # Still against the baseline.


def test_a_featured_strategy_that_lost_is_said_to_have_lost(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": [FAST] * 2, "agq": [SLOW] * 2}}, {"feature": "agq"})
    assert Report(study).answer[0].startswith("agq did worse than pool. The baseline, pool, had")


def test_the_corrected_test_of_folds_takes_their_ratio(tmp_path):
    curves = {"a": {"pool": falling(0.1), "agq": falling(0.11, seed=1)}}
    row = rows_of(study_of(tmp_path, curves, folds=3)).loc["a", "agq"]
    statistic = stats.t.isf(row["p_value"] / 2, 5) / np.sqrt(1 + 6 / 2)
    assert row["corrected_p_value"] == pytest.approx(2 * stats.t.sf(statistic, 5))


def test_a_users_metric_keeps_its_own_range_and_digits(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": [FLAT], "agq": [FAST]}}, {"metric": "profit"})
    assert Report(study).answer[0].startswith("agq had the highest mean profit")
    assert "was 900, against -2000 for pool" in Report(study).answer[1]
    low, high = Figures(study).mean("mean").draw().axes[0].get_ylim()
    assert low < -2000 < 1000 < high


@pytest.mark.parametrize("is_same_data", [True, False])
def test_one_win_under_seven_labels_may_still_be_chance(tmp_path, is_same_data):
    ahead = {"pool": falling(0.1), "agq": falling(0.5, seed=1)}
    curves = {f"vote as {n}" if is_same_data else f"win {n}": ahead for n in range(7)}
    curves |= {f"tie {n}": dict.fromkeys(ahead, falling(0.1)) for n in range(5)}
    first, second, *_ = Report(study_of(tmp_path, curves)).answer
    assert ("may be chance" in first) == ("so they count as 6" in second) == is_same_data
