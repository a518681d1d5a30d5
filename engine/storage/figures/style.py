"""The look of exported figures, and the measuring of their text."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Sheet
from matplotlib.font_manager import FontProperties, fontManager
from matplotlib.textpath import text_to_path

from svr_lab.engine.figures.palette import LIGHT
from svr_lab.engine.storage.plain_text import one_line

POINTS_PER_INCH = 72

# DejaVu Sans comes with matplotlib. The others are used, where installed, for scripts that it lacks.
OTHER_SCRIPTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "Nirmala UI", "Arial Unicode MS")

# matplotlib's settings and font objects belong to the whole process, so drawings take turns.
_TURN = threading.RLock()


@contextmanager
def house_style(font: float) -> Iterator[None]:
    """Everything that touches matplotlib happens inside this block. It ignores the user's own matplotlibrc."""
    ink = LIGHT["ink"]
    settings: dict[Any, Any] = {
        "text.parse_math": False,
        "font.family": _families(),
        "font.size": font,
        "figure.titlesize": "large",
        "xtick.labelsize": 0.9 * font,
        "ytick.labelsize": 0.9 * font,
        "legend.fontsize": 0.9 * font,
        "legend.frameon": False,
        "text.color": ink,
        "axes.labelcolor": ink,
        "axes.edgecolor": ink,
        "xtick.color": ink,
        "ytick.color": ink,
        "axes.linewidth": font / 14,
        "xtick.major.width": font / 14,
        "ytick.major.width": font / 14,
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.axisbelow": True,
        "grid.color": "#dfe2e6",
        "grid.linewidth": font / 18,
        "pdf.fonttype": 42,  # Embedded TrueType: publishers refuse the default, Type 3.
        "svg.hashsalt": "svr-lab",
    }
    with _TURN, matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(settings)
        yield


def new_sheet(inches: tuple[float, float]) -> Sheet:
    sheet = Sheet(figsize=inches, dpi=POINTS_PER_INCH, layout="constrained")
    FigureCanvasAgg(sheet)
    return sheet


def font_size() -> float:
    return float(matplotlib.rcParams["font.size"])


def text_width(text: str, font: FontProperties) -> float:
    """In points."""
    return text_to_path.get_text_width_height_descent(text, font, ismath=False)[0]


def wrapped(text: str, width: float, font: FontProperties) -> list[str]:
    """Lines no wider than `width` points, broken at spaces where there are any."""
    rest, lines = one_line(text), []
    while rest:
        # No letter is narrower than a fifth of the font size, which bounds what has to be measured.
        end = min(len(rest), max(1, int(5 * width / font.get_size_in_points())))
        while end > 1 and (found := text_width(rest[:end], font)) > width:
            end = max(1, min(end - 1, int(end * width / found)))
        if end < len(rest) and (space := rest.rfind(" ", 1, end + 1)) > 0:
            end = space
        lines.append(rest[:end])
        rest = rest[end:].lstrip(" ")
    return lines


def fitted(text: str, width: float, size: float, most_lines: int = 2) -> str:
    """The text in at most so many lines, ending in an ellipsis if it had to be cut."""
    lines = wrapped(text[:500], width, FontProperties(size=size))
    return "\n".join(lines[:most_lines]) + ("…" if len(lines) > most_lines else "")


@cache
def _families() -> list[str]:
    installed = set(fontManager.get_font_names())
    return ["DejaVu Sans", *(name for name in OTHER_SCRIPTS if name in installed)]
