"""The user's table, read for an interview."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from agqbench.data.dataset import ReadOptions, to_dataset
from agqbench.data.files import read_raw
from agqbench.data.frames import to_table
from agqbench.data.labels import find_class, to_labels
from agqbench.data.raw import RawTable
from agqbench.snapshot import Snapshot
from agqbench.support.errors import AgqbenchError, nearest, unknown_name, within

_MISSPELLING_SIMILARITY = 0.85


@dataclass(frozen=True, eq=False)
class Sheet:
    path: Path
    raw: RawTable
    snapshot: Snapshot
    left_out: dict[str, str]


def read_sheet(
    path: Path, options: ReadOptions, classes: Sequence[str], positive: str | None
) -> Sheet:
    raw = read_raw(path, options.encoding, options.sheet)
    with within(path):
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
    identifiers = {str(name): column.tolist() for name, column in dataset.identifiers.items()}
    snapshot = Snapshot(to_table(dataset.features), labels, target, identifiers)
    return Sheet(path, raw, snapshot, dataset.left_out)


def _refuse_misspelt(classes: Sequence[str], shown: list[str]) -> None:
    unlisted = [name for name in shown if find_class(name, classes) is None]
    for name in classes:
        if find_class(name, shown) is None and nearest(name, unlisted, _MISSPELLING_SIMILARITY):
            raise AgqbenchError(
                f"{unknown_name('class', name, shown)} If it is a new class, list all the classes."
            )
