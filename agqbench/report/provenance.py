"""What the report rests on, and what it lacks."""

import json
from collections.abc import Iterator, Sequence

from agqbench.experiment.manifest import LIBRARIES, Series
from agqbench.report.study import Study
from agqbench.report.table import TextTable
from agqbench.report.wording import BLANK
from agqbench.support.text import counted, listed


def gaps(study: Study) -> Iterator[str]:
    """A sentence for each thing that is missing or was set aside."""
    for dataset, reason in study.manifest.unavailable.items():
        yield f"The data set {dataset} is missing: {' '.join(reason.split())}"
    yield from unfinished(study)
    yield from _undefined(study)
    for name in LIBRARIES.values():
        if len(found := sorted(study.results.libraries.get(name, ()))) > 1:
            yield (
                f"These results are a mixture, made with {name} {listed(found)}, which need not "
                "compute alike. `agqbench run --force` makes them all with one."
            )


def unfinished(study: Study) -> Iterator[str]:
    lacking = [series for series in study.series if study.missing(series)]
    if lacking:
        planned = counted(sum(series.repeats for series in study.series), "repeat")
        yield (
            f"The run is unfinished: it lacks {sum(map(study.missing, lacking)):,} of {planned}. "
            "Means use each strategy's finished repeats, and tests those that both sides share. "
            "Run the config again to finish it."
        )
    by_progress: dict[str, list[str]] = {}
    for dataset in dict.fromkeys(series.dataset for series in lacking):
        progress = _progress(study, [series for series in lacking if series.dataset == dataset])
        by_progress.setdefault(progress, []).append(dataset)
    for progress, labels in by_progress.items():
        yield f"Finished repeats on {listed(labels)}: {progress}."


def _progress(study: Study, lacking: Sequence[Series]) -> str:
    by_state: dict[str, list[str]] = {}
    for series in lacking:
        state = f"{series.repeats - study.missing(series)} of {series.repeats}"
        by_state.setdefault(state, []).append(series.strategy)
    return "; ".join(
        f"{state} for {'every strategy' if len(who) == len(study.strategies) else listed(who)}"
        for state, who in by_state.items()
    )


def _undefined(study: Study) -> Iterator[str]:
    usable = {(t.label, s): len(c.repeats) for t in study.trials for s, c in t.curves.items()}
    dropped: dict[str, int] = {}
    for series in study.series:
        lost = series.repeats - study.missing(series)
        lost -= usable.get((series.dataset, series.strategy), 0)
        dropped[series.dataset] = max(lost, dropped.get(series.dataset, 0))
    for dataset, repeats in dropped.items():
        if repeats:
            yield (
                f"Left out on {dataset}: {counted(repeats, 'repeat')} whose test rows leave "
                f"{study.metric.name} undefined."
            )


def datasets(study: Study) -> TextTable:
    repeats = {series.dataset: series.repeats for series in study.series}
    rows = [
        {
            "Data set": info.label,
            "Rows": str(info.rows),
            "Attributes": str(info.attributes),
            "Class sizes": " / ".join(map(str, info.classes.values())),
            "Initial": str(info.initial_rows),
            "Test": f"{info.test_rows} (fixed)" if info.test_file else str(info.test_rows),
            "Folds": str(info.folds or BLANK),
            "Repeats": str(repeats.get(info.label, BLANK)),
            "Rows left out": str(info.rows_left_out or BLANK),
            "Columns left out": str(len(info.columns_left_out) or BLANK),
            "Digest": info.digest[:12],
        }
        for info in study.manifest.datasets
    ]
    method = (
        "Each repeat splits the rows into initial, test and pool rows, alike for all strategies."
    )
    if any(info.folds for info in study.manifest.datasets):
        method += " In cross-validation, each fold is one repeat."
    return TextTable.of("datasets", "Data sets", method, rows)


def strategies(study: Study) -> TextTable:
    rows = [
        [
            info.label + study.marks(info.label),
            info.use,
            info.asks,
            _setting({"bins": info.bins, "batch": _above_one(info.batch), **info.options}),
            _setting(info.oracle),
        ]
        for info in map(study.infos.__getitem__, study.strategies)
    ]
    header = ["Strategy", "Uses", "Asks for", "Options", "Oracle"]
    return TextTable(
        "strategies", "Strategies", "Every oracle is simulated.", header, rows, "lllpp"
    )


def _above_one(count: int) -> int | None:
    return count if count > 1 else None


def _setting(value: object) -> str:
    if not isinstance(value, dict):
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    given = {key: each for key, each in value.items() if each is not None and key != "use"}
    options = ", ".join(f"{key}: {_setting(each)}" for key, each in given.items())
    if "use" in value:
        return f"{value['use']} ({options})" if options else value["use"]
    return options or BLANK
