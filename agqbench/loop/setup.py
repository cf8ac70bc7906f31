"""All that an interview is told besides its table. A journal remembers it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic_core import PydanticSerializationError, to_jsonable_python

from agqbench.data.equal_width import Edges, find_edges
from agqbench.data.labels import plain
from agqbench.data.task import Task, TaskOptions
from agqbench.loop.snapshot import Fields
from agqbench.questions.query import Kind
from agqbench.strategies.binned import Binning
from agqbench.strategies.registry import Recipe
from agqbench.support.errors import AgqbenchError


@dataclass(frozen=True, eq=False)
class Setup:
    recipe: Recipe = field(default_factory=Recipe)
    seed: int = 0
    reading: TaskOptions = field(default_factory=TaskOptions)
    edges: Edges = field(default_factory=dict)
    """Of the bins. They outlast a change of the table, so that earlier answers still fit them."""

    def updated(
        self, use: Any, options: Mapping[str, Any], seed: int | None, reading: Mapping[str, Any]
    ) -> "Setup":
        """What is not given stays as it is, but outside code runs only if it is named anew."""
        recipe = given = Recipe(use or "", options)
        if given.name in ("", self.recipe.name):
            recipe = Recipe(use or self.recipe.use, {**self.recipe.given, **options})
        if unnamed := [name for name in recipe.imports if name not in given.imports]:
            raise AgqbenchError(
                f"the journal would import and run {' and '.join(unnamed)}. If you trust that "
                "code, name it again as the strategy or in its option."
            )
        has_same_bins = recipe.given.get("bins") == self.recipe.given.get("bins")
        return Setup(
            recipe,
            self.seed if seed is None else int(seed),
            self.reading.updated(reading),
            self.edges if has_same_bins else {},
        )

    def fitted(self, problem: Task) -> "Setup":
        """With the bins that it asks for, cut from the problem's rows."""
        if self.recipe.bins is None:
            return self
        edges = {**find_edges(problem.table, self.recipe.bins), **self.edges}
        binning = Binning(problem, edges, keep_order=Kind.ROW_SHARE in self.recipe.kinds)
        return replace(self, recipe=replace(self.recipe, binning=binning), edges=edges)

    def to_line(self) -> Fields:
        options, reading = self.recipe.options, self.reading
        try:
            given = options.model_dump(mode="json", exclude_unset=True)
        except PydanticSerializationError as error:
            raise AgqbenchError(f"a journal holds only plain data as options: {error}") from None
        classes = {"classes": [*map(plain, reading.classes)], "positive": plain(reading.positive)}
        line = {
            "type": "setup",
            "strategy": self.recipe.name,
            "options": given,
            "seed": self.seed,
            "resolved": to_jsonable_python(options, fallback=lambda value: type(value).__name__),
            "versions": self.recipe.versions,
            "reading": to_jsonable_python(reading.model_dump(exclude=set(classes))) | classes,
        }
        if self.recipe.bins is not None:
            line["options"] = given | {"bins": self.recipe.bins}
            line["edges"] = {name: list(edges) for name, edges in self.edges.items()}
        return line

    @classmethod
    def from_line(cls, line: Fields) -> "Setup":
        recipe = Recipe(str(line["strategy"]), dict(line["options"]))
        edges = {
            name: tuple(sorted(map(float, each)))
            for name, each in dict(line.get("edges", {})).items()
        }
        return cls(recipe, int(line["seed"]), TaskOptions.parse(line.get("reading", {})), edges)


def method_change(before: Fields, now: Fields) -> str | None:
    """Between two setup lines: what changed in the strategy without the user asking for it."""
    given = {*before["options"], *now["options"]}
    changes = [
        f"the {part} had version {was}, and now has {version}"
        for part, version in now["versions"].items()
        if (was := before.get("versions", {}).get(part, 1)) != version
    ] + [
        f"the default of `{key}` was {was}, and is now {value}"
        for key, value in now["resolved"].items()
        if key not in given and (was := before.get("resolved", {}).get(key, value)) != value
    ]
    if before["strategy"] != now["strategy"] or not changes:
        return None
    return (
        f"The method {now['strategy']} has changed since the journal was written: "
        f"{'; '.join(changes)}. Every answer is kept, but predictions and questions may differ."
    )
