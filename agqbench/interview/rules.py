"""What a model has learned, as a few short rules. They describe it, and never predict."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agqbench.data.table import Table
from agqbench.interview.checking import predict_rows, random_rows
from agqbench.interview.rule_search import Test, cover, meets
from agqbench.interview.screen import percent
from agqbench.loop.active_learner import ActiveLearner
from agqbench.questions.condition import describe
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.text import counted, listed

MOST_RULES = 9
"""Besides the one for all other rows."""
_MOST_FOR_A_CLASS = 4
_MOST_SEARCHED = 1_500
"""Rows of a class, and as many others, that its rules are fitted to."""
_MOST_CELLS = 2_000_000
_LIKELIEST = 0.05
"""The share of the rows that stand for a class which the model hardly ever predicts."""
_FEWEST_ROWS, _FEWEST_SHARE = 40, 0.01
"""A class is hardly ever predicted if it is below both. Rules for so few rows would fit chance."""


class Rule(NamedTuple):
    label: str
    tests: tuple[Test, ...]
    """Empty in the last rule, which is for the rows that meet no other."""
    covers: float
    """The share of the rows that meet it."""
    share: float
    """The class's share among those, as the model estimates it."""
    is_predicted: bool = True
    """If the model hardly ever predicts the class, the rule says where it is likeliest."""

    @property
    def when(self) -> str:
        """What follows the class in a sentence."""
        if not self.tests:
            return "otherwise"
        return f"{'if' if self.is_predicted else 'is likeliest if'} {_phrase(self.tests)}"

    @property
    def extent(self) -> str:
        share = f"about {self.share:.0%}"
        if not 0.01 <= self.share <= 0.99:
            share = "under 1%" if self.share < 0.5 else "over 99%"
        return f"{percent(self.covers)} of rows, {share} of them {self.label}"

    def __str__(self) -> str:
        return f"{self.label} {self.when}  ({self.extent})"


class Summary(NamedTuple):
    heading: str
    rules: tuple[Rule, ...] = ()
    """The first that a row meets is the one that holds."""
    note: str = ""
    """How faithful the rules are. Empty if there is nothing to add to the heading."""


def summarize(learner: ActiveLearner) -> Summary:
    """The expert reads the rules too, so none mentions an avoided column."""
    table, rows = learner.problem.table, random_rows(learner.problem, "rules")
    predicted, probabilities = predict_rows(learner, rows)
    sample = table.take(rows).conform([each for each in table.attributes if not each.is_avoided])
    return summarize_predictions(sample, predicted, probabilities, learner.problem.labels.classes)


def summarize_predictions(
    table: Table, predicted: Ints, probabilities: Floats, classes: Sequence[str]
) -> Summary:
    """The rows of `table` are in random order."""
    counts = np.bincount(predicted, minlength=len(classes))
    usual, *others = np.lexsort([-probabilities.sum(axis=0), -counts]).tolist()
    most = max(1, min(_MOST_FOR_A_CLASS, MOST_RULES // len(others)))
    is_common = (counts >= _FEWEST_ROWS) | (counts >= _FEWEST_SHARE * len(table))
    rules, by_rules = [], np.full(len(table), usual)
    for code in others[:MOST_RULES]:
        chances, is_predicted = probabilities[:, code], bool(is_common[code])
        wanted = predicted == code if is_predicted else _likeliest(chances)
        for tests in _search(table, wanted, most if is_predicted else min(most, 2)):
            rows = meets(tests, table)
            covers, share = float(rows.mean()), float(chances[rows].mean())
            rules.append(Rule(classes[code], tests, covers, share, is_predicted))
            if is_predicted:
                by_rules[rows & (by_rules == usual)] = code
    if not is_common[others].any():
        exceptions = len(table) - int(counts[usual])
        where = f"all but {exceptions} of the {len(table):,} rows" if exceptions else "every row"
        heading = f"So far the model predicts {classes[usual]} for {where} it tried."
        return Summary(heading, tuple(rules))
    if (by_rules == usual).all():
        return Summary("No short rule describes what the model has learned so far.")
    rules.sort(key=lambda rule: not rule.is_predicted)
    if (rest := by_rules == usual).any():
        share = float(probabilities[rest, usual].mean())
        place = sum(rule.is_predicted for rule in rules)
        rules.insert(place, Rule(classes[usual], (), float(rest.mean()), share))
    note = _faithfulness(by_rules, predicted, [code for code in others if is_common[code]], classes)
    return Summary("What the model has learned, roughly:", tuple(rules), note)


def _likeliest(chances: Floats) -> Bools:
    """No row, if all are alike."""
    return (chances >= np.quantile(chances, 1 - _LIKELIEST)) & (chances > np.median(chances))


def _search(table: Table, wanted: Bools, most: int) -> list[tuple[Test, ...]]:
    """On all of a rare class's rows, but only a sample of the others."""
    if not wanted.any() or not table.attributes:
        return []
    size = min(_MOST_SEARCHED, _MOST_CELLS // (2 * len(table.attributes)))
    size_of_rest = 2 * size - min(size, int(wanted.sum()))
    weights = np.zeros(len(table))
    for rows, kept in ((np.flatnonzero(wanted), size), (np.flatnonzero(~wanted), size_of_rest)):
        weights[rows[:kept]] = max(1, len(rows) / kept)
    rows = np.flatnonzero(weights)
    return cover(table.take(rows), wanted[rows], weights[rows], most)


def _faithfulness(
    by_rules: Ints, predicted: Ints, smaller: Sequence[int], classes: Sequence[str]
) -> str:
    """Agreement on all rows says little about a rare class, so the smaller ones get their own."""
    agrees = by_rules == predicted
    own = [
        f"{percent(agrees[predicted == code].mean())} of those it calls {classes[code]}"
        for code in smaller[-3:]
    ]
    everywhere = f"{percent(agrees.mean())} of {counted(len(agrees), 'row')}"
    return f"These rules match the model on {listed([everywhere, *own])}."


def _phrase(tests: Sequence[Test]) -> str:
    phrases = []
    for name in dict.fromkeys(test.condition.attribute for test in tests):
        own = [test for test in tests if test.condition.attribute == name]
        phrase = describe([test.condition for test in own])
        phrases.append(f"{phrase} (or missing)" if all(test.or_missing for test in own) else phrase)
    return " and ".join(phrases)
