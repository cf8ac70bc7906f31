"""What all figures share: type, each strategy's look, legends, and saving."""

import warnings
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import matplotlib.style
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

from agqbench.report.markup import shorten
from agqbench.support.files import replacing

Keywords = dict[str, Any]

NAME_WIDTH = 34
GREY = "#555555"
NOTE_HEIGHT = 0.15
# Okabe and Ito's colours, then Tol's. Dashes and markers tell lines apart in grey print; the
# lengths share no factor, so a look comes round again only after 1,001 strategies.
_COLOURS = (
    *("#222222", "#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"),
    *("#882255", "#999933", "#332288", "#888888", "#117733", "#AA4499"),
)
_MARKERS = "osD^vPX<>p*"
_DASHES = ((), (5, 1.5), (5, 1.5, 1, 1.5), (), (2.5, 1.2), (), (1, 1.2))
# Without a date or a version, the same results give the same bytes.
_UNSTAMPED = {".png": {"Software": None}, ".pdf": {"CreationDate": None}}
CHART_SUFFIXES = tuple(_UNSTAMPED)
_SETTINGS: Keywords = {
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11.5,
    "axes.titley": 1.0,
    # Both come with Matplotlib. The first matches Times, and embeds several times faster.
    "font.family": ["STIXGeneral", "DejaVu Sans"],
    "font.size": 10,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.handlelength": 2.8,
    "legend.labelspacing": 0.3,
    "lines.linewidth": 1.2,
    "lines.markeredgewidth": 0.4,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "savefig.dpi": 180,
    "text.parse_math": False,  # A $ in a name is a $.
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
}


class Look(NamedTuple):
    name: str
    position: int
    """In the config, so that a strategy looks the same whichever others are shown."""

    @property
    def colour(self) -> str:
        return _COLOURS[self.position % len(_COLOURS)]

    @property
    def line(self) -> Keywords:
        dashes = _DASHES[self.position % len(_DASHES)]
        return {
            "color": self.colour,
            "marker": _MARKERS[self.position % len(_MARKERS)],
            "linestyle": (0, dashes) if dashes else "solid",
            "label": shorten(self.name, NAME_WIDTH),
        }


class Canvas:
    """A figure with a legend to the right of the drawing and notes below. Sizes are inches.

    Margins are fixed: a layout engine would draw everything twice.
    """

    def __init__(
        self, width: float, height: float, handles: Sequence[Line2D], notes: Sequence[str]
    ) -> None:
        self.figure = Figure()
        FigureCanvasAgg(self.figure)
        inches = self.figure.dpi_scale_trans
        self._width, self._below = width, NOTE_HEIGHT * len(notes) + 0.1 * bool(notes)
        if handles:
            legend = self.figure.legend(handles=handles, loc="upper left", borderaxespad=0)
            extent = legend.get_window_extent().transformed(inches.inverted())
            height = max(height, extent.height + 0.3)
            legend.set_bbox_to_anchor((width, self._below + height - 0.22), inches)
            width += extent.width + 0.05
        self.figure.set_size_inches(width, self._below + height)
        self.figure.text(0.08, 0.07, "\n".join(notes), transform=inches, size=8.5, color=GREY)

    def margins(self, left: float, bottom: float, right: float, top: float) -> Keywords:
        """Around the drawing, as the fractions that a grid of axes takes."""
        width, height = self.figure.get_size_inches()
        return {
            "left": left / width,
            "right": (self._width - right) / width,
            "bottom": (self._below + bottom) / height,
            "top": 1 - top / height,
        }


def text_width(texts: Sequence[str]) -> float:
    """Of the widest, in inches."""
    measure = text_to_path.get_text_width_height_descent
    return max(measure(text, FontProperties(), ismath=False)[0] for text in texts) / 72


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
