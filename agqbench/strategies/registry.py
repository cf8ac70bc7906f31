"""Strategies by name."""

from collections.abc import Mapping
from typing import Any

from agqbench.strategies.base import Strategy
from agqbench.support.errors import AgqbenchError
from agqbench.support.plugins import load_class
from agqbench.support.settings import Settings

# Paths, not classes: a run loads, and its results depend on, only the strategies that it names.
STRATEGIES = {
    "random": "agqbench.strategies.baselines:Random",
    "pool": "agqbench.strategies.baselines:Pool",
    "agq": "agqbench.strategies.agq:AGQ",
    "agq-opt": "agqbench.strategies.agq:AGQOpt",
    "al-us": "agqbench.strategies.baselines:ALUS",
    "al-gqn": "agqbench.strategies.agq:ALGQN",
    "al-gqa-u": "agqbench.strategies.al_gqa.paper:ALGQAUniform",
    "al-gqa-n": "agqbench.strategies.al_gqa.paper:ALGQANormalized",
    "al-gqa-bayes": "agqbench.strategies.al_gqa.bayes:ALGQABayes",
    "al-bayes-rows": "agqbench.strategies.al_gqa.bayes:BayesRows",
    "region": "agqbench.strategies.region.strategy:Region",
    "region-us": "agqbench.strategies.baselines:RegionUS",
    "region-rows": "agqbench.strategies.region.single_rows:RegionRows",
    "activeml": "agqbench.strategies.activeml:ActiveML",
}


def resolve_strategy(name: str, options: Mapping[str, Any]) -> tuple[type[Strategy], Settings]:
    """The class of a strategy and its checked options."""
    strategy = load_class("strategy", name, STRATEGIES)
    if not issubclass(strategy, Strategy):
        raise AgqbenchError(f"{name} must be a subclass of agqbench.Strategy or RowStrategy.")
    return strategy, strategy.Options.parse(options)
