"""The splits, written out for other tools."""

import re
from collections.abc import Iterable
from pathlib import Path

import joblib
import numpy as np
import pyarrow as pa

from agqbench.experiment.fingerprint import digest
from agqbench.experiment.inputs import Input, Places
from agqbench.experiment.splits import Draw, split_rows
from agqbench.support.arrays import Ints
from agqbench.support.csv_files import write_csv
from agqbench.support.files import replacing

_PARTS = ["left out", "initial", "pool", "test"]
_PLAIN_NAME = re.compile(r"\w[\w .=+-]{0,59}")


def write_splits(folder: Path, sources: Iterable[tuple[Input, list[Draw]]]) -> None:
    """A file for each data set, and none left over from another config.

    A large one takes seconds to write. So a stamp beside it says what it was made from.
    """
    stamps = set(folder.glob(".*.digest"))
    for source, draws in sources:
        stamp = folder / f".{_file_name(source.info.label)}.digest"
        drawn = digest(source.info.digest, [repr(draw) for draw in draws])
        is_there = stamp in stamps and _stamped(stamp).is_file()
        was_made_from = stamp.read_text(errors="replace").split() if is_there else []
        if source.data is None or source.places is None:
            if drawn in was_made_from:  # It cannot be written now, and is still true.
                stamps.discard(stamp)
            continue
        stamps.discard(stamp)
        made_from = [drawn, joblib.hash(source.places)]
        if was_made_from != made_from:
            stamp.unlink(missing_ok=True)
            with replacing(_stamped(stamp)) as draft:
                write_csv(_table(source.data.labels.codes, source.places, draws), draft)
            stamp.write_text(" ".join(made_from))
    for stamp in stamps:
        _stamped(stamp).unlink(missing_ok=True)
        stamp.unlink(missing_ok=True)


def _stamped(stamp: Path) -> Path:
    return stamp.with_name(f"{stamp.stem.removeprefix('.')}.csv")


def _table(codes: Ints, places: Places, draws: list[Draw]) -> pa.Table:
    """A row for each row of the user's files, and a column for each repeat."""
    lines, is_kept = places
    columns = {
        "row": np.concatenate([np.arange(len(each)) for each in lines]),
        "line": np.concatenate(lines),
    }
    if len(lines) > 1:
        files = np.repeat(np.arange(2, dtype=np.int8), [len(each) for each in lines])
        columns = {"file": pa.DictionaryArray.from_arrays(files, ["train", "test"]), **columns}
    kept = np.flatnonzero(is_kept)
    for repeat, draw in enumerate(draws):
        train, test = split_rows(codes, draw.spec, draw.rng())
        parts = np.zeros(len(is_kept), dtype=np.int8)
        for part, rows in enumerate([*np.split(train, [draw.spec.initial_rows]), test], 1):
            parts[kept[rows]] = part
        columns[f"repeat_{repeat}"] = pa.DictionaryArray.from_arrays(parts, _PARTS)
    return pa.table(columns)


def _file_name(label: str) -> str:
    if _PLAIN_NAME.fullmatch(label):
        return label
    return "-".join([*re.findall(r"\w+", label[:40]), digest(label)[:8]])
