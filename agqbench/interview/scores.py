"""How good predictions are on rows whose class is known, and how far chance may mislead."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

from agqbench.interview.screen import percent
from agqbench.support.arrays import Bools, Floats, Ints
from agqbench.support.text import counted

CONFIDENCE = 0.95
_TAIL = (1 - CONFIDENCE) / 2
_MOST_CLASSES_TOLD = 12


class Estimate(NamedTuple):
    """A share, with its interval."""

    value: float
    low: float
    high: float

    @property
    def interval(self) -> str:
        return f"{percent(self.low)} to {percent(self.high)}"


class ClassScore(NamedTuple):
    name: str
    rows: int
    """How many of the scored rows have this class."""
    found: int
    """How many of those were predicted to have it."""
    recall: Estimate | None
    """None if no row has the class."""
    precision: Estimate | None
    """None if no row was predicted to have it."""


class Scores(NamedTuple):
    rows: int
    right: int
    is_weighted: bool
    """If so, the estimates are for all the rows drawn from, and differ from the plain counts."""
    accuracy: Estimate
    commonest: str
    guessing: float
    """The accuracy of always guessing the commonest class."""
    beats_guessing: bool
    """By more than chance explains."""
    auc: float | None
    """None if all rows have one class."""
    classes: tuple[ClassScore, ...]

    def sentences(self, rows: str) -> list[str]:
        """`rows` names what was scored."""
        accuracy = self.accuracy
        count = f"{self.right:,} of {self.rows:,}"
        if self.is_weighted:
            count += ", weighted back, as rows likely to be of a rare class were drawn more often"
        verdict = "The model is better." if self.beats_guessing else "The model may be no better."
        lines = [
            f"Accuracy on {rows}: {percent(accuracy.value)} ({count}). "
            f"{CONFIDENCE:.0%} interval: {accuracy.interval}.",
            f"Always guessing {self.commonest}, the commonest class: {percent(self.guessing)}. "
            + verdict,
            "AUC cannot be measured: all these rows have one class."
            if self.auc is None
            else f"AUC: {self.auc:.3f}, where 0.5 is chance and 1 is perfect.",
        ]
        told = self.classes
        if len(told) > _MOST_CLASSES_TOLD:
            told = tuple(each for each in told if each.rows)
        lines += map(self._about_class, told)
        if absent := len(self.classes) - len(told):
            lines.append(f"None of these rows has one of the other classes ({absent:,}).")
        return lines

    def _about_class(self, own: ClassScore) -> str:
        if own.recall is None:
            return f"Recall of {own.name}: not measured, as none of these rows has that class."
        found = f"found {own.found:,} of {counted(own.rows, 'row')}"
        if self.is_weighted:
            found += ", weighted back"
        line = (
            f"Recall of {own.name}: {percent(own.recall.value)} ({own.recall.interval}; {found})."
        )
        if own.precision is None:
            return line
        return f"{line} Precision: {percent(own.precision.value)} ({own.precision.interval})."


def score(
    truth: Ints,
    predicted: Ints,
    probabilities: Floats,
    classes: Sequence[str],
    weights: Floats | None = None,
) -> Scores:
    """Of at least one row. `weights` say how many rows each stands for, in any unit."""
    weights = np.ones(len(truth)) if weights is None else weights
    is_right, heaviest = truth == predicted, weights.max()
    totals = np.bincount(truth, weights, len(classes))
    commonest = int(totals.argmax())
    # McNemar's test: only rows on which the model and the guess differ tell them apart.
    differs = predicted != commonest
    wins, losses = weights[differs & is_right], weights[differs & (truth == commonest)]
    next_weight = weights[differs].max(initial=0)
    lead = _share(wins, losses, next_weight, next_weight)
    accuracy = _share(weights[is_right], weights[~is_right], heaviest, heaviest)
    assert accuracy is not None
    return Scores(
        rows=len(truth),
        right=int(is_right.sum()),
        is_weighted=not np.allclose(weights, heaviest),
        accuracy=accuracy,
        commonest=classes[commonest],
        guessing=float(totals[commonest] / totals.sum()),
        beats_guessing=lead is not None and lead.low > 0.5,
        auc=_auc(truth, probabilities, weights),
        classes=tuple(
            _class_score(name, truth == code, predicted == code, weights)
            for code, name in enumerate(classes)
        ),
    )


def _class_score(name: str, has_it: Bools, is_called: Bools, weights: Floats) -> ClassScore:
    called, others = (
        weights[rows].max() if rows.any() else weights.max() for rows in (is_called, ~is_called)
    )
    found = weights[has_it & is_called]
    return ClassScore(
        name,
        int(has_it.sum()),
        len(found),
        recall=_share(found, weights[has_it & ~is_called], called, others),
        precision=_share(found, weights[~has_it & is_called], called, called),
    )


def _auc(truth: Ints, probabilities: Floats, weights: Floats) -> float | None:
    """As in experiments: the mean over the classes that occur, each against the rest."""
    present = np.flatnonzero(np.bincount(truth))
    if len(present) < 2:
        return None
    rated = present[:1] if probabilities.shape[1] == 2 else present
    each = [_auc_of_class(truth == code, probabilities[:, code], weights) for code in rated]
    return float(np.mean(each))


def _auc_of_class(has_it: Bools, chances: Floats, weights: Floats) -> float:
    """Ties count half."""
    _, ranks = np.unique(chances, return_inverse=True)
    own, others = (np.bincount(ranks, weights * side) for side in (has_it, ~has_it))
    return float(own @ (others.cumsum() - others / 2) / (own.sum() * others.sum()))


def _share(hits: Floats, misses: Floats, next_hit: float, next_miss: float) -> Estimate | None:
    """With equal weights, the interval is Clopper and Pearson's.

    Each end allows for one more row against it, of the largest weight that such a row could have.
    So a rare class does not get a sure recall of 100% just because no missed case was drawn.
    """
    if not len(hits) and not len(misses):
        return None
    return Estimate(
        float(hits.sum() / (hits.sum() + misses.sum())),
        _lowest(hits, np.append(misses, next_miss)),
        1 - _lowest(misses, np.append(hits, next_hit)),
    )


def _lowest(part: Floats, rest: Floats) -> float:
    """The lower quantile of `part`'s share, taking each sum of weights for a gamma variable."""
    if not len(part):
        return 0.0
    own_scale, other_scale = part @ part / part.sum(), rest @ rest / rest.sum()
    beta = betaincinv(part.sum() / own_scale, rest.sum() / other_scale, _TAIL)
    own, other = beta * own_scale, (1 - beta) * other_scale
    return float(own / (own + other))
