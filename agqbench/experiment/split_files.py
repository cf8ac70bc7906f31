"""The splits, written out for other tools."""

import hashlib
import re
from pathlib import Path

import numpy as np
import pyarrow as pa

from agqbench.experiment.fingerprint import digest
from agqbench.experiment.inputs import Input
from agqbench.experiment.splits import Draw, split_rows
from agqbench.support.csv_files import write_csv
from agqbench.support.files import replacing

_PARTS = ["left out", "initial", "pool", "test"]
_PLAIN_NAME = re.compile(r"\w[\w .=+-]{0,59}")


def write_splits(folder: Path, source: Input, draws: list[Draw]) -> None:
    """A row for each row of the user's file, and a column for each repeat."""
    assert source.data is not None and source.places is not None
    path = folder / f"{_file_name(source.info.label)}.csv"
    # A large file takes seconds to write, so it is kept while what it was made from is the same.
    stamp = path.with_name(f".{path.stem}.digest")
    arrays = (source.places.is_kept, *source.places.lines)
    places = [hashlib.sha256(np.ascontiguousarray(each).data).hexdigest() for each in arrays]
    made_from = digest(source.info.digest, places, [repr(draw) for draw in draws]).encode()
    if path.is_file() and stamp.is_file() and stamp.read_bytes() == made_from:
        return
    stamp.unlink(missing_ok=True)
    with replacing(path) as draft:
        write_csv(_table(source, draws), draft)
    stamp.write_bytes(made_from)


def remove_other_splits(folder: Path, labels: list[str]) -> None:
    """Only files that were written here, which their stamps show."""
    names = set(map(_file_name, labels))
    for stamp in folder.glob(".*.digest"):
        if (name := stamp.stem.removeprefix(".")) not in names:
            (folder / f"{name}.csv").unlink(missing_ok=True)
            stamp.unlink(missing_ok=True)


def _table(source: Input, draws: list[Draw]) -> pa.Table:
    assert source.data is not None and source.places is not None
    lines, is_kept = source.places.lines, source.places.is_kept
    columns = {
        "row": np.concatenate([np.arange(len(each)) for each in lines]),
        "line": np.concatenate(lines),
    }
    if source.info.test_file:
        files = np.repeat(np.arange(2, dtype=np.int8), [len(each) for each in lines])
        columns = {"file": pa.DictionaryArray.from_arrays(files, ["train", "test"]), **columns}
    kept = np.flatnonzero(is_kept)
    for repeat, draw in enumerate(draws):
        train, test = split_rows(source.data.labels.codes, draw.spec, draw.rng())
        parts = np.zeros(len(is_kept), dtype=np.int8)
        for part, rows in enumerate([*np.split(train, [draw.spec.initial_rows]), test], 1):
            parts[kept[rows]] = part
        columns[f"repeat_{repeat}"] = pa.DictionaryArray.from_arrays(parts, _PARTS)
    return pa.table(columns)


def _file_name(label: str) -> str:
    if _PLAIN_NAME.fullmatch(label):
        return label
    return "-".join([*re.findall(r"\w+", label[:40]), digest(label)[:8]])
