"""Figures with a point for each strategy: queries saved, and mean ranks."""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from agqbench.report.style import (
    COLUMN_WIDTH,
    GREY,
    PAGE_WIDTH,
    SMALL_TYPE,
    Canvas,
    Emphasis,
    Keywords,
    Look,
    Size,
    depth,
    fitted,
    stacked,
    text_width,
)

LOWEST_REDUCTION = -1.0
SHORTEST_RANK_AXIS = 1.2


class Point(NamedTuple):
    look: Look
    value: float
    bound: str


def reductions(
    rows: Mapping[str, Sequence[Point] | str],
    baseline: str,
    notes: Sequence[str],
    size: Size | None,
) -> Figure:
    """A row for each data set, with a point for each strategy or the reason for having none."""
    width = size.width if size else COLUMN_WIDTH
    looks = [p.look for points in rows.values() if not isinstance(points, str) for p in points]
    looks = sorted(set(looks), key=lambda look: look.position)
    names = [fitted(name, width / 3, 8) for name in rows]
    height = 0.4 + len(rows) * max(0.17, 0.07 * len(looks))
    handles = [Line2D([], [], **look.dots) for look in looks]
    canvas = Canvas(Size(width, max(height, 1.0)), handles, notes, grows=True)
    margins = canvas.margins(text_width(names, 8) + 0.1, 0.34, 0.08, 0.04)
    axes = canvas.figure.subplots(gridspec_kw=margins)
    label = f"Queries saved against {baseline} (%)"
    canvas.label_axes(
        label if text_width([label]) < 0.7 * width else "Queries saved (%)", "", margins
    )
    for row, points in enumerate(rows.values()):
        if row % 2 == 0:
            axes.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", linewidth=0, zorder=0)
        if isinstance(points, str):
            axes.text(0.04, row, points, va="center", color=GREY, size=SMALL_TYPE)
            continue
        for look, value, bound in points:
            place = row + 0.8 * ((looks.index(look) + 0.5) / len(looks) - 0.5)
            if value < LOWEST_REDUCTION:
                value, bound = LOWEST_REDUCTION, "<"
            hollow: Keywords = {"markerfacecolor": "white", "markeredgewidth": 0.7} if bound else {}
            if bound:
                tip, head = (value + 0.08, 9) if bound == ">" else (value - 0.08, 8)
                arrow: Keywords = {"marker": head, "markersize": 2.4, "markevery": [1]}
                axes.plot([value, tip], [place] * 2, color=look.colour, linewidth=0.6, **arrow)
            axes.plot(value, place, **look.dots, **hollow)
    axes.axvline(0, color=GREY, linewidth=0.6, zorder=1)
    axes.set(xlim=(LOWEST_REDUCTION - 0.16, 1.16), ylim=(len(rows) - 0.5, -0.5))
    shares = np.linspace(LOWEST_REDUCTION, 1, 5)
    axes.set_xticks(shares, [f"{100 * s:z.0f}".replace("-", "\N{MINUS SIGN}") for s in shares])
    axes.set_yticks(range(len(rows)), names)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    return canvas.figure


def critical_difference(
    ranks: Sequence[tuple[Look, float]],
    difference: float,
    cliques: Sequence[tuple[int, int]],
    notes: Sequence[str],
    size: Size | None,
) -> Figure:
    """Strategies on an axis of mean rank, best first. A bar joins each clique."""
    needed = 2 * text_width([look.name for look, _ in ranks]) + 0.3 + SHORTEST_RANK_AXIS
    width = size.width if size else COLUMN_WIDTH if needed <= COLUMN_WIDTH else PAGE_WIDTH
    names = [stacked(look.name, max(width - SHORTEST_RANK_AXIS - 0.3, 1) / 2) for look, _ in ranks]
    on_left = math.ceil(len(ranks) / 2)
    left, right = (text_width(side) + 0.12 for side in (names[:on_left], names[on_left:]))
    pitch = 0.16 + depth(names)
    first_name = 0.08 + 0.06 * len(cliques) + pitch / 2
    lowest = first_name + pitch * (on_left - 0.5)  # The vertical unit is an inch.
    canvas = Canvas(Size(width, lowest + 0.52), [], notes, grows=True)
    axes = canvas.figure.subplots(gridspec_kw=canvas.margins(left, 0.02, right, 0.5))
    last = max(len(ranks), math.ceil(1 + difference))
    axes.set(xlim=(1, last), ylim=(lowest, 0), yticks=[])
    axes.xaxis.set_major_locator(MaxNLocator(round(7 * (width - left - right)), integer=True))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    ruler: Keywords = {"color": "black", "linewidth": 0.8, "marker": "|", "markeredgewidth": 0.8}
    axes.plot([1, 1 + difference], [-0.27] * 2, clip_on=False, **ruler)
    axes.text(1, -0.35, f"Critical difference: {difference:.2f}", size=8)
    overhang = 0.05 * (last - 1) / max(width - left - right, 0.5)
    for place, ((look, rank), name) in enumerate(zip(ranks, names, strict=True)):
        is_left = place < on_left
        height = first_name + pitch * (place if is_left else len(ranks) - 1 - place)
        edge = 1 - overhang if is_left else last + overhang
        line: Keywords = {
            "color": look.colour,
            "lw": 1.8 if look.emphasis is Emphasis.FEATURED else 0.7,
        }
        axes.plot([rank, rank, edge], [0, height, height], clip_on=False, **line)
        font: Keywords = {"color": look.colour, "va": "center"}
        x, side = (edge - overhang / 2, "right") if is_left else (edge + overhang / 2, "left")
        axes.text(x, height, name, ha=side, linespacing=1.0, **font)
    for place, (first, final) in enumerate(cliques):
        ends = [ranks[first][1], ranks[final][1]]
        bar: Keywords = {"linewidth": 1.8, "solid_capstyle": "round", "marker": ".", "zorder": 3}
        axes.plot(ends, [0.08 + 0.06 * place] * 2, color="black", clip_on=False, **bar)
    return canvas.figure
