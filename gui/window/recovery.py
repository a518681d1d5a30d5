"""Keeps a copy of unsaved work, and offers it back after a crash."""

import contextlib
import uuid
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal
from PySide6.QtWidgets import QWidget

from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.atomic import refusing_failure
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import SUFFIX, save_project
from svr_lab.gui.dialogs.asking import ask
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.window.files import Files

COPY_AFTER_MS = 2000


class Recovery(QObject):
    """A running window holds a lock beside its copy, so a copy without a living lock is from a crash.

    `trouble_changed` says why no copy can be kept, or with no words that all is well again.
    """

    trouble_changed = Signal(str)

    def __init__(self, window: QWidget, document: Document, files: Files, folder: Path) -> None:
        super().__init__(window)
        self._window, self._document, self._files = window, document, files
        self._path = folder / f"{uuid.uuid4().hex}{SUFFIX}"
        self._lock = _lock_for(self._path)
        self._recovered: list[Path] = []
        self._trouble = ""
        self._copying, self._tidying = Lane(self), Lane(self, keeps_all=True)
        self._timer = QTimer(self, singleShot=True, interval=COPY_AFTER_MS)
        self._timer.timeout.connect(self.copy_now)
        files.changed.connect(self._copy_soon)

    def copy_now(self) -> None:
        unsaved = self._document.snapshot() if self._document.keeper.modified else None
        work = partial(self._copy, unsaved, tuple(self._recovered))
        self._copying.submit(work, self._note_trouble, self._note_trouble, interrupt=False)

    def orphans(self) -> list[Path]:
        return [path for path in self._path.parent.glob(f"*{SUFFIX}") if _lock_for(path).tryLock(0)]

    def offer(self) -> None:
        def newest(job: Job) -> tuple[float, Path] | None:
            with contextlib.suppress(OSError):  # another window has just taken it
                return max(((path.stat().st_mtime, path) for path in self.orphans()), default=None)
            return None

        self._tidying.submit(newest, lambda found: self._ask_about(*found) if found else None)

    def finish(self) -> None:
        """The window closed as the user wished. Call this once the workers have ended."""
        self._timer.stop()
        _remove(self._path, *self._recovered)
        self._lock.unlock()

    def _ask_about(self, saved_at: float, orphan: Path) -> None:
        def recovered() -> None:
            self._recovered.append(orphan)
            self.copy_now()

        when = datetime.fromtimestamp(saved_at).strftime("%Y-%m-%d %H:%M")
        answers = {
            "&Recover": lambda: self._files.recover(orphan, recovered),
            "&Discard": lambda: self._tidying.submit(lambda _: _remove(orphan), lambda _: None),
        }
        ask(self._window, f"SVR Lab ended unexpectedly, with unsaved work from {when}. Recover it?", answers, "Later")

    def _copy(self, unsaved: Project | None, superseded: tuple[Path, ...], job: Job) -> None:
        if unsaved is None:
            _remove(self._path)
        else:
            with refusing_failure(self._path.parent):
                self._path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
            if not self._lock.isLocked():
                self._lock.tryLock(0)
            save_project(unsaved, self._path)
        _remove(*superseded)

    def _note_trouble(self, refusal: Refusal | None) -> None:
        if (trouble := str(refusal or "")) != self._trouble:
            self._trouble = trouble
            self.trouble_changed.emit(trouble)

    def _copy_soon(self) -> None:
        if not self._timer.isActive():
            self._timer.start()


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # stale only when its process is gone, however old
    return lock


def _remove(*paths: Path) -> None:
    for path in paths:
        with contextlib.suppress(OSError):
            path.unlink()
