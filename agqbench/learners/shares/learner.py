"""region's learner: share models over a sample of the table, one a class or one for two."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from pydantic import Field

from agqbench.data.labels import UNKNOWN
from agqbench.data.task import Task
from agqbench.learners.base import Learner
from agqbench.learners.shares.evidence import Told, evidence_by_class
from agqbench.learners.shares.expert import Habits, Suspects
from agqbench.learners.shares.features import Basis, Effects
from agqbench.learners.shares.lines import View
from agqbench.learners.shares.model import MANY_CLASSES, Prior, ShareModel
from agqbench.learners.shares.predictor import CHUNK, ClassFit, SharePredictor
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support.arrays import Floats, Ints
from agqbench.support.settings import Settings

_SAMPLE = 1500
_MOST_CANDIDATES = 10_000
_LANDMARKS = 64, 256
"""The fewest and the most. Only many labels can tell many interactions apart."""
_LANDMARK_BUDGET = 2560
"""For all classes together, as each has a model to fit."""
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

    method_version = 4
    uses = (Kind.LABEL, Kind.ROW_SHARE)
    prior: ClassVar[Prior] = Prior()
    """For two classes."""

    def __init__(self, task: Task, options: Any) -> None:
        super().__init__(task, options)
        table, labels, size = task.table, task.labels, options.sample
        self._table, self._class_count = table, len(labels.classes)
        self.order = order = task.rng("sample").permutation(len(table))
        self.sampled = order[:size]
        """The rows of the sample: the first in that order."""
        self.sample = table.take(self.sampled)
        self.effects = Effects.fitted(self.sample)
        self._held = self.effects.of(self.sample.values)
        self._places = {row: place for place, row in enumerate(self.sampled.tolist())}
        known = order[labels.codes[order] != UNKNOWN]
        wanted = min(len(known) // 2, _LANDMARK_BUDGET // self._class_count)
        count = int(np.clip(wanted, *_LANDMARKS))
        self._basis = Basis.fitted(self.effects, self._held, count, task.rng("directions"))
        prior = self.prior if self._class_count == 2 else MANY_CLASSES
        self.models = {
            code: ShareModel(self._basis, 1 / self._class_count, prior, self.suspects())
            for code in ([labels.focus] if self._class_count == 2 else range(self._class_count))
        }
        self._answers: list[Told] = []
        self._views: dict[int, View] = {}
        self._model: SharePredictor | None = None
        if len(known) > _MOST_OPEN_LABELS:
            self._settle(known, labels.codes[known])
        elif len(known):
            shares = np.eye(self._class_count)[labels.codes[known]]
            for place, own in zip(self._hold(known), shares, strict=True):
                self._answers.append(Told(np.array([place]), own, is_group=False))
            self._fit(_INITIAL_FITS)

    def suspects(self) -> Suspects:
        """Strategies that ask for no shares have no `noise`."""
        return Suspects.usual(getattr(self.options, "noise", None))

    def view(self, code: int) -> View:
        """The rows held, as one class's model sees them."""
        if code not in self._views:
            self._views[code] = self.models[code].view(self._held)
        return self._views[code]

    def learn(self, query: Query, answer: Answer) -> int:
        """A group without rows teaches nothing."""
        is_group = query.row is None
        places = self._members(query) if is_group else self._hold(np.array([query.row]))
        if len(places):
            self._answers.append(Told(places, self._shares_in(answer), is_group, answer.expert))
            self._fit()
        return 0

    def candidates(self, pool: Ints) -> Ints:
        in_pool = np.zeros(len(self.order), dtype=bool)
        in_pool[pool] = True
        return self.order[in_pool[self.order]][:_MOST_CANDIDATES]

    @classmethod
    def name(cls, options: Any) -> str:
        return "region" if options.sample == _SAMPLE else f"region(sample={options.sample})"

    def _shares_in(self, answer: Answer) -> Floats:
        classes = self.task.labels.classes
        if not isinstance(answer.value, Mapping):
            return np.array([answer.share(name) for name in classes])
        shares = np.array([answer.value.get(name, np.nan) for name in classes])
        if len(classes) == 2:
            return np.where(np.isnan(shares), 1 - shares[::-1], shares)
        return shares

    def _members(self, group: Query) -> Ints:
        """The places of a group's rows among those held."""
        places: Ints = np.flatnonzero(group.matches(self.sample))
        if len(places) < _FEWEST_MEMBERS and len(self.sample) < len(self._table):
            rows = self.order[group.matches(self._table)[self.order]]
            return self._hold(rows[:_ADDED_MEMBERS])
        return places

    @property
    def model(self) -> SharePredictor:
        if self._model is None:
            fits = {
                code: ClassFit(model.interactions, model.posterior.pooled())
                for code, model in self.models.items()
            }
            self._model = SharePredictor(self.effects, self._basis.directions, fits)
        return self._model

    def biases(self) -> dict[str | None, Habits]:
        """What has been learned of each expert who gave a share, as a mean over the classes.

        The lean is the shift that is expected, towards the positive class or the class named.
        """
        verdicts = [model.verdicts for model in self.models.values()]
        return {
            expert: Habits(*np.mean([each[expert].learned for each in verdicts], axis=0).tolist())
            for expert in verdicts[0]
        }

    def _fit(self, fits: int = 1) -> None:
        """`fits` counts only while all that is known is labels."""
        answers = self._answers
        shares, self._model = np.array([answer.shares for answer in answers]), None
        if not (any(answer.is_group for answer in answers) or np.isnan(shares).any()):
            effects = self._held[[answer.rows[0] for answer in answers]]
            for code, model in self.models.items():
                model.fit_labels(effects, shares[:, code], fits)
            self._views.clear()
        else:
            chances = {code: self.view(code).chance for code in self.models}
            for code, evidence in evidence_by_class(answers, chances).items():
                self._views[code] = self.models[code].fit(evidence, self.view(code))
        if len(answers) >= _FIRST_BATCH:  # A fit takes time cubic in the open answers.
            for model in self.models.values():
                model.settle()
            answers.clear()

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
            batch = slice(done, done + min(done // 2, 4 * CHUNK))
            effects = self.effects.of(self._table.values[rows[batch]])
            for code, model in self.models.items():
                model.absorb(effects, codes[batch] == code)
            done = batch.stop
