"""Where `predict` gets its model, and what each source can tell about a table's rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from agqbench.data.column import Column
from agqbench.data.labels import UNKNOWN
from agqbench.data.raw import RawTable
from agqbench.data.spelling import find_column
from agqbench.data.table import Attribute, Table
from agqbench.interview.checking import check_report, taught_rows
from agqbench.interview.opening import show_notices
from agqbench.interview.scores import Scores, score
from agqbench.interview.screen import Screen
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.journal import Journal
from agqbench.loop.rows import Familiarity, familiarity, same_cases
from agqbench.questions.query import Answer
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import counted


class Predictions(NamedTuple):
    raw: RawTable
    table: Table
    classes: Sequence[str]
    truth: Ints
    """The class that the table gives each row, or UNKNOWN."""
    predicted: Ints
    probabilities: Floats

    def scores(self, rows: Ints) -> Scores:
        return score(self.truth[rows], self.predicted[rows], self.probabilities[rows], self.classes)


class Predictor(ABC):
    target: str | None
    classes: Sequence[str]
    attributes: Sequence[Attribute]
    answers: int

    @abstractmethod
    def predict(self, values: Floats) -> tuple[Ints, Floats]: ...

    @abstractmethod
    def report(self, results: Predictions) -> Iterator[str]:
        """How good the predictions are, as far as can be told."""

    def known_classes(self, results: Predictions) -> Ints:
        return results.truth

    def show_notices(self, screen: Screen) -> None: ...


class FilePredictor(Predictor):
    def __init__(self, path: Path) -> None:
        from agqbench.export.model_file import ModelFile  # Only a model file needs every learner.

        self._file = ModelFile.read(path)
        header, self.attributes = self._file.header, self._file.attributes
        self.target, self.classes, self.answers = header.target, header.classes, header.answers

    def predict(self, values: Floats) -> tuple[Ints, Floats]:
        probabilities = self._file.probabilities(values)
        return self._file.decide(probabilities), probabilities

    def report(self, results: Predictions) -> Iterator[str]:
        if len(rows := np.flatnonzero(results.truth != UNKNOWN)):
            taught = counted(self._file.header.taught_rows, "labelled row")
            yield (
                "What follows is a test only if none of these rows was in the interview, which "
                f"learned from {taught}. A model file holds no row, so only the journal can tell."
            )
            yield from results.scores(rows).sentences("labelled rows that it may have learned from")


class JournalPredictor(Predictor):
    def __init__(self, path: Path, trust_code: bool) -> None:
        self._learner = learner = ActiveLearner.read(Journal(path), trust_code)
        self._task = task = learner.problem
        if not learner.answers and (task.labels.codes == UNKNOWN).all():
            raise AgqbenchError(
                f"{path} holds no answer and no label yet. Run `agqbench ask` first."
            )
        self.target, self.classes = task.target, task.labels.classes
        self.attributes, self.answers = task.table.attributes, learner.answers

    def predict(self, values: Floats) -> tuple[Ints, Floats]:
        probabilities = self._learner.probabilities(values)
        return self._learner.strategy.decide(probabilities), probabilities

    def show_notices(self, screen: Screen) -> None:
        show_notices(screen, self._learner)

    def known_classes(self, results: Predictions) -> Ints:
        """The table's own, or else what the interview knows of the same case."""
        if UNKNOWN not in results.truth:
            return results.truth
        raw, values, rows = results.raw, results.table.values, np.arange(len(results.truth))
        for name, column in self._id_columns(raw).items():  # Most of a new table drops out here.
            known_ids = pa.array(self._task.identifiers[name], pa.large_string())
            rows = rows[np.asarray(pc.is_in(column.text.fill_null(""), known_ids))[rows]]
        from_interview = np.full(len(values), UNKNOWN)
        cases = same_cases(self._task, _taken(values, rows), self._ids(raw, rows))
        from_interview[rows] = np.append(self._labels(), UNKNOWN)[cases]
        return np.where(results.truth == UNKNOWN, from_interview, results.truth)

    def report(self, results: Predictions) -> Iterator[str]:
        rows = np.flatnonzero(results.truth != UNKNOWN)
        values, ids = _taken(results.table.values, rows), self._ids(results.raw, rows)
        levels = familiarity(self._task, taught_rows(self._learner), values, ids)
        new, seen, taught = (rows[levels == level] for level in Familiarity)
        if len(new):
            yield from results.scores(new).sentences("labelled rows the interview never saw")
        else:
            yield "No labelled row is new to the interview, so nothing was measured on new rows."
        if len(seen):
            accuracy, *rest = results.scores(seen).sentences("rows it saw without their labels")
            yield f"{accuracy} Its questions covered those rows, so this may flatter the model."
            yield from [] if len(new) else rest
        if len(taught):
            yield f"Not scored: {counted(len(taught), 'labelled row')} that the model learned from."
        if not len(new) and not len(seen):
            yield from check_report(self._learner)

    def _labels(self) -> Ints:
        """For the interview's rows: the table's class, or one that no expert left in doubt."""
        said: dict[int, set[int]] = {}
        for step in self._learner.all_steps:
            query, answer = step.exchange
            if answer is not None and query.is_case and query.row is not None:
                said.setdefault(query.row, set()).add(_sure_class(answer, self.classes))
        labels = self._task.labels.codes.copy()
        for row, (first, *others) in said.items():
            if labels[row] == UNKNOWN and not others:
                labels[row] = first
        return labels

    def _id_columns(self, raw: RawTable) -> dict[str, Column]:
        found = {name: find_column(name, raw.names) for name in self._task.identifiers}
        return {name: Column(raw, spelled) for name, spelled in found.items() if spelled}

    def _ids(self, raw: RawTable, rows: Ints) -> dict[str, list[str]]:
        return {name: column.as_ids(rows) for name, column in self._id_columns(raw).items()}


def _taken(values: Floats, rows: Ints) -> Floats:
    """Without a copy, if the rows are all of them."""
    return values if len(rows) == len(values) else values[rows]


def _sure_class(answer: Answer, classes: Sequence[str]) -> int:
    shares = [answer.share(name) for name in classes]
    if 1 in shares:
        return shares.index(1)
    if len(classes) == 2 and isinstance(answer.value, Mapping) and not any(shares):
        return 1 - classes.index(next(iter(answer.value)))  # It is surely not the one named.
    return UNKNOWN
