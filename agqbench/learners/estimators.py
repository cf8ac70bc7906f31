"""scikit-learn estimators as plain data, and made from it.

An estimator is `{use: module.Class, ...}` with the arguments of its constructor, which may hold
other estimators. Among a pipeline's `steps`, a bare name will do.
"""

import inspect
import sys
from collections.abc import Iterator, Mapping
from typing import Any

from agqbench.support.plugins import import_named, split_path


def build(spec: Mapping[str, Any], ours: Mapping[str, str] | None = None) -> Any:
    """`use` may also name a function that returns an estimator, or an estimator itself.

    A key such as `pca__n_components` reaches into it, as in `set_params`.
    """
    from sklearn.base import clone  # scikit-learn is slow to import.
    from sklearn.pipeline import Pipeline

    found = import_named("learner", str(spec["use"]), built_in=ours)
    arguments = {key: _built(value) for key, value in _arguments(spec).items()}
    inner = {key: arguments.pop(key) for key in list(arguments) if "__" in key}
    if not callable(found):
        return _with_params(clone(found), arguments | inner)
    for key, default in _defaults(found).items():
        if isinstance(default, tuple) and isinstance(arguments.get(key), list):
            arguments[key] = tuple(arguments[key])  # YAML and JSON have no tuples.
    if isinstance(found, type) and issubclass(found, Pipeline) and "steps" in arguments:
        arguments["steps"] = _named(arguments["steps"])
    return _with_params(found(**arguments), inner)


def as_spec(estimator: Any) -> dict[str, Any]:
    """With the arguments that differ from their defaults."""
    kind = type(estimator)
    defaults, spec = _defaults(kind), {"use": _public_name(kind)}
    for key, value in estimator.get_params(deep=False).items():
        if key not in defaults or repr(value) != repr(defaults[key]):
            spec[key] = _as_data(value)
    return spec


def is_estimator(given: object) -> bool:
    return hasattr(given, "get_params") and not isinstance(given, type)


def imported_by(given: Any) -> Iterator[str]:
    """Every name from outside agqbench that building a learner would import and call."""
    if isinstance(given, str):
        given = {"use": given}
    for spec in _specs_in(given):
        if split_path(name := str(spec["use"]))[0]:
            yield name


def in_words(value: Any) -> str:
    if _is_spec(value):
        given = ", ".join(f"{key}={in_words(each)}" for key, each in _arguments(value).items())
        return f"{value['use']}({given})" if given else str(value["use"])
    if isinstance(value, list) and any(_specs_in(value)):
        return f"[{', '.join(map(in_words, value))}]"
    return str(value)


def _is_spec(value: object) -> bool:
    return isinstance(value, Mapping) and "use" in value


def _arguments(spec: Mapping[str, Any]) -> dict[str, Any]:
    arguments = {key: value for key, value in spec.items() if key != "use"}
    if isinstance(steps := arguments.get("steps"), list):
        arguments["steps"] = [{"use": each} if isinstance(each, str) else each for each in steps]
    return arguments


def _specs_in(value: Any) -> Iterator[Mapping[str, Any]]:
    if _is_spec(value):
        yield value
        value = list(_arguments(value).values())
    if isinstance(value, list | tuple):
        for each in value:
            yield from _specs_in(each)


def _built(value: Any) -> Any:
    if _is_spec(value):
        return build(value)
    return type(value)(map(_built, value)) if type(value) in (list, tuple) else value


def _named(steps: Any) -> Any:
    from sklearn.pipeline import make_pipeline

    if isinstance(steps, list) and steps:
        if all(map(is_estimator, steps)):
            return make_pipeline(*steps).steps
        if all(isinstance(step, list | tuple) and len(step) == 2 for step in steps):
            return [tuple(step) for step in steps]
    raise TypeError("`steps` is a list of estimators, or of pairs of a name and an estimator.")


def _as_data(value: Any) -> Any:
    if is_estimator(value):
        return as_spec(value)
    return list(map(_as_data, value)) if isinstance(value, list | tuple) else value


def _with_params(estimator: Any, params: Mapping[str, Any]) -> Any:
    if not is_estimator(estimator):
        raise TypeError(f"{estimator!r:.60} is not a scikit-learn estimator.")
    return estimator.set_params(**params)


def _defaults(maker: Any) -> dict[str, Any]:
    return {name: each.default for name, each in inspect.signature(maker).parameters.items()}


def _public_name(kind: type) -> str:
    """A library may move its private modules, and a journal must still find the class."""
    public = kind.__module__.partition("._")[0]
    is_there = getattr(sys.modules.get(public), kind.__name__, None) is kind
    return f"{public if is_there else kind.__module__}.{kind.__name__}"
