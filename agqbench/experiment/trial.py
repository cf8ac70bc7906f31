"""One strategy on one split, questioning a simulated expert."""

import time
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from agqbench.data.generated import Truth
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task
from agqbench.experiment.method import Method, Resolved
from agqbench.experiment.metrics import Scorer
from agqbench.experiment.splits import Split, SplitSpec, make_split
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


def run_trial(data: Task, trial: Trial) -> Record:
    return Simulation(data, trial).run()


class Simulation:
    def __init__(self, data: Task, trial: Trial) -> None:
        method = trial.method.resolve()
        self._budget = trial.queries or 0
        self._n_classes = len(data.labels.classes)
        self._split = split = make_split(data, trial.split, derive_rng(trial.seed, "split"))
        self._score = Scorer(split.test_labels, self._n_classes)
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
        points = [self._evaluate()]
        questions: list[dict[str, Any]] = []
        while len(points) <= self._budget:
            examples, started = self.learner.strategy.examples_added, time.perf_counter()
            query = self.learner.ask()
            if query is None:
                break
            asked = time.perf_counter()
            answer = self.oracle.answer(self._as_posed(query))
            answered = time.perf_counter()
            counts = self.learner.tell(query, answer)
            question = self._describe(self.learner.steps[-1]) | {
                "query": len(points),
                "counted": counts,
            }
            if counts:
                points.append(self._evaluate())
            question["seconds"] = round(time.perf_counter() - answered + asked - started, 6)
            question["examples"] = self.learner.strategy.examples_added - examples
            questions.append(question)
            if len(questions) > len(points) * limits.COLUMNS:
                raise AgqbenchError("the strategy's `tell` never counts an answer. Return True.")
        return {
            "curve": {"queries": list(range(len(points))), **_columns(points, METRICS)},
            "questions": _columns(questions, QUESTION_FIELDS),
        }

    def _in_bins(self, split: Split, binning: Binning) -> Split:
        rows = split.train.table.conform(self.learner.problem.table.attributes).values
        train = replace(split.train, table=binning.table(rows))
        return replace(split, train=train, test=binning.table(self._test))

    def _as_posed(self, query: Query) -> Query:
        """In the terms of the simulated expert's table."""
        return self._binning.in_bins(query) if self._binning else query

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
        }


def _columns(rows: list[dict[str, Any]], names: tuple[str, ...]) -> Columns:
    return {name: [row[name] for row in rows] for name in names}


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
