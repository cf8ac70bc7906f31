"""Digests of data and of users' code, so that no result passes for another."""

import ast
import hashlib
import json
import random
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property
from importlib import metadata, util
from pathlib import Path
from typing import Any

import joblib
import numpy as np

from agqbench import __version__
from agqbench.data.table import Table
from agqbench.data.task import Task
from agqbench.experiment.manifest import LIBRARIES
from agqbench.learners.base import Learner
from agqbench.learners.c45.units import magnification
from agqbench.strategies.base import Strategy
from agqbench.strategies.binned import unwrapped
from agqbench.support.plugins import is_installed

_PACKAGE = "agqbench"
_ROWS_TO_TELL_UNITS = 20_000


def digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:24]


def data_digest(data: Task, has_truth: bool) -> str:
    arrays = (data.table.values, data.labels.codes.astype(np.int64))
    return digest(
        [(attribute.name, attribute.categories) for attribute in data.table.attributes],
        [hashlib.sha256(np.ascontiguousarray(array).data).hexdigest() for array in arrays],
        data.labels.classes,
        data.labels.focus,
        has_truth,
        *_in_tiny_units(data.table),
    )


def _in_tiny_units(table: Table) -> list[str]:
    """The columns that C4.5 magnifies. Release 0.1.0 did not, and only such tables lose results."""
    columns = zip(table.names, table.values[:_ROWS_TO_TELL_UNITS].T, strict=True)
    return [
        name for name, cells in columns if magnification(np.unique(cells[~np.isnan(cells)])) > 1
    ]


def own_digest(modules: Mapping[str, Path], options: Any, folder: Path | None, *more: Any) -> str:
    """Of a user's modules, and of any file that a text among the options names."""
    folders = [Path(), folder or Path()]
    files = {file_digest(each, text) for text in _texts(options) for each in folders}
    code = {name: source_digest(path) for name, path in modules.items()}
    return digest(code, sorted(files - {""}), *more)


def _texts(options: Any) -> Iterator[str]:
    if isinstance(options, str):
        yield options
    elif isinstance(options, dict | list):
        for each in options.values() if isinstance(options, dict) else options:
            yield from _texts(each)


def own_state(strategy: Strategy) -> str | None:
    """Of what a user's class holds besides caches, and of the global random generators.

    None if that cannot be told. Our own classes have nothing to tell: the contract suite runs them.
    """
    strategy = unwrapped(strategy)
    kind = type(strategy)
    if kind.__module__.startswith(f"{_PACKAGE}."):
        return ""
    held = {
        name: value
        for name, value in vars(strategy).items()
        if not isinstance(value, Task | Table | Learner)
        and not isinstance(getattr(kind, name, None), cached_property)
    }
    try:
        return joblib.hash([held, random.getstate(), np.random.get_state()])  # noqa: NPY002
    except Exception:  # Whatever cannot be pickled says so in its own way.
        return None


def source_digest(path: Path) -> str:
    """Comments, docstrings and layout do not count."""
    return _read(path, path.stat().st_mtime_ns)[0]


def file_digest(folder: Path, name: str) -> str:
    """Empty if `name` is not that of a file."""
    with suppress(OSError, ValueError, RuntimeError):
        if (path := folder / Path(name).expanduser()).is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return ""


def versions() -> dict[str, str]:
    found = {name: _version(name) for name in (*LIBRARIES.values(), "pandas", "joblib")}
    return {_PACKAGE: __version__} | {name: version for name, version in found.items() if version}


def own_code(roots: Iterable[str]) -> dict[str, Path]:
    """The source files of some modules and of those that they import, less ours and libraries'."""
    pending = list(roots)
    named = {name.partition(".")[0] for name in pending}
    skipped = {_PACKAGE, *LIBRARIES, *sys.stdlib_module_names}
    files: dict[str, Path] = {}
    while pending:
        name = pending.pop()
        top = name.partition(".")[0]
        if top not in skipped and name not in files and (path := _source_file(name, top in named)):
            files[name] = path
            package = name if path.stem == "__init__" else name.rpartition(".")[0]
            imports = _read(path, path.stat().st_mtime_ns)[1]
            pending += [util.resolve_name(each, package or top) for each in imports]
    return files


def _source_file(name: str, even_if_installed: bool) -> Path | None:
    top, *rest = name.split(".")
    try:
        spec = util.find_spec(top)
    except ValueError:  # __main__ has no spec.
        return None
    if spec is None:
        return None
    places = [Path(folder, *rest) for folder in spec.submodule_search_locations or ()]
    paths = [path for place in places for path in (place / "__init__.py", place.with_suffix(".py"))]
    paths += [Path(spec.origin)] if spec.origin and not rest else []
    path = next((each for each in paths if each.suffix == ".py" and each.is_file()), None)
    return path if path and (even_if_installed or not is_installed(path)) else None


@cache
def _version(distribution: str) -> str:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return ""


@cache
def _read(path: Path, modified: int) -> tuple[str, list[str]]:
    """A file's digest and the names that it imports, some of which may not be modules."""
    tree = ast.parse(path.read_bytes())
    imports = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            imports += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            dot = "." if node.module else ""
            imports += [module, *(module + dot + alias.name for alias in node.names)]
        elif isinstance(body := getattr(node, "body", None), list):
            body[:] = [line for line in body if not _is_docstring(line)] or [ast.Pass()]
    return digest(ast.unparse(tree)), imports


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
