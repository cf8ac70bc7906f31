"""What imported sheets said, kept beside the answers, which may be corrected afterwards."""

from collections import defaultdict

from pydantic import ConfigDict

from agqbench.support.settings import Settings


class Returned(Settings):
    """One row of one file."""

    model_config = ConfigDict(extra="ignore")
    number: int
    """The id in the row."""
    step: int
    """The id that its answer got. A second expert's is a new one."""
    file: str
    expert: str | None
    answer: str
    """As a list would show it. Empty if the cell was, or was not recorded."""
    comment: str


class Returns:
    def __init__(self) -> None:
        self._answers: dict[int, list[Returned]] = defaultdict(list)
        self._comments: dict[int, list[str]] = defaultdict(list)

    def add(self, row: Returned) -> None:
        if row.answer:
            self._answers[row.number].append(row)
        if not self.has_comment(row.step, row.comment):
            # A comment that was added to takes the place of its beginning.
            kept = [each for each in self._comments[row.step] if each not in row.comment]
            self._comments[row.step] = [*kept, row.comment]

    def last(self, number: int, expert: str | None, file: str) -> Returned | None:
        """That expert's answer in this file, or failing that in any. Without a name, this file
        may be anyone's."""
        rows = self._answers[number][::-1]
        own = [row for row in rows if row.expert == expert]
        here = [row for row in (own if expert else rows) if row.file == file]
        return next(iter(here or own), None)

    def comment(self, step_id: int) -> str:
        return "; ".join(self._comments[step_id])

    def has_comment(self, step_id: int, comment: str) -> bool:
        return comment in self.comment(step_id)
