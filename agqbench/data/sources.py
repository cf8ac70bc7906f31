"""Where a data set comes from: a file, the data folder, the package, the cache or OpenML."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

import pandas as pd

from agqbench.data.catalogue import CATALOGUE
from agqbench.data.download import Download, UnreachableError, downloading
from agqbench.data.files import read_raw
from agqbench.data.generated import GENERATORS, Truth, synthetic_truth
from agqbench.data.options import ReadOptions
from agqbench.data.raw import RawTable
from agqbench.data.reading import TypedColumns, type_columns
from agqbench.data.spelling import find_column
from agqbench.support.errors import AgqbenchError, unknown_name, within
from agqbench.support.files import cache_dir, replacing

_BUNDLED = Path(__file__).with_name("bundled")
_SUFFIXES = (".arff", ".csv", ".tsv", ".xlsx", ".parquet")


class DatasetLoader:
    """Use one loader for a whole run: it remembers that OpenML is out of reach."""

    def __init__(self, data_dir: Path | None = None, download: bool = True) -> None:
        folder = data_dir or os.environ.get("AGQBENCH_DATA_DIR")
        self._data_dir = Path(folder).expanduser() if folder else None
        if self._data_dir and not self._data_dir.is_dir():
            raise AgqbenchError(f"the data folder {folder} does not exist. Check --data-dir.")
        self._why_offline = None if download else "downloads are turned off."

    def load(
        self,
        source: str | int | Path,
        options: ReadOptions | None = None,
        *,
        target_may_be_numeric: bool = False,
    ) -> TypedColumns:
        """A `str` is a name in the catalogue or the data folder, and an `int` an OpenML id."""
        return self.read(source, options or ReadOptions(), target_may_be_numeric)[1]

    def read(
        self, source: str | int | Path, options: ReadOptions, target_may_be_numeric: bool = False
    ) -> tuple[RawTable, TypedColumns]:
        """As `load`, with the cells as they are written too."""
        if isinstance(source, Path):
            raw = read_raw(source, options)
        else:
            raw, options = self._look_up(source, options)
        with within(source if isinstance(source, Path) else _name_of(source)):
            return raw, type_columns(raw, options, target_may_be_numeric=target_may_be_numeric)

    def truth(self, source: str | int | Path, options: ReadOptions) -> Truth | None:
        """The function that made a data set's labels, where it is known and still applies."""
        is_altered = options.target or options.ignore or options.numeric
        is_generated = source == "synthetic" and not self._in_data_dir("synthetic")
        return synthetic_truth if is_generated and not is_altered else None

    def whereabouts(self, source: str | int) -> str | None:
        """Where on this machine `load` would find a data set."""
        name = _name_of(source)
        if self._in_data_dir(name):
            return "data folder"
        if name in CATALOGUE and CATALOGUE[name].bundled:
            return "bundled"
        return "cache" if _cached(_openml_id(source)).is_file() else None

    def _in_data_dir(self, name: str) -> Path | None:
        paths = [self._data_dir / f"{name}{each}" for each in _SUFFIXES] if self._data_dir else []
        return next(filter(Path.is_file, paths), None)

    def _look_up(self, source: str | int, options: ReadOptions) -> tuple[RawTable, ReadOptions]:
        name = _name_of(source)
        if path := self._in_data_dir(name):
            return read_raw(path, options), options
        if name in GENERATORS:
            return GENERATORS[name](), options
        if name in CATALOGUE and CATALOGUE[name].bundled:
            return read_raw(_BUNDLED / f"{name}.arff"), options
        path = _cached(_openml_id(source))
        if not path.is_file():
            self._fetch(name, _openml_id(source))
        raw = read_raw(path)
        return raw, _with_openml_defaults(options, path.with_suffix(".json"), raw.names)

    def _fetch(self, name: str, openml_id: int) -> None:
        try:
            if self._why_offline:
                raise UnreachableError(self._why_offline)
            with downloading(openml_id) as download:
                _check_download(download, openml_id)
                _store(download, _cached(openml_id))
        except (AgqbenchError, OSError) as error:
            if isinstance(error, UnreachableError):
                self._why_offline = str(error)
            raise AgqbenchError(
                f"{name} is not on this machine, and {error} Put OpenML data set {openml_id} "
                f"in a folder as {name}.arff and pass the folder as --data-dir."
            ) from None


def load_dataset(
    source: str | int | os.PathLike[str],
    *,
    data_dir: str | os.PathLike[str] | None = None,
    **read_options: Any,
) -> tuple[pd.DataFrame, pd.Series]:
    """The features and the target of a catalogue name, an OpenML id or a file.

    Nominal columns and classes are categories. A target of amounts comes back as numbers.
    `read_options` are `target`, `nominal`, `numeric`, `dates`, `ignore`, `encoding`, `decimal`,
    `date_order`, `sheet`, `header` and `classes`.
    """
    loader = DatasetLoader(Path(data_dir) if data_dir else None)
    options = ReadOptions.parse(read_options)
    columns = loader.load(_interpret(source), options, target_may_be_numeric=True)
    return columns.features, columns.target


def _interpret(source: str | int | os.PathLike[str]) -> str | int | Path:
    if isinstance(source, os.PathLike):
        return Path(source).expanduser()
    if str(source).isdecimal():
        return int(source)
    path = Path(str(source)).expanduser()
    is_path = path.suffix or path.name != source or path.is_file()
    return path if is_path and source not in CATALOGUE else source


def _name_of(source: str | int) -> str:
    return source if isinstance(source, str) else f"openml-{source}"


def _openml_id(source: str | int) -> int:
    if isinstance(source, int):
        return source
    if source in CATALOGUE and (openml_id := CATALOGUE[source].openml_id):
        return openml_id
    raise AgqbenchError(unknown_name("data set", source, CATALOGUE))


def _cached(openml_id: int) -> Path:
    return cache_dir() / "openml" / f"{openml_id}.arff"


def _check_download(download: Download, openml_id: int) -> None:
    with within("the download is damaged"):
        cells = read_raw(download.arff).cells
        for entry in (each for each in CATALOGUE.values() if each.openml_id == openml_id):
            target = cells.get(download.target, cells.iloc[:, -1])
            found = (cells.shape[1] - 1, tuple(target.value_counts()))
            if found != (entry.attributes, entry.class_sizes):
                raise AgqbenchError(
                    f"it has {found[0]} attributes and classes of {found[1][:5]} rows, "
                    f"not {entry.attributes} and {entry.class_sizes}."
                )


def _store(download: Download, path: Path) -> None:
    """The ARFF file goes last: once it is there, so is everything else."""
    with replacing(path.with_suffix(".json")) as draft:
        about = {"format": 1, "target": download.target, "ignore": download.ignore}
        draft.write_text(json.dumps(about), encoding="utf-8")
    with replacing(path) as draft:
        shutil.copyfile(download.arff, draft)


def _with_openml_defaults(options: ReadOptions, path: Path, names: list[str]) -> ReadOptions:
    """OpenML's target and ignored columns, wherever the user has not said otherwise."""
    about = json.loads(path.read_text(encoding="utf-8")) if path.is_file() else {}
    target = options.target or about.get("target")
    stated = {
        find_column(each, names) for each in (target or "", *options.nominal, *options.numeric)
    }
    ignore = [each for each in about.get("ignore", ()) if each in names and each not in stated]
    return options.model_copy(update={"target": target, "ignore": (*options.ignore, *ignore)})
