import re
from pathlib import Path

import numpy as np
import pytest

from agqbench.report import latex
from agqbench.report.contents import Report
from agqbench.report.study import Study
from agqbench.report.summary import summary
from agqbench.report.sweeps import scale_of
from agqbench.report.terminal import show
from agqbench.support.errors import AgqbenchError
from tests.report.stores import falling, study_of


def level(error):
    return [[0.5, error - 0.01], [0.5, error + 0.01]]


def named(items, name):
    return next(item for item in items if item.name == name)


def drawn(report, name):
    (axes,) = named(report.charts, name).draw().axes
    lines = [each for each in axes.lines if not each.get_label().startswith("_")]
    return {each.get_label(): np.round(each.get_ydata(), 6).tolist() for each in lines}


@pytest.fixture
def two_learners(tmp_path):
    errors = {"pool learner=tree": 0.3, "pool learner=line": 0.4}
    errors |= {"mine size=10 learner=tree": 0.25, "mine size=10 learner=line": 0.35}
    errors |= {"mine size=1 learner=tree": 0.2, "mine size=1 learner=line": 0.45}
    return Report(study_of(tmp_path, {"a": {label: level(e) for label, e in errors.items()}}))


def test_a_point_is_compared_with_the_baseline_on_its_own_learner(two_learners):
    table = named(two_learners.tables, "sweep")
    assert table.header[:5] == ["Strategy", "size", "learner", "Mean error (%)", "Difference"]
    assert [[cell.text for cell in row[:5]] for row in table.cells[2:]] == [
        ["mine", "10", "tree", "25.0 ± 1.4", "-5.0"],
        ["mine", "10", "line", "35.0 ± 1.4", "-5.0"],
        ["mine", "1", "tree", "20.0 ± 1.4", "-10.0"],
        ["mine", "1", "line", "45.0 ± 1.4", "+5.0"],
    ]
    assert summary(two_learners)["sweep_size"].tolist() == [None, None, 10, 10, 1, 1]


def test_the_grid_has_a_column_for_each_learner_and_fits_a_column_of_a_paper(two_learners):
    table = named(two_learners.main_tables, "sweep-grid")
    assert table.header == ["Strategy", "size", "tree", "w/t/l", "line", "w/t/l"]
    assert [[cell.text for cell in row] for row in table.cells[1:]] == [
        ["mine", "10", "25.0 ± 1.4", "1/0/0", "35.0 ± 1.4", "1/0/0"],
        ["mine", "1", "20.0 ± 1.4", "1/0/0", "45.0 ± 1.4", "0/0/1"],
    ]
    assert not latex.spans_page(table)


def test_options_take_a_whole_sweep_or_a_point_as_the_report_names_it(two_learners):
    results = two_learners.study.results
    whole = Study(results, feature="mine")
    assert whole.feature == "mine size=1 learner=tree"
    assert whole.strategies == whole.at(1).strategies == two_learners.study.strategies
    assert "picked from 4 swept settings" in Report(whole).answer[1]
    one = Study(results, feature="mine (size=10, line)", baseline="pool")
    assert (one.feature, one.baseline) == ("mine size=10 learner=line", "pool learner=tree")
    assert "picked" not in Report(one).answer[1]
    assert "Break-even: against pool (line), mine (size=10, line)" in " ".join(Report(one).answer)
    assert len(Study(results, strategies=["mine"]).strategies) == 4
    with pytest.raises(AgqbenchError, match="Did you mean 'mine'"):
        Study(results, feature="mien")


def test_a_learner_keeps_its_arguments_only_where_they_tell_it_from_another(tmp_path):
    labels = ["pool learner=Near(k=1)", "mine learner=Near(k=3)", "mine learner=Tree(depth=2)"]
    report = Report(study_of(tmp_path, {"a": dict.fromkeys(labels, level(0.2))}))
    names = [*map(report.study.name, labels)]
    assert names == ["pool (Near(k=1))", "mine (Near(k=3))", "mine (Tree)"]
    assert summary(report)["sweep_learner"].iloc[-1] == "Tree(depth=2)"
    assert [row[0].text for row in named(report.tables, "strategies").cells] == labels


@pytest.fixture
def long_names(tmp_path):
    learners = [f"HistGradientBoostingClassifier(learning_rate=0.1,max_depth={n})" for n in (2, 3)]
    labels = [f"random learner={each}" for each in learners]
    labels += [f"Clustered shortlist={n} learner={each}" for n in range(5) for each in learners]
    curves = {label: falling(0.1 + n / 50, 3, 5, seed=n) for n, label in enumerate(labels)}
    return study_of(tmp_path, {"a": curves, "b": curves}).results


@pytest.mark.parametrize("baseline", ["random", "Clustered"])
def test_long_names_fit_the_screen(long_names, baseline, capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    show(Report(Study(long_names, baseline=baseline), at=[2]), Path("results"))
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) < 24
    assert max(map(len, lines)) <= 80
    assert any("…" in line and "=3)" in line and "±" in line for line in lines)


def test_all_pairs_of_long_names_are_numbered_in_latex(long_names):
    tex = latex.table_float(named(Report(Study(long_names)).tables, "all-pairs"), "x")
    assert "Strategy & 1 & 2 & 3" in tex
    assert "\n12. Clustered" in tex


def test_each_panel_has_the_baseline_on_its_own_learner(long_names):
    panels = named(Report(Study(long_names)).charts, "panels").draw().axes
    depths = [[line.get_label()[-3] for line in axes.lines] for axes in panels]
    assert depths == [["2", "2"], ["3", "3"]] * 5


def test_each_option_gets_a_figure_with_a_line_for_the_others(two_learners):
    assert drawn(two_learners, "sweep-size") == {
        "mine (tree)": [20, 25],
        "mine (line)": [45, 35],
        "pool (tree)": [30, 30],
        "pool (line)": [40, 40],
    }
    assert drawn(two_learners, "sweep-learner") == {
        "pool": [30, 40],
        "mine (size=10)": [25, 35],
        "mine (size=1)": [20, 45],
    }


def test_the_opening_says_that_the_best_setting_was_picked(two_learners):
    assert "picked from 4 swept settings on the test rows" in two_learners.answer[1]


def test_too_many_lines_are_averaged_over_the_other_options(tmp_path):
    curves = {f"agq a={a} b={b}": level(a / 10 + b / 100) for a in (1, 2) for b in range(7)}
    report = Report(study_of(tmp_path, {"x": {"pool": level(0.4), **curves}}))
    assert drawn(report, "sweep-a") == {"pool": [40, 40], "agq": [13, 23]}
    assert "the mean over the values of b" in named(report.charts, "sweep-a").caption
    assert len(drawn(report, "sweep-b")) == 3


def test_an_unfinished_sweep_shows_the_points_that_it_has(tmp_path):
    curves = {"agq a=1": level(0.1), "agq a=2": [None], "agq a=4": level(0.3)}
    report = Report(study_of(tmp_path, {"x": curves}, budget=1))
    assert drawn(report, "sweep-a") == {"agq": [10, 30]}
    assert named(report.tables, "sweep").cells[1][3].text == "+20.0"


@pytest.mark.parametrize(
    ("values", "names", "places", "remark"),
    [
        ([0.4, 0, 0.1], "0 0.1 0.4", [0, 0.25, 1], ""),
        ([1e-4, 1e-3, 1e-1], "0.0001 0.001 0.1", [0, 1 / 3, 1], "log scale"),
        ([1, 2, 3], "1 2 3", [0, 0.5, 1], ""),
        ([0, 1e-3, 1], "0 0.001 1", [0, 0.5, 1], "not to scale"),
        ([1, float("inf"), 2], "1 2 inf", [0, 0.5, 1], "not to scale"),
        (["tree", "line", "tree"], "tree line", [0, 1], ""),
        ([5, None, True], "5 null true", [0, 0.5, 1], ""),
    ],
)
def test_the_axis_fits_the_values(values, names, places, remark):
    scale = scale_of(values)
    assert (scale.names, scale.remark) == (names.split(), remark)
    assert scale.places == pytest.approx(places)


def test_the_terminal_and_the_opening_compare_like_with_like(tmp_path, capsys):
    errors = {"pool learner=tree": 0.4, "pool learner=line": 0.2}
    errors |= {"mine learner=tree": 0.35, "mine learner=line": 0.18, "other": 0.5}
    report = Report(study_of(tmp_path, {"a": {label: level(e) for label, e in errors.items()}}))
    assert "against pool (line), the difference is -2.0" in report.answer[1]
    show(report, tmp_path)
    printed = capsys.readouterr().out
    assert re.search(r"mine +line +18.0 ± 1.4 +-2.0 ", printed)
    assert "The page has 1 more row." in printed
