"""A step of an interview, and the journal line that holds it."""

from collections.abc import Mapping
from datetime import UTC, datetime
from enum import StrEnum
from typing import Any, NamedTuple

from pydantic import ConfigDict, Field, field_validator

from agqbench.loop.rows import RowRecord
from agqbench.loop.snapshot import Fields
from agqbench.questions.condition import Condition
from agqbench.questions.query import Answer, Exchange, Kind, Query
from agqbench.support.settings import Settings


class Purpose(StrEnum):
    TEACH = "teach"
    CHECK = "check"
    """The answer measures the model, which never learns from it."""


class Step(NamedTuple):
    id: int
    """It never changes, and no other step of the journal ever has it."""
    query: Query
    answer: Answer | None
    """None if the question was skipped, or is still out."""
    expert: str | None = None
    purpose: Purpose = Purpose.TEACH
    weight: float = 1.0
    """Of a check row: its chance in an even draw, over the chance that it had."""
    is_out: bool = False
    """Whether the question was handed out, and waits for its answer."""

    @property
    def exchange(self) -> Exchange:
        return Exchange(self.query, self.answer)

    @property
    def teaches(self) -> bool:
        """Whether the strategy hears of it."""
        return self.purpose is Purpose.TEACH and not self.is_out

    def binds(self, expert: str | None) -> bool:
        """Whether that expert would repeat it by answering its question. Another one would not."""
        return expert in (None, self.expert) or self.purpose is Purpose.CHECK


def line_type(step: Step) -> str:
    if step.is_out:
        return "out"
    if step.purpose is Purpose.CHECK:
        return "check"
    return "skip" if step.answer is None else "answer"


def step_line(step: Step, row: RowRecord | None) -> Fields:
    query, answer = step.exchange
    line = {
        "type": line_type(step),
        "number": step.id,
        "question": str(query),
        "answer": None if answer is None else answer.value,
        "kind": query.kind,
        "conditions": query.conditions,
        "about": query.about,
        "row": None if row is None else row._asdict(),
        "expert": step.expert,
        "time": datetime.now(UTC).isoformat(timespec="seconds"),
    }
    if step.purpose is Purpose.CHECK:
        line |= {"purpose": step.purpose, "weight": step.weight}
    return line


def is_new_since_0_1(line: Fields) -> bool:
    """Release 0.1 would take a single case for a group, and overlook other classes' shares."""
    answer = line["answer"]
    has_other_shares = isinstance(answer, Mapping) and set(answer) != {line["about"]}
    is_new_share = line["kind"] == Kind.ROW_SHARE and (line["row"] is not None or has_other_shares)
    return is_new_share or line["type"] not in ("answer", "skip")


def step_from_line(line: Fields) -> tuple[Step, RowRecord | None]:
    found = _StepLine.parse(line)
    query = Query(
        found.kind,
        tuple(Condition(*each) for each in found.conditions),
        found.about,
        found.row.position if found.row else None,
    )
    answer = None if found.answer is None else Answer(found.answer)
    is_out = line["type"] == "out"
    step = Step(found.number, query, answer, found.expert, found.purpose, found.weight, is_out)
    if line["type"] not in ("change", line_type(step)) or (is_out and answer):
        raise ValueError(f"its answer or purpose does not fit the type {line['type']!r}")
    return step, found.row


class _StepLine(Settings):
    model_config = ConfigDict(extra="ignore")
    number: int
    answer: Any
    kind: Any
    conditions: list[tuple[str, str] | tuple[str, str, Any]]
    about: str | None
    row: RowRecord | None
    expert: str | None = None
    purpose: Purpose = Purpose.TEACH
    weight: float = Field(1.0, gt=0)

    @field_validator("answer")
    @classmethod
    def _is_an_answer(cls, given: Any) -> Any:
        if isinstance(given, str | bool | None):
            return given
        if isinstance(given, dict) and given and {*map(type, given.values())} <= {int, float}:
            return given
        raise ValueError("give a class, true or false, or a number for each class named")
