"""The classes of a task, and which of them each row is known to have."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.spelling import truth_of
from agqbench.data.table import Attribute
from agqbench.support import limits
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError, nearest, unknown_name
from agqbench.support.text import as_text

UNKNOWN = -1
_MISSPELLING_SIMILARITY = 0.85


@dataclass(frozen=True, eq=False)
class Labels:
    classes: tuple[str, ...]
    codes: Ints
    """Each row's position in `classes`, or UNKNOWN."""
    positive: int | None = None
    """The class that is to be told from the other."""
    values: tuple[object, ...] = ()
    """The classes as a Python user gave them, such as 0 or True; empty where they are text."""

    @property
    def focus(self) -> int:
        """The class that two-class questions are about: the positive one, else the first."""
        return self.positive or 0

    @property
    def typed_classes(self) -> tuple[object, ...]:
        return self.values or self.classes

    @property
    def focus_class(self) -> str:
        return self.classes[self.focus]

    def take(self, rows: Any) -> "Labels":
        return replace(self, codes=self.codes[rows])


def to_labels(values: Any, classes: Sequence[object] = (), positive: object = None) -> Labels:
    """Labels from one value a row, where None and NaN are unknown.

    The classes are those that `values` declares or shows, then any more in `classes`. With
    `positive` there are exactly two: that class and the rest.
    """
    column = pd.Series(values).astype("category")
    shown = [as_text(category) for category in column.cat.categories]
    names = list(dict.fromkeys(shown))
    names += dict.fromkeys(as_text(each) for each in classes if find_class(each, names) is None)
    limits.check(len(names), limits.CLASSES, "classes", "Is this the right target column?")
    recoded = np.array([*map(names.index, shown), UNKNOWN])
    codes = recoded[column.cat.codes.to_numpy()]
    if positive is not None:
        return _against_the_rest(names, codes, as_text(positive))
    if len(names) < 2:
        raise AgqbenchError(
            f"two classes are needed, and the labels show {len(names)}. "
            "Name them with `classes`, or one of them with `positive`."
        )
    return Labels(tuple(names), codes)


def plain(value: object) -> Any:
    """A value in its own type where JSON has that type, and otherwise as text."""
    value = value.item() if isinstance(value, np.generic) else value
    return value if value is None or isinstance(value, int | float) else as_text(value)


def class_array(typed_classes: Sequence[object]) -> Any:
    """As scikit-learn's `classes_`: numbers or booleans if all are, and otherwise objects."""
    return pd.Series(typed_classes, dtype=object).infer_objects().to_numpy()


def find_class(name: object, classes: Sequence[str]) -> int | None:
    """The position of the class that `name` spells."""
    return Attribute("class", tuple(classes)).find(name)


def require_class(name: object, classes: Sequence[str]) -> str:
    position = find_class(name, classes)
    if position is None:
        raise AgqbenchError(unknown_name("class", as_text(name)[:60], classes))
    return classes[position]


def is_against_the_rest(classes: Sequence[str]) -> bool:
    """Whether the second of two classes stands for all classes but the first."""
    return list(classes[1:]) == [f"not {classes[0]}"]


def yes_class(classes: Sequence[str]) -> int | None:
    """The position of yes, true or 1, where the only other class is its opposite."""
    truths = [truth_of(name) for name in classes]
    return truths.index(True) if truths in ([False, True], [True, False]) else None


def misspells(name: str, classes: Sequence[str]) -> bool:
    return nearest(name, classes, _MISSPELLING_SIMILARITY) is not None


def _against_the_rest(names: list[str], codes: Ints, positive: str) -> Labels:
    found = find_class(positive, names)
    if found is None:
        if len(names) > 1 or misspells(positive, names):
            raise AgqbenchError(unknown_name("class", positive, names))
        found, names = len(names), [*names, positive]
    if len(names) == 2:
        return Labels(tuple(names), codes, found)
    merged = np.where(codes == UNKNOWN, UNKNOWN, codes != found)
    return Labels((names[found], f"not {names[found]}"), merged, 0)
