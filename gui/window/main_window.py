"""The window: the Data, Fit and Theory panels around the tabs."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QByteArray, QEvent, QMimeData, QSettings, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import (
    QApplication,
    QHBoxLayout,
    QMainWindow,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from svr_lab.gui import jobs
from svr_lab.gui.dialogs.help import HelpDialog, show_about
from svr_lab.gui.document import Document
from svr_lab.gui.panels.data import DataPanel
from svr_lab.gui.panels.explanation import ExplanationPanel
from svr_lab.gui.panels.fit import FitPanel
from svr_lab.gui.panels.theory import TheoryPanel
from svr_lab.gui.plots.plot import FigureRequest, Plot, Purpose
from svr_lab.gui.plots.styles import PlotStyles
from svr_lab.gui.plots.trace_plot import TracePlot
from svr_lab.gui.views.fit import FitView
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.window.all_fits import AllFitsTab
from svr_lab.gui.window.exporting import Exports
from svr_lab.gui.window.files import Files, example
from svr_lab.gui.window.menus import Commands, build_menus
from svr_lab.gui.window.pages import PAGES, Pages
from svr_lab.gui.window.recovery import Recovery
from svr_lab.gui.window.status_bar import StatusBar
from svr_lab.gui.window.theory_switch import TheorySwitch
from svr_lab.gui.window.workspace import Workspace

if TYPE_CHECKING:
    from svr_lab.gui.views.predict import PredictView

FIRST_SIZE = (1400, 860)
WELCOMED_KEY = "window/welcomed"
WELCOME = (
    "This is the example from the 1998 paper by Smola, Murata, Schölkopf and Müller. "
    "Try dragging the tube's edge, or drop a table of your own here."
)


class MainWindow(QMainWindow):
    def __init__(self, data_folder: Path) -> None:
        super().__init__()
        self.document = document = Document(example(), self)
        self.plot_styles = PlotStyles(self, document)
        document.edited.connect(self.plot_styles.follow)
        self.message = Message(closable=True)
        self.files = Files(self, document, self.message)
        self.exports = Exports(self, document, self.files, self.message)
        self.recovery = Recovery(self, document, self.files, data_folder / "recovery")
        self.data_panel, self.fit_panel = DataPanel(document), FitPanel(document)
        self.explanation, self.theory_panel = ExplanationPanel(document), TheoryPanel(document)
        self.theory_switch = TheorySwitch(document)
        self.pages = Pages(document)
        self.fit_view = cast(FitView, self.pages.view("Fit"))
        controls = self.data_panel, self.fit_panel, self.explanation
        self._workspace = Workspace(controls, self.pages, self.theory_panel)
        self.status_bar = StatusBar(document, self.files.reading_lane, self.exports.lane)
        self._help: HelpDialog | None = None
        self._may_close = False
        self._arrange()
        self.setStatusBar(self.status_bar)
        self._add_menus()
        self.setAcceptDrops(True)

        self.data_panel.generate_wanted.connect(self.files.new)
        self.data_panel.file_wanted.connect(self.files.choose_and_open)
        self.data_panel.columns.roles_wanted.connect(self.files.edit_roles)
        self.data_panel.columns.reading_wanted.connect(self.files.read_again)
        self.fit_view.unknowns_wanted.connect(self._read_unknowns)
        self.fit_view.outcome.page_wanted.connect(self.show_page)
        self.fit_view.outcome.columns_wanted.connect(self.files.edit_roles)
        self.theory_switch.toggled.connect(self._place_panels)
        self.files.changed.connect(self._show_title)
        document.opened.connect(self._show_opened)
        AllFitsTab(document, self.tabs, self.show_page)
        for said in (self.files.said, self.exports.said):
            said.connect(self.status_bar.show_news)
        document.refused.connect(self.message.say)
        document.remarked.connect(partial(self.message.say, calm=True))
        self.recovery.trouble_changed.connect(self._show_recovery_trouble)
        document.edited.connect(self._clear_message)
        document.stopped.connect(self._offer_to_resume)
        self._restore_layout()
        self._place_panels()
        self._show_title()

    def _arrange(self) -> None:
        self.tabs = QTabBar(expanding=False, documentMode=True, drawBase=True)
        self.tabs.setAccessibleName("Pages")
        for page in PAGES:
            self.tabs.setTabToolTip(self.tabs.addTab(page.title), page.tip)
        self.tabs.currentChanged.connect(self._turn_to)

        central = QWidget()
        column = QVBoxLayout(central)
        column.setContentsMargins(0, 2, 0, 0)
        column.setSpacing(0)
        bar = QHBoxLayout()
        bar.setContentsMargins(0, 0, 6, 0)
        bar.addWidget(self.tabs, 1)
        bar.addWidget(self.theory_switch)
        column.addLayout(bar)
        column.addWidget(self.message)
        column.addWidget(self._workspace, 1)
        self.setCentralWidget(central)

    def _add_menus(self) -> None:
        commands = Commands(
            edit_plot=partial(self.ask_for_plot, "edit"),
            export_plot=partial(self.ask_for_plot, "export"),
            copy_plot=partial(self.ask_for_plot, "copy"),
            paste=self.paste,
            stop=self.stop,
            show_page=self.show_page,
            reset_layout=self._workspace.reset_widths,
            show_help=self.show_help,
            show_about=partial(show_about, self),
            close=self.close,
        )
        build_menus(self.menuBar(), self.document, self.files, self.exports, commands)

    @property
    def writing(self) -> bool:
        return self.document.keeper.saving or self.exports.busy or jobs.writing()

    def show_page(self, title: str) -> QWidget:
        self.tabs.setCurrentIndex([page.title for page in PAGES].index(title))
        return self.pages.view(title)

    def _read_unknowns(self) -> None:
        cast("PredictView", self.show_page("Predict")).read_own_unknowns()

    def _turn_to(self, index: int) -> None:
        self._workspace.turn_to(PAGES[index])
        self._place_panels()

    def _place_panels(self) -> None:
        page = PAGES[self.tabs.currentIndex()]
        self.theory_switch.setVisible(page.with_theory and page.with_controls)
        self.status_bar.summary.setVisible(page.with_controls or page.with_theory)
        self._workspace.place_panels(page, self.theory_switch.isChecked())

    def welcome(self) -> None:
        """Only the very first time."""
        if not QSettings().contains(WELCOMED_KEY):
            QSettings().setValue(WELCOMED_KEY, True)
            self.message.say(WELCOME, ("Start the lessons", partial(self.show_page, "Lessons")), calm=True)

    def stop(self) -> None:
        self.document.stop()
        self.status_bar.activity.stop()

    def paste(self) -> None:
        self._take(QApplication.clipboard().mimeData())

    def ask_for_plot(self, purpose: Purpose) -> None:
        """The plot that was last clicked, or else the page's largest."""
        every: list[Plot | TracePlot] = [*self.findChildren(Plot), *self.findChildren(TracePlot)]
        plots = [plot for plot in every if plot.isVisible() and plot.figure]
        if plots:
            max(plots, key=lambda plot: (plot.hasFocus(), plot.width() * plot.height())).request(purpose)
        else:
            self.message.say(f"This tab shows no plot to {purpose}.")

    def show_help(self) -> None:
        self._help = self._help or HelpDialog(self)
        self._help.show()
        self._help.raise_()

    def _restore_layout(self) -> None:
        settings = QSettings()
        if not self.restoreGeometry(cast(QByteArray, settings.value("window/geometry", QByteArray()))):
            room = self.screen().availableSize()
            self.resize(min(FIRST_SIZE[0], room.width()), min(FIRST_SIZE[1], room.height()))
            if room.height() < FIRST_SIZE[1] and room.width() < FIRST_SIZE[0]:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self._workspace.restore_widths()

    def _take(self, content: QMimeData) -> None:
        paths = [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
        if len(paths) > 1:
            self.message.say("SVR Lab opens one file at a time.")
        elif paths or content.text().strip():
            self.files.open(paths[0] if paths else content.text())
        else:
            self.message.say("There is no table to paste; copy cells in a spreadsheet first.")

    def _clear_message(self) -> None:
        """Not during a drag, when the plot would move under the pointer."""
        outdated = self.message.text()
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            self.message.clear()
        elif outdated:
            self.document.when_settled(lambda: self.message.clear() if self.message.text() == outdated else None)

    def _show_title(self) -> None:
        self.setWindowTitle(f"{self.files.saving.title.replace('[*]', '[*][*]')}[*] – SVR Lab")
        self.setWindowModified(self.document.keeper.modified)

    def _show_opened(self) -> None:
        self.data_panel.columns.reading.setVisible(self.files.source is not None)
        self.show_page("Fit")

    def _offer_to_resume(self) -> None:
        kept = (
            "The fit on show is the best so far, and is not validated." if self.document.result else "There is no fit."
        )
        if self.document.batch and self.document.result and self.document.result.validation:
            kept = "Not every fit has been made."
        self.message.say(f"Stopped. {kept}", ("Resume", self.document.resume), calm=True)

    def _show_recovery_trouble(self, trouble: str) -> None:
        """The message is said once, and the status bar keeps a word of it for as long as it is true."""
        self.status_bar.show_recovery_trouble(trouble)
        if trouble:
            warning = f"Unsaved work would be lost in a crash, since no copy of it can be kept. {trouble}"
            self.message.say(warning, ("Save", self.files.saving.save))

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            self.document.keeper.look_for_changes()

    def customEvent(self, event: QEvent) -> None:
        if isinstance(event, FigureRequest):
            from svr_lab.gui.dialogs.export_figure import answer

            answer(event, self)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if event.source() is None and (event.mimeData().hasUrls() or event.mimeData().hasText()):
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would let the source delete its file
        event.accept()
        self._take(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close and (self.document.keeper.modified or self.writing):
            event.ignore()
            self._confirm_after_writing()
            return
        QSettings().setValue("window/geometry", self.saveGeometry())
        self._workspace.remember_widths()
        self.document.stop()
        self.hide()
        jobs.shut_down()
        self.recovery.finish()

    def _confirm_after_writing(self) -> None:
        if self.writing:
            QTimer.singleShot(50, self, self._confirm_after_writing)
        else:
            self.files.saving.confirm(self.close_unasked)

    def close_unasked(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)  # Qt ignores a close from within a close
