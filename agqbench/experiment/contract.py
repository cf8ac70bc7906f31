"""What every strategy must do, tried on small generated tables."""

from typing import Any

import numpy as np
import pandas as pd

from agqbench.data.task import Task, TaskOptions, make_task
from agqbench.experiment.method import Method
from agqbench.experiment.splits import SplitSpec
from agqbench.experiment.trial import Simulation, Trial
from agqbench.loop.active_learner import ActiveLearner
from agqbench.strategies.base import Strategy
from agqbench.support.errors import AgqbenchError, within

_ROWS, _TEST_ROWS, _QUERIES = 120, 30, 4


def check_strategy(strategy: str | type[Strategy], **options: Any) -> None:
    """Raise an AgqbenchError that names the first rule that a strategy breaks.

    `options` are those of its entry in a config, `oracle` included.
    """
    oracle = options.pop("oracle", {})
    method = Method(strategy, options, oracle)
    recipe = method.resolve().recipe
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
    with within("with every label known"):
        Simulation(_generated(2), Trial(method, split, 0, None)).run()


def _check_trial(data: Task, trial: Trial) -> None:
    first, again = Simulation(data, trial), Simulation(data, trial)
    is_repeatable = first.run()["curve"] == again.run()["curve"]
    _require(is_repeatable, "one seed gave two results. Draw from `self.problem.rng`.")
    learner, rows = first.learner, first.learner.problem.table.values
    query = learner.ask()
    _require(learner.ask() == query, "asking twice gave two questions. `ask` must change nothing.")
    if query is not None:
        learner.skip(query)
        _require(learner.ask() != query, "a skipped question was asked again.")
    replayed = ActiveLearner.of(learner.task, learner.setup)
    replayed.steps = list(learner.steps)
    is_alike = np.allclose(replayed.probabilities(rows), learner.probabilities(rows))
    _require(
        is_alike and replayed.ask() == learner.ask(),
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
