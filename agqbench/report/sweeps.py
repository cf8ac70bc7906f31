"""The result against the values of swept options: one table, and a figure for each option."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from agqbench.experiment.manifest import SweepPoint
from agqbench.report import plots, tables
from agqbench.report.costs import BreakEven
from agqbench.report.figures import Figures
from agqbench.report.study import Pair, Study
from agqbench.report.style import Chart, Look, Role
from agqbench.report.table import Cell, TextTable
from agqbench.report.trials import Curves, Trials, averaged
from agqbench.report.wording import BLANK, FOOTNOTES, footnotes, stems
from agqbench.support.arrays import Floats
from agqbench.support.text import counted, listed

MOST_LINES = 6
MOST_LEVELS = 3
CLOSEST_TICKS = 0.07
"""As a share of the axis. Any closer, and two values could not be named."""


def swept(study: Study) -> dict[str, SweepPoint]:
    """The strategies that a sweep made, and that have results."""
    return {
        label: info.sweep
        for label, info in study.infos.items()
        if info.sweep and label in study.strategies and study.having(label)
    }


def counterpart(study: Study, strategy: str) -> str:
    """The baseline, at the strategy's own values of the options that both sweep."""
    points = swept(study)
    if strategy not in points or study.baseline not in points:
        return study.baseline
    base, own = points[study.baseline], points[strategy]
    if own.of == base.of:
        return study.baseline
    wanted = {option: own.values.get(option, value) for option, value in base.values.items()}
    matching = (s for s, point in points.items() if (point.of, point.values) == (base.of, wanted))
    return next(matching, study.baseline)


def table(study: Study, break_even: BreakEven) -> TextTable | None:
    points = swept(study)
    if not points:
        return None
    options = options_of(points)
    unswept = [] if study.baseline in points else [study.baseline]
    best = {
        of: study.best(each for each in points if points[each].of == of)[0]
        for of in {point.of for point in points.values()}
    }
    rows = []
    for strategy in [*unswept, *points]:
        point = points.get(strategy, SweepPoint(of=strategy, values={}))
        row: dict[str, str | Cell] = {"Strategy": point.of + _marks(study, [strategy])}
        for option in options:
            value = _text(point.values[option]) if option in point.values else BLANK
            row[option] = value
        mean = tables.mean_and_deviation(study.metric, study.scores(strategy))
        row[tables.mean_heading(study)] = Cell(mean, bold=strategy in best.values())
        other = counterpart(study, strategy)
        is_baseline = strategy == other or (other in points and points[other].of == point.of)
        if strategy != other and not (is_baseline and len(best) > 1):
            row |= tables.compared(study, Pair(strategy, other))
            row["Break-even"] = tables.times(break_even(strategy, other))
        rows.append(row)
    against = study.name(study.baseline)
    if len({counterpart(study, each) for each in points}) > 1:
        against = f"{points[study.baseline].of} with the same values"
    method = (
        f"{tables.mean_method(study)} The best of each sweep is bold; it was picked on the test "
        f"rows, which flatters it. Comparisons are against {against}. {tables.test_method(study)} "
        f"{tables.BREAK_EVEN_METHOD}"
    )
    title = f"Mean {study.metric.name} by {listed(options)}"
    return TextTable.of("sweep", title, method, rows, align="l" * (1 + len(options)))


def charts(figures: Figures) -> Iterator[Chart]:
    points = swept(figures.study)
    options = options_of(points)
    for option, stem in stems(options).items():
        varied = {label: point for label, point in points.items() if option in point.values}
        if chart := _chart(figures, f"sweep-{stem}", option, varied):
            yield chart


def _chart(
    figures: Figures, name: str, option: str, points: Mapping[str, SweepPoint]
) -> Chart | None:
    study = figures.study
    rest = [each for each in study.best(study.strategies) if each not in points]
    partners = [counterpart(study, each) for each in points]
    constant = list(dict.fromkeys(each for each in [*partners, *rest] if each in rest))
    constant = constant[:MOST_LEVELS]
    shared = study.having(*points, *constant)
    scale = scale_of([point.values[option] for point in points.values()])
    if not shared or len(scale.names) < 2:
        return None
    others = [each for each in options_of(points) if each != option]
    groups = _lines(points, option, others)
    is_averaged = len(groups) > MOST_LINES and bool(others)
    if is_averaged:
        groups = _lines(points, option, [])
    levels = [_line(figures, figures.look(each), shared, {0.0: [each]}) for each in constant]
    places = dict(zip(scale.names, scale.places.tolist(), strict=True))
    lines: list[plots.Line] = []
    for title, by_value in groups.items():
        members = [each for strategies in by_value.values() for each in strategies]
        role = Role.FEATURED if study.feature in members else Role.LEAD
        # A line stands for several strategies, so it takes the first colour that is still free.
        taken = {line.look.colour for line in [*levels, *lines]}
        start = 0 if study.baseline in members else 1
        looks = [
            Look(title + _marks(study, members), start + n, role) for n in range(len(taken) + 1)
        ]
        look = next((each for each in looks if each.colour not in taken), looks[-1])
        at = {places[value]: by_value[value] for value in scale.names if value in by_value}
        lines.append(_line(figures, look, shared, at))
    caption = f"Mean {study.metric.name} over {study.span}, on {counted(len(shared), 'data set')}."
    if is_averaged:
        caption += f" Each point is the mean over the values of {listed(others)}."
    caption += figures.spread("Bars")
    if levels:
        caption += f" Level lines do not depend on {option}."
    notes = footnotes([line.look.name for line in [*lines, *levels]])
    draw = partial(
        plots.sweep, lines, levels, scale, study.metric, option, notes, figures.style.size
    )
    return Chart(name, f"{study.metric.heading} against {option}", caption, draw)


def _lines(
    points: Mapping[str, SweepPoint], option: str, apart: Sequence[str]
) -> dict[str, dict[str, list[str]]]:
    """The strategies behind each value of each line. Lines differ in the options kept `apart`."""
    lines: dict[str, dict[str, list[str]]] = {}
    for label, point in points.items():
        fixed = [f"{each}={_text(point.values[each])}" for each in apart if each in point.values]
        by_value = lines.setdefault(" ".join([point.of, *fixed]), {})
        by_value.setdefault(_text(point.values[option]), []).append(label)
    return lines


def _line(
    figures: Figures, look: Look, shared: Sequence[Trials], at: Mapping[float, Sequence[str]]
) -> plots.Line:
    scores = [
        averaged([
            Curves(trials.curves[strategy].repeats, trials.scores(strategy)[:, np.newaxis])
            for trials in shared
            for strategy in strategies
        ])
        for strategies in at.values()
    ]  # fmt: skip
    means = np.array([each.mean() for each in scores])
    return plots.Line(
        look, np.array(list(at)), means, np.concatenate([*map(figures.margin, scores)])
    )


def scale_of(values: Sequence[Any]) -> plots.Scale:
    """Numbers lie on a linear or a logarithmic axis, whichever parts them better.

    If neither does, as with 0, 0.001 and 1, they lie evenly. So do categories, in the given order.
    """
    distinct = list({_text(value): value for value in values}.values())
    is_ordered = all(type(value) in (int, float) for value in distinct)
    places = np.linspace(0, 1, len(distinct))
    if is_ordered and len(distinct) > 1:
        distinct.sort()
        numbers = np.array(distinct, dtype=float)
        if np.isfinite(numbers).all():
            axes = [numbers, np.log(numbers)] if numbers[0] > 0 else [numbers]
            best = max(((each - each[0]) / np.ptp(each) for each in axes), key=_closest)
            places = best if _closest(best) >= CLOSEST_TICKS else places
    return plots.Scale(places, [*map(_text, distinct)], is_ordered)


def _closest(places: Floats) -> float:
    return float(np.diff(places).min())


def options_of(points: Mapping[str, SweepPoint]) -> list[str]:
    return list(dict.fromkeys(option for point in points.values() for option in point.values))


def _marks(study: Study, strategies: Sequence[str]) -> str:
    marks = "".join(study.name(each).removeprefix(each) for each in strategies)
    return "".join(mark for mark in FOOTNOTES if mark in marks)


def _text(value: object) -> str:
    """As a config spells it."""
    if value is None or isinstance(value, bool):
        return "null" if value is None else str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)
