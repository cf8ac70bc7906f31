"""The figures of a study: which strategies each shows, and its caption."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property, partial

import numpy as np

from agqbench.report import dot_plots, plots
from agqbench.report.costs import Effort
from agqbench.report.savings import Amount, Gap
from agqbench.report.significance import cliques, confidence_margin, deviation
from agqbench.report.study import Study
from agqbench.report.style import Chart, Emphasis, Look, Style
from agqbench.report.tables import confidence, optional
from agqbench.report.trials import Curves, Trials, averaged
from agqbench.report.wording import footnotes, p_phrase
from agqbench.support.arrays import Floats
from agqbench.support.text import listed

ALL_FIT = 5
"""So many curves can share a panel. Of more, `FEW` are chosen."""
FEW = 4
FILLED_TO = 3
NAME_LINE, MOST_NAME_LINES = 21, 13
"""The characters in a line of a name, and the lines beside a panel."""
MOST_PANELS = 25


class Figures:
    def __init__(self, study: Study, style: Style | None = None, effort: Effort | None = None):
        """With `effort`, they are drawn against it."""
        self.study = effort.study if effort else study
        self.style = style or Style()
        self._effort = effort

    @cached_property
    def few(self) -> list[str]:
        """The baseline, the lead, the best and the best with single labels, then the first.

        Of a sweep, only the best point comes in by being early.
        """
        study = self.study
        started = [each for each in study.strategies if study.having(each)]
        if len(started) <= ALL_FIT:
            return started
        labelling = study.best(filter(study.asks_rows, started))
        wanted = [study.baseline, study.lead, study.counterpart(study.lead)]
        wanted += [*study.best(started)[:1], *labelling[:1]]
        chosen = _first([each for each in wanted if each in started], FEW)
        early = [study.best(study.family(each))[0] for each in started]
        chosen += _first([*chosen, *early], FILLED_TO)
        return [each for each in started if each in chosen]

    def look(self, strategy: str) -> Look:
        study = self.study
        emphases = {
            study.lead: Emphasis.LEAD,
            study.baseline: Emphasis.BASELINE,
            study.feature: Emphasis.FEATURED,
        }
        return Look(
            study.name(strategy),
            list(study.infos).index(strategy),
            emphases.get(strategy, Emphasis.OTHER),
        )

    def margin(self, values: Floats) -> Floats:
        """Half the height of the band around each column's mean."""
        if self.style.bands == "none":
            return np.zeros(values.shape[1])
        if self.style.bands == "sd":
            return deviation(values)
        return confidence_margin(values, self.study.alpha)

    def spread(self, shape: str) -> str:
        """A sentence on what the bands or bars are, with a space before it."""
        if self.style.bands == "none":
            return ""
        if self.style.bands == "sd":
            return f" {shape} are one standard deviation over splits."
        return f" {shape} are pointwise {confidence(self.study)} confidence intervals over splits."

    def mean(self, name: str) -> Chart | None:
        """The answer in one figure: few curves, averaged over the data sets."""
        study, shared = self.study, self.study.having(*self.few)
        if not shared or not self.few:
            return None
        panel = plots.Panel("", self._lines(self.few, shared))
        caption = self._caption(shared, self.few, self._bands) + self._on_choice(self.few)
        title = f"{study.metric.heading} against {'effort' if self._effort else 'queries'}"
        return self._curves(name, title, caption, [panel])

    def panels(self) -> Chart | None:
        """For strategies too many for one panel: each beside the baseline."""
        study, baseline = self.study, self.study.baseline
        counterparts = {*map(study.counterpart, study.rivals)}
        rivals = [each for each in study.rivals if each not in counterparts]
        chosen = _first([study.lead, *study.best(rivals)], MOST_PANELS)
        shown = [each for each in rivals if each in chosen]
        shared = study.having(*map(study.counterpart, shown), *shown)
        if len(study.rivals) < ALL_FIT or not shared:
            return None
        panels, others = [], {each: study.counterpart(each) for each in shown}
        bases = {each: self._line(each, shared) for each in others.values()}
        for strategy, other in others.items():
            gap = optional(study.metric.difference, study.difference(strategy, other))
            remark = f"{gap} ({study.tally(strategy, other)})".replace("-", "\N{MINUS SIGN}")
            line = self._line(strategy, shared, against=other)
            emphasis = Emphasis.FEATURED if strategy == study.feature else Emphasis.LEAD
            lines = [bases[other], line._replace(look=line.look._replace(emphasis=emphasis))]
            panels.append(plots.Panel(study.name(strategy), lines, remark=remark))
        beside = study.name(baseline)
        if len(bases) > 1:
            beside = f"{study.points[baseline].of} with the same values"
        bands = self._on_bands("each strategy", "the other curve")
        caption = (
            f"{self._caption(shared, [baseline, *shown], bands)} In the corner are the mean "
            f"difference from {beside} and the data sets won/tied/lost."
        )
        if len(shown) < len(rivals):
            caption += f" Shown are the best {len(shown)} of {len(rivals)} strategies."
        return self._curves(
            "panels", f"Each strategy beside {beside}", caption, panels, shared=True
        )

    def grid(self, name: str = "grid") -> Chart | None:
        return self._by_dataset(name, "Learning curves", self.study.trials, self.few)

    def dataset(self, name: str, trials: Trials) -> Chart | None:
        """Beyond the few, as many of the best as can be named are thin lines."""
        ranked = list(dict.fromkeys([*self.few, *self.study.best(trials.curves)]))
        lines = np.cumsum([math.ceil(len(self.look(each).name) / NAME_LINE) for each in ranked])
        shown = ranked[: max(len(self.few), int(np.sum(lines <= MOST_NAME_LINES)))]
        return self._by_dataset(name, f"Learning curves on {trials.label}", [trials], shown)

    def _by_dataset(
        self, name: str, title: str, datasets: Sequence[Trials], strategies: Sequence[str]
    ) -> Chart | None:
        panels = [
            plots.Panel(each.label, lines, None if isinstance(each.target, Gap) else each.target)
            for each in datasets
            if (lines := self._lines([s for s in strategies if s in each.curves], [each]))
        ]
        caption = f"Mean {self.study.metric.name} on the test rows.{self._bands}"
        if any(panel.target is not None for panel in panels):
            caption += " The dotted grey line is the target."
        caption += self._on_batches(strategies) + self._on_choice(strategies)
        return self._curves(name, title, caption, panels) if panels else None

    @property
    def _is_paired(self) -> bool:
        """Unless the user chose the bands, there is one, for the answer's own comparison.

        Two curves' own bands overlap even where one is ahead on every split that they share.
        """
        return self.style.bands is None and self.study.lead != self.study.baseline

    @property
    def _bands(self) -> str:
        study = self.study
        return self._on_bands(study.name(study.lead), study.name(study.counterpart(study.lead)))

    def _on_bands(self, ours: str, theirs: str) -> str:
        if not self._is_paired:
            return self.spread("Bands")
        return (
            f" The band around {ours} is the pointwise {confidence(self.study)} confidence "
            f"interval of its difference from {theirs}, paired over splits. The difference is "
            "significant where the latter lies outside the band."
        )

    def _lines(self, strategies: Sequence[str], shared: Sequence[Trials]) -> list[plots.Line]:
        lines, lead = [], self.study.lead
        for strategy in strategies:
            against = self.study.counterpart(lead) if strategy == lead else ""
            line = self._line(strategy, shared, against)
            if strategy not in self.few:
                look = line.look._replace(emphasis=Emphasis.FAINT)
                line = line._replace(look=look, margin=np.zeros_like(line.margin))
            lines.append(line)
        return lines

    def _line(self, strategy: str, shared: Sequence[Trials], against: str = "") -> plots.Line:
        """Where bands are paired, only a line that is `against` another has one."""
        points = min(trials.budget for trials in shared) + 1
        curves = [trials.curves[strategy].first(points) for trials in shared]
        values = spread = averaged(curves)
        if self._is_paired:
            theirs = [other.first(points) for t in shared if (other := t.curves.get(against))]
            gaps = [gap for gap in map(Curves.less, curves, theirs) if len(gap.repeats)]
            spread = averaged(gaps) if len(gaps) == len(shared) else values[:1]
        x = np.arange(points, dtype=np.float64) * (self._effort.step if self._effort else 1)
        batch = self._batch(strategy)
        ends = np.unique(np.r_[0:points:batch, points - 1])
        mean, margin = values.mean(0)[ends], self.margin(spread)[ends]
        return plots.Line(self.look(strategy), x[ends], mean, margin, batch > 1)

    def _batch(self, strategy: str) -> int:
        """A curve is drawn through the ends of its batches, unless prices have moved them."""
        return 1 if self._effort else self.study.infos[strategy].batch

    def _caption(self, shared: Sequence[Trials], strategies: Sequence[str], bands: str) -> str:
        where = f", averaged over {len(shared)} data sets"
        if len(shared) == 1:
            where = f" of {shared[0].label}"
        caption = f"Mean {self.study.metric.name} on the test rows{where}.{bands}"
        if self._effort:
            caption += f" {self._effort.prices.in_words()}"
        return caption + self._on_batches(strategies)

    def _on_choice(self, shown: Sequence[str]) -> str:
        every = len(self.study.strategies)
        return f" Shown are {len(shown)} of the {every} strategies." if len(shown) < every else ""

    def _on_batches(self, strategies: Iterable[str]) -> str:
        sizes = sorted({*map(self._batch, strategies)} - {1})
        return f" Points mark the ends of batches of {listed([*map(str, sizes)])}." if sizes else ""

    def _curves(
        self,
        name: str,
        title: str,
        caption: str,
        panels: Sequence[plots.Panel],
        shared: bool = False,
    ) -> Chart:
        notes = footnotes([line.look.name for panel in panels for line in panel.lines])
        across = "Queries"
        if self._effort:
            label = self._effort.prices.label
            across = "Effort (labels)" if label == 1 else f"Effort (a label costs {label:.10g})"
        options = self.study.metric, across, notes, self.style.size, shared
        return Chart(name, title, caption, partial(plots.curves, panels, *options))

    def reduction(self) -> Chart | None:
        study = self.study
        shown = [each for each in self.few if each != study.baseline]
        if not shown:
            return None
        rows: dict[str, Sequence[dot_plots.Point] | str] = {}
        for trials in study.trials:
            started = [each for each in shown if each in trials.curves]
            points = [
                dot_plots.Point(self.look(strategy), *reduction)
                for strategy in started
                if isinstance(reduction := trials.reduction(strategy), Amount)
            ]
            reason = trials.target if isinstance(trials.target, Gap) else "none reaches it"
            rows[trials.label] = points or (reason if started else "not run")
        baseline = study.name(study.baseline)
        caption = (
            f"The share of the queries of {baseline} that a strategy saves in reaching the target. "
            "A hollow marker is a bound: the value lies beyond it. There is no marker where "
            "neither reaches the target."
        )
        notes = footnotes([*map(study.name, self.few)])
        draw = partial(
            dot_plots.reductions, rows, study.name(study.baseline), notes, self.style.size
        )
        return Chart("reduction", "Reduction in queries on each data set", caption, draw)

    def critical_difference(self) -> Chart | None:
        study, ranking = self.study, self.study.ranking
        if ranking is None:
            return None
        ranks = [(self.look(strategy), rank) for strategy, rank in ranking.ranks.items()]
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
        options = ranking.critical_difference, bars, notes, self.style.size
        draw = partial(dot_plots.critical_difference, ranks, *options)
        return Chart("critical-difference", "Ranks across data sets", caption, draw)


def _first(strategies: Sequence[str], count: int) -> list[str]:
    """Without repeats."""
    return list(dict.fromkeys(strategies))[:count]
