"""What all figures share: type, sizes, each strategy's look, legends, and saving."""

import math
import re
import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from agqbench.report.markup import shorten
from agqbench.support.errors import AgqbenchError, unknown_name
from agqbench.support.files import replacing

Keywords = dict[str, Any]

COLUMN_WIDTH, PAGE_WIDTH = 3.4, 7.0
"""Of a two-column journal. All lengths are inches, and type is set for that size."""
DOTS_PER_INCH = 250
TYPE_SIZE, SMALL_TYPE = 8.5, 7.5
NAME_WIDTH = 44
GREY = "#555555"
# Okabe and Ito's colours, then Tol's. Dashes and markers tell lines apart in grey print; the
# lengths share no factor, so a look comes round again only after 1,001 strategies.
_COLOURS = (
    *("#333333", "#D55E00", "#0072B2", "#009E73", "#D99100", "#CC79A7", "#3FA3DC"),
    *("#882255", "#999933", "#5B3FB0", "#888888", "#117733", "#AA4499"),
)
_MARKERS = "osD^vPX<>p*"
_DASHES = ((6, 1.2), (4, 1.2), (2.2, 1), (5, 1, 1, 1), (9, 1.3), (3, 1, 1, 1), (5, 1, 1, 1, 1, 1))
# Without a date or a version, the same results give the same bytes.
_UNSTAMPED = {".png": {"Software": None}, ".pdf": {"CreationDate": None}}
CHART_SUFFIXES = tuple(_UNSTAMPED)
_SETTINGS: Keywords = {
    "axes.axisbelow": True,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titley": 1.0,
    # Both come with Matplotlib. The first matches Times, and embeds several times faster.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": TYPE_SIZE,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "legend.borderpad": 0,
    "legend.columnspacing": 1.2,
    "legend.frameon": False,
    "legend.handletextpad": 0.5,
    "legend.labelspacing": 0.25,
    "lines.markeredgewidth": 0.4,
    "lines.markersize": 3.6,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "savefig.dpi": DOTS_PER_INCH,
    "text.parse_math": False,  # A $ in a name is a $.
    **{f"{axis}tick.labelsize": 8 for axis in "xy"},
    **{f"{axis}tick.major.pad": 2 for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
    **{f"{axis}tick.major.width": 0.6 for axis in "xy"},
}
_PER_INCH = {"in": 1, "cm": 2.54, "mm": 25.4}
_SIZE = re.compile(
    r"(\d+(?:\.\d+)?)(in|cm|mm)?[x\N{MULTIPLICATION SIGN}](\d+(?:\.\d+)?)(in|cm|mm)?"
)
BANDS = "ci", "sd", "none"


class Size(NamedTuple):
    width: float = COLUMN_WIDTH
    height: float = 2.3

    @classmethod
    def of(cls, given: str | Sequence[float]) -> "Size":
        """From a pair of inches, or text such as `3.4x2.3` or `85x60mm`."""
        text = given if isinstance(given, str) else "x".join(map(str, given))
        if found := _SIZE.fullmatch(text.lower().replace(" ", "")):
            width, first_unit, height, last_unit = found.groups()
            size = cls(
                float(width) / _PER_INCH[first_unit or last_unit or "in"],
                float(height) / _PER_INCH[last_unit or first_unit or "in"],
            )
            if 2 <= size.width <= 20 and 1.5 <= size.height <= 20:
                return size
        raise AgqbenchError(
            f"size takes a width and a height from 2x1.5 to 20x20 inches, such as 3.4x2.3 or "
            f"85x60mm, not {given!r}."
        )


@dataclass(frozen=True)
class Style:
    """What a user may choose about the figures."""

    bands: str | None = None
    """None is one band, for the difference between the two curves that the answer compares."""
    size: Size | None = None

    def __post_init__(self) -> None:
        if self.bands not in (None, *BANDS):
            raise AgqbenchError(unknown_name("kind of band", str(self.bands), BANDS))


class Emphasis(Enum):
    """Why a line is there, which sets how much it stands out."""

    FAINT = auto()
    OTHER = auto()
    BASELINE = auto()
    LEAD = auto()
    FEATURED = auto()


_LINE_WIDTHS = {Emphasis.FAINT: 0.6, Emphasis.LEAD: 1.35, Emphasis.FEATURED: 1.8}


class Look(NamedTuple):
    name: str
    position: int
    """In the config, so that a strategy has the same colour whichever others are shown."""
    emphasis: Emphasis = Emphasis.OTHER

    @property
    def colour(self) -> str:
        return _COLOURS[self.position % len(_COLOURS)]

    @property
    def line(self) -> Keywords:
        is_dashed = self.emphasis in (Emphasis.FAINT, Emphasis.OTHER)
        return {
            "color": self.colour,
            "linestyle": (0, _DASHES[self.position % len(_DASHES)]) if is_dashed else "solid",
            "linewidth": _LINE_WIDTHS.get(self.emphasis, 1.0),
            "zorder": 2 + self.emphasis.value / 10,
            "label": shorten(self.name, NAME_WIDTH),
        }

    @property
    def dots(self) -> Keywords:
        return self.line | {"marker": _MARKERS[self.position % len(_MARKERS)], "linestyle": "none"}


class Canvas:
    """A figure with a legend above the drawing and notes below.

    Margins are measured here: a layout engine would draw everything twice.
    """

    def __init__(
        self, size: Size, handles: Sequence[Line2D], notes: Sequence[str], grows: bool
    ) -> None:
        """If it `grows`, the size is the drawing's, and the legend and notes add to it."""
        self.figure = Figure()
        FigureCanvasAgg(self.figure)
        lines = [line for note in notes for line in wrapped(note, size.width - 0.1, SMALL_TYPE)]
        self._below = line_height(SMALL_TYPE) * len(lines) + 0.05 * bool(lines)
        self._above = self._add_legend(handles, size.width) if handles else 0.0
        self.size = Size(size.width, size.height + (self._above + self._below if grows else 0))
        self.figure.set_size_inches(self.size)
        small: Keywords = {"size": SMALL_TYPE, "color": GREY, "linespacing": 1.1}
        self.write(0.04, 0.03, "\n".join(lines), va="bottom", **small)

    def _add_legend(self, handles: Sequence[Line2D], width: float) -> float:
        """In as few rows as fit. Returns its height."""
        handle = 2.0 if any(each.get_linestyle() != "None" for each in handles) else 0.6
        room = (handle + 1.7) * TYPE_SIZE / 72
        widths = [text_width([str(each.get_label())]) + room for each in handles]
        for rows in range(1, len(handles) + 1):
            columns = np.array_split(widths, math.ceil(len(widths) / rows))
            if sum(map(max, columns)) < width:
                break
        self.figure.legend(
            handles=handles,
            loc="upper center",
            ncols=len(columns),
            handlelength=handle,
            borderaxespad=0.3,
        )
        return rows * 1.25 * TYPE_SIZE / 72 + 0.08

    def write(self, x: float, y: float, text: str, **how: Any) -> None:
        """At inches from the lower left corner."""
        self.figure.text(x / self.size.width, y / self.size.height, text, **how)

    def label_axes(self, across: str, up: str, margins: Keywords) -> None:
        """Once, however many panels lie within the margins."""
        x = self.size.width * (margins["left"] + margins["right"]) / 2
        y = self.size.height * (margins["bottom"] + margins["top"]) / 2
        self.write(x, self._below + 0.02, across, ha="center", va="bottom")
        self.write(0.03, y, up, rotation=90, ha="left", va="center")

    def margins(self, left: float, bottom: float, right: float, top: float) -> Keywords:
        """Around the drawing, as the fractions that a grid of axes takes. They never meet."""
        width, height = self.size
        left, bottom = min(left / width, 0.45), min((self._below + bottom) / height, 0.7)
        return {
            "left": left,
            "right": max(1 - right / width, left + 0.2),
            "bottom": bottom,
            "top": max(1 - (self._above + top) / height, bottom + 0.15),
        }


def line_height(size: float = TYPE_SIZE) -> float:
    return 1.15 * size / 72


def text_width(texts: Collection[str], size: float = TYPE_SIZE) -> float:
    """Of the widest line."""
    lines = (line for text in texts for line in text.splitlines())
    return max((sum(_width(c) for c in line) for line in lines), default=0) * size / 72


@cache
def _width(character: str) -> float:
    """In ems. Measured between two others, as a space has no outline."""
    font, measure = FontProperties(size=1), text_to_path.get_text_width_height_descent
    return measure(f"|{character}|", font, ismath=False)[0] - measure("||", font, ismath=False)[0]


def wrapped(text: str, width: float, size: float = TYPE_SIZE) -> list[str]:
    """Lines that break at spaces. A word that is too wide by itself loses its middle."""
    lines: list[str] = []
    for word in text.split():
        if lines and text_width([f"{lines[-1]} {word}"], size) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(fitted(word, width, size))
    return lines


def stacked(name: str, width: float, size: float = TYPE_SIZE) -> str:
    """A name on as many lines as that width needs."""
    return "\n".join(wrapped(shorten(name, 2 * NAME_WIDTH), width, size))


def depth(texts: Collection[str], size: float = TYPE_SIZE) -> float:
    """What the one with the most lines takes beyond its first."""
    return line_height(size) * max((text.count("\n") for text in texts), default=0)


def fitted(text: str, width: float, size: float = TYPE_SIZE) -> str:
    """On one line of at most that width."""
    length = 200
    while length > 6 and text_width([line := shorten(text, length)], size) > width:
        length = min(length, len(line)) - 1
    return shorten(text, length)


@dataclass(frozen=True)
class Chart:
    """A figure that is yet to be drawn, in this process or another."""

    name: str
    """The stem of its files."""
    title: str
    caption: str
    draw: Callable[[], Figure]

    def write(self, folder: Path, suffixes: Collection[str] = CHART_SUFFIXES) -> None:
        paths = [folder / f"{self.name}{suffix}" for suffix in suffixes]
        # Our settings and none of the user's, so that a figure is the same everywhere.
        with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
            figure = self.draw()
            for path in paths:
                with replacing(path) as draft:
                    figure.savefig(draft, metadata=_UNSTAMPED[path.suffix])
