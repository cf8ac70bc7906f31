"""Any pool strategy of scikit-activeml, as the chooser of rows for one of our learners."""

import inspect
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, Field, model_validator

from agqbench.learners.classifiers import ClassifierSpec
from agqbench.learners.encoding import Standardizer
from agqbench.learners.examples import ExampleLearner
from agqbench.strategies.base import RowStrategy
from agqbench.support.arrays import Ints
from agqbench.support.errors import AgqbenchError, unknown_name


class ActiveML(RowStrategy):
    """Labels the row that a pool strategy of scikit-activeml picks."""

    learner: ExampleLearner

    class Options(RowStrategy.Options):
        """Any other key is an argument of that strategy."""

        model_config = ConfigDict(extra="allow")
        learner: ClassifierSpec = ClassifierSpec(use="logistic")
        query: str = "UncertaintySampling"
        """The name of a class in `skactiveml.pool`."""
        candidates: int = Field(1000, ge=1)
        """The most pool rows that it sees. They are drawn anew for each question."""

        @model_validator(mode="after")
        def _names_a_strategy(self) -> Self:
            taken = inspect.signature(_pool_strategy(self.query)).parameters
            for key in self.model_extra or {}:
                if key not in taken:
                    raise AgqbenchError(
                        unknown_name("key", key, [*type(self).model_fields, *taken])
                    )
            return self

    @cached_property
    def _standardize(self) -> Standardizer:
        return Standardizer(self.table)

    def choose(self, pool: Ints) -> Ints:
        return self.choose_batch(pool, 1, [])

    def choose_batch(self, pool: Ints, count: int, out: Sequence[int]) -> Ints:
        """The strategy's own batch, which is diverse only if the strategy makes it so."""
        from agqbench.strategies.activeml_models import models_for

        rng, options = self.rng("row"), self.options
        if len(pool) == count or not self.table.attributes:
            return rng.choice(pool, count, replace=False)
        if len(pool) > (most := max(options.candidates, count)):
            pool = rng.choice(pool, most, replace=False)
        rows = self._standardize(np.vstack([self.table.values[pool], self.learner.examples]))
        labels = np.concatenate([np.full(len(pool), np.nan), self.learner.labels])

        strategy_class, seed = _pool_strategy(options.query), int(rng.integers(2**31))
        codes = list(range(len(self.classes)))
        supplied = {"random_state": seed, "classes": codes, "n_classes": len(codes)}
        taken = inspect.signature(strategy_class).parameters
        arguments = {key: value for key, value in supplied.items() if key in taken}
        strategy = strategy_class(**arguments | options.model_extra)
        models = models_for(strategy, options.learner, rows.shape[1], len(codes), seed)
        try:
            return pool[strategy.query(rows, labels, batch_size=count, **models)]
        except (TypeError, ValueError) as error:
            raise AgqbenchError(f"scikit-activeml's {options.query} failed: {error}") from error


def _pool_strategy(name: str) -> Any:
    try:
        from skactiveml import pool
        from skactiveml.base import SingleAnnotatorPoolQueryStrategy
    except ImportError:
        raise AgqbenchError(
            "scikit-activeml is not installed. Install it with: pip install '.[activeml]'"
        ) from None
    usable = {
        key: found
        for key, found in vars(pool).items()
        if SingleAnnotatorPoolQueryStrategy in getattr(found, "__mro__", ())
        and not key.endswith(("Wrapper", "ExpectedErrorReduction"))
        and "reg" not in inspect.signature(found.query).parameters
    }
    if name not in usable:
        raise AgqbenchError(unknown_name("pool strategy for classification", name, usable))
    return usable[name]
