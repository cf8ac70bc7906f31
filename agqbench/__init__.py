"""Active learning with generalized queries."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from agqbench.data.sources import load_dataset
    from agqbench.experiment.contract import check_strategy
    from agqbench.experiment.runner import run_config
    from agqbench.export.classifier import load_model
    from agqbench.learners.c45.estimators import BaggedC45Classifier, C45Classifier
    from agqbench.loop.active_learner import ActiveLearner
    from agqbench.oracles.base import Oracle
    from agqbench.questions.condition import Condition
    from agqbench.questions.query import Answer, Kind, Query
    from agqbench.report.build import build_report
    from agqbench.strategies.base import RowStrategy, Strategy
    from agqbench.support.errors import AgqbenchError

__version__ = "0.2.0"

__all__ = [
    "ActiveLearner",
    "AgqbenchError",
    "Answer",
    "BaggedC45Classifier",
    "C45Classifier",
    "Condition",
    "Kind",
    "Oracle",
    "Query",
    "RowStrategy",
    "Strategy",
    "build_report",
    "check_strategy",
    "load_dataset",
    "load_model",
    "run_config",
]

# Imported on first use, so that `agqbench --help` loads no numerical library.
_MODULES = {
    "ActiveLearner": "loop.active_learner",
    "AgqbenchError": "support.errors",
    "Answer": "questions.query",
    "BaggedC45Classifier": "learners.c45.estimators",
    "C45Classifier": "learners.c45.estimators",
    "Condition": "questions.condition",
    "Kind": "questions.query",
    "Oracle": "oracles.base",
    "Query": "questions.query",
    "RowStrategy": "strategies.base",
    "Strategy": "strategies.base",
    "build_report": "report.build",
    "check_strategy": "experiment.contract",
    "load_dataset": "data.sources",
    "load_model": "export.classifier",
    "run_config": "experiment.runner",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
