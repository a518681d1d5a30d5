"""Starts the window."""

import argparse
import os
import signal
import sys
from pathlib import Path
from typing import cast

from PySide6.QtCore import QEvent, QSettings, QStandardPaths, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from svr_lab.engine import __version__
from svr_lab.engine.validation.result import Result
from svr_lab.gui import jobs
from svr_lab.gui.faults import report_faults_in
from svr_lab.gui.housekeeping import Housekeeping
from svr_lab.gui.resources import resource_path
from svr_lab.gui.text_size import restore_text_scale
from svr_lab.gui.theme import THEME_KEY, Theme, apply_theme
from svr_lab.gui.window.main_window import MainWindow


class Application(QApplication):
    def __init__(self) -> None:
        # Cocoa sends each argument, the interpreter's too, as a file to open. Qt drops those that it was given.
        arguments = [argument.encode(errors="replace").decode() for argument in sys.orig_argv[1:]]
        super().__init__(["svr-lab", *arguments])  # PySide crashes on one that is not valid Unicode
        self.setOrganizationName("svr-lab")
        self.setApplicationName("svr-lab")
        self.setApplicationVersion(__version__)
        self.setDesktopFileName("svr-lab")
        self.setWindowIcon(QIcon(str(resource_path("icons", "svr-lab.png"))))
        self.setStyle("Fusion")
        self._follow_theme()
        restore_text_scale()
        self.styleHints().colorSchemeChanged.connect(self._follow_theme)

        self.housekeeping = Housekeeping(self)
        data_folder = Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        self.window = MainWindow(data_folder)
        report_faults_in(self.window, data_folder / "errors.log")
        if sys.platform == "darwin":
            self.installEventFilter(self)

    def eventFilter(self, watched: object, event: QEvent) -> bool:
        """macOS hands over a double-clicked file as an event."""
        if isinstance(event, QFileOpenEvent):
            self.window.files.open(Path(event.file()))
            return True
        return False

    def prepare_the_rest(self) -> None:
        self.housekeeping.load_the_rest(self.window.pages.build_ahead)

    def _follow_theme(self) -> None:
        apply_theme(cast(Theme, QSettings().value(THEME_KEY, "system")))


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="svr-lab", usage="svr-lab [FILE] or svr-lab COMMAND …; see svr-lab --help")
    parser.add_argument("file", nargs="?", type=Path)
    parser.add_argument("--smoke-test", action="store_true")
    args = parser.parse_args(argv)

    if sys.platform == "linux" and not any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        # Qt would abort, and blame a library that is not missing.
        print(
            "There is no display to open the window on; svr-lab --help lists what works without one.", file=sys.stderr
        )
        return 2

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's event loop would swallow Ctrl+C
    app = Application()
    window = app.window
    window.show()
    if args.file:
        window.files.open(args.file)
    if args.smoke_test:
        _exit_when_drawn(app, wants_file=args.file is not None)
    else:
        if not args.file:
            window.welcome()
        QTimer.singleShot(0, window.recovery.offer)
        window.document.when_settled(app.prepare_the_rest)
    status = app.exec()
    if not jobs.shut_down():
        QSettings().sync()
        os._exit(status)  # a worker is inside a compiler or a library call, which can't be stopped
    return status


def _exit_when_drawn(app: Application, wants_file: bool) -> None:
    """For checking an installation: 0 once a fit has been painted, and 1 at any message."""
    window = app.window
    first = window.document.history

    def drawn(result: Result) -> None:
        if not wants_file or window.document.history is not first:
            print(f"SVR Lab fitted and drew {len(result.fit.samples)} rows.", flush=True)
            window.fit_view.drawn.disconnect(drawn)
            finish(0)

    def look_for_trouble() -> None:
        if window.message.text() or app.activeModalWidget():
            print(window.message.text() or "The file raised a question.", file=sys.stderr, flush=True)
            finish(1)

    def finish(status: int) -> None:
        watch.stop()
        window.recovery.finish()
        app.exit(status)

    window.fit_view.drawn.connect(drawn)
    watch = QTimer(window, interval=100)
    watch.timeout.connect(look_for_trouble)
    watch.start()
