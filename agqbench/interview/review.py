"""Which answers deserve a second look: those at odds with the rest, or with another expert's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from agqbench.learners.shares.expert import Habits
from agqbench.learners.shares.learner import ShareLearner
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.steps import Step
from agqbench.questions.query import Answer
from agqbench.strategies.base import Strategy
from agqbench.strategies.binned import unwrapped
from agqbench.support.text import counted
from agqbench.support.threads import one_thread

_FEWEST_ANSWERS = 8
"""With fewer, the rest say too little about any one."""
_HALVINGS = 4
"""Answers are held out in up to 16 parts, for the cost of learning from each four times."""
_MOST_ROWS_TRIED = 500
_GAP_OF_A_GROUP, _GAP_OF_A_CASE = 0.35, 0.85
_FEWEST_MARKS, _ANSWERS_A_MARK = 3, 10
_GAP_BETWEEN_EXPERTS = 0.2


class Doubt(NamedTuple):
    """Of the class on which they differ most: the share given, and what the rest suggest."""

    step: Step
    name: str
    said: float
    expected: float

    @property
    def gap(self) -> float:
        return abs(self.said - self.expected)

    @property
    def excess(self) -> float:
        """Above 1 it is worth a mark. Single cases surprise far more often than groups do."""
        return self.gap / (_GAP_OF_A_CASE if self.step.query.is_case else _GAP_OF_A_GROUP)

    def __str__(self) -> str:
        return f"the other answers suggest about {self.expected:.0%} {self.name}"


def find_doubts(learner: ActiveLearner) -> list[Doubt]:
    """The few answers furthest from what a model expects that has not heard them, worst first."""
    doubts = sorted(weigh_answers(learner), key=lambda doubt: -doubt.excess)
    most = max(_FEWEST_MARKS, len(doubts) // _ANSWERS_A_MARK)
    return [doubt for doubt in doubts[:most] if doubt.excess > 1]


@one_thread()
def weigh_answers(learner: ActiveLearner) -> list[Doubt]:
    answered = [step for step in learner.steps if step.answer is not None]
    if len(answered) < _FEWEST_ANSWERS:
        return []
    start = learner.setup.recipe.start(learner.problem)
    try:
        _copy(start)
    except TypeError:  # A user's strategy may hold an open file or a lock.
        return []
    return [
        _compare(step, strategy, learner)
        for strategy, held_out in _hold_out(start, answered, _HALVINGS)
        for step in held_out
    ]


def find_disputes(learner: ActiveLearner) -> list[list[Step]]:
    """For each question that experts answered differently, their answers. The widest gap first."""
    opinions = defaultdict(list)
    for step in learner.steps:
        if step.answer is not None:
            opinions[step.query].append(step)
    classes = learner.task.labels.classes
    gaps = [(_widest_gap(steps, classes), steps) for steps in opinions.values()]
    gaps.sort(key=lambda pair: -pair[0])
    return [steps for gap, steps in gaps if round(gap, 9) >= _GAP_BETWEEN_EXPERTS]


def describe_biases(learner: ActiveLearner) -> dict[str | None, str]:
    """What the model has learned of each expert's shares. Only region's learner has any."""
    strategy = learner.strategy
    inner = unwrapped(strategy)
    if not isinstance(shares := getattr(inner, "learner", None), ShareLearner):
        return {}
    labels = learner.task.labels
    name = f" {labels.focus_class}" if len(labels.classes) == 2 else ""
    return {expert: _in_words(habits, name) for expert, habits in shares.biases().items()}


def _in_words(habits: Habits, name: str) -> str:
    low, middle, high = expit(habits.slope * logit([0.2, 0.5, 0.8]) + habits.lean)
    error = round(100 * (expit(habits.noise) - 0.5))
    return (
        f"Where 20%, 50% and 80% are{name or ' in a class'}, tends to say {low:.0%}, {middle:.0%} "
        f"and {high:.0%}, give or take {counted(error, 'point')}."
    )


def _hold_out(
    strategy: Strategy, steps: Sequence[Step], halvings: int
) -> Iterator[tuple[Strategy, Sequence[Step]]]:
    """Parts of `steps`, each with a copy of the strategy that has learned all the other parts."""
    if not halvings or len(steps) == 1:
        yield strategy, steps
        return
    copy = _copy(strategy)
    for own, held_out, taught in (
        (copy, steps[::2], steps[1::2]),
        (strategy, steps[1::2], steps[::2]),
    ):
        for step in taught:
            assert step.answer is not None
            own.tell(step.query, replace(step.answer, expert=step.expert))
        yield from _hold_out(own, held_out, halvings - 1)


def _copy(strategy: Strategy) -> Strategy:
    shared = strategy.problem, strategy.problem.table, strategy.problem.table.values
    return deepcopy(strategy, {id(each): each for each in shared})


def _compare(step: Step, strategy: Strategy, learner: ActiveLearner) -> Doubt:
    query, answer = step.exchange
    assert answer is not None
    table, classes = learner.problem.table, learner.task.labels.classes
    rows = query.kind.form.rows(query, table)
    if not len(rows):
        return Doubt(step, classes[0], 0, 0)
    rows = learner.problem.rng("doubts").permutation(rows)[:_MOST_ROWS_TRIED]
    expected = dict(
        zip(classes, np.mean(strategy.predict_proba(table.values[rows]), 0), strict=True)
    )
    if answer.value is True:  # That some conceivable case is in the class, no row can refute.
        return Doubt(step, query.about, expected[query.about], expected[query.about])
    said = {query.about: 0.0} if answer.value is False else _shares(answer, classes)
    return max(
        (Doubt(step, name, share, float(expected[name])) for name, share in said.items()),
        key=lambda doubt: (round(doubt.gap, 4), doubt.said),
    )


def _shares(answer: Answer, classes: Sequence[str]) -> Mapping[str, float]:
    """Of the classes that an answer speaks of."""
    if isinstance(answer.value, Mapping):
        return answer.value
    if isinstance(answer.value, bool):
        return {"yes": float(answer.value)}
    return {name: answer.share(name) for name in classes}


def _widest_gap(steps: Sequence[Step], classes: Sequence[str]) -> float:
    shares = [_shares(step.answer, classes) for step in steps if step.answer is not None]
    gaps = (
        abs(one[name] - other[name])
        for one, other in combinations(shares, 2)
        for name in one.keys() & other.keys()
    )
    return max(gaps, default=0.0)
