"""The result against the values of swept options: one table, and a figure for each option."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from agqbench.experiment.manifest import SweepPoint
from agqbench.report import plots, tables
from agqbench.report.costs import BreakEven
from agqbench.report.figures import Figures
from agqbench.report.study import Pair, Study
from agqbench.report.style import Chart, Emphasis, Look
from agqbench.report.table import Cell, TextTable
from agqbench.report.trials import Trials, averaged
from agqbench.report.wording import BLANK, FOOTNOTES, footnotes, point_name, stems, value_text
from agqbench.support.arrays import Floats
from agqbench.support.text import counted, listed

MOST_LINES = 6
MOST_LEVELS = 3
CLOSEST_TICKS = 0.07
"""As a share of the axis. Any closer, and two values could not be named."""
Group = dict[str, list[str]]
"""The strategies behind each value on one line."""


def has_counterparts(study: Study) -> bool:
    """Whether the points are compared with several points of a swept baseline."""
    return len({study.counterpart(each) for each in study.swept}) > 1


def sides(study: Study) -> str:
    against = study.name(study.baseline)
    if has_counterparts(study):
        against = f"{study.swept[study.baseline].of} with the same values"
    return f"Each comparison is against {against}."


def table(study: Study, break_even: BreakEven, moments: Sequence[Study]) -> TextTable | None:
    points = study.swept
    if not points:
        return None
    options = options_of(points)
    unswept = [] if study.baseline in points else [study.baseline]
    compared, best = _compared(study), _best(study)
    rows = []
    for strategy in [*unswept, *points]:
        row: tables.Row = {**_naming(study, strategy, options)}
        row[tables.mean_heading(study)] = Cell(_mean(study, strategy), bold=strategy in best)
        row |= tables.after_queries(moments, strategy)
        if strategy in compared:
            pair = Pair(strategy, study.counterpart(strategy))
            row |= tables.compared(study, pair) | tables.priced(study, break_even, pair)
        rows.append(row)
    method = (
        f"{_method(study)} {tables.wins_method(study)} {tables.BREAK_EVEN_METHOD} "
        f"{tables.INTERVAL_METHOD}"
    )
    title = f"Mean {study.metric.name} by {listed(options)}"
    return TextTable.of("sweep", title, method, rows, align="l" * (1 + len(options)))


def grid(study: Study) -> TextTable | None:
    """The means with one of several options across the columns: small enough for a paper."""
    options = options_of(study.swept)
    if len(options) < 2:
        return None
    across = min(options, key=lambda option: (option != "learner", len(_values(study, option))))
    down, values = [each for each in options if each != across], _values(study, across)
    lines: dict[tuple[str, ...], dict[str, str]] = {}
    for strategy, point in study.swept.items():
        if across in point.values:
            names = tuple(_naming(study, strategy, down).values())
            lines.setdefault(names, {})[value_text(point.values[across])] = strategy
    compared, best = _compared(study), _best(study)

    def cells(strategy: str | None) -> list[str | Cell]:
        if strategy is None:
            return [BLANK, BLANK]
        tally = (
            study.tally(strategy, study.counterpart(strategy)) if strategy in compared else BLANK
        )
        return [Cell(_mean(study, strategy), bold=strategy in best), str(tally)]

    header = ["Strategy", *down]
    for value in values:
        header += [value if across == "learner" else f"{across}={value}", "w/t/l"]
    rows = [
        [*names, *(cell for value in values for cell in cells(line.get(value)))]
        for names, line in lines.items()
    ]
    test = tables.t_test(study)
    method = f"{_method(study)} w/t/l counts the data sets won, tied and lost by {test}."
    if not any(study.baseline in line.values() for line in lines.values()):
        method += f" The mean of {study.name(study.baseline)} is {_mean(study, study.baseline)}."
    title = f"{tables.mean_heading(study)} for each {across}"
    return TextTable("sweep-grid", title, method, header, rows, align="l" * (1 + len(down)))


def _naming(study: Study, strategy: str, options: Sequence[str]) -> dict[str, str]:
    """The cells that say which it is."""
    point = study.swept.get(strategy, SweepPoint(of=strategy, values={}))
    values = {o: value_text(point.values[o]) if o in point.values else BLANK for o in options}
    return {"Strategy": point.of + study.marks(strategy), **values}


def _values(study: Study, option: str) -> list[str]:
    given = (point.values[option] for point in study.swept.values() if option in point.values)
    return list(dict.fromkeys(map(value_text, given)))


def _mean(study: Study, strategy: str) -> str:
    return tables.mean_and_deviation(study.metric, study.scores(strategy))


def _compared(study: Study) -> list[str]:
    """A swept baseline is there to be compared with, unless it is all that was swept."""
    own = study.family(study.baseline)
    others = [each for each in study.swept if each not in own]
    return others or [each for each in study.swept if each != study.baseline]


def _best(study: Study) -> set[str]:
    sweeps = {study.swept[each].of: each for each in _compared(study)}
    return {study.best(study.family(each))[0] for each in sweeps.values()}


def _method(study: Study) -> str:
    return (
        f"{tables.mean_method(study, 'Over')} The best of each sweep is bold; it was picked on the "
        f"test rows, which flatters it. {sides(study)}"
    )


def charts(figures: Figures) -> Iterator[Chart]:
    points = figures.study.swept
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
    partners = [study.counterpart(each) for each in points]
    constant = sorted(rest, key=lambda each: each not in partners)[:MOST_LEVELS]
    shared = study.having(*points, *constant)
    scale = scale_of([point.values[option] for point in points.values()])
    if not shared or len(scale.names) < 2:
        return None
    others = [each for each in options_of(points) if each != option]
    groups = _groups(points, option, others)
    caption = f"Mean {study.metric.name} over {study.span}, on {counted(len(shared), 'data set')}."
    if len(groups) > MOST_LINES and others:
        groups = _groups(points, option, [])
        caption += f" Each point is the mean over the values of {listed(others)}."
    caption += figures.spread("Bars")
    if constant:
        caption += f" Level lines do not depend on {option}."
    looks = _looks(figures, groups, constant)
    places = dict(zip(scale.names, scale.places.tolist(), strict=True))
    lines = [
        _line(figures, looks[title], shared, {places[v]: group[v] for v in places if v in group})
        for title, group in groups.items()
    ]
    levels = [_line(figures, looks[each], shared, {0.0: [each]}) for each in constant]
    metric = study.metric._replace(name=f"mean {study.metric.name}")
    notes = footnotes([look.name for look in looks.values()])
    draw = partial(plots.sweep, lines, levels, scale, metric, option, notes, figures.style.size)
    return Chart(name, f"{study.metric.heading} against {option}", caption, draw)


def _groups(
    points: Mapping[str, SweepPoint], option: str, apart: Sequence[str]
) -> dict[str, Group]:
    """By the name of its line. Lines differ in their sweep, or in the options kept `apart`."""
    groups: dict[str, Group] = {}
    for label, point in points.items():
        fixed = {each: point.values[each] for each in apart if each in point.values}
        group = groups.setdefault(point_name(point.of, fixed), {})
        group.setdefault(value_text(point.values[option]), []).append(label)
    return groups


def _looks(figures: Figures, groups: Mapping[str, Group], levels: Sequence[str]) -> dict[str, Look]:
    """A line stands for several strategies, so it takes the first colour that is free.

    A swept baseline's level takes the colour of the line that it is compared with.
    """
    study = figures.study
    members = {title: [*chain(*group.values())] for title, group in groups.items()}
    partners = {study.counterpart(members[title][0]): title for title in reversed(members)}
    paired = {each: partners[each] for each in levels if each in partners and len(partners) > 1}
    looks = {each: figures.look(each) for each in levels if each not in paired}
    for title, strategies in members.items():
        emphasis = Emphasis.FEATURED if study.feature in strategies else Emphasis.LEAD
        taken = {look.colour for look in looks.values()}
        first = 0 if study.baseline in strategies else 1
        name = title + _marks(study, strategies)
        choices = [Look(name, first + offset, emphasis) for offset in range(len(taken) + 1)]
        looks[title] = next((each for each in choices if each.colour not in taken), choices[-1])
    for level, title in paired.items():
        looks[level] = Look(study.name(level), looks[title].position)
    return looks


def _line(
    figures: Figures, look: Look, shared: Sequence[Trials], at: Mapping[float, Sequence[str]]
) -> plots.Line:
    scores = [
        averaged([trials.scored[strategy] for trials in shared for strategy in strategies])
        for strategies in at.values()
    ]
    means = np.array([each.mean() for each in scores])
    return plots.Line(
        look, np.array(list(at)), means, np.concatenate([*map(figures.margin, scores)])
    )


def scale_of(values: Sequence[Any]) -> plots.Scale:
    """Numbers lie on a linear or a logarithmic axis, whichever parts them better.

    If neither does, as with 0, 0.001 and 1, they lie evenly. So do categories, in the given order.
    """
    distinct = list({value_text(value): value for value in values}.values())
    is_ordered = all(type(value) in (int, float) for value in distinct)
    even = np.linspace(0, 1, len(distinct))
    if not is_ordered or len(distinct) < 2:
        return plots.Scale(even, [*map(value_text, distinct)], is_ordered=False)
    numbers = np.array(sorted(distinct), dtype=float)
    axes = {"": numbers} if np.isfinite(numbers).all() else {}
    if axes and numbers[0] > 0:
        axes["log scale"] = np.log(numbers)
    fitting = {remark: (each - each[0]) / np.ptp(each) for remark, each in axes.items()}
    remark = max(fitting, key=lambda each: _closest(fitting[each]), default="")
    names = [*map(value_text, sorted(distinct))]
    if fitting and _closest(fitting[remark]) >= min(CLOSEST_TICKS, 0.7 * _closest(even)):
        return plots.Scale(fitting[remark], names, True, remark)
    return plots.Scale(even, names, True, "not to scale")


def _closest(places: Floats) -> float:
    return round(float(np.diff(places).min()), 9)


def options_of(points: Mapping[str, SweepPoint]) -> list[str]:
    """In the order of the sweep that has the most."""
    fullest_first = sorted(points.values(), key=lambda point: -len(point.values))
    return list(dict.fromkeys(option for point in fullest_first for option in point.values))


def _marks(study: Study, strategies: Sequence[str]) -> str:
    marks = "".join(map(study.marks, strategies))
    return "".join(mark for mark in FOOTNOTES if mark in marks)
