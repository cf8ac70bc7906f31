"""What a folder holds from earlier runs, and what of that a new run takes out of view."""

from collections.abc import Container, Iterator
from contextlib import suppress

from agqbench.experiment.config import DatasetEntry
from agqbench.experiment.manifest import DatasetInfo, Manifest, Series
from agqbench.experiment.plan import series_keys
from agqbench.experiment.store import Store
from agqbench.strategies.registry import Recipe
from agqbench.support.errors import AgqbenchError
from agqbench.support.text import listed

_FIRST_VERSIONS = dict.fromkeys(["chooser", "learner", "oracle", "protocol"], 1)


def earlier_manifest(store: Store) -> Manifest | None:
    """Release 0.1.0 keyed records by its source. Those of its own methods are copied to the keys
    that version 1 of each has now. Whether a user's code has changed since cannot be told."""
    if not store.manifest_path.exists():
        return None
    manifest = store.read_manifest()
    unversioned = [info for info in manifest.strategies if not info.versions]
    for info in unversioned:
        outside = (
            Recipe(info.use, info.options).imports + Recipe(str(info.oracle.get("use"))).imports
        )
        is_ours = all(name.startswith("sklearn.") for name in outside)
        info.versions, info.own = _FIRST_VERSIONS, "" if is_ours else "unknown"
    for series in manifest.series:
        origin = manifest.origin(series)
        if (info := origin.strategy) in unversioned and not info.own:
            entry, old_keys = DatasetEntry.parse(origin.entry), series.model_dump()
            keys = series_keys(origin.seed, entry, origin.dataset, series.queries, info, info)
            series.key, series.ceiling_key = keys["key"], keys["ceiling_key"]
            for name, key in keys.items():
                for repeat in set(store.repeats(old_keys[name])) - set(store.repeats(key)):
                    record = store.get(old_keys[name], repeat)
                    store.put(key, repeat, {**record, "origin": origin.model_dump()})
    return manifest


def as_last_run(store: Store, entry: DatasetEntry) -> DatasetInfo | None:
    """Keeps a data set's finished results in view while the data is out of reach."""
    for read in (store.read_manifest, store.rebuilt_manifest):
        with suppress(AgqbenchError):
            manifest = read()
            for info in manifest.datasets:
                if info.label == entry.title and entry.described() in manifest.config["datasets"]:
                    return info
    return None


def departures(
    store: Store, earlier: Manifest, now: Manifest, carried: Container[tuple[str, str, int]]
) -> Iterator[str]:
    """A line for each reason that finished results leave the views.

    `carried` has the data set, strategy and repeat of each trial that goes on under a new key.
    """
    in_view = {series.key: series.repeats for series in now.series}
    leaving: dict[str, dict[str, list[str]]] = {}
    for series in earlier.series:
        if any(
            in_view.get(series.key, 0) <= repeat < series.repeats
            and (series.dataset, series.strategy, repeat) not in carried
            for repeat in store.repeats(series.key)
        ):
            reason = (
                "fewer repeats are asked for"
                if series.key in in_view
                else _why(series, earlier, now)
            )
            leaving.setdefault(reason, {}).setdefault(series.strategy, []).append(series.dataset)
    for reason, datasets in leaving.items():
        labels: dict[str, list[str]] = {}
        for label, names in datasets.items():
            labels.setdefault(listed(names), []).append(label)
        which = "; ".join(f"{listed(who)} on {where}" for where, who in labels.items())
        yield f"Left the views, as {reason}: {which}. The records are kept."


def _why(series: Series, earlier: Manifest, now: Manifest) -> str:
    if series.dataset in now.unavailable:
        return "the data is missing and its settings have changed"
    namesakes = [
        s for s in now.series if (s.dataset, s.strategy) == (series.dataset, series.strategy)
    ]
    if not namesakes:
        return "the config no longer has them"
    was, is_now = earlier.origin(series), now.origin(namesakes[0])
    if was.dataset.digest != is_now.dataset.digest:
        return "the data has changed"
    if was.strategy.versions != is_now.strategy.versions:
        return "the method has a new version"
    if was.strategy.own != is_now.strategy.own:
        return "your own code, or a file that it names, may have changed"
    return "the settings have changed"
