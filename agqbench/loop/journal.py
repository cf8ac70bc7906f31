"""Answers on disk: an append-only file of JSON lines. docs/interview.md gives the format."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from pydantic_core import from_json, to_json

from agqbench import __version__
from agqbench.data.labels import plain
from agqbench.data.task import Task
from agqbench.loop.returns import Returned, Returns
from agqbench.loop.rows import RowRecord
from agqbench.loop.setup import Setup
from agqbench.loop.snapshot import (
    Fields,
    have_same_lines,
    options_behind,
    packed,
    task_from_lines,
    task_lines,
)
from agqbench.loop.steps import Step, is_new_since_0_1, step_from_line, step_line
from agqbench.support.errors import AgqbenchError

FORMAT = 1
_HEADER = {"type": "agqbench-journal", "format": FORMAT}
_FENCE = {"type": "needs-agqbench-0.2"}
"""A release stops at a type of line that it does not know, and names it."""
_LONGEST_HEADER = 4096
_JOINED = "two journals were joined. Keep each in a file of its own"


class Entry(NamedTuple):
    """A step as it was recorded, which may have been for an earlier state of the table."""

    step: Step
    row: RowRecord | None
    table: int
    """How many snapshots the journal held at the time."""
    classes: tuple[str, ...]


class Journal:
    """Reading takes no lock and changes nothing. Whatever is written is on disk on return."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser()
        self.setup = Setup()
        self.setup_line: Fields = {}
        self.task: Task | None = None
        self.tables = self.last_id = 0
        self.entries: dict[int, Entry] = {}
        """By id, in the order of their answers, without those that were dropped."""
        self.returns = Returns()
        self.torn = b""
        """An unfinished last line. The next write replaces it."""
        self._size = self._sound_size = 0
        self._lacks_newline = self._has_fence = False
        self._file = self.path.resolve()
        self._lock = FileLock(f"{self._file}.lock", blocking=False, thread_local=False)
        if self._file.exists():
            self._read()
        if self.task and "reading" not in self.setup_line:
            self.setup = replace(self.setup, reading=options_behind(self.task))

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
        return self.task is not None and have_same_lines(self.task, task)

    def update(self, setup: Setup, task: Task) -> None:
        """Record whichever of the two is new."""
        line = setup.to_line() | {"agqbench": __version__}
        if line != self.setup_line:
            self._append([line])
        self.setup, self.setup_line = setup, line
        if not self.holds(task):
            self._append(task_lines(task))
            self.tables += 1
        self.task = task

    def record(self, *steps: Step) -> None:
        """New steps, answers to questions that were out, or corrections of earlier ones."""
        assert self.task is not None
        rows = [
            None if step.query.row is None else RowRecord.of(self.task, step.query.row)
            for step in steps
        ]
        lines = [
            step_line(step, row) | ({"type": "change"} if self._is_settled(step.id) else {})
            for step, row in zip(steps, rows, strict=True)
        ]
        self._append_steps(lines, is_new=any(map(is_new_since_0_1, lines)))
        for step, row in zip(steps, rows, strict=True):
            self._add(step, row)

    def record_returned(self, rows: Sequence[Returned]) -> None:
        if rows:
            self._append_steps([{"type": "sheet", **dict(row)} for row in rows], is_new=True)
        for row in rows:
            self.returns.add(row)

    def undo(self, step_id: int) -> None:
        self._append([{"type": "undo", "number": step_id}])
        del self.entries[step_id]

    def _is_settled(self, step_id: int) -> bool:
        return step_id in self.entries and not self.entries[step_id].step.is_out

    def _add(self, step: Step, row: RowRecord | None) -> None:
        """A correction keeps its place, and a question that was out takes its place now."""
        assert self.task is not None
        if not self._is_settled(step.id):
            self.entries.pop(step.id, None)
        self.entries[step.id] = Entry(step, row, self.tables, self.task.labels.classes)
        self.last_id = max(self.last_id, step.id)

    def _append_steps(self, lines: list[Fields], is_new: bool) -> None:
        needs_fence = is_new and not self._has_fence
        self._append([_FENCE, *lines] if needs_fence else lines)
        self._has_fence |= needs_fence

    def _append(self, lines: Iterable[Fields]) -> None:
        is_new = not self._sound_size
        with self.held():
            try:
                with self._file.open("ab") as file:
                    file.truncate(self._sound_size)
                    if self._lacks_newline:
                        file.write(b"\n")
                    for line in chain([_HEADER], lines) if is_new else lines:
                        file.write(to_json(line, fallback=plain) + b"\n")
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
                try:
                    if not text.isspace():
                        self._apply(_parse(text), columns)
                except (AttributeError, LookupError, TypeError, ValueError) as error:
                    if _is_cut_off(text):
                        self.torn = text
                        return
                    reason = f"{error} is missing" if isinstance(error, KeyError) else error
                    raise AgqbenchError(
                        f"{self.path}, line {number}, is damaged ({reason!s:.200}). "
                        "Nothing was changed. Repair the file from that line."
                    ) from None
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
                if self._sound_size:
                    raise ValueError(_JOINED)
            case "setup":
                self.setup, self.setup_line = Setup.from_line(line), line
                line |= {key: dict(line.get(key, {})) for key in ("resolved", "versions")}
            case "column":
                columns.append(packed(line))
            case "table" if self.setup_line:
                self.task = task_from_lines(columns, line)
                self.tables += 1
                columns.clear()
            case "out" | "answer" | "skip" | "check" if self.task:
                step, row = step_from_line(line)
                if self._is_settled(step.id) or (step.is_out and step.id in self.entries):
                    raise ValueError(f"number {step.id} comes twice, as if {_JOINED}")
                self._add(step, row)
            case "change" if self._is_settled(line["number"]):
                self._add(*step_from_line(line))
            case "sheet":
                self.returns.add(Returned.parse(line))
            case "needs-agqbench-0.2":
                self._has_fence = True
            case "undo":
                self.entries.pop(line["number"], None)
            case other:
                raise ValueError(f"a line of type {other!r} cannot stand here")


def _parse(text: bytes) -> Any:
    return from_json(text.removeprefix(codecs.BOM_UTF8), allow_inf_nan=False)


def _is_cut_off(text: bytes) -> bool:
    """As a killed writer leaves it. A line that has its end was damaged in some other way."""
    is_closed = text.rstrip().endswith(b"}") and text.count(b"{") <= text.count(b"}")
    return not (text.endswith(b"\n") or is_closed)


def _sync_folder(folder: Path) -> None:
    """A new file outlives a power cut only once its folder is on disk too."""
    with suppress(OSError):  # Windows cannot open a folder, and has no need to.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
