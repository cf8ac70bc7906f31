"""The stored metrics: their names in prose, their direction and how they print."""

import math
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from agqbench.support.errors import AgqbenchError, unknown_name

if TYPE_CHECKING:  # The workers that draw figures need not load pandas.
    from agqbench.experiment.store import Results


class Metric(NamedTuple):
    column: str
    name: str
    is_share: bool = False
    """Shares print as percentages."""
    sign: int = 1
    """Times a value gives a loss, for which lower is better."""
    least: float = 0.0
    most: float = 1.0
    decimals: int = 3

    @property
    def scale(self) -> int:
        return 100 if self.is_share else 1

    def number(self, value: float) -> str:
        """Without its unit."""
        return f"{self.scale * value:z.{self.decimals}f}"

    def text(self, value: float) -> str:
        return f"{self.number(value)}%" if self.is_share else self.number(value)

    def difference(self, value: float) -> str:
        """In percentage points, for a share."""
        return f"{self.scale * value:+z.{self.decimals}f}"

    def with_unit(self, heading: str) -> str:
        return f"{heading} (%)" if self.is_share else heading

    @property
    def heading(self) -> str:
        return self.name[0].upper() + self.name[1:]


METRICS = {
    metric.column: metric
    for metric in (
        Metric("error", "error", is_share=True, decimals=1),
        Metric("balanced_error", "balanced error", is_share=True, decimals=1),
        Metric("auc", "AUC", sign=-1),
        Metric("log_loss", "log-loss", most=math.inf),
    )
}


def find_metric(name: str, results: "Results") -> Metric:
    """One of the four, or one that the config added: by its column, or as the config names it."""
    known = dict(METRICS)
    for info in results.manifest.metrics:
        metric = Metric(info.column, info.name, sign=-1 if info.higher_is_better else 1)
        if info.column != "macro_f1":  # Of a user's own, only the stored values are known.
            decimals = _decimals(results.curves[info.column].astype(float).abs().mean())
            metric = metric._replace(least=-math.inf, most=math.inf, decimals=decimals)
        if name in (info.use, info.column):
            return metric
        known[info.column] = metric
    for column, metric in known.items():
        if column.lower() == name.lower().replace("-", "_"):
            return metric
    raise AgqbenchError(
        f"{unknown_name('metric', name, known)} A config's `metrics` can add others."
    )


def _decimals(typical: float) -> int:
    """Those that show three digits of a typical value."""
    if not np.isfinite(typical) or typical == 0:
        return 3
    return int(np.clip(2 - math.floor(math.log10(typical)), 0, 12))
