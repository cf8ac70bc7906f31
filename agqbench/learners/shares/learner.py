"""region's learner: share models over a sample of the table, one a class or one for two."""

from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from agqbench.data.labels import UNKNOWN
from agqbench.data.task import Task
from agqbench.learners.base import Learner
from agqbench.learners.shares.features import Effects
from agqbench.learners.shares.model import Prior, Share, ShareModel, View, as_shares
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support.arrays import Floats, Ints
from agqbench.support.settings import Settings

USUAL_NOISE = 0.1
_SAMPLE = 1500
_MOST_CANDIDATES = 10_000
_CHUNK = 2048
_LANDMARKS = 64, 256
"""The fewest and the most. Only many labels can tell many interactions apart."""
_MOST_OPEN_LABELS = 150
"""More initial labels than this are settled: fitted once, and not again with every answer."""
_FIRST_BATCH = 500
_INITIAL_FITS = 4
_FEWEST_MEMBERS = 10
_ADDED_MEMBERS = 50
"""A region with too few rows in the sample brings up to this many of its own."""


class ShareOptions(Settings):
    sample: int = Field(_SAMPLE, ge=100, le=20_000)
    """The most rows that stand for the table in fitting and choosing."""


class ShareLearner(Learner):
    """Holds a random sample of the rows, then any others that an answer is about."""

    uses = (Kind.LABEL, Kind.ROW_SHARE)
    prior: ClassVar[Prior] = Prior()

    def __init__(self, task: Task, options: Any) -> None:
        super().__init__(task, options)
        table, labels, size = task.table, task.labels, options.sample
        self._table, self._class_count = table, len(labels.classes)
        self.order = order = task.rng("sample").permutation(len(table))
        """The sample is the first rows in this order."""
        self.sample = table.take(order[:size])
        self.effects = Effects(self.sample)
        self._held = self.effects.of(self.sample.values)
        self._places = {row: place for place, row in enumerate(order[:size].tolist())}
        known = order[labels.codes[order] != UNKNOWN]
        landmarks = self._held[: np.clip(len(known) // 2, *_LANDMARKS)]
        self.models = {
            code: ShareModel(self.effects, landmarks, 1 / self._class_count, self.prior)
            for code in ([labels.focus] if self._class_count == 2 else range(self._class_count))
        }
        self._shares: dict[int, list[Share]] = {code: [] for code in self.models}
        self._views: dict[int, View] = {}
        if len(known) > _MOST_OPEN_LABELS:
            self._settle(known, labels.codes[known])
        elif len(known):
            self._add_labels(known, labels.codes[known], _INITIAL_FITS)

    def view(self, code: int) -> View:
        """The rows held, as one class's model sees them."""
        if code not in self._views:
            self._views[code] = self.models[code].view(self._held)
        return self._views[code]

    def learn(self, query: Query, answer: Answer) -> int:
        classes = self.task.labels.classes
        if query.kind is Kind.LABEL:
            self._add_labels(np.array([query.row]), np.array([classes.index(str(answer.value))]))
        else:
            self._add_share(query, classes.index(query.about), answer.share(query.about))
        return 0

    @property
    def noise(self) -> float:
        """The variance of an answer's error. Strategies that ask for no shares assume the usual."""
        return float(getattr(self.options, "noise", USUAL_NOISE)) ** 2

    def candidates(self, pool: Ints) -> Ints:
        return self.order[np.isin(self.order, pool, kind="table")][:_MOST_CANDIDATES]

    @classmethod
    def name(cls, options: Any) -> str:
        return "region" if options.sample == _SAMPLE else f"region(sample={options.sample})"

    def _add_labels(self, rows: Ints, codes: Ints, fits: int = 1) -> None:
        places = self._hold(rows)
        for code in self.models:
            self._shares[code] += as_shares(places, codes == code)
            self._fit(code, fits)

    def _add_share(self, region: Query, code: int, share: float) -> None:
        """Learn a class's share in a region. A region without rows teaches nothing."""
        places: Ints = np.flatnonzero(region.matches(self.sample))
        if len(places) < _FEWEST_MEMBERS and len(self.sample) < len(self._table):
            rows = self.order[region.matches(self._table)[self.order]]
            places = self._hold(rows[:_ADDED_MEMBERS])
        if code not in self.models:
            code, share = 1 - code, 1 - share
        if len(places):
            self._shares[code].append(Share(places, share, self.noise))
            self._fit(code)

    def predict_proba(self, values: Floats) -> Floats:
        chances = np.empty((len(values), len(self.models)))
        for start in range(0, len(values), _CHUNK):
            effects = self.effects.of(values[start : start + _CHUNK])
            for column, model in zip(chances.T, self.models.values(), strict=True):
                column[start : start + _CHUNK] = model.view(effects).chance
        chances = chances.clip(1e-6, 1 - 1e-6)  # Single precision rounds to certainty.
        if self._class_count == 2:
            both = [chances, 1 - chances]
            return np.hstack(both if 0 in self.models else both[::-1])
        return chances / chances.sum(axis=1, keepdims=True)

    def _fit(self, code: int, fits: int = 1) -> None:
        """`fits` counts only while all that is known is labels."""
        model, shares = self.models[code], self._shares[code]
        if any(share.noise is not None for share in shares):
            self._views[code] = model.fit(shares, self.view(code))
        else:
            effects = self._held[[share.rows[0] for share in shares]]
            model.fit_labels(effects, np.array([share.value == 1 for share in shares]), fits)
            self._views.pop(code, None)
        if len(shares) >= _FIRST_BATCH:  # A fit takes time cubic in the open answers.
            model.settle()
            shares.clear()

    def _hold(self, rows: Ints) -> Ints:
        """The places of these rows among those held."""
        if new := [row for row in rows.tolist() if row not in self._places]:
            self._places |= {row: place for place, row in enumerate(new, len(self._held))}
            self._held = np.vstack([self._held, self.effects.of(self._table.values[new])])
            self._views.clear()
        return np.array([self._places[row] for row in rows.tolist()], dtype=np.intp)

    def _settle(self, rows: Ints, codes: Ints) -> None:
        """Fit a first batch in full, then absorb the rest in growing ones."""
        first = self.effects.of(self._table.values[rows[:_FIRST_BATCH]])
        for code, model in self.models.items():
            model.fit_labels(first, codes[:_FIRST_BATCH] == code, _INITIAL_FITS)
            model.settle()
        done = len(first)
        while done < len(rows):
            batch = slice(done, done + min(done // 2, 4 * _CHUNK))
            effects = self.effects.of(self._table.values[rows[batch]])
            for code, model in self.models.items():
                model.absorb(effects, codes[batch] == code)
            done = batch.stop
