"""Keeps a copy of unsaved work, and offers it back after a crash."""

import contextlib
import uuid
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QWidget

from svr_lab.engine.storage.project_file import SUFFIX, save_project
from svr_lab.gui.dialogs.asking import ask
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.window.files import Files

COPY_AFTER_MS = 2000


class Recovery(QObject):
    """A running window holds a lock beside its copy, so a copy without a living lock is from a crash."""

    def __init__(self, window: QWidget, document: Document, files: Files, folder: Path) -> None:
        super().__init__(window)
        self._window, self._document, self._files = window, document, files
        self._path = folder / f"{uuid.uuid4().hex}{SUFFIX}"
        with contextlib.suppress(OSError):  # with no folder to write to, the program still has to run
            folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._lock = _lock_for(self._path)
        self._lock.tryLock(0)
        self.lane = Lane(self)
        self._timer = QTimer(self, singleShot=True, interval=COPY_AFTER_MS)
        self._timer.timeout.connect(self.copy_now)
        files.changed.connect(self._copy_soon)

    def copy_now(self) -> None:
        project, modified = self._document.snapshot(), self._files.modified
        self.lane.submit(
            lambda _: save_project(project, self._path) if modified else _remove(self._path),
            lambda _: None,
            interrupt=False,
        )

    def orphans(self) -> list[Path]:
        return [path for path in self._path.parent.glob(f"*{SUFFIX}") if _lock_for(path).tryLock(0)]

    def offer(self) -> None:
        if not (orphans := self.orphans()):
            return
        newest = max(orphans, key=lambda path: path.stat().st_mtime)
        when = datetime.fromtimestamp(newest.stat().st_mtime).strftime("%Y-%m-%d %H:%M")
        answers = {
            "&Recover": lambda: self._files.recover(newest, lambda: newest.replace(self._path)),
            "&Discard": lambda: _remove(newest),
        }
        ask(self._window, f"SVR Lab ended unexpectedly, with unsaved work from {when}. Recover it?", answers, "Later")

    def finish(self) -> None:
        """The window closed as the user wished. Call this once the workers have ended."""
        self._timer.stop()
        _remove(self._path)
        self._lock.unlock()

    def _copy_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old
    return lock


def _remove(path: Path) -> None:
    with contextlib.suppress(OSError):
        path.unlink()
