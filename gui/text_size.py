"""Larger text, for a projector. Plots' marks grow with it."""

from functools import partial
from typing import cast

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication, QLabel, QMainWindow, QWidget

SCALE_KEY = "window/text_scale"
SCALES = (1.0, 1.15, 1.3, 1.5, 1.75, 2.0)
_LAYOUT_MS = 30
_ALWAYS_OFFERED = 1.5
_WIDTH, _HEIGHT = 850, 480  # the least that the window needs at the usual size
_UNLIMITED = 2**24 - 1  # Qt's largest width and height
_OWN_SIZE = 0x2  # QFont::SizeResolved, which PySide lacks


def text_scale() -> float:
    application = QApplication.instance()
    return (application and application.property("text_scale")) or 1.0


def restore_text_scale() -> None:
    remembered = QSettings().value(SCALE_KEY, 1.0, float)
    apply_text_scale(max((scale for scale in _fitting_scales() if scale <= cast(float, remembered)), default=1.0))


def step_text_scale(steps: int | None) -> None:
    """Up or down by so many sizes, or with None back to the usual one. It is remembered."""
    place = 0 if steps is None else min(max(SCALES.index(text_scale()) + steps, 0), len(_fitting_scales()) - 1)
    QSettings().setValue(SCALE_KEY, SCALES[place])
    apply_text_scale(SCALES[place])


def apply_text_scale(scale: float) -> None:
    """Sizes that widgets have been given were measured in the old font, so they grow as it does."""
    application, growth = QApplication.instance(), scale / text_scale()
    if application is None or growth == 1:
        return
    application.setProperty("text_scale", scale)
    for widget in QApplication.allWidgets():
        if not widget.isWindow():
            _grow(widget, growth)
        elif isinstance(widget, QMainWindow) and widget.isVisible() and (contents := widget.centralWidget()):
            _paint_afterwards(contents)
    QApplication.setFont(_grown(QApplication.font(), growth))


def _paint_afterwards(contents: QWidget) -> None:
    """Or every plot would repaint the window as it is laid out.

    It must not be the window itself: one that is held while a repaint is pending never paints again.
    """
    contents.setUpdatesEnabled(False)
    QTimer.singleShot(_LAYOUT_MS, contents, partial(contents.setUpdatesEnabled, True))


def _fitting_scales() -> list[float]:
    """The larger ones only where a screen has room for them."""
    room = max(min(each.size().width() / _WIDTH, each.size().height() / _HEIGHT) for each in QApplication.screens())
    return [scale for scale in SCALES if scale <= max(room, _ALWAYS_OFFERED)]


def _grow(widget: QWidget, growth: float) -> None:
    least, most = widget.minimumSize(), widget.maximumSize()
    if most.width() < _UNLIMITED and least.width() == most.width():
        widget.setFixedWidth(round(most.width() * growth))
    elif isinstance(widget, QLabel):
        widget.setMinimumWidth(round(least.width() * growth))
    if most.height() < _UNLIMITED and least.height() == most.height():
        widget.setFixedHeight(round(most.height() * growth))
    if widget.testAttribute(Qt.WidgetAttribute.WA_SetFont) and widget.font().resolveMask() & _OWN_SIZE:
        widget.setFont(_grown(widget.font(), growth))


def _grown(font: QFont, growth: float) -> QFont:
    if font.pointSizeF() > 0:
        font.setPointSizeF(font.pointSizeF() * growth)
    else:
        font.setPixelSize(round(font.pixelSize() * growth))
    return font
