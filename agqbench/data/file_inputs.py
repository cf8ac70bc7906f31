"""A file whose target may be partly filled, empty or absent, as a task for an interview."""

from collections.abc import Sequence

from agqbench.data.column import Column
from agqbench.data.labels import find_class, misspells
from agqbench.data.raw import RawTable
from agqbench.data.reading import type_columns
from agqbench.data.roles import Role
from agqbench.data.spelling import find_column
from agqbench.data.task import Task, TaskOptions, make_task
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.text import as_text


def task_from_file(raw: RawTable, options: TaskOptions) -> Task:
    predictions = _earlier_predictions(raw, options)
    reading = options.model_copy(
        update={"ignore": (*options.ignore, *predictions), "classes": options.named_classes}
    )
    features, target, left_out, orders = type_columns(raw, reading, target_may_be_absent=True)
    left_out |= dict.fromkeys(predictions, Role.PREDICTION)
    shown, classes = list(target.cat.categories), [*map(as_text, options.classes)]
    _refuse_misspelt(classes, shown)
    if options.positive is None and len({*map(str.casefold, [*shown, *classes])}) < 2:
        fix = "classes with --classes A,B, or one class with --positive."
        if target.name not in raw.names:
            problem = unknown_name("column", target.name, raw.names)
            raise AgqbenchError(f"{problem} For a new column, name its {fix}")
        state = f"shows only {shown[0]!r}" if shown else "is empty"
        raise AgqbenchError(f"the column {target.name!r} {state}. Name the {fix}")
    ids = {n: Column(raw, n).as_ids() for n, role in left_out.items() if role is Role.IDENTIFIER}
    return make_task(features, target, options, ids, left_out, orders)


def _earlier_predictions(raw: RawTable, options: TaskOptions) -> list[str]:
    """People fill in classes in the output of `predict`, and a model must not learn from itself."""
    predicted = find_column(f"predicted_{options.target}", raw.names)
    if predicted is None:
        return []
    wanted = {find_column(name, raw.names) for name in (*options.nominal, *options.numeric)}
    added = raw.names[raw.names.index(predicted) :]
    starts = predicted, "probability_", predicted.replace("predicted", "final", 1)
    return [name for name in added if name.startswith(starts) and name not in wanted]


def _refuse_misspelt(classes: Sequence[str], shown: list[str]) -> None:
    unlisted = [name for name in shown if find_class(name, classes) is None]
    for name in classes:
        if find_class(name, shown) is None and misspells(name, unlisted):
            raise AgqbenchError(
                f"{unknown_name('class', name, shown)} If it is a new class, list all the classes."
            )
