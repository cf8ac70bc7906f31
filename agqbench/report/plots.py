"""Figures of a metric against effort or a swept value, drawn from plain numbers."""

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from agqbench.report.markup import shorten
from agqbench.report.metrics import Metric
from agqbench.report.style import (
    GREY,
    NAME_WIDTH,
    PAGE_WIDTH,
    SMALL_TYPE,
    TYPE_SIZE,
    Canvas,
    Emphasis,
    Keywords,
    Look,
    Size,
    depth,
    fitted,
    line_height,
    stacked,
    text_width,
)
from agqbench.support.arrays import Floats

NARROWEST_PANEL = 1.35
LEADER = 0.12
"""The room between the end of a line and its name."""
_TARGET_LINE: Keywords = {"color": GREY, "linewidth": 0.6, "linestyle": (0, (1, 2.5))}


class Line(NamedTuple):
    look: Look
    x: Floats
    mean: Floats
    margin: Floats
    """Half the height of its band or bars."""
    has_points: bool = False


class Panel(NamedTuple):
    title: str
    lines: Sequence[Line]
    target: float | None = None
    remark: str = ""


class Scale(NamedTuple):
    """Where the values of an option lie on an axis from 0 to 1, and their names."""

    places: Floats
    names: Sequence[str]
    is_ordered: bool
    remark: str = ""
    """For the axis label, if the scale is not linear."""


class _Name(NamedTuple):
    text: str
    value: float
    colour: str
    size: float


class _Range(NamedTuple):
    """A vertical axis, in the units that it prints."""

    low: float
    high: float
    ticks: dict[float, str]

    @classmethod
    def of(cls, panels: Sequence[Panel], metric: Metric, ticks: int, whole: bool) -> "_Range":
        """Unless `whole`, it has room for a typical band: the widest would flatten the curves."""
        lines = [line for panel in panels for line in panel.lines]
        means = np.concatenate([line.mean for line in lines])
        margins = np.concatenate([line.margin for line in lines])
        reach = margins if whole or not margins.any() else np.median(margins[margins > 0])
        targets = [panel.target for panel in panels if panel.target is not None]
        values = np.r_[means - reach, means + reach, targets].clip(metric.least, metric.most)
        room = 0.04 * np.ptp(values) or 0.01 * (abs(values[0]) or 1)
        low, high = metric.scale * (values.min() - room), metric.scale * (values.max() + room)
        return cls(low, high, _ticks(low, high, ticks))

    @property
    def width(self) -> float:
        return text_width(self.ticks.values(), 8) + 0.08

    def apply(self, axes: Axes, with_numbers: bool = True) -> None:
        axes.set_ylim(self.low, self.high)
        axes.set_yticks(list(self.ticks), list(self.ticks.values()))
        axes.tick_params(axis="y", labelleft=with_numbers)
        axes.grid(axis="y")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_label_coords(0, 0)  # Or every tick is measured, to place an empty label.


def _ticks(low: float, high: float, most: int, integer: bool = False) -> dict[float, str]:
    every = MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=2 if integer else 3)
    values = np.asarray(every.tick_values(low, high))
    decimals = max(0, -math.floor(math.log10(values[1] - values[0]) + 1e-9))
    slack = 1e-9 * (high - low)
    return {
        value: f"{value:z,.{decimals}f}".replace("-", "\N{MINUS SIGN}")
        for value in values
        if low - slack <= value <= high + slack
    }


def curves(
    panels: Sequence[Panel],
    metric: Metric,
    across: str,
    notes: Sequence[str],
    size: Size | None = None,
    shared: bool = False,
) -> Figure:
    """One panel with a name at each line's end, or several under a legend.

    `shared` panels have one vertical scale, and their titles name their last line.
    """
    if len(panels) > 1:
        return _grid(panels, metric, across, notes, size, shared)
    (panel,), size = panels, size or Size()
    extent = _Range.of(panels, metric, round(2.6 * size.height), whole=False)
    names = [_name(line, metric, size) for line in panel.lines]
    axes = _single(panel.title, names, extent, metric, across, notes, size)
    _draw_curves(axes, panel, metric, round(1.8 * size.width))
    if panel.target is not None:
        _name_target(axes, panel.target, panel.lines, metric)
    return axes.figure.figure


def _name_target(axes: Axes, target: float, lines: Sequence[Line], metric: Metric) -> None:
    """At the end of its line, and on the side, where the curves are farthest."""
    low, high = axes.get_ylim()
    offset, last = 0.045 * (high - low), lines[0].x[-1]

    def clearance(place: tuple[str, float]) -> float:
        side, y = place
        x = last * (np.linspace(0, 0.2, 20) + (0.8 if side == "right" else 0))
        curves = [metric.scale * np.interp(x, line.x, line.mean) for line in lines]
        return np.abs(np.array(curves) - y).min() if low + offset < y < high - offset else -1

    heights = metric.scale * target + np.array([-offset, offset])
    side, y = max(product(["right", "left"], heights), key=clearance)
    x = last * (0.99 if side == "right" else 0.02)
    axes.text(x, y, "target", size=SMALL_TYPE, color=GREY, ha=side, va="center")


def sweep(
    lines: Sequence[Line],
    levels: Sequence[Line],
    scale: Scale,
    metric: Metric,
    option: str,
    notes: Sequence[str],
    size: Size | None = None,
) -> Figure:
    """A mean with its bar at each value. `levels` do not depend on the option."""
    size, every = size or Size(), [*lines, *levels]
    extent = _Range.of([Panel("", every)], metric, round(2.6 * size.height), whole=True)
    is_named = scale.is_ordered or len(lines) == 1
    names = [_name(line, metric, size) for line in (every if is_named else levels)]
    handles = [] if is_named else [Line2D([], [], **line.look.dots) for line in lines]
    gap = np.diff(scale.places).min(initial=1)
    pad = 0.05 if scale.is_ordered else gap / 2
    inches = size.width - extent.width - 0.2 - _room_for(names)
    ticks, turned = _fitted_ticks(scale, inches / (1 + 2 * pad))
    below = text_width(ticks, 8) * 0.6 if turned else depth(ticks)
    across = f"{option} ({scale.remark})" if scale.remark else option
    axes = _single("", names, extent, metric, across, notes, size, handles, below)
    for level in levels:
        axes.axhline(metric.scale * level.mean[0], **level.look.line)
    spacing = min(0.014, gap / 3 / len(lines)) if scale.is_ordered else gap / 2 / len(lines)
    for place, (look, x, mean, margin, _) in enumerate(lines):
        x = x + spacing * (place - (len(lines) - 1) / 2)  # So that no bar hides another.
        axes.vlines(x, *_band(mean, margin, metric), color=look.colour, linewidth=0.7)
        axes.plot(
            x, metric.scale * mean, **(look.dots | look.line if scale.is_ordered else look.dots)
        )
    slant: Keywords = {"rotation": 35, "ha": "right", "rotation_mode": "anchor"} if turned else {}
    axes.set_xticks(scale.places, ticks, **slant)
    axes.set_xlim(scale.places[0] - pad, scale.places[-1] + pad)
    return axes.figure.figure


def _fitted_ticks(scale: Scale, length: float) -> tuple[list[str], bool]:
    """The names of the values on an axis so long, and whether they must be turned to fit."""
    names = [shorten(name, 2 * NAME_WIDTH).replace("(", "\n(") for name in scale.names]
    widths = np.array([text_width([name], 8) for name in names])
    if ((widths[1:] + widths[:-1]) / 2 + 0.04 < length * np.diff(scale.places)).all():
        return names, False
    return [fitted(name, 0.9, 8) for name in scale.names], True


def _name(line: Line, metric: Metric, size: Size) -> _Name:
    look = line.look
    type_size = SMALL_TYPE if look.emphasis is Emphasis.FAINT else TYPE_SIZE
    text = stacked(look.name, 0.33 * size.width, type_size)
    return _Name(text, metric.scale * line.mean[-1], look.colour, type_size)


def _room_for(names: Sequence[_Name]) -> float:
    widths = [text_width([name.text], name.size) + LEADER for name in names]
    return max(widths, default=0.05) + 0.05


def _single(
    title: str,
    names: Sequence[_Name],
    extent: _Range,
    metric: Metric,
    across: str,
    notes: Sequence[str],
    size: Size,
    handles: Sequence[Line2D] = (),
    tick_depth: float = 0,
) -> Axes:
    """One empty panel, with the names to its right."""
    canvas = Canvas(size, handles, notes, grows=False)
    left, top = extent.width + 0.18, 0.2 if title else 0.06
    margins = canvas.margins(left, 0.34 + tick_depth, _room_for(names), top)
    axes = canvas.figure.subplots(gridspec_kw=margins)
    canvas.label_axes(across, metric.with_unit(metric.heading), margins)
    _entitle(axes, fitted(title, size.width - left - 0.05))
    extent.apply(axes)
    if names:
        _write_names(axes, names, extent, size.height * (margins["top"] - margins["bottom"]))
    return axes


def _write_names(axes: Axes, names: Sequence[_Name], extent: _Range, height: float) -> None:
    """Each as near its line's end as the others allow. Type shrinks if they do not all fit."""
    names = sorted(names, key=lambda name: name.value)
    per_inch = (extent.high - extent.low) / height
    heights = np.array([line_height(name.size) * (name.text.count("\n") + 1) for name in names])
    heights += 0.03 * any("\n" in name.text for name in names)
    shrink = min(1, (height + 0.2) / heights.sum())
    wanted = np.array([name.value for name in names])
    heights *= shrink * per_inch
    places = apart(wanted, heights, min(extent.low, extent.high - heights.sum()), extent.high)
    at_edge = axes.get_yaxis_transform()
    width = axes.get_position().width * axes.figure.figure.get_figwidth()
    for name, place in zip(names, places, strict=True):
        x = 1 + np.array([0.025, LEADER - 0.025]) / width
        axes.plot(
            x, [name.value, place], transform=at_edge, clip_on=False, color=name.colour, lw=0.4
        )
        font: Keywords = {"size": shrink * name.size, "linespacing": 1.0}
        axes.text(
            1 + LEADER / width,
            place,
            name.text,
            transform=at_edge,
            color=name.colour,
            va="center",
            **font,
        )


def apart(wanted: Floats, heights: Floats, low: float, high: float) -> Floats:
    """Centres at which none overlap, with the farthest as near its rising `wanted` as can be."""
    packed = heights.cumsum() - heights / 2
    pushed_up = np.maximum.accumulate(wanted - packed)
    pushed_down = np.minimum.accumulate((wanted - packed)[::-1])[::-1]
    return ((pushed_up + pushed_down) / 2).clip(low, high - heights.sum()) + packed


def _grid(
    panels: Sequence[Panel],
    metric: Metric,
    across: str,
    notes: Sequence[str],
    size: Size | None,
    shared: bool,
) -> Figure:
    width = size.width if size else PAGE_WIDTH
    rows = math.ceil(len(panels) / max(1, (width - 0.2) // NARROWEST_PANEL))
    columns = math.ceil(len(panels) / rows)
    cell_width = (width - 0.2) / columns
    cell_height = float(np.clip(0.85 * cell_width, 1.3, 2.0))
    looks = [line.look for panel in panels for line in panel.lines[: -1 if shared else None]]
    handles = [Line2D([], [], **look.line) for look in dict.fromkeys(looks)]
    if any(panel.target is not None for panel in panels):
        handles.append(Line2D([], [], label="target", **_TARGET_LINE))
    ticks = round(3.3 * cell_height)
    extents = [_Range.of(panels if shared else [each], metric, ticks, False) for each in panels]
    numbers = max(extent.width for extent in extents)
    between = 0.16 if shared else numbers + 0.12
    panel_width = (width - numbers - 0.28 - (columns - 1) * between) / columns
    titles = [stacked(panel.title, panel_width + 0.05) for panel in panels]
    above = depth(titles)
    canvas = Canvas(Size(width, rows * (cell_height + above) + 0.2), handles, notes, grows=True)
    margins = canvas.margins(left=numbers + 0.18, bottom=0.34, right=0.1, top=0.18 + above)
    gaps: Keywords = {
        "wspace": between / panel_width,
        "hspace": (0.42 + above) / (cell_height - 0.42),
    }
    grid = canvas.figure.add_gridspec(rows, columns, **gaps, **margins)
    for place, (panel, title, extent) in enumerate(zip(panels, titles, extents, strict=True)):
        axes = canvas.figure.add_subplot(grid[place])
        extent.apply(axes, with_numbers=not shared or place % columns == 0)
        _draw_curves(axes, panel, metric, max(3, round(2.4 * panel_width)))
        look = panel.lines[-1].look
        named: Keywords = {"color": look.colour} if shared else {}
        _entitle(axes, title, **named)
        if panel.remark:
            corner: Keywords = {"y": 0.98, "va": "top"} if metric.sign > 0 else {"y": 0.05}
            how: Keywords = {"ha": "right", "size": SMALL_TYPE, "color": GREY, **corner}
            axes.text(1, s=panel.remark, transform=axes.transAxes, **how)
    canvas.label_axes(across, metric.with_unit(metric.heading), margins)
    return canvas.figure


def _entitle(axes: Axes, title: str, **how: object) -> None:
    above = ScaledTranslation(0, 0.055, axes.figure.dpi_scale_trans)
    axes.text(0, 1, title, transform=axes.transAxes + above, linespacing=1.0).set(**how)


def _draw_curves(axes: Axes, panel: Panel, metric: Metric, ticks: int) -> None:
    for look, x, mean, margin, has_points in panel.lines:
        points: Keywords = (
            {"marker": "o", "markersize": 2.2, "clip_on": False} if has_points else {}
        )
        axes.plot(x, metric.scale * mean, solid_capstyle="butt", **look.line, **points)
        if margin.any():
            low, high = _band(mean, margin, metric)
            axes.fill_between(x, low, high, color=look.colour, alpha=0.14, linewidth=0)
    if panel.target is not None:
        axes.axhline(metric.scale * panel.target, zorder=1.8, **_TARGET_LINE)
    x = panel.lines[0].x
    marks = _ticks(0, x[-1], ticks, integer=float(x[1]).is_integer())
    axes.set_xticks(list(marks), list(marks.values()))
    axes.set_xlim(0, x[-1])


def _band(mean: Floats, margin: Floats, metric: Metric) -> Floats:
    return metric.scale * np.clip([mean - margin, mean + margin], metric.least, metric.most)
