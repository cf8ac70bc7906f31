"""The user's table, read for an interview."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from agqbench.data.dataset import ReadOptions, to_dataset
from agqbench.data.files import read_raw
from agqbench.data.frames import to_table
from agqbench.data.labels import find_class, to_labels
from agqbench.data.raw import RawTable
from agqbench.data.spelling import find_column
from agqbench.snapshot import Snapshot
from agqbench.support.errors import AgqbenchError, nearest, unknown_name, within

_MISSPELLING_SIMILARITY = 0.85
_NO_AND_YES = [{"no", "yes"}, {"n", "y"}, {"false", "true"}, {"0", "1"}]


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    raw: RawTable
    snapshot: Snapshot
    left_out: dict[str, str]
    the_rest: Sequence[str]
    """The target's values that are joined into one class, against the positive one."""


def read_sheet(
    path: Path, options: ReadOptions, classes: Sequence[str], positive: str | None
) -> Sheet:
    raw = read_raw(path, options.encoding, options.sheet)
    with within(path):
        predictions = _earlier_predictions(raw, options)
        options = options.model_copy(update={"ignore": (*options.ignore, *predictions)})
        dataset = to_dataset(raw, options, name=path.stem, target_may_be_absent=True)
        target, shown = str(dataset.target.name), list(dataset.target.cat.categories)
        _refuse_misspelt(classes, shown)
        if positive is None and len({*map(str.casefold, [*shown, *classes])}) < 2:
            state = f"shows only {shown[0]!r}" if shown else "is empty"
            raise AgqbenchError(
                f"the column {target!r} {state}. Name the classes with --classes A,B, "
                "or one class with --positive."
                if target in raw.names
                else f"{unknown_name('column', target, raw.names)} For a new column, name its "
                "classes with --classes A,B, or one class with --positive."
            )
        labels = to_labels(dataset.target, classes, positive)
    if positive is None and set(folded := [*map(str.casefold, labels.classes)]) in _NO_AND_YES:
        # "What share are no?" invites the opposite answer. In each pair, yes sorts last.
        labels = replace(labels, positive=folded.index(max(folded)))
    identifiers = {str(name): column.tolist() for name, column in dataset.identifiers.items()}
    snapshot = Snapshot(to_table(dataset.features), labels, target, identifiers)
    left_out = dataset.left_out | dict.fromkeys(predictions, "an earlier prediction")
    the_rest = [name for name in shown if name not in labels.classes]
    return Sheet(path, raw, snapshot, left_out, the_rest)


def _earlier_predictions(raw: RawTable, options: ReadOptions) -> list[str]:
    """People fill in classes in the output of `predict`, and a model must not learn from itself."""
    predicted = find_column(f"predicted_{options.target}", raw.names)
    if predicted is None:
        return []
    wanted = {find_column(name, raw.names) for name in (*options.nominal, *options.numeric)}
    added = raw.names[raw.names.index(predicted) :]
    return [n for n in added if n.startswith((predicted, "probability_")) and n not in wanted]


def _refuse_misspelt(classes: Sequence[str], shown: list[str]) -> None:
    unlisted = [name for name in shown if find_class(name, classes) is None]
    for name in classes:
        if find_class(name, shown) is None and nearest(name, unlisted, _MISSPELLING_SIMILARITY):
            raise AgqbenchError(
                f"{unknown_name('class', name, shown)} If it is a new class, list all the classes."
            )
