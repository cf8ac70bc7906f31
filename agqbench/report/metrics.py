"""The stored metrics: their names in prose, their direction and how they print."""

import math
from typing import NamedTuple


class Metric(NamedTuple):
    column: str
    name: str
    is_share: bool
    sign: int = 1
    """Times a value gives a loss, for which lower is better."""
    most: float = 1.0

    def text(self, value: float) -> str:
        return f"{value:.1%}" if self.is_share else f"{value:.3f}"

    def difference(self, value: float) -> str:
        """In percentage points, for a share."""
        return f"{100 * value:+z.1f}" if self.is_share else f"{value:+z.3f}"

    @property
    def heading(self) -> str:
        return self.name[0].upper() + self.name[1:]


METRICS = {
    metric.column: metric
    for metric in (
        Metric("error", "error", is_share=True),
        Metric("balanced_error", "balanced error", is_share=True),
        Metric("auc", "AUC", is_share=False, sign=-1),
        Metric("log_loss", "log-loss", is_share=False, most=math.inf),
    )
}
