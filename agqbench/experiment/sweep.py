"""A strategy's `sweep`: one entry for each combination of the values that it lists."""

import math
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any

from agqbench.experiment.manifest import SweepPoint
from agqbench.support import limits
from agqbench.support.errors import AgqbenchError
from agqbench.support.plugins import split_path

_EXAMPLE = "as in {theta: [1e-4, 1e-3], oracle.noise: [0, 0.2]}"


def combinations(sweep: Any, entry: Mapping[str, Any]) -> list[dict[str, Any]]:
    """The last key varies fastest. A key with a dot reaches into `oracle` or `learner`."""
    if not isinstance(sweep, Mapping) or not sweep:
        raise AgqbenchError(f"give options and their values, {_EXAMPLE}.")
    swept = dict(_dotted(sweep))
    fixed = {*entry, *dict(_dotted(entry))}
    for key, values in swept.items():
        if key in ("use", "label", "sweep"):
            raise AgqbenchError(f"`{key}` cannot be swept. Write an entry for each.")
        if key in fixed:
            raise AgqbenchError(f"`{key}` is both set and swept. Keep one.")
        if not isinstance(values, list) or not values:
            raise AgqbenchError(f"{key}: give a list of values, {_EXAMPLE}.")
    count = math.prod(map(len, swept.values()))
    limits.check(count, limits.SWEEP_POINTS, "combinations", "List fewer values.")
    for key, values in swept.items():
        shown = [_shown(key, value) for value in values]
        if repeated := [each for each in shown if shown.count(each) > 1]:
            raise AgqbenchError(f"{key}: {_in_words(repeated[0])} is listed twice.")
    return [dict(zip(swept, values, strict=True)) for values in product(*swept.values())]


def with_values(
    entry: Mapping[str, Any], values: Mapping[str, Any], defaults: Mapping[str, Any]
) -> dict[str, Any]:
    """`defaults` is what a key with a dot reaches into, where the entry has nothing."""
    changed = dict(entry)
    for key in sorted(values, key=lambda key: key.count(".")):  # A learner, then its options.
        outer, dot, inner = key.partition(".")
        if not dot:
            changed[key] = _without_label(values[key]) if key == "learner" else values[key]
            continue
        held = changed.get(outer, defaults.get(outer, {}))
        held = {"use": held} if isinstance(held, str) else held
        if not isinstance(held, Mapping):
            raise AgqbenchError(f"`{outer}` has no options of its own, so there is no `{key}`.")
        changed[outer] = with_values(held, {inner: values[key]}, {})
    return changed


def sweep_point(label: str, values: Mapping[str, Any]) -> SweepPoint:
    return SweepPoint(of=label, values={key: _shown(key, each) for key, each in values.items()})


def label_of(point: SweepPoint) -> str:
    return " ".join([point.of, *(f"{key}={_in_words(v)}" for key, v in point.values.items())])


def _without_label(learner: Any) -> Any:
    if not isinstance(learner, Mapping):
        return learner
    return {key: value for key, value in learner.items() if key != "label"}


def _dotted(given: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in given.items():
        if isinstance(value, Mapping) and value:
            yield from ((f"{key}.{inner}", each) for inner, each in _dotted(value))
        else:
            yield key, value


def _shown(key: str, value: Any) -> bool | int | float | str | None:
    """A value as one number or a few words. A class goes by its name, a learner by any label."""
    if isinstance(value, list):
        return f"[{', '.join(_in_words(_shown(key, each)) for each in value)}]"
    if isinstance(value, Mapping) and key == "learner" and "label" in value:
        label = value["label"]
        if not isinstance(label, str) or not label.strip():
            raise AgqbenchError(f"a learner's `label` is a name, such as k-NN, not {label!r:.60}.")
        return label.strip()
    if isinstance(value, Mapping):
        name = _shown("use", value.get("use", ""))
        options = [f"{k}={_in_words(_shown(k, each))}" for k, each in value.items() if k != "use"]
        return f"{name}({', '.join(options)})" if options or not name else name
    if isinstance(value, str) and key.rpartition(".")[2] in ("use", "learner", "steps"):
        return split_path(value)[1]
    return value if isinstance(value, bool | int | float | None) else str(value)


def _in_words(value: object) -> str:
    """As YAML would have it."""
    if value is None:
        return "null"
    return str(value).lower() if isinstance(value, bool) else str(value)
