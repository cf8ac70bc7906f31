"""A model's predictions as a few rules: the leaves of a shallow tree fitted to them."""

from typing import NamedTuple

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from agqbench.data.table import Table
from agqbench.questions.condition import Condition, describe, either_value
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.text import roundest

MOST_RULES = 6
_MOST_CONDITIONS = 3
_MOST_CATEGORIES = 20
_MOST_FEATURES = 3_000


class Test(NamedTuple):
    condition: Condition
    or_missing: bool = False

    def holds(self, table: Table) -> Bools:
        missing = Condition(self.condition.attribute, "is missing").holds(table)
        return self.condition.holds(table) | (missing & self.or_missing)


class Rule(NamedTuple):
    tests: tuple[Test, ...]
    predicts: int

    def holds(self, table: Table) -> Bools:
        return np.all([np.ones(len(table), bool), *(each.holds(table) for each in self.tests)], 0)

    def __str__(self) -> str:
        phrases = []
        for name in dict.fromkeys(test.condition.attribute for test in self.tests):
            own = [test for test in self.tests if test.condition.attribute == name]
            phrase = describe(_tightest([test.condition for test in own]))
            phrases.append(f"{phrase} (or missing)" if all(t.or_missing for t in own) else phrase)
        return " and ".join(phrases)


def find_rules(table: Table, predicted: Ints) -> list[Rule]:
    """Every row of `table` meets exactly one of them."""
    features = _features(table)
    if not features or not np.ptp(predicted):
        return [Rule((), int(np.bincount(predicted).argmax()))]
    # Ranks, as the tree computes in float32.
    ranks = np.column_stack([_ranks(feature.column) for feature in features])
    fitted = DecisionTreeClassifier(
        max_depth=_MOST_CONDITIONS, max_leaf_nodes=MOST_RULES, min_samples_leaf=0.01, random_state=0
    ).fit(ranks, predicted)
    tree, visits = fitted.tree_, fitted.decision_path(ranks).toarray().astype(bool)

    def rules_below(node: int, tests: tuple[Test, ...]) -> list[Rule]:
        here = [Rule(tests, int(np.bincount(predicted[visits[:, node]]).argmax()))]
        children = tree.children_left[node], tree.children_right[node]
        if children[0] == children[1]:
            return here
        feature = features[tree.feature[node]]
        sides = feature.tests(*(feature.column[visits[:, child]] for child in children))
        below = [
            rule
            for child, test in zip(children, sides, strict=True)
            for rule in rules_below(child, (*tests, test))
        ]
        return below if len({rule.predicts for rule in below}) > 1 else here

    return rules_below(0, ())


class _Feature(NamedTuple):
    name: str
    column: Floats
    category: str | None = None
    """The column is 1 for this category and 0 for the others."""
    other: str | None = None
    """The only other category, if there is just one."""

    def tests(self, low: Floats, high: Floats) -> tuple[Test, Test]:
        """The tests that tell two groups of this column's values apart."""
        name, gaps = self.name, (np.isnan(low), np.isnan(high))
        if gaps[0].all() or gaps[1].all():
            known, missing = Test(Condition(name, "is known")), Test(Condition(name, "is missing"))
            return (missing, known) if gaps[0].all() else (known, missing)
        if self.category is None and (pair := either_value(name, self.column)):
            lower, upper = pair
        elif self.category is None:
            cut = roundest(float(np.nanmax(low)), float(np.nanmin(high)))
            lower, upper = Condition(name, "<=", cut), Condition(name, ">", cut)
        else:
            upper = Condition(name, "=", self.category)
            lower = (
                Condition(name, "=", self.other) if self.other else upper._replace(operator="!=")
            )
        return Test(lower, bool(gaps[0].any())), Test(upper, bool(gaps[1].any()))


def _features(table: Table) -> list[_Feature]:
    features = []
    most_categories = max(1, min(_MOST_CATEGORIES, _MOST_FEATURES // max(1, len(table.names))))
    for attribute, column in zip(table.attributes, table.values.T, strict=True):
        name, categories = attribute.name, attribute.categories
        if categories is None:
            features.append(_Feature(name, column))
        elif len(categories) == 2:
            features.append(_Feature(name, column, categories[1], categories[0]))
        else:
            uses = np.bincount(column[~np.isnan(column)].astype(np.intp))
            for code in np.argsort(-uses, kind="stable")[:most_categories]:
                is_it = np.where(np.isnan(column), np.nan, column == code)
                features.append(_Feature(name, is_it, categories[code]))
    return features


def _ranks(column: Floats) -> Floats:
    return np.where(np.isnan(column), np.nan, np.unique(column, return_inverse=True)[1])


def _tightest(conditions: list[Condition]) -> list[Condition]:
    """On one attribute, a test further down the tree implies an earlier one of its kind."""
    if conditions[-1].operator in ("=", "is missing"):
        return conditions[-1:]
    kept = {each if each.operator == "!=" else each.operator: each for each in conditions}
    return [each for each in kept.values() if each.operator != "is known" or len(kept) == 1]
