"""Stored results under one choice of options, and the statistics across data sets."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from agqbench.experiment.manifest import Series, SweepPoint
from agqbench.experiment.store import Results
from agqbench.questions.query import Kind
from agqbench.report import significance
from agqbench.report.metrics import find_metric
from agqbench.report.savings import Amount, Saving, geometric
from agqbench.report.significance import Outcome, Tally
from agqbench.report.trials import Curves, Trials, Until, averaged
from agqbench.report.wording import LEAK_MARK, UNCOUNTED_MARK, point_name
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, unknown_name


class Ranking(NamedTuple):
    ranks: dict[str, float]
    datasets: int
    p_value: float
    critical_difference: float


class Pair(NamedTuple):
    """A comparison, from the side of the first."""

    ours: str
    theirs: str


class Study:
    def __init__(
        self,
        results: Results,
        *,
        baseline: str | None = None,
        alpha: float = 0.05,
        metric: str = "error",
        until: Until = None,
        strategies: Sequence[str] | None = None,
        datasets: Sequence[str] | None = None,
        feature: str | None = None,
    ) -> None:
        self.results = results
        self.manifest = results.manifest
        self.infos = {info.label: info for info in self.manifest.strategies}
        self.points = _in_brief({s: info.sweep for s, info in self.infos.items() if info.sweep})
        _check(alpha, until)
        self.alpha, self.metric, self.until = alpha, find_metric(metric, results), until
        self._datasets = datasets
        chosen = [label for name in strategies or self.infos for label in self._labels(name)]
        default = self.manifest.baseline if self.manifest.baseline in chosen else chosen[0]
        self.baseline = default if baseline is None else self._labels(baseline)[0]
        featured = [] if feature is None else self._labels(feature)
        featured = [each for each in featured if each in chosen] or featured
        early = featured if len(featured) == 1 else []
        self.strategies = list(dict.fromkeys([self.baseline, *early, *chosen, *featured]))
        self.series = [each for each in self.manifest.series if each.strategy in self.strategies]
        self.featured_sweep = feature if len(featured) > 1 else None
        """If a whole sweep is featured, `feature` is its best point."""
        best = self.best(featured) if self.featured_sweep else []
        self.feature = next(iter(best or featured), None)

    def _labels(self, name: str) -> list[str]:
        """Those that a user means by a label, by a name in the report, or by a whole sweep's."""
        if name in self.infos:
            return [name]
        points = self.points.items()
        if found := [s for s, p in points if name in (p.of, point_name(p.of, p.values))]:
            return found
        known = dict.fromkeys([*(point.of for _, point in points), *self.infos])
        raise AgqbenchError(unknown_name("strategy", name, known))

    def view(self, trials: list[Trials], span: str) -> "Study":
        """The same comparison of other curves or scores, which `span` describes."""
        view = Study(
            self.results,
            baseline=self.baseline,
            alpha=self.alpha,
            metric=self.metric.column,
            until=self.until,
            strategies=self.strategies,
            feature=self.feature,
        )
        view.trials, view.span = trials, span
        view.strategies, view.featured_sweep = self.strategies, self.featured_sweep
        return view

    def at(self, queries: int) -> "Study":
        """A view of the values after so many queries, wherever the budget allows them."""
        most = max(series.queries for series in self.series) if self.series else 0
        if not (isinstance(queries, int) and 0 <= queries <= most):
            raise AgqbenchError(f"at takes a number of queries from 0 to {most}, not {queries!r}.")
        trials = [
            replace(each, curves=long_enough, at=queries)
            for each in self.trials
            if (long_enough := {s: c for s, c in each.curves.items() if c.budget >= queries})
        ]
        return self.view(trials, "1 query" if queries == 1 else f"{queries} queries")

    @property
    def challengers(self) -> list[str]:
        return self.strategies[1:]

    @property
    def reference(self) -> str:
        """The strategy that the tables set beside every other."""
        return self.feature or self.baseline

    @cached_property
    def pairs(self) -> dict[str, Pair]:
        """For each other strategy: it against the baseline, or the featured one against it."""
        others = [each for each in self.strategies if each != self.reference]
        if self.feature:
            return {each: Pair(self.feature, each) for each in others}
        return {each: Pair(each, self.baseline) for each in others}

    @cached_property
    def rivals(self) -> list[str]:
        """The challengers that share a data set with the baseline."""
        return [each for each in self.challengers if self.having(each, self.baseline)]

    @cached_property
    def lead(self) -> str:
        """The featured strategy, or else the challenger with the best mean, a fair one first."""
        if self.feature is not None and self.feature in self.rivals:
            return self.feature
        return min(self.rivals, key=self._standing, default=self.baseline)

    def best(self, strategies: Iterable[str]) -> list[str]:
        """Those with results, the fair ones first and then by their mean."""
        return sorted(filter(self.having, strategies), key=self._standing)

    def _standing(self, strategy: str) -> tuple[bool, float]:
        return not self.is_fair(strategy), self.lag(strategy)

    def asked(self, trials: Trials, strategy: str) -> pd.DataFrame:
        """Its rows of queries.csv."""
        return self.results.queries.take(self._asked_rows.get((trials.label, strategy), []))

    def name(self, strategy: str) -> str:
        """The label, or for a point of a sweep a shorter name. Marked if its numbers flatter it."""
        point = self.points.get(strategy)
        return (point_name(point.of, point.values) if point else strategy) + self.marks(strategy)

    @cached_property
    def swept(self) -> dict[str, SweepPoint]:
        """The strategies that a sweep made, and that have results."""
        return {s: p for s, p in self.points.items() if s in self.strategies and self.having(s)}

    def family(self, strategy: str) -> list[str]:
        """The points of its sweep, or itself alone."""
        point = self.points.get(strategy)
        if point is None:
            return [strategy]
        return [s for s in self.strategies if (p := self.points.get(s)) and p.of == point.of]

    def counterpart(self, strategy: str) -> str:
        """The baseline, at the strategy's own values of the options that both sweep."""
        base, own = self.swept.get(self.baseline), self.swept.get(strategy)
        if base is None or own is None or own.of == base.of:
            return self.baseline
        wanted = {option: own.values.get(option, value) for option, value in base.values.items()}
        matching = (s for s, p in self.swept.items() if (p.of, p.values) == (base.of, wanted))
        return next(matching, self.baseline)

    def marks(self, strategy: str) -> str:
        leak = LEAK_MARK if self.infos[strategy].leaks else ""
        uncounted = UNCOUNTED_MARK if strategy in self.with_uncounted_questions else ""
        return leak + uncounted

    def is_fair(self, strategy: str) -> bool:
        return not self.marks(strategy)

    def asks_rows(self, strategy: str) -> bool:
        return self.infos[strategy].asks == Kind.LABEL

    @cached_property
    def with_uncounted_questions(self) -> set[str]:
        queries = self.results.queries
        return set(queries["strategy"][~queries["counted"].astype(bool)])

    @cached_property
    def single_row_baselines(self) -> list[str]:
        """Those that "the best single-row baseline" is chosen from."""
        return [each for each in self.strategies if self.asks_rows(each) and self.is_fair(each)]

    @cached_property
    def span(self) -> str:
        """The queries that means and tests cover, in words."""
        if self.until == "target":
            return f"the queries until {self.name(self.baseline)} reaches its target"
        horizons = {trials.horizon for trials in self.trials}
        if len(horizons) == 1:
            return "the first query" if horizons == {1} else f"queries 1 to {horizons.pop()}"
        cap = f", {self.until} at most" if self.until else ""
        return f"queries 1 to each data set's budget{cap}"

    def missing(self, series: Series) -> int:
        """Its repeats that have not finished."""
        return series.repeats - self._finished.get((series.dataset, series.strategy), 0)

    def having(self, *strategies: str) -> list[Trials]:
        return [each for each in self.trials if all(name in each.curves for name in strategies)]

    def mean(self, strategy: str) -> float | None:
        return _mean(trials.mean(strategy) for trials in self.having(strategy))

    def scores(self, strategy: str) -> Floats:
        """Each repeat's score, averaged over the data sets."""
        parts = [trials.scored[strategy] for trials in self.having(strategy)]
        return averaged(parts)[:, 0] if parts else np.empty(0)

    def area(self, strategy: str) -> float | None:
        return _mean(trials.area(strategy) for trials in self.having(strategy))

    def differences(self, strategy: str, other: str) -> list[float]:
        """The strategy's mean less the other's, on each data set where they share a split."""
        paired = (trials.differences(strategy, other) for trials in self.trials)
        return [float(differences.mean()) for differences in paired if len(differences)]

    def independent_differences(self, strategy: str, other: str) -> list[float]:
        """With one mean for all the entries that are the same data."""
        paired = ((trials, trials.differences(strategy, other)) for trials in self.trials)
        return _one_a_table({trials: each.mean() for trials, each in paired if len(each)}).tolist()

    def difference(self, strategy: str, other: str) -> float | None:
        return _mean(self.differences(strategy, other))

    def tally(self, strategy: str, other: str, corrected: bool = False) -> Tally:
        return Tally.of(trials.verdict(strategy, other, corrected) for trials in self.trials)

    def beats_chance(self, strategy: str, other: str) -> bool:
        """Entries with the same data count once: as a win or a loss if most of them are."""
        points = {Outcome.WIN: 1, Outcome.TIE: 0, Outcome.LOSS: -1}
        outcomes = {trials: trials.verdict(strategy, other).outcome for trials in self.trials}
        votes = _one_a_table({t: points[each] for t, each in outcomes.items() if each in points})
        wins, losses = int(np.sum(votes > 0.5)), int(np.sum(votes < -0.5))
        return Tally(wins, len(votes) - wins - losses, losses).beats_chance(self.alpha)

    def lag(self, strategy: str) -> float:
        """How much worse than the baseline it is."""
        difference = self.difference(strategy, self.baseline) or 0
        return round(self.metric.sign * difference, significance.DECIMALS)

    @cached_property
    def wilcoxon(self) -> dict[str, float]:
        """For each of `pairs` with two data sets or more, Holm-adjusted."""
        paired = {each: self.independent_differences(*pair) for each, pair in self.pairs.items()}
        raw = {
            strategy: significance.wilcoxon(np.array(differences))
            for strategy, differences in paired.items()
            if len(differences) > 1
        }
        return dict(zip(raw, significance.holm(list(raw.values())), strict=True))

    @cached_property
    def ranking(self) -> Ranking | None:
        """Friedman's, on the data sets that every started strategy has; two of each at least."""
        started = [each for each in self.strategies if self.having(each)]
        complete = self.having(*started)
        means = _one_a_table({trials: [*map(trials.mean, started)] for trials in complete})
        if len(started) < 2 or len(means) < 2:
            return None
        losses = self.metric.sign * means
        return Ranking(
            dict(zip(started, significance.mean_ranks(losses).tolist(), strict=True)),
            len(means),
            significance.friedman(losses),
            significance.critical_difference(len(started), len(means), self.alpha),
        )

    def counts(self, strategy: str, wins_only: bool = False) -> list[tuple[Amount, Amount]]:
        """The baseline's and the strategy's queries to target, on each data set that has one."""
        pairs = []
        for trials in self.having(strategy, self.baseline):
            theirs, ours = map(trials.queries_to_target, (self.baseline, strategy))
            is_wanted = not wins_only or trials.verdict(strategy, self.baseline)[0] is Outcome.WIN
            if is_wanted and isinstance(theirs, Amount) and isinstance(ours, Amount):
                pairs.append((theirs, ours))
        return pairs

    def reached_by_both(self, strategy: str, wins_only: bool = False) -> list[tuple[float, float]]:
        return [
            (theirs.value, ours.value)
            for theirs, ours in self.counts(strategy, wins_only)
            if not (theirs.bound or ours.bound)
        ]

    def saving(self, strategy: str, wins_only: bool = False) -> Saving | None:
        """Over the data sets where both reach the target. Always show how many those are."""
        pairs = self.reached_by_both(strategy, wins_only)
        return Saving.of(*zip(*pairs, strict=True)) if pairs else None

    def labels_to_match(self, strategy: str, others: Sequence[str], k: int) -> Amount | None:
        """The geometric mean over data sets, against the best of the others on each."""
        counts = [trials.labels_to_match(strategy, others, k) for trials in self.trials]
        known = [count for count in counts if count is not None]
        return geometric(known) if known else None

    @cached_property
    def _finished(self) -> dict[tuple[str, str], int]:
        return self.results.curves.groupby(["dataset", "strategy"])["repeat"].nunique().to_dict()

    @cached_property
    def _asked_rows(self) -> Mapping[tuple[str, str], Any]:
        return self.results.queries.groupby(["dataset", "strategy"]).indices

    @cached_property
    def trials(self) -> list[Trials]:
        """For each data set that has any result."""
        points, labels = self.results.curves, self._datasets
        rows = points.groupby(["dataset", "strategy"]).indices
        points = points[["repeat", "queries", self.metric.column]]
        budgets = {(each.dataset, each.strategy): each.queries for each in self.series}
        found = []
        for info in self.manifest.datasets:
            curves = {
                strategy: Curves.of(points.take(rows[key]), self.metric.column, budgets[key])
                for strategy in self.strategies
                if (key := (info.label, strategy)) in rows
                and (labels is None or info.label in labels)
            }
            defined = {strategy: each for strategy, each in curves.items() if len(each.repeats)}
            if defined:
                options = self.baseline, self.metric, self.alpha, self.until
                found.append(Trials(info, defined, self._ceilings(info.label), *options))
        return found

    def _ceilings(self, dataset: str) -> dict[int, float]:
        frame, learner = self.results.ceilings, self.infos[self.baseline].learner
        frame = frame[(frame["dataset"] == dataset) & (frame["learner"] == learner)]
        values = frame.set_index("repeat")[self.metric.column].astype(float)
        return values[np.isfinite(values)].to_dict()


def _check(alpha: float, until: Until) -> None:
    if not 0 < alpha < 0.5:
        raise AgqbenchError(f"give alpha between 0 and 0.5 (0.05 for 95% confidence), not {alpha}.")
    if until not in (None, "target") and not (isinstance(until, int) and until > 0):
        raise AgqbenchError(f"until takes a number of queries from 1, or 'target', not {until!r}.")


def _in_brief(points: Mapping[str, SweepPoint]) -> dict[str, SweepPoint]:
    """A learner goes without its arguments, unless they tell it from another."""
    learners = {str(p.values["learner"]) for p in points.values() if "learner" in p.values}
    classes = Counter(learner.partition("(")[0] for learner in learners)

    def brief(point: SweepPoint) -> SweepPoint:
        call = re.fullmatch(r"(\w+)\(\w+=.*\)", str(point.values.get("learner")))
        if call is None or classes[call[1]] > 1:
            return point
        return SweepPoint(of=point.of, values=point.values | {"learner": call[1]})

    return {label: brief(point) for label, point in points.items()}


def _one_a_table(values: Mapping[Trials, Any]) -> Floats:
    """Tests across data sets take them to be independent, which two labels of one are not."""
    by_digest: dict[str, list[Any]] = {}
    for trials, value in values.items():
        by_digest.setdefault(trials.info.digest, []).append(value)
    return np.array([np.mean(each, axis=0) for each in by_digest.values()])


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return fmean(listed) if listed else None
