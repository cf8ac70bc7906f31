"""manifest.json: what a results folder is meant to hold, and how it was made."""

from typing import Any

from pydantic import BaseModel

FORMAT = 1


class DatasetInfo(BaseModel):
    label: str
    digest: str
    rows: int
    attributes: int
    classes: dict[str, int]
    """Rows of each class."""
    rows_left_out: int
    """For a blank target, or by `missing: drop`."""
    columns_left_out: dict[str, str]
    """The reason for each."""
    initial_rows: int
    test_rows: int


class StrategyInfo(BaseModel):
    label: str
    use: str
    asks: str
    """A value of `Kind`."""
    learner: str
    leaks: bool
    """Whether its oracle was trained on the test rows too."""
    options: dict[str, Any]
    oracle: dict[str, Any]


class Series(BaseModel):
    """The repeats of one strategy on one data set."""

    dataset: str
    strategy: str
    repeats: int
    queries: int
    key: str
    """Names the folder of its records."""
    ceiling_key: str


class Manifest(BaseModel):
    format: int = FORMAT
    name: str
    baseline: str
    config: dict[str, Any]
    datasets: list[DatasetInfo]
    unavailable: dict[str, str]
    """The data sets that could not be had, each with the reason and the fix."""
    strategies: list[StrategyInfo]
    series: list[Series]
    versions: dict[str, str]
