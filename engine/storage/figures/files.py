"""A figure as the bytes of an image file. Light to import: matplotlib loads with the first drawing."""

import io
from dataclasses import dataclass
from pathlib import Path

from svr_lab.engine import __version__
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.storage.atomic import write_bytes

MM_PER_INCH = 25.4
MAX_PIXELS = 50_000_000

# No dates, so that the same figure gives the same file.
METADATA: dict[str, dict[str, str | None]] = {
    "png": {"Software": f"SVR Lab {__version__}"},
    "svg": {"Creator": f"SVR Lab {__version__}", "Date": None},
    "pdf": {"Creator": f"SVR Lab {__version__}", "CreationDate": None},
}
IMAGE_FORMATS = tuple(METADATA)

# field: (its name in a message, lowest, highest, unit)
SIZE_RANGES = {
    "width": ("The width", 40, 1000, "mm"),
    "height": ("The height", 30, 1000, "mm"),
    "dpi": ("The resolution", 10, 1200, "dpi"),
    "font": ("The text size", 5, 36, "points"),
}


@dataclass(frozen=True)
class FigureSize:
    """The size on paper in millimetres. `font` is in points, and lines and markers grow with it."""

    width: float = 170
    height: float = 105
    dpi: float = 300
    font: float = 9

    def __post_init__(self) -> None:
        for field, (name, low, high, unit) in SIZE_RANGES.items():
            if not low <= getattr(self, field) <= high:
                raise Refusal(f"{name} must be from {low} to {high} {unit}, not {getattr(self, field):g}.")

    @property
    def inches(self) -> tuple[float, float]:
        return self.width / MM_PER_INCH, self.height / MM_PER_INCH

    @property
    def pixels(self) -> tuple[int, int]:
        return int(self.inches[0] * self.dpi), int(self.inches[1] * self.dpi)


def check_size(image_format: str, size: FigureSize) -> None:
    wide, high = size.pixels
    if image_format == "png" and wide * high > MAX_PIXELS:
        raise Refusal(f"That image would have {wide:,} × {high:,} pixels, and the limit is {MAX_PIXELS:,} in all.")
    if size.width < 5 * size.font or size.height < 4 * size.font:
        raise Refusal(f"Text of {size.font:g} points needs at least {5 * size.font:g} × {4 * size.font:g} mm.")


def render_figure(figure: Figure, image_format: str, size: FigureSize = FigureSize()) -> bytes:
    """May be called on any thread."""
    from svr_lab.engine.storage.figures.drawing import draw
    from svr_lab.engine.storage.figures.style import house_style, new_sheet

    check_size(image_format, size)
    content = io.BytesIO()
    with house_style(size.font):
        sheet = new_sheet(size.inches)
        draw(figure, sheet)
        sheet.savefig(content, format=image_format, dpi=size.dpi, metadata=METADATA[image_format])
    return content.getvalue()


def image_format_of(path: Path | str) -> str:
    if (suffix := Path(path).suffix.lower().removeprefix(".")) not in IMAGE_FORMATS:
        raise Refusal(f"A figure's file name must end in .png, .svg or .pdf, and “{Path(path).name}” does not.")
    return suffix


def save_figure(figure: Figure, path: Path | str, size: FigureSize = FigureSize()) -> None:
    """The path's suffix chooses the format."""
    write_bytes(path, render_figure(figure, image_format_of(path), size))
