"""Typeset formulas. Loading the typesetter takes 0.2 s and a formula 20 ms, so neither happens on the GUI thread."""

import math
import threading
from functools import lru_cache

from PySide6.QtCore import QByteArray, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPaintEvent, QShowEvent
from PySide6.QtSvg import QSvgRenderer
from PySide6.QtWidgets import QSizePolicy, QWidget

from svr_lab.gui.jobs import Lane

SIZE = 16  # pixels to the em
_STAND_IN_COLOUR = "#010203"
_font_lock = threading.Lock()  # ziamath reads all glyphs through one shared file position


@lru_cache(maxsize=256)
def typeset(latex: str) -> str:
    """The formula as SVG. It blocks the first time, and may be called from any thread."""
    with _font_lock:
        import ziamath

        ziamath.config.svg2 = False  # Qt can't draw the <symbol> elements of the other form
        return str(ziamath.Latex(latex, size=SIZE, color=_STAND_IN_COLOUR).svg())


def _renderer(svg: str, colour: QColor | str) -> QSvgRenderer:
    return QSvgRenderer(QByteArray(svg.replace(_STAND_IN_COLOUR, QColor(colour).name()).encode()))


def formula_image(latex: str, colour: QColor | str, pixel_ratio: float) -> QImage:
    """The formula on a clear ground, for rich text. It blocks unless `typeset` has seen the formula."""
    renderer = _renderer(typeset(latex), colour)
    size = renderer.viewBoxF().size()
    pixels = QSize(math.ceil(size.width() * pixel_ratio), math.ceil(size.height() * pixel_ratio))
    image = QImage(pixels, QImage.Format.Format_ARGB32_Premultiplied)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.transparent)
    with QPainter(image) as painter:
        renderer.render(painter, QRectF(0, 0, size.width(), size.height()))
    return image


class Formula(QWidget):
    """One formula in the palette's text colour. It is typeset when first shown, and shrinks to fit its width."""

    def __init__(self, latex: str = "", description: str = "", parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._latex = latex
        self._svg = ""
        self._lane = Lane(self)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.setAccessibleName(description or "Formula")
        self.setAccessibleDescription(latex)
        self.setToolTip(description)

    def set_latex(self, latex: str) -> None:
        """The last formula stays in view until this one is ready."""
        if latex != self._latex:
            self._latex = latex
            self.setAccessibleDescription(latex)
            self._request()

    def showEvent(self, event: QShowEvent) -> None:
        self._request()

    def sizeHint(self) -> QSize:
        return _renderer(self._svg, "black").defaultSize() if self._svg else QSize(0, 2 * SIZE)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._svg:
            return
        renderer = _renderer(self._svg, self.palette().windowText().color())
        size = renderer.viewBoxF().size()
        size *= min(1.0, self.width() / size.width())
        with QPainter(self) as painter:
            renderer.render(painter, QRectF(0, (self.height() - size.height()) / 2, size.width(), size.height()))

    def _request(self) -> None:
        if self.isVisible():
            latex = self._latex
            self._lane.submit(lambda _: typeset(latex) if latex else "", self._take)

    def _take(self, svg: str) -> None:
        self._svg = svg
        self.updateGeometry()
        self.update()
