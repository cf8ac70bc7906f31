"""The loop: ask, check the answer, store it, learn from it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import overload

import numpy as np

from agqbench.data.labels import require_class
from agqbench.data.task import Task
from agqbench.loop.carry_over import SetAside
from agqbench.loop.ledger import Ledger
from agqbench.loop.setup import Setup
from agqbench.loop.steps import Purpose, Step
from agqbench.questions.phrases import says_dont_know
from agqbench.questions.query import Exchange, Kind, Query
from agqbench.strategies.base import Strategy
from agqbench.support import limits
from agqbench.support.arrays import Floats
from agqbench.support.errors import AgqbenchError
from agqbench.support.threads import one_thread

_ROUNDING = 1e-4


class Loop:
    """A strategy and its steps, over a task that is already encoded."""

    def __init__(self, task: Task, setup: Setup) -> None:
        setup.recipe.strategy.check(setup.recipe.options, task.labels)
        self.task = task
        self.problem = replace(task, table=task.table.informative(), seed=setup.seed)
        """The task as the strategy sees it, but for any `bins`."""
        self.setup = setup.fitted(self.problem)
        self._ledger = Ledger()
        self._strategy: Strategy | None = None
        self._asked: set[Query] = set()
        """From `ask`, and not yet answered. Any other question was volunteered."""

    @property
    def strategy(self) -> Strategy:
        """Its state follows from the steps, so to undo or to resume is to replay."""
        if self._strategy is None:
            self._strategy = self._replay()
        return self._strategy

    @property
    def steps(self) -> list[Step]:
        """The answers and skips that the model learns from, in their order."""
        return self._ledger.lessons

    @steps.setter
    def steps(self, steps: Sequence[Step]) -> None:
        self._ledger = Ledger(steps, last_id=max((step.id for step in steps), default=0))
        self._strategy = None

    @property
    def checks(self) -> list[Step]:
        """The check rows that were labelled or skipped. The model never hears of them."""
        return list(self._ledger.checks)

    @property
    def out(self) -> list[Step]:
        """The questions that were sent, and wait for their answers."""
        return list(self._ledger.out)

    @property
    def all_steps(self) -> list[Step]:
        return list(self._ledger.steps.values())

    @property
    def next_id(self) -> int:
        return self._ledger.last_id + 1

    @property
    def unused(self) -> Mapping[int, SetAside]:
        """The journal's answers that the model does not use, by their ids."""
        return self._ledger.unused

    @property
    def set_aside(self) -> list[SetAside]:
        return list(self.unused.values())

    def step(self, step_id: int) -> Step:
        return self._ledger.find(step_id)

    @property
    def history(self) -> list[Exchange]:
        return [step.exchange for step in self.steps]

    @property
    def answers(self) -> int:
        """How many answers the model rests on."""
        return sum(step.answer is not None for step in self.steps)

    @overload
    def ask(self, n: None = None, *, out: Sequence[Query] = ()) -> Query | None: ...

    @overload
    def ask(self, n: int, *, out: Sequence[Query] = ()) -> list[Query]: ...

    @one_thread()
    def ask(self, n: int | None = None, *, out: Sequence[Query] = ()) -> Query | list[Query] | None:
        """The next question, or None when nothing is left to ask. It changes nothing.

        With `n`, a list of up to that many that are good together, to be answered in any order.
        `out` holds questions that await their answers, besides those that were sent: the new ones
        are about something else.
        """
        if n is not None and not (isinstance(n, Integral) and 1 <= n <= limits.BATCH):
            raise AgqbenchError(f"ask for 1 to {limits.BATCH:,} questions, not {n!r:.60}.")
        out = [*(step.query for step in self._lessons_out()), *out]
        if n in (None, 1) and not out:
            batch = [] if (query := self.strategy.ask()) is None else [query]
        else:
            self.setup.recipe.check_batches()
            batch = self.strategy.ask_batch(int(n or 1), [self.named(each) for each in out])
        batch = [self.named(each).without_avoided(self.problem.table) for each in batch]
        self._asked.update(batch)
        batch = [self._typed(each) for each in batch]
        return batch if n else next(iter(batch), None)

    def tell(self, query: Query, answer: object, *, expert: str | None = None) -> bool:
        """Learn from an answer, and say whether it counts on the learning curve.

        Each named `expert` may answer a question once.
        """
        if answer is None:
            raise AgqbenchError("None is not an answer. `skip` leaves a question open.")
        return self._take(self._answered(self._step_for(query, expert), answer, expert))

    def skip(self, query: Query, *, expert: str | None = None) -> None:
        self._take(self._answered(self._step_for(query, expert), None, expert))

    def send(self, queries: Sequence[Query], *, expert: str | None = None) -> list[Step]:
        """Give questions their ids, and hold them as out until `change` or `tell` answers them."""
        named = [self._checked(query, expert) for query in queries]
        if len({*named, *(step.query for step in self.out)}) < len(named) + len(self.out):
            raise AgqbenchError("a question cannot be out twice.")
        steps = [
            Step(step_id, query, None, expert, is_out=True)
            for step_id, query in enumerate(named, self.next_id)
        ]
        self._ledger.put(*steps)
        return steps

    def check_steps(self, weights: Mapping[int, float]) -> list[Step]:
        """Questions for the class of these rows, as `send_checks` would record them."""
        queries = {row: Query.from_row(Kind.LABEL, self.problem.table, row) for row in weights}
        return [
            self._check_step(step_id, queries[row], weight)
            for step_id, (row, weight) in enumerate(weights.items(), self.next_id)
        ]

    def send_checks(self, weights: Mapping[int, float], *, expert: str | None = None) -> list[Step]:
        """Hold check rows as out. No question is made from them any more."""
        steps = [step._replace(expert=expert) for step in self.check_steps(weights)]
        self._ledger.put(*steps)
        self._withhold_checks(self.strategy)
        return steps

    def tell_check(
        self, query: Query, weight: float, answer: object, *, expert: str | None = None
    ) -> None:
        """Record a check row with its class, or with None if the expert does not know it."""
        self._ledger.put(
            self._answered(self._check_step(self.next_id, query, weight), answer, expert)
        )
        self._withhold_checks(self.strategy)

    def change(self, step_id: int, answer: object, *, expert: str | None = None) -> bool:
        """Correct an answer, or give one to a question that is out. None skips the question.

        Says whether that changed anything.
        """
        before = self.step(step_id)
        step = self._answered(before, answer, expert)
        if step == before:
            return False
        if step.teaches and before.is_out:
            self._take(step)
        else:
            self._ledger.put(step)
            if step.teaches:
                self._strategy = None
        return True

    def drop(self, step_id: int) -> Exchange:
        """Take back an answer, a skip or a question that is out, as if it had never been."""
        exchange = self._ledger.drop(step_id)
        self._strategy, self._asked = None, set()
        return exchange

    def undo(self) -> Exchange:
        """Take back the last answer or skip."""
        if not self.steps:
            raise AgqbenchError("there is nothing to undo.")
        return self.drop(self.steps[-1].id)

    @one_thread()
    def probabilities(self, values: Floats) -> Floats:
        """For rows that are encoded already. Every prediction comes through this check."""
        found = np.asarray(self.strategy.predict_proba(values), dtype=np.float64)
        name, shape = self.setup.recipe.name, (len(values), len(self.task.labels.classes))
        if found.shape != shape:
            raise AgqbenchError(
                f"{name} gave probabilities of shape {found.shape}, not {shape}: rows by classes."
            )
        sums = found @ np.ones(shape[1])
        if not ((found >= -_ROUNDING).all() and (np.abs(sums - 1) <= _ROUNDING).all()):
            raise AgqbenchError(
                f"{name} gave probabilities that are not numbers from 0 to 1 with a sum of 1 a row."
            )
        return found

    def _restart(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._strategy, self._asked = self._replay(), set()

    @one_thread()
    def _replay(self) -> Strategy:
        strategy = self.setup.recipe.start(self.problem)
        for step in self.steps:
            try:
                _play(strategy, step)
            except AgqbenchError as refusal:  # A user's strategy can refuse only in `tell`.
                self._ledger.set_aside(step, str(refusal))
                return self._replay()
        self._withhold_checks(strategy)
        return strategy

    def _withhold_checks(self, strategy: Strategy) -> None:
        if rows := self._ledger.check_rows():
            strategy.in_pool[rows] = False

    def _lessons_out(self) -> list[Step]:
        return [step for step in self.out if step.purpose is Purpose.TEACH]

    def named(self, query: Query) -> Query:
        """Strategies and journals know a class by its name, whatever its type in Python."""
        if not isinstance(query, Query):
            raise AgqbenchError(f"expected a Query, as `ask` gives, not {query!r:.60}.")
        if query.about is None or query.about in self.task.labels.classes:
            return query
        return replace(query, about=require_class(query.about, self.task.labels.classes))

    def _typed(self, query: Query) -> Query:
        labels = self.task.labels
        if query.about is None or labels.typed_classes == labels.classes:
            return query
        return replace(query, about=labels.typed_classes[labels.classes.index(query.about)])

    def _checked(self, query: Query, expert: str | None) -> Query:
        query = self.named(query)
        self.setup.recipe.check(query, self.problem)
        if query.is_case or query not in self._asked:
            same_row = (step for step in self.steps if step.query.row == query.row)
            earlier = [step.query for step in same_row if step.binds(expert)]
            query.kind.form.check_new(query, self.problem, earlier)
        return query

    def _step_for(self, query: Query, expert: str | None) -> Step:
        """The one that is out with this question, or else a new one."""
        query = self.named(query)
        sent = next((step for step in self._lessons_out() if step.query == query), None)
        return sent or Step(self.next_id, self._checked(query, expert), None)

    def _check_step(self, step_id: int, query: Query, weight: float) -> Step:
        query.kind.form.check(query, self.problem)
        query.kind.form.check_new(query, self.problem, [step.query for step in self.all_steps])
        return Step(step_id, query, None, None, Purpose.CHECK, float(weight), is_out=True)

    def _answered(self, step: Step, given: object, expert: str | None) -> Step:
        classes = self.task.labels.classes
        is_skip = given is None or (isinstance(given, str) and says_dont_know(given, classes))
        answer = None if is_skip else step.query.accept(given, classes)
        name = step.expert if expert is None else str(expert)
        return step._replace(answer=answer, expert=name, is_out=False)

    @one_thread()
    def _take(self, step: Step) -> bool:
        strategy = self.strategy
        self._ledger.put(step)
        # Should it be interrupted halfway, the strategy's state is anyone's guess.
        self._strategy = None
        self._asked.discard(step.query)
        try:
            counts = _play(strategy, step)
        except Exception:
            self.drop(step.id)
            raise
        self._strategy = strategy
        return counts


def _play(strategy: Strategy, step: Step) -> bool:
    if step.answer is None:
        strategy.skip(step.query)
        return False
    return bool(strategy.tell(step.query, replace(step.answer, expert=step.expert)))
