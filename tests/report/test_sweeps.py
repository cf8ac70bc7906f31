import re

import numpy as np
import pytest

from agqbench.report.contents import Report
from agqbench.report.summary import summary
from agqbench.report.sweeps import scale_of
from agqbench.report.terminal import show
from tests.report.stores import study_of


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
    assert "against pool learner=line, the difference is -2.0" in report.answer[1]
    show(report, tmp_path)
    printed = capsys.readouterr().out
    assert re.search(r"mine +line +18.0 ± 1.4 +-2.0 ", printed)
    assert "The page has 1 more row." in printed
