"""What the questions looked like: their size, their answers, and the first few in words."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any, NamedTuple

import pandas as pd

from agqbench.questions.query import Kind
from agqbench.report.markup import shorten
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.trials import Trials
from agqbench.report.wording import BLANK, number

TRACED_QUESTIONS = 5
TEXT_WIDTH = 260
UNWRAPPED_WIDTH = 40


class Profile(NamedTuple):
    """Means over counted questions. None where a field does not apply."""

    conditions: float | None = None
    dont_cares: float | None = None
    dont_care_share: float | None = None
    rows: float | None = None
    examples: float | None = None
    certainty: float | None = None
    yes_share: float | None = None
    uncounted: float | None = None
    """Further questions, for each counted one."""

    @classmethod
    def mean(cls, profiles: Sequence["Profile"]) -> "Profile":
        fields = zip(*profiles, strict=True)
        known = ([value for value in field if value is not None] for field in fields)
        return cls(*(fmean(values) if values else None for values in known))

    def cells(self) -> dict[str, str]:
        share = "" if self.dont_care_share is None else f" ({self.dont_care_share:.0%})"
        return {
            "Conditions": number(self.conditions, ".1f"),
            "Don't-cares": number(self.dont_cares, ".2f") + share,
            "Matching rows": number(self.rows, ".0f"),
            "Examples": number(self.examples or None, ".2f"),
            "Certainty": number(self.certainty, ".0%"),
            "Yes answers": number(self.yes_share, ".0%"),
            "Uncounted": number(self.uncounted or None, ".2f"),
        }


class Questions:
    def __init__(self, study: Study) -> None:
        self.study = study
        self._profiles: dict[tuple[str, str], Profile] = {}

    def profile(self, trials: Trials, strategy: str) -> Profile:
        key = trials.label, strategy
        if key not in self._profiles:
            self._profiles[key] = self._measure(trials, strategy)
        return self._profiles[key]

    def mean_profile(self, strategy: str) -> Profile:
        """Every data set weighs the same."""
        return Profile.mean([self.profile(each, strategy) for each in self.study.having(strategy)])

    def trace(self, name: str, trials: Trials, strategy: str) -> TextTable:
        """The first questions of one repeat, as in Table I of 2009."""
        metric, curves = self.study.metric, trials.curves[strategy]
        asked = self._first(trials, strategy, TRACED_QUESTIONS)
        uncounted = Counter(each["query"] for each in asked if not each["counted"])
        rows = [
            {
                "Query": str(each["query"]),
                **_in_words(each),
                "Matching rows": _count_text(each["rows"]),
                "Examples": _count_text(each["examples"]),
                "Uncounted before it": _count_text(uncounted[each["query"]]),
                metric.heading: metric.text(curves.values[0, each["query"]]),
            }
            for each in asked
            if each["counted"]
        ]
        title = f"First questions of {self.study.name(strategy)} on {trials.label}"
        method = (
            f"From the first finished repeat, with the {metric.name} after each answer. "
            "queries.csv has every question in full."
        )
        return TextTable.of(name, title, method, rows, align="rp" + _answer_alignment(rows))

    def samples(self) -> TextTable:
        """One generalized question from each data set, with the strategies taking turns."""
        study, rows = self.study, []
        for turn, trials in enumerate(study.trials):
            strategies = [each for each in trials.curves if not study.asks_rows(each)]
            if strategies:
                strategy = strategies[turn % len(strategies)]
                for each in self._first(trials, strategy, 1)[:1]:
                    source = {"Data set": trials.label, "Strategy": study.name(strategy)}
                    rows.append(source | _in_words(each))
        title, method = "A question from each data set", "The first of the first finished repeat."
        return TextTable.of(
            "sample-questions", title, method, rows, align="llp" + _answer_alignment(rows)
        )

    def _first(self, trials: Trials, strategy: str, queries: int) -> list[dict[str, Any]]:
        asked = self.study.asked(trials, strategy)
        in_first_repeat = asked["repeat"] == trials.curves[strategy].repeats[0]
        is_early = asked["query"] <= min(queries, trials.budget)
        return asked[in_first_repeat & is_early].to_dict("records")

    def _measure(self, trials: Trials, strategy: str) -> Profile:
        asked = self.study.asked(trials, strategy)
        within = asked["query"].to_numpy() <= trials.horizon
        counted = within & asked["counted"].to_numpy(dtype=bool)
        if not counted.any():
            return Profile()

        def mean(values: pd.Series) -> float | None:
            value = values[counted].astype(float).mean()
            return None if pd.isna(value) else float(value)

        dont_cares = mean(asked["dont_cares"])
        is_yes_or_no = self.study.infos[strategy].asks == Kind.ANY
        return Profile(
            conditions=mean(asked["conditions"]),
            dont_cares=dont_cares,
            dont_care_share=None if dont_cares is None else dont_cares / trials.info.attributes,
            rows=mean(asked["rows"]),
            examples=mean(asked["examples"]),
            certainty=mean(asked["certainty"]),
            yes_share=mean(asked["answer"] == "yes") if is_yes_or_no else None,
            uncounted=float(within.sum() / counted.sum() - 1),
        )


def _in_words(asked: dict[str, Any]) -> dict[str, str]:
    return {
        "Question": shorten(asked["question"], TEXT_WIDTH),
        "Answer": shorten(asked["answer"], TEXT_WIDTH),
    }


def _answer_alignment(rows: Sequence[dict[str, str]]) -> str:
    """The shares of many classes make a paragraph."""
    return "p" if any(len(row["Answer"]) > UNWRAPPED_WIDTH for row in rows) else "l"


def _count_text(count: float | None) -> str:
    return f"{count:.0f}" if pd.notna(count) and count else BLANK
