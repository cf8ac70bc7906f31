"""Answers as arrays, with what they imply for the classes that they do not name."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from agqbench.learners.gaussian import Reals
from agqbench.learners.shares.expert import log_odds, look_counted
from agqbench.support.arrays import Bools, Floats, Ints

_VAGUENESS, _WIDE_VAGUENESS = 0.05, 0.4
"""The error of a group's guessed share, as a part of the log-odds that it could span."""
_EVEN_CLAIM = 0.1
"""Every class has this claim on what is left over, so that a guess does not just echo the model."""


class Told(NamedTuple):
    """One answer about some rows, or about one."""

    rows: Ints
    shares: Floats
    """For each class; NaN for one that the answer does not name."""
    is_group: bool
    expert: str | None = None


class ClassEvidence(NamedTuple):
    """What the answers say about one class, an answer a row."""

    members: Reals
    """1/size for each row that the answer is about."""
    shares: Floats
    is_group: Bools
    is_shifted: Bools
    """Whether the expert's shift is in it: it is in a group's share that was given, not guessed."""
    vagueness: Floats
    """The variance that comes of guessing a share that was not given."""
    experts: dict[str | None, Ints]
    """Each one's answers about groups. Whoever gave the latest comes last."""
    counting: frozenset[str | None] = frozenset()
    """The experts whose shares look counted, and not estimated."""

    @property
    def is_pure(self) -> Bools:
        """Whether a group's share was given as exactly 0% or 100%."""
        return self.is_shifted & (self.shares * (1 - self.shares) == 0)

    @classmethod
    def of_labels(cls, labels: Bools | Floats) -> "ClassEvidence":
        """One for each row, in order."""
        members, never = np.eye(len(labels), dtype=np.float32), np.zeros(len(labels), dtype=bool)
        return cls(members, labels.astype(np.float64), never, never, np.zeros(len(labels)), {})


def evidence_by_class(
    answers: Sequence[Told], chances: dict[int, Reals]
) -> dict[int, ClassEvidence]:
    """For the classes in `chances`, which holds each one's present chance in every row."""
    members = np.zeros((len(answers), len(next(iter(chances.values())))), dtype=np.float32)
    places: dict[str | None, list[int]] = {}
    for place, answer in enumerate(answers):
        members[place, answer.rows] = 1 / len(answer.rows)
        if answer.is_group:
            places[answer.expert] = [*places.pop(answer.expert, []), place]
    experts = {expert: np.array(own) for expert, own in places.items()}
    shares = np.array([answer.shares for answer in answers])[:, list(chances)]
    counting = frozenset(expert for expert, own in experts.items() if look_counted(shares[own]))
    is_group = np.array([answer.is_group for answer in answers])
    unnamed, vagueness = np.isnan(shares), np.zeros(len(answers))
    if unnamed.any():
        expected = members @ np.column_stack(list(chances.values()))
        shares, vagueness = _completed(shares, expected, is_group)
    return {
        code: ClassEvidence(
            members, own, is_group, is_group & ~is_guess, is_guess * vagueness, experts, counting
        )
        for code, own, is_guess in zip(chances, shares.T, unnamed.T, strict=True)
    }


def _completed(given: Floats, expected: Reals, is_group: Bools) -> tuple[Floats, Floats]:
    """Every class's share, and each answer's vagueness.

    What an answer leaves over goes to the classes that it does not name, in proportion to their
    chances. That is a guess, unless little is left.
    """
    rest = np.maximum(1 - np.nansum(given, axis=1), 0)
    unnamed = np.isnan(given)
    claims = np.where(unnamed, expected + _EVEN_CLAIM, 0)
    portions = np.divide(claims, claims.sum(axis=1, keepdims=True), out=claims, where=unnamed)
    shares = np.where(unnamed, rest[:, np.newaxis] * portions, given)
    span = log_odds(rest) - log_odds(np.zeros(1))
    # The classes that were left out are minor ones, unless they must hold more than a named one.
    hides_commonest = rest > unnamed.sum(axis=1) * np.nan_to_num(given).max(axis=1)
    error = np.where(hides_commonest, _WIDE_VAGUENESS, _VAGUENESS) * span
    # A case is of one class only, so its guessed share may be off by all that is left.
    return shares, np.where(is_group, np.square(error), rest / 4)
