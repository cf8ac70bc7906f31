"""Answers on disk: an append-only file of JSON lines. docs/interview.md gives the format."""

import codecs
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from pydantic_core import from_json, to_json

from agqbench import __version__
from agqbench.data.task import Task
from agqbench.loop.rows import RowRecord
from agqbench.loop.snapshot import Fields, have_same_lines, packed, task_from_lines, task_lines
from agqbench.questions.condition import Condition
from agqbench.questions.query import Answer, Kind, Query
from agqbench.support.errors import AgqbenchError
from agqbench.support.plugins import split_path

FORMAT = 1
_HEADER = {"type": "agqbench-journal", "format": FORMAT}
_LONGEST_HEADER = 4096


class Step(NamedTuple):
    query: Query
    answer: Answer | None
    """None if the question was skipped."""


class Entry(NamedTuple):
    """A step as it was recorded, which may have been for an earlier state of the table."""

    number: int
    step: Step
    row: RowRecord | None
    table: int
    """How many snapshots the journal held at the time."""
    classes: tuple[str, ...]


class Setup(NamedTuple):
    strategy: str
    options: Mapping[str, Any]
    seed: int

    @property
    def imports(self) -> list[str]:
        """The classes from outside agqbench that following this setup would import and call."""
        learner = self.options.get("learner")
        names = [self.strategy, learner.get("use") if isinstance(learner, Mapping) else learner]
        return [name for name in names if isinstance(name, str) and split_path(name)[0]]


class Journal:
    """Reading takes no lock and changes nothing. Whatever is written is on disk on return."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.setup: Setup | None = None
        self.task: Task | None = None
        self.tables = 0
        self.entries: dict[int, Entry] = {}
        """By number, without those that were undone."""
        self.torn = b""
        """An unfinished last line. The next write replaces it."""
        self._last_number = self._size = self._sound_size = 0
        self._lacks_newline = False
        self._file = self.path.resolve()
        self._lock = FileLock(f"{self._file}.lock", blocking=False, thread_local=False)
        if self._file.exists():
            self._read()

    @contextmanager
    def held(self) -> Iterator[None]:
        """Keep other writers out. The lock dies with its process."""
        try:
            self._lock.acquire()
        except Timeout:
            raise AgqbenchError(
                f"{self.path} is in use by another process. Quit that one, or use another journal."
            ) from None
        except OSError as error:
            raise AgqbenchError(
                f"cannot write {self.path}: {error.strerror}. Put the journal somewhere else."
            ) from None
        try:
            if (self._file.stat().st_size if self._file.exists() else 0) != self._size:
                raise AgqbenchError(
                    f"{self.path} was changed by another process or learner. Open it again."
                )
            yield
        finally:
            self._lock.release()

    def holds(self, task: Task) -> bool:
        return self.task is not None and (have_same_lines(self.task, task))

    def update(self, setup: Setup, task: Task) -> None:
        """Record whichever of the two is new."""
        if setup != self.setup:
            self._append([{"type": "setup", **setup._asdict(), "agqbench": __version__}])
            self.setup = setup
        if not self.holds(task):
            self._append(task_lines(task))
            self.tables += 1
        self.task = task

    def record(self, step: Step) -> int:
        assert self.task is not None
        query, answer = step
        row = None if query.row is None else RowRecord.of(self.task, query.row)
        line = {
            "type": "skip" if answer is None else "answer",
            "number": self._last_number + 1,
            "question": str(query),
            "answer": None if answer is None else answer.value,
            "kind": query.kind,
            "conditions": query.conditions,
            "about": query.about,
            "row": None if row is None else row._asdict(),
            "time": datetime.now(UTC).isoformat(timespec="seconds"),
        }
        self._append([line])
        self._add(Entry(self._last_number + 1, step, row, self.tables, self.task.labels.classes))
        return self._last_number

    def undo(self, number: int) -> None:
        self._append([{"type": "undo", "number": number}])
        del self.entries[number]

    def _add(self, entry: Entry) -> None:
        self.entries[entry.number] = entry
        self._last_number = max(self._last_number, entry.number)

    def _append(self, lines: Iterable[Fields]) -> None:
        is_new = not self._sound_size
        with self.held():
            try:
                with self._file.open("ab") as file:
                    file.truncate(self._sound_size)
                    file.write(b"\n" * self._lacks_newline)
                    for line in chain([_HEADER] * is_new, lines):
                        file.write(to_json(line, fallback=float) + b"\n")
                    file.flush()
                    os.fsync(file.fileno())
            finally:
                with suppress(FileNotFoundError):
                    self._size = self._file.stat().st_size
        self._sound_size, self._lacks_newline = self._size, False
        if is_new:
            _sync_folder(self._file.parent)

    def _read(self) -> None:
        if not self._file.is_file():
            raise AgqbenchError(f"{self.path} is not a file.")
        columns: list[Fields] = []
        with self._file.open("rb") as file:
            self._check_header(file.readline(_LONGEST_HEADER))
            file.seek(0)
            for number, text in enumerate(file, 1):
                self._size += len(text)
                if text.isspace():
                    continue
                if self.torn:
                    raise self._damaged(number - 1, "it is not JSON")
                try:
                    line = _parse(text)
                except ValueError:
                    self.torn = text
                    continue
                try:
                    self._apply(line, columns)
                except (AttributeError, LookupError, TypeError, ValueError) as error:
                    raise self._damaged(number, f"{type(error).__name__}: {error}") from None
                self._sound_size, self._lacks_newline = self._size, not text.endswith(b"\n")

    def _check_header(self, text: bytes) -> None:
        if to_json(_HEADER).startswith(text):  # Killed while writing its first line.
            return
        header = None
        with suppress(ValueError):
            header = _parse(text)
        if not isinstance(header, dict) or header.get("type") != _HEADER["type"]:
            raise AgqbenchError(f"{self.path} is not an agqbench journal.")
        if header.get("format") != FORMAT:
            raise AgqbenchError(
                f"{self.path} has format {header.get('format')}, and this release reads "
                f"format {FORMAT}. Upgrade agqbench."
            )

    def _apply(self, line: Fields, columns: list[Fields]) -> None:
        match line["type"]:
            case "agqbench-journal":
                pass
            case "setup":
                self.setup = Setup(str(line["strategy"]), dict(line["options"]), int(line["seed"]))
            case "column":
                columns.append(packed(line))
            case "table":
                self.task = task_from_lines(columns, line)
                self.tables += 1
                columns.clear()
            case "answer" | "skip" if self.setup and self.task:
                self._add(_to_entry(line, self.tables, self.task.labels.classes))
            case "undo":
                self.entries.pop(line["number"], None)
            case other:
                raise ValueError(f"a line of type {other!r} cannot stand here")

    def _damaged(self, number: int, reason: str) -> AgqbenchError:
        return AgqbenchError(
            f"{self.path}, line {number}, is damaged ({reason:.200}). "
            "Nothing was changed. Repair or delete that line."
        )


def _parse(text: bytes) -> Any:
    return from_json(text.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)


def _to_entry(line: Fields, table: int, classes: tuple[str, ...]) -> Entry:
    row = line["row"]
    conditions = tuple(Condition(str(name), *test) for name, *test in line["conditions"])
    query = Query(Kind(line["kind"]), conditions, line["about"], row and int(row["position"]))
    step = Step(query, Answer(line["answer"]) if line["type"] == "answer" else None)
    record = row and RowRecord(
        int(row["position"]), dict(row["ids"]), dict(row["values"]), int(row["copies"])
    )
    return Entry(int(line["number"]), step, record, table, classes)


def _sync_folder(folder: Path) -> None:
    """A new file outlives a power cut only once its folder is on disk too."""
    with suppress(OSError):  # Windows cannot open a folder, and has no need to.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
