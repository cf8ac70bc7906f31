"""What all figures share: type, each strategy's look, legends, and saving."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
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

NAME_WIDTH = 34
GREY = "#555555"
NOTE_HEIGHT = 0.125
# Okabe and Ito's colours, then Tol's. Dashes and markers tell lines apart in grey print; the
# lengths share no factor, so a look comes round again only after 1,001 strategies.
_COLOURS = (
    *("#222222", "#D55E00", "#0072B2", "#009E73", "#E69F00", "#CC79A7", "#56B4E9"),
    *("#332288", "#999933", "#882255", "#888888", "#117733", "#AA4499"),
)
_MARKERS = "osD^vPX<>p*"
_DASHES = ((), (5, 1.5), (), (1, 1.2), (), (5, 1.5, 1, 1.5), (2.5, 1.2))
_SETTINGS = {
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 9.5,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "font.size": 8.5,
    "grid.color": "#E6E6E6",
    "grid.linewidth": 0.5,
    "legend.frameon": False,
    "legend.handlelength": 3.2,
    "lines.linewidth": 1.2,
    "lines.markeredgewidth": 0,
    "lines.markersize": 4.5,
    "pdf.fonttype": 42,  # Publishers refuse Type 3 fonts.
    "savefig.dpi": 180,
    "text.parse_math": False,  # A $ in a name is a $.
    "xtick.color": GREY,
    "ytick.color": GREY,
}


class Look(NamedTuple):
    name: str
    position: int
    """In the config, so that a strategy looks the same whichever others are shown."""

    @property
    def colour(self) -> str:
        return _COLOURS[self.position % len(_COLOURS)]

    @property
    def line(self) -> dict[str, Any]:
        dashes = _DASHES[self.position % len(_DASHES)]
        return {
            "color": self.colour,
            "marker": _MARKERS[self.position % len(_MARKERS)],
            "linestyle": (0, dashes) if dashes else "solid",
            "label": shorten(self.name, NAME_WIDTH),
        }


@contextmanager
def drawing() -> Iterator[None]:
    """Our settings and none of the user's, so that figures are the same everywhere."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class Sheet:
    """A figure with a legend to the right of the drawing and notes below. Sizes are inches.

    Margins are fixed: a layout engine would draw everything twice.
    """

    def __init__(
        self, width: float, height: float, handles: Sequence[Line2D], notes: Sequence[str]
    ) -> None:
        self.figure = Figure()
        FigureCanvasAgg(self.figure)
        inches = self.figure.dpi_scale_trans
        self._width, self._below = width, NOTE_HEIGHT * len(notes) + 0.05 * bool(notes)
        if handles:
            legend = self.figure.legend(handles=handles, loc="upper left", borderaxespad=0)
            legend_width, legend_height = legend.get_window_extent().size / self.figure.dpi
            height = max(height, legend_height + 0.3)
            legend.set_bbox_to_anchor((width, self._below + height - 0.22), inches)
            width += legend_width + 0.05
        self.figure.set_size_inches(width, self._below + height)
        self.figure.text(0.08, 0.07, "\n".join(notes), transform=inches, size=7, color=GREY)

    def margins(self, left: float, bottom: float, right: float, top: float) -> dict[str, Any]:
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


def save(figure: Figure, path: Path) -> None:
    """Without a date or a version, so that the same results give the same bytes."""
    metadata = {"CreationDate": None} if path.suffix == ".pdf" else {"Software": None}
    with replacing(path) as draft:
        figure.savefig(draft, metadata=metadata)
