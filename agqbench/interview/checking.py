"""`--check`: random rows that the model has not learned from, and what their labels say of it."""

from collections.abc import Collection

import numpy as np

from agqbench.data.labels import UNKNOWN
from agqbench.data.task import Task
from agqbench.interview.scores import Scores, score
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.steps import Purpose
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.text import counted

_MOST_ROWS = 20_000
_MOST_PROBABILITIES = 200_000
"""Rows times classes, so that the expert does not wait long with many classes."""
_RARE = 0.3
"""Of an even split between the classes: with two, a class predicted for under 15% of the rows."""
_AT_RANDOM = 0.5
"""The share of draws that favour no row. So no weight is much above 2."""


def draw_check_rows(learner: ActiveLearner, count: int) -> dict[int, float]:
    """The next rows to check, each with its weight. Fewer, if the table runs out.

    A weight is a row's chance in an even draw from the rows left, over the chance that it had.
    """
    asked = [step.query.row for step in learner.all_steps]
    rows = _drawn_from(learner)
    if not len(rows):
        return {}
    favour = favour_of(*predict_rows(learner, rows))
    favour[np.isin(rows, [row for row in asked if row is not None])] = 0
    earlier = sum(step.purpose is Purpose.CHECK for step in learner.all_steps)
    numbers = range(earlier, earlier + min(count, int(np.count_nonzero(favour))))
    found = draw(favour, [learner.problem.rng("check", number).random() for number in numbers])
    return {int(rows[place]): weight for place, weight in found.items()}


def check_scores(learner: ActiveLearner) -> Scores | None:
    """Of the model as it is now. None until some check row can be scored."""
    untaught = _is_untaught(learner)
    checks = sorted(learner.checks, key=lambda step: step.id)
    drawn_from = max(len(_drawn_from(learner)), len(checks))
    weights = levelled(np.array([step.weight for step in checks]), drawn_from)
    classes = learner.problem.labels.classes
    scored = {
        step.query.row: (classes.index(str(step.answer.value)), weight)
        for step, weight in zip(checks, weights, strict=True)
        if step.answer is not None and untaught[step.query.row]
    }
    if not scored:
        return None
    truth, weights = map(np.array, zip(*scored.values(), strict=True))
    predicted, probabilities = predict_rows(learner, np.array([*scored]))
    return score(truth, predicted, probabilities, classes, weights)


def check_report(learner: ActiveLearner) -> list[str]:
    """What the check rows say, in sentences. Empty if there are none."""
    scores = check_scores(learner)
    lines = scores.sentences("the check rows") if scores else []
    if scores and scores.is_weighted:
        lines.append(
            "A missed case of a rare class is seldom drawn, so its recall has a wide interval and "
            "is more often too high than too low."
        )
    skipped = sum(step.answer is None for step in learner.checks)
    if skipped:
        lines.append(
            f"Not scored: {counted(skipped, 'check row')} that the expert could not label. "
            "The model may do worse on such rows."
        )
    if taught := len(learner.checks) - skipped - (scores.rows if scores else 0):
        lines.append(f"Not scored: {counted(taught, 'check row')} that it has since learned from.")
    return lines


def favour_of(predicted: Ints, probabilities: Floats) -> Floats:
    """Each row's chance of being drawn first. It is even, unless a class is rare.

    Then it falls with the row's rank for that class, but slowly enough to reach the cases that the
    model just misses. Ranks, as an early model's probabilities are far too flat.
    """
    size, class_count = probabilities.shape
    counts, fewest = np.bincount(predicted, minlength=class_count), _RARE * size / class_count
    favours = []
    for code in np.flatnonzero(counts < fewest):
        _, places, tied = np.unique(
            -probabilities[:, code], return_inverse=True, return_counts=True
        )
        ranks = (tied.cumsum() - tied / 2)[places]
        likely = max(counts[code], min(probabilities[:, code].sum(), fewest) / 4, 1)
        favour = 1 / np.maximum(ranks, likely) ** 2
        favours.append(favour / favour.sum())
    if not favours:
        return np.full(size, 1 / size)
    return _AT_RANDOM / size + (1 - _AT_RANDOM) * np.mean(favours, axis=0)


def draw(favour: Floats, randoms: Collection[float]) -> dict[int, float]:
    """Without replacement: a position and its weight for each random number from 0 to 1."""
    favour, found = favour.copy(), {}
    for random in randoms:
        reached = favour.cumsum()
        place = int(reached.searchsorted(random * reached[-1], "right"))
        found[place] = round(float(reached[-1] / np.count_nonzero(favour) / favour[place]), 9)
        favour[place] = 0
    return found


def levelled(weights: Floats, drawn_from: int) -> Floats:
    """Weights in the order of drawing, made right for draws without replacement.

    A weighted sum is then unbiased even if the model, and so the chances, changed between draws.
    The nearer the draws come to taking every row, the nearer all weights come to 1.
    """
    left_after = drawn_from - np.arange(1, len(weights) + 1)
    return 1 + (drawn_from - len(weights)) / np.maximum(left_after, 1) * (weights - 1)


def random_rows(problem: Task, purpose: str, among: Bools | None = None) -> Ints:
    """In random order, and no more than can be predicted while the expert waits."""
    order = problem.rng(purpose).permutation(len(problem.table))
    size = min(_MOST_ROWS, _MOST_PROBABILITIES // len(problem.labels.classes))
    return (order if among is None else order[among[order]])[:size]


def predict_rows(learner: ActiveLearner, rows: Ints) -> tuple[Ints, Floats]:
    probabilities = learner.probabilities(learner.problem.table.values[rows])
    return learner.strategy.decide(probabilities), probabilities


def taught_rows(learner: ActiveLearner) -> list[int]:
    """Those that an answered question was about, or was made from."""
    return [query.row for query, answer in learner.history if answer and query.row is not None]


def _drawn_from(learner: ActiveLearner) -> Ints:
    return random_rows(learner.problem, "check", _is_untaught(learner))


def _is_untaught(learner: ActiveLearner) -> Bools:
    untaught = learner.problem.labels.codes == UNKNOWN
    untaught[taught_rows(learner)] = False
    return untaught
