"""The learner of al-gqa-bayes: a Gaussian belief about a linear model's weights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import ndtr

from agqbench.data.task import Task
from agqbench.learners.encoding import Encoding, with_intercept
from agqbench.learners.gaussian import Gaussian
from agqbench.learners.yes_no.base import MOST_REFERENCE_ROWS, LinearLearner
from agqbench.learners.yes_no.posterior import ANSWER_NOISE, LABEL_NOISE, Evidence, Posterior
from agqbench.support.arrays import Bools, Floats

_PRIOR_VARIANCE = 0.3
_PRIOR_CORRELATION = 0.6
"""How far the prior expects attributes that move together to have like weights."""
_INTERCEPT_VARIANCE = 4.0
_ROWS_AT_ONCE = 4_096


@dataclass(frozen=True, eq=False)
class ProbitModel:
    """The chance of the positive class, averaged over the belief about the weights."""

    standardize: Encoding
    belief: Gaussian
    positive: int

    def predict_proba(self, values: Floats) -> Floats:
        shares = np.empty(len(values))
        for start in range(0, len(values), _ROWS_AT_ONCE):
            rows = with_intercept(self.standardize(values[start : start + _ROWS_AT_ONCE]))
            deviations = np.sqrt(LABEL_NOISE + self.belief.variances(rows))
            shares[start : start + _ROWS_AT_ONCE] = ndtr(self.belief.means(rows) / deviations)
        return np.column_stack([1 - shares, shares] if self.positive else [shares, 1 - shares])


class BayesLearner(LinearLearner):
    def __init__(self, task: Task, options: Any) -> None:
        super().__init__(task, options)
        self.posterior = Posterior(self._prior(), self.levels)
        count = len(self.labelled)
        fixed = np.zeros((count, len(self.task.table.attributes)), bool)
        self.posterior.add(Evidence(self.labelled, fixed, self.signs, np.full(count, LABEL_NOISE)))

    def add(self, row: Floats, free: Bools, yes: bool, is_label: bool) -> None:
        sign, noise = 1.0 if yes else -1.0, LABEL_NOISE if is_label else ANSWER_NOISE
        self.posterior.add(Evidence(*(np.array([each]) for each in (row, free, sign, noise))))

    @property
    def model(self) -> ProbitModel:
        return ProbitModel(self.standardize, self.posterior.belief, self.task.labels.focus)

    def _prior(self) -> Gaussian:
        size = min(len(self.task.table), MOST_REFERENCE_ROWS)
        sample = np.sort(self.task.rng("prior").choice(len(self.task.table), size, replace=False))
        rows = self.columns(self.task.table.values[sample])
        rows[:, -1] = 0
        covariance = _PRIOR_VARIANCE * (
            (1 - _PRIOR_CORRELATION) * np.eye(rows.shape[1])
            + _PRIOR_CORRELATION * (rows.T @ rows) / max(size, 1)
        )
        covariance[-1, -1] = _INTERCEPT_VARIANCE
        return Gaussian.prior(covariance)

    @classmethod
    def name(cls, options: Any) -> str:
        return "bayesian-linear"
