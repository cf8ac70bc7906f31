"""Classes named in a config: built-in ones by a short name, users' own as `module:Class`."""

import inspect
import re
import site
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module, invalidate_caches, util
from pathlib import Path
from typing import Any

from agqbench.support.errors import AgqbenchError, unknown_name

_user_folders: set[Path] = set()


def split_path(path: str) -> tuple[str, str]:
    """The module and the class in `module:Class` or `module.Class`."""
    module_name, _, class_name = path.rpartition(":" if ":" in path else ".")
    return module_name, class_name


def load_class(
    what: str, name: str | type, built_in: Mapping[str, str], base: type = object
) -> Any:
    found = import_named(what, name, built_in=built_in) if isinstance(name, str) else name
    if not (isinstance(found, type) and issubclass(found, base)):
        raise AgqbenchError(f"{name} must be a subclass of agqbench.{base.__name__}.")
    require_defined(found, sorted(getattr(found, "__abstractmethods__", ())))
    return found


def require_defined(plugin: type, lacking: list[str]) -> None:
    if lacking:
        names = ", ".join(f"`{each}`" for each in lacking)
        raise AgqbenchError(f"the class {plugin.__name__} is incomplete. Define {names}.")


def import_named(
    what: str, name: str, sort: str = "class", built_in: Mapping[str, str] | None = None
) -> Any:
    """Whatever `module:name` is. `what` is its role, and `sort` what it is expected to be."""
    built_in = built_in or {}
    module_name, own_name = split_path(built_in.get(name, name))
    if not module_name:
        raise AgqbenchError(
            f"{unknown_name(what, name, built_in)} Name your own as 'module:Class'."
        )
    if module_name.endswith(".py"):
        raise AgqbenchError(
            f"name a module, not a file: '{Path(module_name).stem}:{own_name}', with the file "
            "beside the config."
        )
    _check_not_shadowed(module_name.partition(".")[0])
    try:
        module = import_module(module_name)
    except Exception as error:
        raise AgqbenchError(
            f"cannot import {module_name!r} for the {what} {name!r} "
            f"({type(error).__name__}: {error}). Install it, or put it beside the config."
        ) from error
    if not hasattr(module, own_name):
        is_of_sort = inspect.isclass if sort == "class" else inspect.isfunction
        known = [key for key, value in vars(module).items() if is_of_sort(value)]
        raise AgqbenchError(f"in {module_name}: {unknown_name(sort, own_name, known)}")
    return getattr(module, own_name)


def _check_not_shadowed(top: str) -> None:
    """A user's folder is last on the path, so Python's own modules and libraries win over it."""
    for folder in (each for each in _user_folders if str(each) in sys.path):
        files = {path.stem: path for path in folder.glob("*.py")}
        if top not in files:
            continue
        spec = None if top in sys.stdlib_module_names else util.find_spec(top)
        if spec is None or is_installed(Path(spec.origin or "")):
            raise AgqbenchError(
                f"{files[top]} is hidden by another module named {top!r}. Rename it."
            )
        for name in files.keys() & sys.stdlib_module_names:
            if re.search(rf"^\s*(from|import) {name}\b", files[top].read_text("latin-1"), re.M):
                raise AgqbenchError(f"{files[name]} is hidden by Python's own {name!r}. Rename it.")


def is_installed(path: Path) -> bool:
    folders = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    return str(path).startswith(folders)


def allow_imports_from(folder: Path) -> None:
    """Last on the path, so that a stray file cannot stand in for a library."""
    _user_folders.add(folder)
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
        invalidate_caches()


@contextmanager
def importing_from(folder: Path) -> Iterator[None]:
    """Allow imports from a folder, then forget them: a later run must see later edits."""
    was_allowed, loaded = str(folder) in sys.path, set(sys.modules)
    allow_imports_from(folder)
    try:
        yield
    finally:
        if not was_allowed:
            sys.path.remove(str(folder))
        for name in set(sys.modules) - loaded:
            top = name.partition(".")[0]
            file = getattr(sys.modules[name], "__file__", None) or ""
            if top not in loaded and file.startswith(str(folder / top)):
                del sys.modules[name]
