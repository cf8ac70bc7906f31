"""One strategy on one split, questioning a simulated expert."""

import json
import time
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np

from agqbench.data.generated import Truth
from agqbench.data.labels import plain
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task
from agqbench.experiment.extra_metrics import Metric
from agqbench.experiment.fingerprint import own_state
from agqbench.experiment.method import Method, Resolved
from agqbench.experiment.metrics import Scorer
from agqbench.experiment.splits import Draw, Split, SplitSpec, make_split
from agqbench.experiment.store import METRICS, QUESTION_FIELDS, Columns, Record
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.models import Model
from agqbench.loop.active_learner import ActiveLearner
from agqbench.loop.setup import Setup
from agqbench.loop.steps import Step
from agqbench.oracles.base import Knowledge
from agqbench.questions.query import Query
from agqbench.strategies.binned import Binning
from agqbench.support import limits
from agqbench.support.arrays import Floats, Ints
from agqbench.support.errors import AgqbenchError
from agqbench.support.seeds import derive_rng, derive_seed
from agqbench.support.threads import one_thread

FULL_FIT_ROWS = 20_000
"""An oracle's model and a ceiling are fitted to a random sample of at most this many rows."""


@dataclass(frozen=True)
class Trial:
    method: Method
    split: SplitSpec
    seed: int
    """Derived from the experiment's seed, the data set and the repeat, but not the strategy."""
    queries: int | None
    """None for the ceiling: no questions, and every pool label known."""
    truth: Truth | None = None
    metrics: tuple[Metric, ...] = ()
    start: Record | None = None
    """Its first questions, from a stored trial."""


class CannotGoOnError(Exception):
    """Going on from a stored trial might not give what a fresh one does."""


def run_trial(data: Task, trial: Trial) -> Record:
    if trial.start is not None:
        with suppress(CannotGoOnError):
            return Simulation(data, trial).go_on(trial.start)
    return Simulation(data, trial).run()


class Simulation:
    def __init__(self, data: Task, trial: Trial) -> None:
        method = trial.method.resolve()
        self._budget, self._batch = trial.queries or 0, trial.method.batch
        self._points: list[dict[str, Any]] = []
        self._questions: list[dict[str, Any]] = []
        self._is_replayed = False
        self._n_classes = len(data.labels.classes)
        self._split = split = make_split(data, trial.split, Draw(trial.split, trial.seed).rng())
        extra = {metric.column: metric.measure(data.labels.classes) for metric in trial.metrics}
        self._metrics = (*METRICS, *extra)
        self._score = Scorer(split.test_labels, self._n_classes, extra)
        task = split.task if trial.queries is not None else split.train.take(slice(FULL_FIT_ROWS))
        seed = derive_seed(trial.seed, "strategy")
        self.learner = ActiveLearner.of(task, Setup(method.recipe, seed))
        self._test = split.test.conform(self.learner.problem.table.attributes).values
        # With bins, the simulated expert knows no more of a number than the strategy does.
        self._binning = self.learner.setup.recipe.binning
        if self._binning:
            split = self._in_bins(split, self._binning)
        knowledge = Knowledge(
            split.train.table,
            split.train.labels,
            lambda: _oracle_model(trial.truth, split, method, trial.seed),
        )
        self.oracle = method.oracle(
            knowledge, method.oracle_options, derive_rng(trial.seed, "oracle")
        )

    @one_thread()
    def run(self) -> Record:
        """The curve ends early if the strategy runs out of questions."""
        if not self._points:
            self._points.append(self._evaluate())
        while (left := self._budget + 1 - len(self._points)) > 0:
            started = time.perf_counter()
            batch = self._ask(min(self._batch, left))
            if not batch:
                break
            if len(batch) > min(self._batch, left):
                raise AgqbenchError("`ask_batch` gave more questions than `count`.")
            questions, expert_seconds = self._put_to_the_expert(batch)
            if counted := sum(question["counted"] for question in questions):
                self._extend_curve(counted, self._evaluate())
            seconds = (time.perf_counter() - started - expert_seconds) / len(batch)
            self._questions += [each | {"seconds": round(seconds, 6)} for each in questions]
            if len(self._questions) > len(self._points) * limits.COLUMNS:
                raise AgqbenchError("the strategy's `tell` never counts an answer. Return True.")
        points = _columns(self._points, self._metrics)
        return {
            "curve": {"queries": list(range(len(self._points))), **points},
            "questions": _columns(self._questions, (*QUESTION_FIELDS, "batch", "asked")),
        }

    @one_thread()
    def go_on(self, start: Record) -> Record:
        """Replay a trial's questions without choosing them again, and run the rest.

        The oracle answers them again: only that brings any oracle, with its noise and its memory,
        to the state that it had. Raises CannotGoOnError unless all comes out as it was stored.
        """
        stored = _rows(start["curve"])
        has_all_scores = start["curve"].keys() >= set(self._metrics)
        self._points.append(stored[0] if has_all_scores else self._evaluate())
        for _, group in groupby(_rows(start["questions"]), itemgetter("batch")):
            before = list(group)
            try:
                now, _ = self._put_to_the_expert([_from_json(each["asked"]) for each in before])
            except Exception as error:  # A user's `tell` may count on its `ask`.
                raise CannotGoOnError from error
            if any(a[key] != b[key] for a, b in zip(before, now, strict=True) for key in b):
                raise CannotGoOnError
            self._questions += before
            if counted := sum(question["counted"] for question in before):
                reached = stored[len(self._points) + counted - 1]
                self._extend_curve(counted, reached if has_all_scores else self._evaluate())
        scores = self._evaluate()
        if any(scores[name] != stored[-1][name] for name in METRICS):
            raise CannotGoOnError
        self._is_replayed, replayed = True, len(self._questions)
        return {**self.run(), "replayed": replayed}

    def answer(self, query: Query) -> object:
        """The simulated expert's, who is asked in the terms of its own table."""
        return self.oracle.answer(self._binning.in_bins(query) if self._binning else query)

    def _ask(self, count: int) -> list[Query]:
        if not self._is_replayed:
            return self.learner.ask(count)
        # The replay left out `ask`, which is sound only if that changes nothing.
        before = own_state(self.learner.strategy)
        batch = self.learner.ask(count)
        if before is None or own_state(self.learner.strategy) != before:
            raise CannotGoOnError
        return batch

    def _put_to_the_expert(self, batch: list[Query]) -> tuple[list[dict[str, Any]], float]:
        """An account of each question, and the seconds that the oracle took."""
        started = time.perf_counter()
        answers = [self.answer(query) for query in batch]
        seconds = time.perf_counter() - started
        number = self._questions[-1]["batch"] + 1 if self._questions else 1
        point, questions = len(self._points), []
        for query, answer in zip(batch, answers, strict=True):
            examples = self.learner.strategy.examples_added
            counts = self.learner.tell(query, answer)
            examples = self.learner.strategy.examples_added - examples
            place = {"query": point, "batch": number, "counted": counts, "examples": examples}
            questions.append(self._describe(self.learner.steps[-1]) | place)
            point += counts
        return questions, seconds

    def _extend_curve(self, counted: int, scores: dict[str, Any]) -> None:
        """Until the last answer of a batch is in, the model is the one from before it."""
        self._points += [self._points[-1]] * (counted - 1) + [scores]

    def _in_bins(self, split: Split, binning: Binning) -> Split:
        rows = split.train.table.conform(self.learner.problem.table.attributes).values
        train = replace(split.train, table=binning.table(rows))
        return replace(split, train=train, test=binning.table(self._test))

    def _evaluate(self) -> dict[str, Any]:
        strategy, positions = self.learner.strategy, self._split.class_positions
        predicted = self.learner.probabilities(self._test)
        probabilities = np.zeros((len(predicted), self._n_classes))
        probabilities[:, positions] = predicted
        return self._score(probabilities, positions[strategy.decide(predicted)])

    def _describe(self, step: Step) -> dict[str, Any]:
        query, answer = step.exchange
        assert answer is not None
        train = self._split.train.table
        is_region = query.kind.form.is_about_rows
        return {
            "question": str(query),
            "answer": str(answer),
            "conditions": len(query.conditions),
            "dont_cares": len(train.names) - len({each.attribute for each in query.conditions}),
            "rows": len(query.kind.form.rows(query, train)) if is_region else None,
            "certainty": answer.certainty,
            "asked": _as_json(query),
        }


def _columns(rows: list[dict[str, Any]], names: tuple[str, ...]) -> Columns:
    return {name: [row[name] for row in rows] for name in names}


def _rows(columns: Columns) -> list[dict[str, Any]]:
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _as_json(query: Query) -> str:
    """As text inside the record, which is quick to skip for the readers that have no use for it."""
    parts = [query.kind, query.conditions, query.about, query.row]
    return json.dumps(parts, separators=(",", ":"), default=plain)


def _from_json(text: str) -> Query:
    return Query(*json.loads(text))


def _oracle_model(truth: Truth | None, split: Split, method: Resolved, seed: int) -> Model:
    if truth is not None:
        return _TrueFunction(truth, split.train.table.attributes, split.class_positions)
    table, labels = split.train.table, split.train.labels.codes
    if method.oracle_options.trained_on == "all":
        # The only place where a test row reaches a model, and only on request.
        is_known = np.isin(split.test_labels, split.class_positions)
        table = replace(table, values=np.vstack([table.values, split.test.values[is_known]]))
        labels = np.r_[labels, split.class_positions.searchsorted(split.test_labels[is_known])]
    if len(table) > FULL_FIT_ROWS:
        rows = derive_rng(seed, "oracle rows").choice(len(table), FULL_FIT_ROWS, replace=False)
        table, labels = table.take(rows), labels[rows]
    own = method.recipe.strategy.learner_class
    is_linear = own is not None and own.is_linear(method.recipe.options)
    learner = ClassifierSpec(use="logistic" if is_linear else "bagged-c45")
    fit = learner.make(table, len(split.train.labels.classes))
    return fit(table.values, labels, np.ones(len(labels)), derive_seed(seed, "oracle model"))


@dataclass(frozen=True, eq=False)
class _TrueFunction:
    truth: Truth
    attributes: tuple[Attribute, ...]
    class_positions: Ints

    def predict_proba(self, values: Floats) -> Floats:
        labels = self.truth(Table(self.attributes, values))
        return (labels[:, np.newaxis] == self.class_positions).astype(np.float64)
