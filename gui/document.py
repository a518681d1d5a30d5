"""The open work as the panels and views see it: its events are signals, and its jobs run in threads."""

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from svr_lab.engine.document.editing import EditableDocument
from svr_lab.engine.document.fitter import Fitter
from svr_lab.engine.document.keeper import Keeper
from svr_lab.engine.document.rivals import RivalScorer
from svr_lab.engine.document.state import Event
from svr_lab.engine.storage.project import Project
from svr_lab.gui.jobs import Lane

REST_MS = 150


class Document(EditableDocument, QObject):
    opened = Signal()
    replaced = Signal()
    dataset_changed = Signal()
    settings_changed = Signal()
    result_changed = Signal()
    selection_changed = Signal()
    pinned_changed = Signal()
    batch_changed = Signal()
    edited = Signal()
    stopped = Signal()
    refused = Signal(str)
    setting_refused = Signal(str)
    remarked = Signal(str)

    fitter: Fitter[Lane]

    def __init__(self, project: Project, parent: QObject | None = None) -> None:
        QObject.__init__(self, parent)
        self._rest = QTimer(self, singleShot=True, interval=REST_MS)
        self._rest.timeout.connect(self._check_rest)
        EditableDocument.__init__(self, project, Lane(self), Lane(self))
        self.keeper = Keeper(self, Lane(self, keeps_all=True))
        self.rivals_lane = Lane(self)
        self.rivals = RivalScorer(self, self.rivals_lane)
        self.edited.connect(lambda: self.rivals.follow())

    def announce(self, event: Event, *words: str) -> None:
        getattr(self, event).emit(*words)

    def wait_for_rest(self) -> None:
        self._rest.start()

    def _check_rest(self) -> None:
        if self.in_gesture and QGuiApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._rest.start()
        else:
            self.at_rest()
