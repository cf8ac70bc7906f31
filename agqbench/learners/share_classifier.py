"""region's learner: one share model a class, over a sample of the table."""

import numpy as np

from agqbench.data.labels import UNKNOWN, Labels
from agqbench.data.table import Table
from agqbench.learners.region_features import Design, Effects
from agqbench.learners.share_model import Share, ShareModel
from agqbench.queries import Query
from agqbench.support.arrays import Floats, Ints

_CHUNK = 2048


class ShareClassifier:
    def __init__(self, table: Table, labels: Labels, rng: np.random.Generator, design: Design):
        self._table, self._rng, self._design = table, rng, design
        self._class_count = len(labels.classes)
        order = rng.permutation(len(table))
        self.rows = order[: design.sample]
        self.sample = table.take(self.rows)
        self.effects = Effects(self.sample, design)
        self.held = self.effects.of(self.sample.values)
        self._places = dict(zip(self.rows.tolist(), range(len(self.rows)), strict=True))
        modelled = [labels.focus] if self._class_count == 2 else range(self._class_count)
        self.models = {
            code: ShareModel(self.effects, self.held, 1 / self._class_count, design)
            for code in modelled
        }
        self._shares: dict[int, list[Share]] = {code: [] for code in modelled}
        known = order[labels.codes[order] != UNKNOWN]
        first = known[:400]
        if len(first):
            self.add_labels(first, labels.codes[first], 4)
        if len(known) > design.settle:
            for code, model in self.models.items():
                model.settle()
                self._shares[code] = []
                for start in range(400, len(known), 400):
                    rows = known[start : start + 400]
                    model.absorb(self.effects.of(table.values[rows]), labels.codes[rows] == code)

    def add_labels(self, rows: Ints, codes: Ints, rounds: int = 1) -> None:
        places = self._hold(rows)
        for code, model in self.models.items():
            self._shares[code] += [
                Share(place, float(label == code), None)
                for place, label in zip(places[:, None], codes, strict=True)
            ]
            for _ in range(rounds):
                model.fit(self.held, self._shares[code])

    def add_share(self, region: Query, code: int, share: float, noise: float) -> None:
        places = np.flatnonzero(region.matches(self.sample))
        if not len(places):
            return
        if code not in self.models:
            code, share = 1 - code, 1 - share
        self._shares[code].append(Share(places, share, noise**2))
        self.models[code].fit(self.held, self._shares[code])

    def _hold(self, rows: Ints) -> Ints:
        new = [row for row in rows.tolist() if row not in self._places]
        if new:
            self._places.update(
                zip(new, range(len(self.held), len(self.held) + len(new)), strict=True)
            )
            self.held = np.vstack([self.held, self.effects.of(self._table.values[new])])
        return np.array([self._places[row] for row in rows.tolist()])

    def predict_proba(self, values: Floats) -> Floats:
        chances = np.empty((len(values), self._class_count))
        for start in range(0, len(values), _CHUNK):
            effects = self.effects.of(values[start : start + _CHUNK])
            for code, model in self.models.items():
                chances[start : start + _CHUNK, code] = model.at(effects)[1].chance
        if self._class_count == 2:
            chances[:, 1 - code] = 1 - chances[:, code]
        return chances / chances.sum(axis=1, keepdims=True)
