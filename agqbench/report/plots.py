"""The three kinds of figure, drawn from plain numbers."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter, MaxNLocator

from agqbench.report.markup import shorten
from agqbench.report.style import GREY, NAME_WIDTH, Canvas, Keywords, Look, text_width
from agqbench.support.arrays import Floats

MARKERS_PER_LINE = 5
PANEL_INCHES = {1: (4.7, 3.1), 2: (3.7, 2.7), 3: (2.6, 2.05)}
"""Width and height, by the columns of the grid."""
LOWEST_REDUCTION = -1.0
_TARGET_LINE: Keywords = {
    "color": GREY,
    "linewidth": 0.8,
    "linestyle": (0, (6, 3)),
    "label": "target",
}


class Line(NamedTuple):
    look: Look
    mean: Floats
    margin: Floats


class Panel(NamedTuple):
    title: str
    lines: Sequence[Line]
    target: float | None
    most: float = np.inf
    """The largest value that the metric can take."""


class Point(NamedTuple):
    look: Look
    value: float
    bound: str


def curves(panels: Sequence[Panel], metric: str, is_share: bool, notes: Sequence[str]) -> Figure:
    """Learning curves: one large panel, or a grid of small ones."""
    looks = dict.fromkeys(line.look for panel in panels for line in panel.lines)
    handles = [Line2D([], [], **look.line) for look in looks]
    if any(panel.target is not None for panel in panels):
        handles.append(Line2D([], [], **_TARGET_LINE))
    columns = min(len(panels), 2) if len(panels) <= 4 else max(3, math.isqrt(len(panels)))
    rows = math.ceil(len(panels) / columns)
    width, height = PANEL_INCHES[min(columns, 3)]
    size = 0.3 + width * columns, 0.3 + height * rows
    canvas = Canvas(*size, handles, notes)
    margins = canvas.margins(left=0.62, bottom=0.45, right=0.12, top=0.3)
    grid = canvas.figure.add_gridspec(
        rows, columns, wspace=0.5 / width, hspace=0.75 / height, **margins
    )
    for place, panel in enumerate(panels):
        axes = canvas.figure.add_subplot(grid[place])
        _draw_panel(axes, panel, 100 if is_share else 1, is_small=columns > 2)
        if place % columns == 0:
            axes.set_ylabel(f"{metric} (%)" if is_share else metric)
        if place >= len(panels) - columns:
            axes.set_xlabel("Queries")
    return canvas.figure


def _draw_panel(axes: Axes, panel: Panel, scale: float, is_small: bool) -> None:
    thin: Keywords = {"linewidth": 0.9, "markersize": 3.4} if is_small else {}
    for place, (look, mean, margin) in enumerate(panel.lines):
        queries = np.arange(len(mean))
        # Markers are staggered, so that equal curves do not hide each other's.
        step = max(1, len(mean) // MARKERS_PER_LINE)
        first = (2 * place + 1) * step // (2 * len(panel.lines))
        axes.plot(queries, scale * mean, markevery=(first, step), **look.line, **thin)
        low, high = scale * np.clip([mean - margin, mean + margin], 0, panel.most)
        opacity = min(0.16, 0.65 / len(panel.lines))
        axes.fill_between(queries, low, high, color=look.colour, alpha=opacity, linewidth=0)
    if panel.target is not None:
        axes.axhline(scale * panel.target, zorder=1.8, **_TARGET_LINE)
    axes.set_xmargin(0.015)
    axes.set_ylim(*scale * _extent(panel))
    axes.set_title(shorten(panel.title, 28 if is_small else 56))
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5 if is_small else 7, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(useOffset=False)
    axes.grid(axis="y")
    axes.set_axisbelow(True)


def _extent(panel: Panel) -> Floats:
    """The means, the target and a typical band. The widest bands would flatten the curves."""
    values = np.concatenate([line.mean for line in panel.lines])
    if panel.target is not None:
        values = np.append(values, panel.target)
    band = np.median(np.concatenate([line.margin for line in panel.lines]))
    room = 0.04 * np.ptp(values) or 0.01
    return np.array(
        [max(values.min() - band, 0) - room, min(values.max() + band, panel.most) + room]
    )


def reductions(
    rows: Mapping[str, Sequence[Point] | str], label: str, notes: Sequence[str]
) -> Figure:
    """A row for each data set, with a point for each strategy or the reason for having none."""
    looks = [p.look for points in rows.values() if not isinstance(points, str) for p in points]
    looks = sorted(set(looks), key=lambda look: look.position)
    handles = [Line2D([], [], linewidth=0, **look.line) for look in looks]
    names = [shorten(name, NAME_WIDTH) for name in rows]
    left = text_width(names) + 0.2
    canvas = Canvas(left + 4.4, 0.7 + len(rows) * max(0.24, 0.075 * len(looks)), handles, notes)
    axes = canvas.figure.subplots(gridspec_kw=canvas.margins(left, 0.45, 0.15, 0.2))
    for row, points in enumerate(rows.values()):
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
        if isinstance(points, str):
            axes.text(0.03, row, points, va="center", color=GREY, size=9)
            continue
        for look, value, bound in points:
            height = row + 0.8 * ((looks.index(look) + 0.5) / len(looks) - 0.5)
            if value < LOWEST_REDUCTION:
                value, bound = LOWEST_REDUCTION, "<"
            hollow: Keywords = {"markerfacecolor": "white", "markeredgewidth": 0.9} if bound else {}
            if bound:
                tip = value + (0.075 if bound == ">" else -0.075)
                arrow: Keywords = {
                    "marker": 9 if bound == ">" else 8,
                    "markersize": 3,
                    "markevery": [1],
                }
                axes.plot([value, tip], [height] * 2, color=look.colour, linewidth=0.7, **arrow)
            axes.plot(value, height, **look.line, **hollow)
    axes.axvline(0, color=GREY, linewidth=0.8, zorder=1)
    axes.set(xlim=(LOWEST_REDUCTION - 0.13, 1.13), ylim=(len(rows) - 0.5, -0.5), xlabel=label)
    axes.set_xticks(np.linspace(LOWEST_REDUCTION, 1, 5))
    axes.xaxis.set_major_formatter(
        FuncFormatter(lambda share, _: f"{share:z.0%}".replace("-", "\N{MINUS SIGN}"))
    )
    axes.set_yticks(range(len(rows)), names)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return canvas.figure


def critical_difference(
    ranks: Sequence[tuple[Look, float]],
    difference: float,
    cliques: Sequence[tuple[int, int]],
    notes: Sequence[str],
) -> Figure:
    """Strategies on an axis of mean rank, best first. A bar joins each clique."""
    names = [f"{shorten(look.name, NAME_WIDTH)} ({rank:.2f})" for look, rank in ranks]
    on_left = math.ceil(len(ranks) / 2)
    side, first_name = text_width(names) + 0.3, 0.18 + 0.09 * len(cliques)
    depth = first_name + 0.19 * on_left  # The vertical unit is an inch.
    canvas = Canvas(2 * side + 3.8, depth + 0.72, [], notes)
    axes = canvas.figure.subplots(gridspec_kw=canvas.margins(side, 0.02, side, 0.7))
    last = max(len(ranks), math.ceil(1 + difference))
    axes.set(xlim=(1, last), ylim=(depth, 0), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(15, integer=True))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    ruler: Keywords = {"color": "black", "linewidth": 0.9, "marker": "|", "markeredgewidth": 0.9}
    axes.plot([1, 1 + difference], [-0.38] * 2, clip_on=False, **ruler)
    axes.text(1, -0.48, f"Critical difference in mean rank: {difference:.2f}")
    for place, ((look, rank), name) in enumerate(zip(ranks, names, strict=True)):
        is_left = place < on_left
        height = first_name + 0.19 * (place if is_left else len(ranks) - 1 - place)
        edge = 1 - 0.025 * (last - 1) if is_left else last + 0.025 * (last - 1)
        line: Keywords = look.line | {"linestyle": "solid", "linewidth": 0.9, "markevery": [2]}
        axes.plot([rank, rank, edge], [0, height, height], clip_on=False, **line)
        axes.text(edge, height, f"  {name}  ", ha="right" if is_left else "left", va="center")
    for place, (first, final) in enumerate(cliques):
        ends = [ranks[first][1], ranks[final][1]]
        axes.plot(ends, [0.1 + 0.09 * place] * 2, "k.-", linewidth=2.4, clip_on=False)
    return canvas.figure
