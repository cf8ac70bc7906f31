"""How good a model's predictions are on the test rows."""

from collections.abc import Callable, Mapping

import numpy as np

from agqbench.support.arrays import Floats, Ints

_LEAST_PROBABILITY = 1e-15
Measure = Callable[[Ints, Ints, Floats], float | None]
"""Of the true classes, the predicted ones and the probabilities. None where it is undefined."""


class Scorer:
    """scikit-learn's metrics, which check their input for longer than a whole query takes."""

    def __init__(
        self, labels: Ints, n_classes: int, extra: Mapping[str, Measure] | None = None
    ) -> None:
        self._labels, self._extra = labels, extra or {}
        self._rows = np.arange(len(labels))
        self._classes = np.unique(labels)
        self._balanced_weights = 1 / (np.bincount(labels)[labels] * len(self._classes))
        # With two classes, one's AUC is the other's.
        rated = self._classes[:1] if len(self._classes) == n_classes == 2 else self._classes
        self._sides = [
            (label, np.flatnonzero(labels == label), np.flatnonzero(labels != label))
            for label in rated
        ]

    def __call__(self, probabilities: Floats, predicted: Ints) -> dict[str, float | None]:
        wrong = predicted != self._labels
        of_own_class = np.maximum(probabilities[self._rows, self._labels], _LEAST_PROBABILITY)
        return {
            "error": np.count_nonzero(wrong) / len(wrong),
            "balanced_error": float(self._balanced_weights[wrong].sum()),
            "auc": self._auc(probabilities) if len(self._classes) > 1 else None,
            "log_loss": 0 - float(np.log(of_own_class).sum()) / len(wrong),  # Never -0.
            **{
                name: of(self._labels, predicted, probabilities) for name, of in self._extra.items()
            },
        }

    def _auc(self, probabilities: Floats) -> float:
        """The mean over the classes in the test rows, each against the rest. Ties count half."""
        total = 0.0
        for label, members, others in self._sides:
            scores = probabilities[:, label]
            own, rest = np.sort(scores[members]), np.sort(scores[others])
            beaten = rest.searchsorted(own, "left").sum() + rest.searchsorted(own, "right").sum()
            total += beaten / (2 * len(own) * len(rest))
        return float(total / len(self._sides))


def macro_f1(labels: Ints, predicted: Ints) -> float:
    """The mean over the classes that some row has, or is predicted to have."""
    sizes = np.bincount(np.concatenate([labels, predicted]))
    hits = np.bincount(labels[labels == predicted], minlength=len(sizes))
    return float(np.mean(2 * hits[sizes > 0] / sizes[sizes > 0]))
