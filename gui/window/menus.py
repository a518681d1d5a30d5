"""The menu bar and its shortcuts."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from svr_lab.engine.storage.exports import FORMATS
from svr_lab.gui.document import Document
from svr_lab.gui.resources import resource_path
from svr_lab.gui.text_size import step_text_scale
from svr_lab.gui.theme import THEME_KEY, Theme, apply_theme
from svr_lab.gui.window.exporting import Exports
from svr_lab.gui.window.files import Files, recent_files
from svr_lab.gui.window.pages import ALL_FITS, PAGES

if TYPE_CHECKING:
    from svr_lab.gui.views.table import TableView

Key = QKeySequence.StandardKey
Command = Callable[[], object]
THEMES: dict[Theme, str] = {"system": "Follow the &system", "light": "&Light", "dark": "&Dark"}


@dataclass(frozen=True, kw_only=True)
class Commands:
    """What the menus can ask of the window around them."""

    edit_plot: Command
    export_plot: Command
    copy_plot: Command
    paste: Command
    stop: Command
    show_page: Callable[[str], object]
    reset_layout: Command
    show_help: Command
    show_about: Command
    close: Command


def build_menus(bar: QMenuBar, document: Document, files: Files, exports: Exports, commands: Commands) -> None:
    _file(bar.addMenu("&File"), files, exports, commands)
    _edit(bar.addMenu("&Edit"), document, files, commands)
    _view(bar.addMenu("&View"), bar.window(), commands)
    _help(bar.addMenu("&Help"), commands)


def _add(menu: QMenu, text: str, action: Command, *keys: Key | str) -> QAction:
    made = menu.addAction(text)
    sequences = [QKeySequence.keyBindings(key) if isinstance(key, Key) else [QKeySequence(key)] for key in keys]
    made.setShortcuts(list({sequence.toString(): sequence for group in sequences for sequence in group}.values()))
    made.triggered.connect(lambda: action())
    return made


def _file(menu: QMenu, files: Files, exports: Exports, commands: Commands) -> None:
    _add(menu, "&New", files.new, Key.New)
    _add(menu, "&Open…", files.choose_and_open, Key.Open)
    _add(menu, "Open with a pre&view…", partial(files.choose_and_open, True), "Ctrl+Shift+O")
    recent = menu.addMenu("Open &recent")

    def list_recent() -> None:
        recent.clear()
        for path in recent_files():
            _add(recent, f"{path.name}  ({path.parent})".replace("&", "&&"), partial(files.open, path))
        recent.setEnabled(not recent.isEmpty())

    menu.aboutToShow.connect(list_recent)
    samples = menu.addMenu("Open a sa&mple")
    for sample in json.loads(resource_path("samples", "samples.json").read_text("utf-8")):
        path, credit = resource_path("samples", sample["file"]), f"{sample['credit']} {sample['licence']}."
        _add(samples, sample["title"], partial(files.open, path, remember=False, note=credit))
    menu.addSeparator()
    _add(menu, "&Save", files.saving.save, Key.Save)
    _add(menu, "Save &as…", files.saving.save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    _add(menu, "Export the &plot…", commands.export_plot, "Ctrl+E")
    formats = menu.addMenu("&Export")
    for form in FORMATS:
        _add(formats, f"{form.label}…", partial(exports.choose_and_write, form))
    menu.addSeparator()
    _add(menu, "&Quit", commands.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)


def _edit(menu: QMenu, document: Document, files: Files, commands: Commands) -> None:
    undo = _add(menu, "&Undo", document.undo, Key.Undo)
    redo = _add(menu, "&Redo", document.redo, "Ctrl+Shift+Z", Key.Redo)
    menu.addSeparator()
    _add(menu, "The plot's &title, limits and colours…", commands.edit_plot)
    _add(menu, "&Copy the plot", commands.copy_plot, "Ctrl+Shift+C")
    _add(menu, "&Paste a table", commands.paste, Key.Paste)
    _add(menu, "&Find in the table", lambda: _table(commands).start_finding(), Key.Find)
    _add(menu, "&New column from a formula", lambda: _table(commands).editor.edit())
    menu.addSeparator()
    leave_out = _add(menu, "&Leave out the selected rows", lambda: document.leave_out(document.selection), Key.Delete)
    bring_back = _add(menu, "&Bring back all rows", document.bring_back)
    _add(menu, "Columns' r&oles…", files.edit_roles)
    menu.addSeparator()
    _add(menu, "Put all settings on &auto", document.reset_settings, "Ctrl+R")
    _add(menu, "P&in this fit", document.pin, "Ctrl+D")
    _add(menu, "&Stop", commands.stop, "Esc")

    def follow() -> None:
        history = document.history
        for action, verb, label in ((undo, "&Undo", history.undo_label), (redo, "&Redo", history.redo_label)):
            action.setEnabled(label is not None)
            action.setText(f"{verb}: {label.replace('&', '&&')}" if label else verb)
        leave_out.setEnabled(len(document.selection) > 0)
        bring_back.setEnabled(bool(document.dataset.left_out))

    document.edited.connect(follow)
    document.selection_changed.connect(follow)
    follow()


def _table(commands: Commands) -> "TableView":
    return cast("TableView", commands.show_page("Table"))


def _view(menu: QMenu, window: QWidget, commands: Commands) -> None:
    for index, page in enumerate(page for page in PAGES if page.title != ALL_FITS):
        _add(menu, page.title, partial(commands.show_page, page.title), f"Ctrl+{index + 1}")
    menu.addSeparator()
    _for_a_projector(menu, window, commands)
    menu.addSeparator()
    themes = menu.addMenu("&Theme")
    group = QActionGroup(themes)
    for theme, text in THEMES.items():
        action = group.addAction(_add(themes, text, partial(_choose_theme, theme)))
        action.setCheckable(True)
        action.setChecked(theme == QSettings().value(THEME_KEY, "system"))
    _add(menu, "&Reset the layout", commands.reset_layout)


def _for_a_projector(menu: QMenu, window: QWidget, commands: Commands) -> None:
    def resize_text(steps: int | None) -> None:
        step_text_scale(steps)
        commands.reset_layout()

    def toggle_full_screen() -> None:
        window.setWindowState(window.windowState() ^ Qt.WindowState.WindowFullScreen)

    _add(menu, "&Larger text", partial(resize_text, 1), Key.ZoomIn, "Ctrl+=")
    _add(menu, "&Smaller text", partial(resize_text, -1), Key.ZoomOut)
    _add(menu, "&Usual text", partial(resize_text, None), "Ctrl+0")
    full_screen = _add(menu, "&Full screen", toggle_full_screen, "F11", Key.FullScreen)
    full_screen.setCheckable(True)
    menu.aboutToShow.connect(lambda: full_screen.setChecked(window.isFullScreen()))


def _choose_theme(theme: Theme) -> None:
    QSettings().setValue(THEME_KEY, theme)
    apply_theme(theme)


def _help(menu: QMenu, commands: Commands) -> None:
    _add(menu, "&Manual", commands.show_help, Key.HelpContents, "F1")
    _add(menu, "&About SVR Lab", commands.show_about).setMenuRole(QAction.MenuRole.AboutRole)
