"""A strategy with its simulated expert: what a config names, and what results are keyed by."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from agqbench.experiment.fingerprint import own_code, own_digest
from agqbench.experiment.manifest import StrategyInfo, SweepPoint
from agqbench.learners.classifiers import ClassifierSpec
from agqbench.oracles.base import Oracle, OracleOptions
from agqbench.oracles.registry import resolve_oracle
from agqbench.strategies.base import Strategy
from agqbench.strategies.registry import Recipe
from agqbench.support.errors import AgqbenchError, within
from agqbench.support.plugins import allow_imports_from

PROTOCOL_VERSION = 1
"""Raise it when splits, scoring or the loop change what a trial gives."""


@dataclass(frozen=True)
class Method:
    """Plain data, which any worker can take."""

    use: str | type[Strategy]
    options: Mapping[str, Any]
    oracle: Mapping[str, Any]
    folder: Path | None = None
    """Where the user's own modules and files may be."""
    bins: int | None = None
    """Unless the options have their own."""
    batch: int = 1
    """Questions asked before the model learns from any of them."""

    def resolve(self) -> "Resolved":
        if self.folder:
            allow_imports_from(self.folder)
        recipe = Recipe(self.use, self.options, self.bins)
        strategy, _, _ = recipe.strategy, recipe.options, recipe.bins  # A fault in any shows now.
        if self.batch > 1:
            try:
                recipe.check_batches()
            except AgqbenchError as refusal:
                raise AgqbenchError(f"{refusal} Give its entry `batch: 1`.") from None
        with within("oracle"):
            oracle, options = resolve_oracle(strategy.asks, self.oracle, strategy.oracle_defaults)
        return Resolved(self, recipe, oracle, options)


@dataclass(frozen=True)
class Resolved:
    method: Method
    recipe: Recipe
    oracle: type[Oracle]
    oracle_options: OracleOptions

    def describe(self, label: str, sweep: SweepPoint | None = None) -> StrategyInfo:
        recipe, asks = self.recipe, self.recipe.strategy.asks
        options = recipe.options.model_dump(mode="json")
        oracle = {"use": str(self.method.oracle.get("use", asks))}
        oracle |= self.oracle_options.model_dump(mode="json")
        versions = {"oracle": self.oracle.method_version, "protocol": PROTOCOL_VERSION}
        learner = self._learner_name()
        return StrategyInfo(
            label=label,
            use=recipe.name,
            asks=asks,
            learner=learner if recipe.bins is None else f"{learner} on {recipe.bins} bins",
            leaks=self.oracle_options.trained_on == "all",
            options=options,
            bins=recipe.bins,
            batch=self.method.batch,
            sweep=sweep,
            oracle=oracle,
            versions=recipe.versions | versions,
            own=self._own_digest([options, oracle]),
        )

    def own_modules(self) -> dict[str, Path]:
        """The user's source files that a trial runs."""
        roots = {each.__module__ for each in (*self.recipe.strategy.__mro__, *self.oracle.__mro__)}
        specs = [option for _, option in self.recipe.options if isinstance(option, ClassifierSpec)]
        return own_code(roots | {module for spec in specs for module in spec.modules})

    def _own_digest(self, options: Any) -> str:
        """Only a user's class has options that name files."""
        modules = self.own_modules()
        return own_digest(modules, options, self.method.folder) if modules else ""

    def _learner_name(self) -> str:
        """A user's class that predicts in its own way shares no ceiling, unless it says so."""
        strategy, options = self.recipe.strategy, self.recipe.options
        theirs = [each for each in strategy.__mro__ if not each.__module__.startswith("agqbench.")]
        defined = {name for each in theirs for name in vars(each)}
        if "learner_name" in defined or not defined & {"predict_proba", "decide", "learner_class"}:
            return strategy.learner_name(options)
        settings = ", ".join(f"{key}={value}" for key, value in options)
        return f"{strategy.__module__}:{strategy.__name__}({settings})"
