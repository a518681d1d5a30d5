"""Light and dark themes. A widget that paints itself repaints on `QEvent.PaletteChange`."""

from typing import Literal

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from svr_lab.engine.figures.palette import DARK, LIGHT, Tone

Theme = Literal["system", "light", "dark"]
Role = QPalette.ColorRole
THEME_KEY = "window/theme"

# roles: (light, dark)
_COLOURS: dict[tuple[Role, ...], tuple[str, str]] = {
    (Role.Window,): ("#f3f4f6", "#23272d"),
    (Role.Base, Role.ToolTipBase): ("#ffffff", "#181b20"),
    (Role.AlternateBase,): ("#f6f8fa", "#1f2329"),
    (Role.Button,): ("#fafbfc", "#343a42"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): (LIGHT["ink"], DARK["ink"]),
    (Role.PlaceholderText,): ("#5f6974", "#9aa4af"),
    (Role.Highlight, Role.Accent): (LIGHT["blue"], "#2f81bd"),
    (Role.HighlightedText,): ("#ffffff", "#ffffff"),
    (Role.Link, Role.LinkVisited): (LIGHT["blue"], DARK["blue"]),
    (Role.Mid,): ("#d0d7de", "#444c56"),
}
_DARK_OUTLINE = "#8b949e"


def apply_theme(theme: Theme) -> None:
    system_is_dark = QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = system_is_dark if theme == "system" else theme == "dark"
    palette = QPalette(QColor(_COLOURS[Role.Button,][dark]), QColor(_COLOURS[Role.Window,][dark]))
    for roles, colours in _COLOURS.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#6e7681" if dark else "#9aa4af"))
    QApplication.setPalette(palette)
    if dark:  # the style draws the outlines of check boxes and fields darker than the window, where they can't be seen
        palette.setColor(Role.Window, QColor(_DARK_OUTLINE))
    for kind in ("QCheckBox", "QListView", "QLineEdit"):
        QApplication.setPalette(palette, kind)  # type: ignore[arg-type]


def is_dark() -> bool:
    return QApplication.palette().color(Role.Window).lightness() < 128


def colour(tone: Tone, opacity: float = 1.0) -> QColor:
    made = QColor((DARK if is_dark() else LIGHT)[tone])
    made.setAlphaF(opacity)
    return made
