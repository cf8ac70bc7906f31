"""What an interview has learned, without the table that it learned it on."""

from collections.abc import Sequence

import numpy as np

from agqbench import __version__
from agqbench.data.equal_width import Edges
from agqbench.data.labels import UNKNOWN, plain
from agqbench.data.table import Attribute, Table
from agqbench.data.task import Task
from agqbench.export.families import FAMILIES
from agqbench.export.header import FORMAT, ModelHeader, StoredBins, StoredColumn
from agqbench.export.model_file import ModelFile
from agqbench.questions.query import Exchange
from agqbench.strategies.base import Strategy
from agqbench.strategies.binned import Binning, unwrapped
from agqbench.strategies.registry import STRATEGIES, Recipe
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import listed

_FEWEST_NAMES = 10
"""A column identifies rows if at least so many, and half of them, have a category to themselves."""


def refuse_outside_code(recipe: Recipe) -> None:
    """By the names alone, before anything is imported."""
    if names := [name for name in recipe.imports if name not in STRATEGIES.values()]:
        raise _is_outside(listed(names))


def to_model_file(
    task: Task, recipe: Recipe, edges: Edges, strategy: Strategy, history: Sequence[Exchange]
) -> ModelFile:
    """`strategy` was started from `recipe` on the informative columns of `task`."""
    refuse_outside_code(recipe)
    labels, table = task.labels, strategy.problem.table
    answered = [query for query, answer in history if answer is not None]
    taught = labels.codes != UNKNOWN
    taught[[query.row for query in answered if query.row is not None]] = True
    if not answered and not taught.any():
        raise AgqbenchError("there is no model to export: no answer and no label is known yet.")
    _refuse_identifiers(table)
    learner = unwrapped(strategy).learner
    model = learner.model
    family = next((name for name, own in FAMILIES.items() if type(model) is own.model_class), None)
    if family is None:
        raise _is_outside(learner.name(recipe.options))  # An estimator that was given as an object.
    columns = [
        _stored(table, seen, edges, recipe.binning) for seen in learner.task.table.attributes
    ]
    header = {
        "format": FORMAT,
        "agqbench": __version__,
        "strategy": recipe.name,
        "answers": len(answered),
        "taught_rows": int(taught.sum()),
        "target": task.target,
        "classes": labels.classes,
        "class_values": tuple(map(plain, labels.typed_classes)),
        "positive": 1 if labels.focus else 0,
        "threshold": getattr(recipe.options, "threshold", None),
        "table_columns": task.table.names,
        "columns": tuple(columns),
        "family": family,
    }
    return ModelFile(ModelHeader.parse(header), model)


def _is_outside(name: str) -> AgqbenchError:
    return AgqbenchError(
        f"a model of {name} cannot be exported. A model file is plain data and never runs code, "
        "so it holds only agqbench's own strategies and learners. Use the journal with "
        "`predict --trust-code`, or go on with a built-in strategy and learner."
    )


def _stored(table: Table, seen: Attribute, edges: Edges, binning: Binning | None) -> StoredColumn:
    """`seen` is one of the table's attributes as the model sees it."""
    name, position, bins = seen.name, table.position(seen.name), None
    own = table.attributes[position]
    if binning and own.categories is None and name in edges:
        one_a_bin = np.full((len(edges[name]) + 1, len(table.attributes)), np.nan)
        one_a_bin[:, position] = (*edges[name], np.inf)
        binned = binning.table(one_a_bin)
        codes = binned.values[:, binned.position(name)]
        bins = StoredBins(
            edges=edges[name],
            codes=tuple(None if np.isnan(code) else int(code) for code in codes),
            are_categories=seen.categories is not None,
        )
    return StoredColumn(name=name, categories=own.categories, date_order=own.date_order, bins=bins)


def _refuse_identifiers(table: Table) -> None:
    """The file lists every category, so such a column would put the IDs in it."""
    for attribute, column in zip(table.attributes, table.values.T, strict=True):
        if attribute.categories:
            uses = np.bincount(column[~np.isnan(column)].astype(np.intp))
            if np.count_nonzero(uses == 1) >= max(_FEWEST_NAMES, len(table) / 2):
                raise AgqbenchError(
                    f"most rows have a {attribute.name!r} of their own, and a model file would "
                    "list them all. Leave the column out, with `ask --ignore` or from X, and "
                    "export again. The answers that do not mention it are kept."
                )
