"""The two data sets that follow from a rule."""

from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
import pandas as pd

from agqbench.data.raw import RawTable
from agqbench.data.table import Attribute, Table
from agqbench.support.arrays import Ints

Truth = Callable[[Table], Ints]
"""The true class of any row, as a position among the target's categories."""

_SQUARES = [
    f"{row}-{column}-square"
    for row, column in product(("top", "middle", "bottom"), ("left", "middle", "right"))
]
_LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
_RELEVANT = [Attribute(f"X{number}", ("0", "1")) for number in range(1, 6)]


def synthetic_truth(table: Table) -> Ints:
    """The target tree of Du and Ling (2009, Figure 1). Positive is at position 0."""
    x1, x2, x3, x4, x5 = table.conform(_RELEVANT).values.T == 1
    return np.where(np.where(x3, x2 & x4, x1 | x5), 0, 1)


def synthetic() -> RawTable:
    attributes = tuple(Attribute(f"X{number}", ("0", "1")) for number in range(1, 11))
    target = Attribute("class", ("positive", "negative"))
    bits = np.array(list(product((0, 1), repeat=len(attributes))))
    classes = synthetic_truth(Table(attributes, bits.astype(np.float64)))
    rows = np.column_stack([bits.astype(str), np.array(target.categories)[classes]])
    return _table([*attributes, target], rows.tolist())


def tic_tac_toe() -> RawTable:
    """Every final board with x moving first, in the order of the UCI file."""
    ending: dict[str | None, list[list[str]]] = {"x": [], "o": [], None: []}
    for board in product("xob", repeat=9):
        lead = board.count("x") - board.count("o")
        winners = {board[a] for a, b, c in _LINES if board[a] == board[b] == board[c] != "b"}
        last_mover = {1: "x", 0: "o"}.get(lead)
        if last_mover and winners == {last_mover}:
            ending[last_mover].append([*board, "positive" if last_mover == "x" else "negative"])
        elif last_mover and not winners and "b" not in board:
            ending[None].append([*board, "negative"])
    squares = [Attribute(name, ("b", "o", "x")) for name in _SQUARES]
    rows = [row for boards in ending.values() for row in boards]
    return _table([*squares, Attribute("Class", ("negative", "positive"))], rows)


def _table(attributes: Sequence[Attribute], rows: list[list[str]]) -> RawTable:
    declared = {attribute.name: attribute for attribute in attributes}
    cells = pd.DataFrame(rows, columns=list(declared), dtype="str")
    return RawTable(cells, np.arange(1, len(rows) + 1), "row", declared=declared)


GENERATORS: dict[str, Callable[[], RawTable]] = {"synthetic": synthetic, "tic-tac-toe": tic_tac_toe}
