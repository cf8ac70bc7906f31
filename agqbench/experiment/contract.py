"""What every strategy must do, tried on small generated tables."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.task import Task, TaskOptions, make_task
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Simulation, Trial
from agqbench.loop.active_learner import ActiveLearner
from agqbench.strategies.base import Strategy
from agqbench.strategies.registry import Recipe
from agqbench.support.errors import AgqbenchError, within

_ROWS, _TEST_ROWS, _QUERIES, _BATCH = 120, 30, 4, 3


def check_strategy(strategy: str | type[Strategy], **options: Any) -> None:
    """Raise an AgqbenchError that names the first rule that a strategy breaks.

    `options` are those of its entry in a config, `oracle` included. One that can ask
    several questions at once is tried in batches too.
    """
    oracle = options.pop("oracle", {})
    is_its_own = "batch" in Recipe(strategy).strategy.Options.model_fields
    batch = 1 if is_its_own else options.pop("batch", 1)
    method = Method(strategy, options, oracle)
    in_batches = replace(method, batch=batch if batch > 1 else _BATCH)
    recipe = (in_batches if batch > 1 else method).resolve().recipe
    for classes, initial in ((2, 10), (2, 1), (2, 0), (3, 10)):
        data, split = _generated(classes), SplitSpec(_TEST_ROWS, initial, impute=False)
        try:
            recipe.strategy.check(recipe.options, data.labels)
        except AgqbenchError:
            if classes > 2:  # It may say that it needs two.
                continue
            raise
        with within(f"with {classes} classes and {initial} initial labels"):
            _check_trial(data, Trial(method, split, 0, _QUERIES))
            if recipe.strategy.can_batch():
                with within(f"in batches of {in_batches.batch}"):
                    _check_batches(data, Trial(in_batches, split, 0, in_batches.batch))
    with within("with every label known"):
        Simulation(_generated(2), Trial(method, split, 0, None)).run()


def _check_trial(data: Task, trial: Trial) -> None:
    first, again = Simulation(data, trial), Simulation(data, trial)
    is_repeatable = first.run()["curve"] == again.run()["curve"]
    _require(is_repeatable, "one seed gave two results. Draw from `self.problem.rng`.")
    learner = first.learner
    query = learner.ask()
    _require(learner.ask() == query, "asking twice gave two questions. `ask` must change nothing.")
    if query is not None:
        learner.skip(query)
        _require(learner.ask() != query, "a skipped question was asked again.")
    _check_replay(learner, 1)


def _check_batches(data: Task, trial: Trial) -> None:
    simulation, count = Simulation(data, trial), trial.method.batch
    learner = simulation.learner
    for _ in range(2):
        single, batch = learner.ask(), learner.ask(count)
        _require(
            learner.ask(count) == batch and learner.ask() == single,
            "asking for a batch changed what is asked next. It must change nothing.",
        )
        _require(len(batch) <= count, f"it gave {len(batch)} questions.")
        _require(bool(batch) or single is None, "the batch is empty, though `ask` has a question.")
        _require(len(set(batch)) == len(batch), "a batch holds one question twice.")
        earlier = {step.query for step in learner.steps}
        _require(earlier.isdisjoint(batch), "an answered question was asked again.")
        beside = learner.ask(count, out=batch)
        _require(set(batch).isdisjoint(beside), "a question that is still `out` was asked again.")
        for query in reversed(batch):  # They may be answered in any order.
            learner.tell(query, simulation.answer(query))
    _check_replay(learner, count)


def _check_replay(learner: ActiveLearner, count: int) -> None:
    replayed, rows = ActiveLearner.of(learner.task, learner.setup), learner.problem.table.values
    replayed.steps = list(learner.steps)
    is_alike = np.allclose(replayed.probabilities(rows), learner.probabilities(rows))
    _require(
        is_alike and replayed.ask(count) == learner.ask(count),
        "a replay of `tell` and `skip` alone ended in another state. Change none in other methods.",
    )


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise AgqbenchError(problem)


def _generated(classes: int) -> Task:
    """Numbers, categories and gaps. The class follows the first column."""
    rng = np.random.default_rng(0)
    features = pd.DataFrame(rng.normal(size=(_ROWS, 2)).round(2), columns=["size", "weight"])
    features["colour"] = rng.choice(["red", "green", "blue"], _ROWS)
    target = pd.qcut(features["size"], classes, labels=["low", "high", "top"][:classes])
    return make_task(features.mask(rng.random(features.shape) < 0.03), target, TaskOptions())
