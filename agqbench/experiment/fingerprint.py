"""Digests of data and of code, which keep results of one kind from passing for another."""

import ast
import hashlib
import json
import site
import sysconfig
from collections.abc import Iterable
from functools import cache
from importlib import metadata, util
from pathlib import Path
from typing import Any

import numpy as np

from agqbench import __version__
from agqbench.data.task import Task

_PACKAGE = "agqbench"
_LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "numba": "numba",
    "sklearn": "scikit-learn",
    "skactiveml": "scikit-activeml",
}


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
    )


def code_digest(roots: Iterable[str]) -> str:
    """Of some modules and all that they import. Comments, docstrings and layout do not count."""
    files, libraries = imported_by(roots)
    return digest(
        {name: _read(path, path.stat().st_mtime_ns)[0] for name, path in files.items()},
        {name: _version(_LIBRARIES[name]) for name in libraries},
    )


def versions() -> dict[str, str]:
    found = {name: _version(name) for name in (*_LIBRARIES.values(), "pandas", "joblib")}
    return {_PACKAGE: __version__} | {name: version for name, version in found.items() if version}


def imported_by(roots: Iterable[str]) -> tuple[dict[str, Path], set[str]]:
    """The source files, ours and the user's, and the numerical libraries that `roots` reach."""
    pending = list(roots)
    followed = {_PACKAGE, *(name.partition(".")[0] for name in pending)}
    files: dict[str, Path] = {}
    libraries, seen = set(), set()
    while pending:
        name = pending.pop()
        top = name.partition(".")[0]
        if top in _LIBRARIES:
            libraries.add(top)
        elif name not in seen and (path := _source_file(name, top in followed)):
            files[name] = path
            package = name if path.stem == "__init__" else name.rpartition(".")[0]
            for imported in _read(path, path.stat().st_mtime_ns)[1]:
                # Our own modules import the top package for its version, not for all it offers.
                if (top, imported) != (_PACKAGE, _PACKAGE):
                    pending.append(util.resolve_name(imported, package or top))
        seen.add(name)
    return files, libraries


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


def is_installed(path: Path) -> bool:
    folders = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    return str(path).startswith(folders)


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
            body[:] = [line for line in body if not _is_docstring(line)]
    return digest(ast.dump(tree)), imports


def _is_docstring(line: ast.stmt) -> bool:
    return isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
