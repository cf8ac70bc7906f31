"""Curves against the expert's effort, and the price at which a question stops paying."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from statistics import fmean
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq

from agqbench.report.savings import Amount
from agqbench.report.significance import DECIMALS, confidence_margin
from agqbench.report.study import Study
from agqbench.report.trials import Curves, Trials, averaged
from agqbench.support import limits
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError, unknown_name

LOWEST_BREAK_EVEN = 0.1
DEAREST = 1e9


class Prices(NamedTuple):
    label: float
    """Of a question about one case."""
    group: float
    """Of a generalized question, before its conditions."""
    condition: float

    @classmethod
    def of(cls, given: str | Mapping[str, float]) -> "Prices":
        """From a mapping, or text such as `label=1,group=2,condition=0.2`."""
        pairs: Sequence[tuple[str, str | float]]
        if isinstance(given, str):
            parts = [part.partition("=") for part in given.split(",")]
            pairs = [(name.strip().lower(), value) for name, _, value in parts]
        else:
            pairs = list(given.items())
        prices: dict[str, float] = {}
        for name, value in pairs:
            try:
                price = float(value)
            except (TypeError, ValueError):
                price = math.nan
            if not 0 <= price <= DEAREST or name in prices:
                raise AgqbenchError(
                    f"cost takes each price once, as a number from 0 to {DEAREST:,.0f}, such as "
                    f"label=1,group=2,condition=0.2, not {given!r}."
                )
            if name not in cls._fields:
                raise AgqbenchError(unknown_name("price", name, cls._fields))
            prices[name] = price
        label = prices.get("label", 1.0)
        found = cls(label, prices.get("group", label), prices.get("condition", 0.0))
        if min(found.label, found.group + found.condition) < 1 / DEAREST:
            raise AgqbenchError("no question is free: give label and group a cost above 0.")
        return found

    def in_words(self) -> str:
        more = f" plus {self.condition:.10g} a condition" if self.condition else ""
        return f"A label costs {self.label:.10g}, a generalized question {self.group:.10g}{more}."

    def __str__(self) -> str:
        return ",".join(f"{name}={price:.10g}" for name, price in self._asdict().items())


class Bill(NamedTuple):
    """What has been asked by each point of each curve, uncounted questions too."""

    cases: Floats
    groups: Floats
    conditions: Floats
    """Of the groups."""

    @classmethod
    def of(cls, study: Study, trials: Trials, strategy: str) -> "Bill":
        asked, curves = study.asked(trials, strategy), trials.curves[strategy]
        is_case = study.asks_rows(strategy) | ((asked["rows"] == 1) & (asked["dont_cares"] == 0))
        repeats, queries = (asked[name].to_numpy(dtype=int) for name in ("repeat", "query"))
        kept = np.isin(repeats, curves.repeats) & (queries <= curves.budget)
        places = curves.repeats.searchsorted(repeats[kept]), queries[kept]
        cases, groups, conditions = np.zeros((3, *curves.values.shape))
        np.add.at(cases, places, is_case.to_numpy(dtype=float)[kept])
        np.add.at(groups, places, (~is_case).to_numpy(dtype=float)[kept])
        np.add.at(conditions, places, (~is_case * asked["conditions"]).to_numpy(dtype=float)[kept])
        return cls(cases.cumsum(axis=1), groups.cumsum(axis=1), conditions.cumsum(axis=1))

    @property
    def questions(self) -> Floats:
        return self.cases + self.groups

    def effort(self, prices: Prices) -> Floats:
        groups = prices.group * self.groups + prices.condition * self.conditions
        return prices.label * self.cases + groups


class Priced(NamedTuple):
    """Curves, with the effort spent by each of their points."""

    curves: Curves
    effort: Floats
    reach: float
    """The effort up to which every repeat is known."""

    @classmethod
    def of(cls, curves: Curves, bill: Bill, effort: Floats, queries: int) -> "Priced":
        """Up to `queries`. A repeat that ran out of questions stays level at any further effort."""
        points = slice(queries + 1)
        asked, effort = bill.questions[:, points], effort[:, points]
        went_on = asked[:, -1] > asked[:, -2]
        reach = float(effort[went_on, -1].min(initial=math.inf))
        return cls(curves.first(queries + 1), effort, reach)

    def at(self, efforts: Floats) -> Curves:
        """Each repeat's value at these efforts, on the straight line between two answers."""
        pairs = zip(self.effort, self.curves.values, strict=True)
        values = [np.interp(efforts, spent, curve) for spent, curve in pairs]
        return Curves(self.curves.repeats, np.array(values))


class Effort:
    """A study again, with equal steps of effort in place of queries."""

    def __init__(self, study: Study, prices: Prices) -> None:
        self.prices = prices
        self._per_question: dict[str, list[float]] = {}
        priced = {
            trials: {each: self._price(study, trials, each) for each in trials.curves}
            for trials in study.trials
        }
        every = [each for by_strategy in priced.values() for each in by_strategy.values()]
        cheapest = (each.reach / each.curves.budget for each in every if each.reach < math.inf)
        self.step = min(cheapest, default=prices.label)
        """The mean price of the cheapest questions: usually a label's."""
        if self.step == 0:
            raise AgqbenchError("some questions have no conditions. Give group a cost above 0.")
        resampled = [self._resampled(trials, each) for trials, each in priced.items()]
        self.study = study.view(resampled, self._span(study, resampled))
        self.study.lead = _priced_lead(self.study)

    def _span(self, study: Study, resampled: Sequence[Trials]) -> str:
        if study.until == "target":
            return f"the effort until {study.name(study.baseline)} reaches its target"
        ends = sorted({float(f"{self.step * trials.horizon:.4g}") for trials in resampled})
        if len(ends) > 1:
            return f"efforts up to each data set's limit ({ends[0]:,.10g} to {ends[-1]:,.10g})"
        return f"efforts up to {max(ends, default=0):,.10g}"

    def per_question(self, strategy: str) -> float | None:
        """The mean price of a counted question. Every data set weighs the same."""
        prices = self._per_question.get(strategy)
        return fmean(prices) if prices else None

    def _price(self, study: Study, trials: Trials, strategy: str) -> Priced:
        curves, bill = trials.curves[strategy], Bill.of(study, trials, strategy)
        queries = min(curves.budget, study.until) if isinstance(study.until, int) else curves.budget
        priced = Priced.of(curves, bill, bill.effort(self.prices), queries)
        if counted := np.count_nonzero(np.diff(bill.questions[:, : queries + 1])):
            price = priced.effort[:, -1].sum() / counted
            self._per_question.setdefault(strategy, []).append(price)
        return priced

    def _resampled(self, trials: Trials, priced: Mapping[str, Priced]) -> Trials:
        reach = min(each.reach for each in priced.values())
        if math.isinf(reach):
            reach = self.step * trials.budget
        efforts = _steps(self.step, min(reach, self.step * limits.QUERIES))
        curves = {name: each.at(efforts) for name, each in priced.items()}
        return replace(trials, curves=curves, until="target" if trials.until == "target" else None)


def _priced_lead(study: Study) -> str:
    """Prices are about generalized questions, so labels lead only by beating the baseline."""
    if study.lead == study.feature or study.lag(study.lead) < 0:
        return study.lead
    fair = filter(study.is_fair, study.best(study.rivals))
    return next((each for each in fair if not study.asks_rows(each)), study.lead)


def _steps(step: float, reach: float) -> Floats:
    """From 0 to `reach`, which rounding may have left just short of the last step."""
    return step * np.arange(int(reach / step + 1e-9) + 1, dtype=np.float64)


class Interval(NamedTuple):
    low: Amount
    high: Amount


class BreakEven:
    """How many times dearer one strategy's questions may be than another's, for an equal mean."""

    def __init__(self, study: Study) -> None:
        self._study = study
        self._curves, self._differences = cache(self._priced), cache(self._paired)

    def __call__(self, strategy: str, other: str, on: Trials | None = None) -> Amount | None:
        """On one data set, or for the mean over all. None without a shared repeat."""
        shared = self._shared(strategy, other, [on] if on else self._study.trials)
        if not shared:
            return None

        def lag(price: float) -> float:
            return fmean(self._differences(t, strategy, other, price).mean[0] for t in shared)

        return _first_zero(lag, 1.0, self._dearest(shared, other))

    def interval(self, strategy: str, other: str) -> Interval | None:
        """The prices around the break-even at which the paired t-test finds no difference."""
        shared, middle = self._shared(strategy, other, self._study.trials), self(strategy, other)

        def lags(price: float) -> Floats:
            return averaged([self._differences(t, strategy, other, price) for t in shared])

        if middle is None or len(lags(1.0)) < 2:
            return None

        def end(side: int) -> Amount:
            def limit(price: float) -> float:
                splits = lags(price)
                return float(splits.mean() + side * confidence_margin(splits, self._study.alpha)[0])

            return _first_zero(limit, middle.value, self._dearest(shared, other))

        return Interval(end(+1), end(-1))

    @staticmethod
    def _shared(strategy: str, other: str, datasets: Sequence[Trials]) -> list[Trials]:
        return [trials for trials in datasets if len(trials.differences(strategy, other))]

    def _dearest(self, shared: Sequence[Trials], other: str) -> int:
        """Any dearer, and the other's whole budget would not pay for one question."""
        return max(self._curves(trials, other).curves.budget for trials in shared)

    def _paired(self, trials: Trials, strategy: str, other: str, price: float) -> Curves:
        """Each split's lag over the effort of the strategy's queries, while the other's last."""
        ours, theirs = self._curves(trials, strategy), self._curves(trials, other)
        asked = max(ours.effort[:, trials.horizon].min(), trials.horizon)
        reach = min(price * asked, theirs.reach)
        efforts = _steps(min(price, 1), reach)[1:]
        gaps = ours.at(efforts / price).less(theirs.at(efforts))
        return Curves(gaps.repeats, self._study.metric.sign * gaps.values.mean(1, keepdims=True))

    def _priced(self, trials: Trials, strategy: str) -> Priced:
        """At a price of 1 for every question."""
        curves, bill = trials.curves[strategy], Bill.of(self._study, trials, strategy)
        queries = trials.horizon if trials.until else curves.budget
        return Priced.of(curves, bill, bill.questions, queries)


def _first_zero(lag: Callable[[float], float], price: float, dearest: float) -> Amount:
    """The nearest price at which the lag changes its sign, found by doubling or halving."""

    def rounded(price: float) -> float:
        return round(lag(price), DECIMALS)

    start = rounded(price)
    if start == 0:
        return Amount(price)
    last = dearest if start < 0 else LOWEST_BREAK_EVEN
    while price != last:
        further = min(2 * price, last) if start < 0 else max(price / 2, last)
        if rounded(further) * start <= 0:
            return Amount(brentq(rounded, price, further, rtol=1e-5))
        price = further
    return Amount(last, ">" if start < 0 else "<")
