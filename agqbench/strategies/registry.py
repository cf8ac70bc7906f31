"""Strategies by name."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any

from pydantic import Field

from agqbench.data.task import Task
from agqbench.learners.base import Learner
from agqbench.learners.estimators import imported_by
from agqbench.questions.query import Kind, Query
from agqbench.strategies.base import Strategy
from agqbench.strategies.binned import Binned, Binning
from agqbench.support.errors import AgqbenchError, nearest, unknown_name
from agqbench.support.plugins import load_class, require_defined
from agqbench.support.settings import Settings

# Paths, not classes: a run loads only the strategies that it names.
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

BinCount = Annotated[int, Field(ge=2, le=1_000, strict=True)]


class _Bins(Settings):
    bins: BinCount | None = None


@dataclass(frozen=True, eq=False)
class Recipe:
    """A strategy as a user names it. Nothing is imported until `strategy` is needed."""

    use: str | type[Strategy] = "region"
    given: Mapping[str, Any] = field(default_factory=dict)
    default_bins: int | None = None
    """A config's `bins`, which holds unless `given` has its own."""
    binning: Binning | None = None
    """What `bins` does to one problem. `Setup.fitted` adds it."""

    @property
    def name(self) -> str:
        use = self.use
        return use if isinstance(use, str) else f"{use.__module__}:{use.__qualname__}"

    @property
    def imports(self) -> list[str]:
        """The classes from outside agqbench that following it would import and call."""
        return [*imported_by(self.name), *imported_by(self.given.get("learner"))]

    @cached_property
    def strategy(self) -> type[Strategy]:
        found = load_class("strategy", self.use, STRATEGIES, Strategy)
        if found.learner_class is None:
            needed = ("tell", "skip", "predict_proba")
            require_defined(found, [m for m in needed if getattr(found, m) is vars(Strategy)[m]])
        if getattr(found, "asks", None) not in list(Kind):
            raise AgqbenchError(f"{self.name} must set `asks` to a Kind of question.")
        return found

    @cached_property
    def options(self) -> Settings:
        own = {key: value for key, value in self.given.items() if key not in self._given_bins}
        known = self.strategy.Options
        if known.model_config.get("extra") == "forbid":
            for key in own.keys() - known.model_fields.keys():
                if nearest(key, ["bins"], cutoff=0.8):
                    raise AgqbenchError(unknown_name("key", key, ["bins"]))
        return known.parse(own)

    @cached_property
    def bins(self) -> int | None:
        """The number of bins. Every strategy takes this option, though no class defines it."""
        if not self._given_bins:
            return self.default_bins
        return None if self.given["bins"] == "" else _Bins.parse(self._given_bins).bins

    @cached_property
    def _given_bins(self) -> dict[str, Any]:
        """Empty if a user's class takes an option of that name: it keeps it."""
        if "bins" not in self.given or self.has_option("bins"):
            return {}
        return {"bins": self.given["bins"]}

    def has_option(self, key: str) -> bool:
        known = self.strategy.Options
        takes_any_key = known.model_config.get("extra") == "allow" and self.name not in STRATEGIES
        return key in known.model_fields or takes_any_key

    def start(self, problem: Task) -> Strategy:
        """The strategy before any answer."""
        if self.binning is None:
            return self.strategy(problem, self.options)
        return Binned(problem, self.binning, self.strategy(self.binning.task, self.options))

    @property
    def versions(self) -> dict[str, int]:
        learner = self.strategy.learner_class or Learner
        return {"chooser": self.strategy.method_version, "learner": learner.method_version}

    @cached_property
    def kinds(self) -> set[Kind]:
        """The kinds of question whose answers it can use. Labels suit every strategy."""
        return {self.strategy.asks, *(self.strategy.learner_class or Learner).uses}

    def check_batches(self) -> None:
        if not self.strategy.can_batch():
            why = "it has no `ask_batch`, or each of its questions depends on the last answer"
            raise AgqbenchError(f"{self.name} cannot ask several questions at once: {why}.")

    def check(self, query: Query, task: Task) -> None:
        """Refuse a question that does not fit the task, or whose answer would be of no use."""
        if query.kind not in self.kinds:
            raise AgqbenchError(f"{self.name} cannot learn from a {query.kind} question.")
        query.kind.form.check(query, task)
        if self.binning:
            query, task = self.binning.in_bins(query), self.binning.task
        (self.strategy.learner_class or Learner).check(query, task)
