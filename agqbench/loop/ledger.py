"""An interview's steps by their ids, each on disk before it counts."""

from collections.abc import Iterable, Mapping
from itertools import takewhile

from agqbench.loop.carry_over import SetAside
from agqbench.loop.journal import Journal
from agqbench.loop.steps import Purpose, Step
from agqbench.questions.query import Exchange
from agqbench.support.errors import AgqbenchError


class Ledger:
    def __init__(
        self,
        steps: Iterable[Step] = (),
        unused: Mapping[int, SetAside] | None = None,
        last_id: int = 0,
    ) -> None:
        self.steps = {step.id: step for step in steps}
        """In the order of their answers. A correction keeps its place."""
        self.unused = dict(unused or {})
        self.last_id = last_id
        self.journal: Journal | None = None
        self._taken_back: list[Exchange] = []
        self._sort()

    def check_rows(self) -> list[int]:
        checks = (step for step in self.steps.values() if step.purpose is Purpose.CHECK)
        return [step.query.row for step in checks if step.query.row is not None]

    def find(self, step_id: int) -> Step:
        if step_id in self.steps:
            return self.steps[step_id]
        if step_id in self.unused:
            reason = self.unused[step_id].reason
            raise AgqbenchError(f"question {step_id} no longer applies: {reason}")
        if step_id in range(1, self.last_id + 1):
            raise AgqbenchError(f"question {step_id} was dropped, or no longer applies.")
        raise AgqbenchError(f"there is no question {step_id!r:.60}.")

    def put(self, *steps: Step) -> None:
        """New steps, or new states of those with their ids."""
        if self.journal and steps:
            self.journal.record(*steps)
        for step in steps:
            before = self.steps.get(step.id)
            if before and before.is_out:
                del self.steps[step.id]
            self.steps[step.id] = step
            self.last_id = max(self.last_id, step.id)
            if before:
                self._taken_back.append(before.exchange)
                self._sort()
            else:
                self._add_to_list(step)

    def drop(self, step_id: int) -> Exchange:
        aside = self.unused.get(step_id)
        exchange = aside.step if aside else self.find(step_id).exchange
        if self.journal:
            self.journal.undo(step_id)
        self.steps.pop(step_id, None)
        self.unused.pop(step_id, None)
        self._taken_back.append(exchange)
        self._sort()
        return exchange

    def set_aside(self, step: Step, reason: str) -> None:
        self.unused[step.id] = SetAside(self.steps.pop(step.id).exchange, reason)
        self._sort()

    def require_all_of(self, saved: list[Step], journal: Journal) -> None:
        """Answers that only the journal has must not be lost by saving over them."""
        known = self._taken_back + [step.exchange for step in self.steps.values()]
        if any(step.exchange not in known for step in saved):
            raise AgqbenchError(
                f"{journal.path} has answers that this learner lacks. Save elsewhere."
            )

    def copy_to(self, journal: Journal, saved: list[Step]) -> None:
        """Make the journal, which holds `saved`, hold these steps instead."""
        ours = list(self.steps.values())
        pairs = zip(saved, ours, strict=False)
        agreed = len(list(takewhile(lambda pair: _are_alike(*pair), pairs)))
        for step in reversed(saved[agreed:]):
            journal.undo(step.id)
        questions = {step.id: step.query for step in saved[agreed:]}
        taken = journal.last_id
        for step in ours[agreed:]:
            is_free = step.id > taken and step.id not in journal.entries
            keeps_id = is_free or questions.get(step.id) == step.query
            journal.record(step if keeps_id else step._replace(id=journal.last_id + 1))

    def _sort(self) -> None:
        """The lists are kept, and not filtered on demand: a long trial reads them at every step."""
        self.lessons: list[Step] = []
        self.checks: list[Step] = []
        self.out: list[Step] = []
        for step in self.steps.values():
            self._add_to_list(step)

    def _add_to_list(self, step: Step) -> None:
        if step.is_out:
            self.out.append(step)
        elif step.teaches:
            self.lessons.append(step)
        else:
            self.checks.append(step)


def _are_alike(one: Step, other: Step) -> bool:
    return one._replace(id=other.id) == other
