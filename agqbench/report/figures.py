"""The figures of a study: what each shows, and its caption."""

from collections.abc import Sequence
from functools import partial

from agqbench.report import plots
from agqbench.report.markup import shorten
from agqbench.report.savings import Amount, Gap
from agqbench.report.significance import cliques, confidence_margin
from agqbench.report.study import Study
from agqbench.report.style import NAME_WIDTH, Chart, Look
from agqbench.report.tables import confidence
from agqbench.report.trials import Trials
from agqbench.report.wording import footnotes, p_phrase


def look(study: Study, strategy: str) -> Look:
    return Look(study.name(strategy), list(study.infos).index(strategy))


def learning_curves(study: Study, name: str, shown: Sequence[Trials]) -> Chart:
    panels = [_panel(study, trials) for trials in shown]
    notes = footnotes([line.look.name for panel in panels for line in panel.lines])
    caption = (
        f"Mean {study.metric.name} on the test rows, with a pointwise {confidence(study)} "
        "confidence band over the repeats. The dashed grey line is the target, where there is one."
    )
    title = f"Learning curves on {shown[0].label}" if len(shown) == 1 else "Learning curves"
    draw = partial(plots.curves, panels, study.metric.heading, study.metric.is_share, notes)
    return Chart(name, title, caption, draw)


def _panel(study: Study, trials: Trials) -> plots.Panel:
    lines = []
    for strategy, curves in trials.curves.items():
        values = curves.values[:, : trials.budget + 1]
        margin = confidence_margin(values, study.alpha)
        lines.append(plots.Line(look(study, strategy), values.mean(axis=0), margin))
    target = None if isinstance(trials.target, Gap) else trials.target
    return plots.Panel(trials.label, lines, target, study.metric.most)


def reduction_chart(study: Study) -> Chart | None:
    if not study.challengers or not study.trials:
        return None
    rows: dict[str, Sequence[plots.Point] | str] = {}
    for trials in study.trials:
        started = [each for each in study.challengers if each in trials.curves]
        points = [
            plots.Point(look(study, strategy), *reduction)
            for strategy in started
            if isinstance(reduction := trials.reduction(strategy), Amount)
        ]
        reason = "none reaches the target" if started else "not run"
        rows[trials.label] = points or (trials.target if isinstance(trials.target, Gap) else reason)
    label = f"Queries saved against {shorten(study.name(study.baseline), NAME_WIDTH)}"
    notes = [
        "Hollow: the value lies beyond the marker. No marker: neither reaches the target.",
        *footnotes([*map(study.name, study.strategies)]),
    ]
    caption = (
        f"The share of the queries of {study.name(study.baseline)} that each strategy saves in "
        "reaching the target. Where only one of the two reaches it, the budget gives a bound."
    )
    draw = partial(plots.reductions, rows, label, notes)
    return Chart("reduction", "Reduction in queries on each data set", caption, draw)


def critical_difference_chart(study: Study) -> Chart | None:
    ranking = study.ranking
    if ranking is None:
        return None
    ranks = [(look(study, strategy), rank) for strategy, rank in ranking.ranks.items()]
    ranks.sort(key=lambda pair: pair[1])
    differ = ranking.p_value < study.alpha
    # Nemenyi's test may separate two strategies only once Friedman's has found a difference.
    bars = cliques(
        [rank for _, rank in ranks], ranking.critical_difference if differ else len(ranks)
    )
    caption = (
        f"Mean ranks by mean {study.metric.name} on {ranking.datasets} data sets; 1 is best. "
        f"Friedman's test finds {'a' if differ else 'no'} difference "
        f"({p_phrase(ranking.p_value)}). A bar joins strategies that cannot be told apart at "
        f"{confidence(study)} (Nemenyi)."
    )
    notes = footnotes([each.name for each, _ in ranks])
    draw = partial(plots.critical_difference, ranks, ranking.critical_difference, bars, notes)
    return Chart("critical-difference", "Ranks across data sets", caption, draw)
