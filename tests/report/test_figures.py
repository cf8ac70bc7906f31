"""What the figures show, and that their names can be read."""

from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from agqbench.report.figures import Figures
from agqbench.report.plots import apart
from agqbench.report.style import Chart, Size, Style
from agqbench.support.errors import AgqbenchError
from tests.report.stores import falling, study_of

MANY = {f"number {n}": falling(0.1 + n / 20, 3, seed=n) for n in range(8)}


def curves_of(axes):
    return {each.get_label(): each for each in axes.lines if not each.get_label().startswith("_")}


@pytest.mark.parametrize("bands", ["ci", "sd"])
def test_the_mean_over_data_sets_and_its_band(tmp_path, bands):
    first, second = falling(0.1, seed=1), falling(0.3, seed=2)
    study = study_of(tmp_path, {"a": {"pool": first}, "b": {"pool": second}})
    (axes,) = Figures(study, Style(bands)).mean("mean").draw().axes
    by_repeat = 100 * np.mean([first, second], axis=0)
    assert curves_of(axes)["pool"].get_ydata() == pytest.approx(by_repeat.mean(axis=0))
    last = by_repeat[:, -1]
    expected = {
        "ci": stats.ttest_1samp(last, 0).confidence_interval(),
        "sd": (last.mean() - last.std(ddof=1), last.mean() + last.std(ddof=1)),
    }
    x, y = axes.collections[0].get_paths()[0].vertices.T
    assert (y[x == 25].min(), y[x == 25].max()) == pytest.approx(tuple(expected[bands]))


@pytest.mark.parametrize(("bands", "count"), [(None, 1), ("ci", 3), ("none", 0)])
def test_of_many_strategies_few_are_drawn_and_the_featured_one_stands_out(tmp_path, bands, count):
    study = study_of(tmp_path, {"a": MANY}, {"feature": "number 3"})
    (axes,) = Figures(study, Style(bands)).mean("mean").draw().axes
    curves = curves_of(axes)
    assert set(curves) == {"number 0", "number 3", study.best(MANY)[0]}
    assert max(curves, key=lambda name: curves[name].get_linewidth()) == "number 3"
    assert {text.get_text() for text in axes.texts} >= set(curves)
    assert len(axes.collections) == count


def test_the_one_band_is_the_interval_of_the_paired_difference(tmp_path):
    pool, agq = np.array(falling(0.1, seed=1)), np.array(falling(0.3, seed=2))
    unfinished = [None, *agq[1:].tolist()]
    study = study_of(tmp_path, {"a": {"pool": pool.tolist(), "agq": unfinished}})
    chart = Figures(study).mean("mean")
    (band,) = chart.draw().axes[0].collections
    x, y = band.get_paths()[0].vertices.T
    ours, theirs = 100 * agq[1:, -1], 100 * pool[1:, -1]
    expected = theirs.mean() + np.array(stats.ttest_rel(ours, theirs).confidence_interval())
    assert [y[x == 25].min(), y[x == 25].max()] == pytest.approx(expected)
    assert "around agq" in chart.caption


def test_many_strategies_each_get_a_panel_beside_the_baseline(tmp_path):
    panels = Figures(study_of(tmp_path, {"a": MANY})).panels().draw().axes
    assert [[*curves_of(axes)] for axes in panels] == [["number 0", s] for s in [*MANY][1:]]
    assert len({axes.get_ylim() for axes in panels}) == 1


def test_a_batch_is_drawn_through_its_ends(tmp_path):
    study = study_of(tmp_path, {"a": {"pool": [[0.4, 0.4, 0.4, 0.3, 0.3, 0.2]]}})
    study.infos["pool"].batch = 3
    chart = Figures(study).mean("mean")
    points = curves_of(chart.draw().axes[0])["pool"].get_xydata()
    assert points == pytest.approx(np.array([[0, 40], [3, 30], [5, 20]]))
    assert "batches of 3" in chart.caption


@pytest.mark.parametrize("size", [None, Size(2.2, 1.6)])
def test_no_text_overlaps_or_leaves_the_figure_when_curves_coincide(tmp_path, size):
    names = ["pool", "a strategy with a rather long name", "leaky", *"vwxyz"]
    study = study_of(tmp_path, {"a": dict.fromkeys(names, falling(0.2, 2))})
    chart, figures = Figures(study, Style(size=size)).dataset("a", study.trials[0]), []

    def kept():
        figures.append(chart.draw())
        return figures[0]

    Chart("a", "", "", kept).write(tmp_path, [".png"])
    (figure,) = figures
    assert tuple(figure.get_size_inches()) == (size or Size())
    figure.canvas.draw()
    texts = [*figure.texts, *figure.axes[0].texts]
    assert {" ".join(text.get_text().split()) for text in texts} >= {names[1], "leaky†", "z"}
    boxes = [text.get_window_extent().padded(-1) for text in texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))
    assert [box for box in boxes if figure.bbox.count_contains(box.corners()) < 4] == []


@given(st.lists(st.tuples(st.floats(0, 10), st.floats(0.1, 1)), min_size=1, max_size=10))
def test_names_are_moved_apart_within_the_axis(names):
    wanted, heights = np.array(sorted(names)).T
    places = apart(wanted, heights, 0, 10)
    edges = np.r_[0, np.c_[places - heights / 2, places + heights / 2].ravel(), 10]
    assert (np.diff(edges) > -1e-9).all()


def test_names_with_room_stay_at_their_lines():
    assert apart(np.array([2.0, 5, 5]), np.ones(3), 0, 10).tolist() == [2, 4.5, 5.5]


@pytest.mark.parametrize("given", ["4x2", "4 X 2in", "10.16x5.08cm", "101.6mmx50.8mm", (4, 2.0)])
def test_sizes(given):
    assert Size.of(given) == pytest.approx((4, 2))


@pytest.mark.parametrize("given", ["4", "800x600", "0x0", "4x2ft", "-4x2", (4, float("nan"))])
def test_bad_sizes(given):
    with pytest.raises(AgqbenchError, match="size takes a width and a height"):
        Size.of(given)
