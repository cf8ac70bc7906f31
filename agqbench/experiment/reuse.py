"""What a trial can take from a stored one that differs only in `queries` or in `metrics`."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from agqbench.experiment.manifest import LIBRARIES, MetricInfo, Origin
from agqbench.experiment.plan import Job, metrics_key
from agqbench.experiment.store import METRICS, Record, Store, batch_numbers
from agqbench.support.errors import AgqbenchError


class Start(NamedTuple):
    record: Record
    """The part of a stored trial that a fresh one would repeat."""
    is_whole: bool
    """Whether that leaves nothing to compute."""


class _Extent(NamedTuple):
    queries: int
    metrics: list[MetricInfo]


class Relatives:
    """Records never change, and their keys hold both settings. So relatives are found by trying
    the key of each extent that the folder has seen."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._keys: dict[str, dict[str, _Extent]] = {}

    def best_start(self, job: Job) -> Start | None:
        starts = self._starts(job)
        return max(
            starts, key=lambda s: (s.is_whole, len(s.record["curve"]["error"])), default=None
        )

    def _starts(self, job: Job) -> Iterator[Start]:
        wanted = job.origin
        for key, extent in self._related_keys(job).items():
            if not self._store.has(key, job.repeat):
                continue
            alike = [m.column for m in wanted.metrics if _is_among(m, extent.metrics)]
            try:
                stored = self._store.get(key, job.repeat, [*METRICS, *alike])
            except AgqbenchError:  # It is out of view, so its damage need stop nothing.
                continue
            had, budget = (extent.queries, job.trial.queries) if job.trial.queries else (0, 0)
            record, has_ended = _shared_part(stored, had, budget, wanted.strategy.batch, alike)
            if has_ended and len(alike) == len(wanted.metrics):
                yield Start(record, is_whole=True)
            elif record["questions"].get("asked") and _has_same_libraries(stored, wanted):
                yield Start(record, is_whole=False)

    def _related_keys(self, job: Job) -> dict[str, _Extent]:
        if job.key not in self._keys:
            self._keys[job.key] = {job.key_with(*extent): extent for extent in self._extents}
        return self._keys[job.key]

    @cached_property
    def _extents(self) -> list[_Extent]:
        found = {}
        for key in self._store.stored_keys():
            with suppress(AgqbenchError):
                if origin := self._store.origin(key):
                    extent = _Extent(origin.series.queries, origin.metrics)
                    found[extent.queries, *metrics_key(extent.metrics)] = extent
        return list(found.values())


def _shared_part(
    stored: Record, had: int, budget: int, batch: int, metrics: list[str]
) -> tuple[Record, bool]:
    """The batches that both budgets ask for at one size, and whether the trial ends with them."""
    counted = stored["questions"]["counted"]
    asked = reached = 0
    for _, group in groupby(batch_numbers(stored)):
        if min(batch, had - reached) != min(batch, budget - reached):
            break
        size = len(list(group))
        reached += sum(counted[asked : asked + size])
        asked += size
    ran_out = asked == len(counted) and reached < had
    record = stored.copy()
    record.pop("replayed", None)
    record["curve"] = {
        n: stored["curve"][n][: reached + 1] for n in ("queries", *METRICS, *metrics)
    }
    record["questions"] = {name: column[:asked] for name, column in stored["questions"].items()}
    return record, reached == budget or ran_out


def _is_among(metric: MetricInfo, others: list[MetricInfo]) -> bool:
    return set(metrics_key([metric])) <= set(metrics_key(others))


def _has_same_libraries(stored: Record, wanted: Origin) -> bool:
    """Or one curve would be the work of two versions."""
    made_with = stored.get("origin", {}).get("libraries", {})
    return all(made_with.get(name) == wanted.libraries.get(name) for name in LIBRARIES.values())
