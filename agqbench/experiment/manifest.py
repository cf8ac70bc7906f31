"""What a results folder is meant to hold, and what each of its records is."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import BaseModel, Field, PositiveInt, model_validator

from agqbench.support import limits

FORMAT = 1
LIBRARIES = {
    "numpy": "numpy",
    "scipy": "scipy",
    "numba": "numba",
    "sklearn": "scikit-learn",
    "skactiveml": "scikit-activeml",
}
"""Those that results depend on: each one's module, and its distribution."""
Key = Annotated[str, Field(pattern=r"^[\w-]+$")]


class DatasetInfo(BaseModel):
    label: str
    digest: str
    rows: PositiveInt
    attributes: PositiveInt
    classes: dict[str, int]
    """Rows of each class."""
    rows_left_out: int
    """For a blank target, or by `missing: drop`."""
    columns_left_out: dict[str, str]
    """The reason for each."""
    initial_rows: int
    test_rows: PositiveInt
    """With `folds`, those of the smallest fold."""
    folds: PositiveInt | None = None
    """Repeat r is then fold r % folds of the cross-validation numbered r // folds."""
    stratified: bool = False
    test_file: bool = False
    """Whether the test rows are a file of their own. They are then the last of `rows`."""

    @model_validator(mode="after")
    def _has_training_rows(self) -> Self:
        if self.test_rows >= self.rows:
            raise ValueError("every row is a test row")
        return self


class MetricInfo(BaseModel):
    """A metric beyond the four that every record has."""

    column: str
    name: str
    higher_is_better: bool
    use: str
    own: str = ""
    """A digest of its options, and of the user's own modules."""


class SweepPoint(BaseModel):
    of: str
    """The label of the entry that was swept."""
    values: dict[str, bool | int | float | str | None]
    """Of each swept key. One that is not a single value is put in words."""


class StrategyInfo(BaseModel):
    label: str
    use: str
    asks: str
    """A value of `Kind`."""
    learner: str
    leaks: bool
    """Whether its oracle was trained on the test rows too."""
    options: dict[str, Any]
    bins: int | None = None
    batch: PositiveInt = 1
    sweep: SweepPoint | None = None
    oracle: dict[str, Any]
    versions: dict[str, int] = {}
    """Of the chooser, the learner, the oracle and the protocol. Release 0.1.0 recorded none."""
    own: str = ""
    """A digest of the user's own modules, and of the files that their options name."""


class Series(BaseModel):
    """The repeats of one strategy on one data set."""

    dataset: str
    strategy: str
    repeats: int = Field(ge=1, le=limits.REPEATS)
    queries: int = Field(ge=1, le=limits.QUERIES)
    key: Key
    """Names the folder of its records."""
    ceiling_key: Key


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    baseline: str
    config: dict[str, Any]
    datasets: list[DatasetInfo]
    unavailable: dict[str, str]
    """The data sets that could not be had, each with the reason and the fix."""
    strategies: list[StrategyInfo] = Field(min_length=1)
    series: list[Series]
    metrics: list[MetricInfo] = []
    versions: dict[str, str]

    def origin(self, series: Series) -> "Origin":
        return Origin(
            series=series,
            dataset=next(info for info in self.datasets if info.label == series.dataset),
            entry=next(each for each in self.config["datasets"] if each["label"] == series.dataset),
            strategy=next(info for info in self.strategies if info.label == series.strategy),
            seed=self.config["seed"],
            baseline=self.baseline,
            metrics=self.metrics,
            libraries=self.versions,
        )


class Origin(BaseModel):
    """A record's own account of itself: its part of the manifest that it was made under."""

    series: Series
    dataset: DatasetInfo
    entry: dict[str, Any]
    """The data set's entry in the config."""
    strategy: StrategyInfo
    seed: int
    baseline: str
    metrics: list[MetricInfo] = []
    libraries: dict[str, str]


def manifest_of(name: str, origins: Sequence[Origin]) -> Manifest:
    """For records that have lost theirs. Under each label, the last origin's settings hold."""
    datasets = {each.dataset.label: each for each in origins}
    strategies = {each.strategy.label: each.strategy for each in origins}
    series = {
        (each.dataset.label, each.strategy.label): each.series
        for each in origins
        if (last := datasets[each.dataset.label]).seed == each.seed
        and (last.dataset, last.entry["missing"]) == (each.dataset, each.entry["missing"])
        and strategies[each.strategy.label] == each.strategy
        and {m.column for m in origins[-1].metrics} <= {m.column for m in each.metrics}
    }
    last = origins[-1]
    return Manifest(
        name=name,
        baseline=last.baseline,
        config={"seed": last.seed, "datasets": [each.entry for each in datasets.values()]},
        datasets=[each.dataset for each in datasets.values()],
        unavailable={},
        strategies=list(strategies.values()),
        series=list(series.values()),
        metrics=last.metrics,
        versions=last.libraries,
    )
