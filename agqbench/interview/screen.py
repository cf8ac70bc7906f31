"""Text and grids on the terminal, in which users' words stay words."""

import sys
from collections.abc import Iterable, Sequence

from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.text import Text

from agqbench.support.text import for_terminal

_INDENT = "  "
_WIDEST_CELL = 28


class Screen:
    def __init__(self) -> None:
        self._console = Console()

    def say(self, text: str = "", style: str = "", wrap: bool = True) -> None:
        """Only a terminal gets long lines wrapped, so that a pipe has one sentence a line."""
        line = Text(for_terminal(text), style)
        self._console.print(line, soft_wrap=not (wrap and self._console.is_terminal))

    def grid(self, columns: Sequence[Sequence[str]], essential: int) -> None:
        """Each column starts with its header. The first `essential` are shown whole; the others
        are cut short, and left out once the terminal is full."""
        shown: list[list[str]] = []
        room = self._console.width
        for position, column in enumerate(columns):
            cells = [for_terminal(cell) for cell in column]
            if position >= essential:
                cells = [_shortened(cell) for cell in cells]
            width = max(map(cell_len, cells))
            room -= len(_INDENT) + width
            if room < len(_INDENT) + 1 and position >= essential:
                shown.append(["..."] + [""] * (len(cells) - 1))
                break
            shown.append([set_cell_size(cell, width) for cell in cells])
        for number, row in enumerate(zip(*shown, strict=True)):
            line = Text((_INDENT + _INDENT.join(row)).rstrip(), "" if number else "dim")
            self._console.print(line, soft_wrap=True)

    def read(self) -> str | None:
        """One line, or None at the end of input."""
        try:
            text = input("> ")
        except EOFError:
            self.say()
            return None
        if not sys.stdin.isatty():
            self.say(text.rstrip("\r"))
        return text


def by_class(counts: Iterable[int], classes: Sequence[str]) -> str:
    """Such as "3 ill, 5 well". Two numbers in a row would read as one."""
    return ", ".join(
        f"{count:,} of class {name}" if name[:1].isdigit() else f"{count:,} {name}"
        for count, name in zip(counts, classes, strict=True)
    )


def percent(share: float) -> str:
    """Never rounds a few rows to none, or nearly all to all."""
    if 0 < share < 0.001 or 0.999 < share < 1:
        return "<0.1%" if share < 0.5 else ">99.9%"
    return f"{share:.1%}"


def _shortened(cell: str) -> str:
    return cell if cell_len(cell) <= _WIDEST_CELL else set_cell_size(cell, _WIDEST_CELL - 3) + "..."
