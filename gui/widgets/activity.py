"""Progress and Stop for some lanes."""

from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.text import button, plain_label

SHOW_AFTER_MS = 200


class Activity(QWidget):
    """It appears only for work that lasts, so that quick fits don't make it flicker."""

    def __init__(self, *lanes: Lane) -> None:
        super().__init__()
        self._lanes = lanes
        self._reporter: Lane | None = None
        self._label = plain_label(muted=True)
        self._bar = QProgressBar()
        self._bar.setRange(0, 1000)
        self._bar.setTextVisible(False)
        self._bar.setFixedSize(120, 10)
        self._bar.setAccessibleName("Progress")
        self.stop_button = button("Stop", "Stop, and keep what has been found so far", self.stop)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        for widget in (self._label, self._bar, self.stop_button):
            row.addWidget(widget)
        self._delay = QTimer(self, singleShot=True, interval=SHOW_AFTER_MS)
        self._delay.timeout.connect(self.show)
        for lane in lanes:
            lane.busy_changed.connect(self._follow)
            lane.progressed.connect(partial(self._advance, lane))
        self.hide()

    def stop(self) -> None:
        for lane in self._lanes:
            lane.stop()

    def _follow(self) -> None:
        if self._reporter and not self._reporter.busy:
            self._advance(None, 0, "")
        if not any(lane.busy for lane in self._lanes):
            self._delay.stop()
            self.hide()
        elif self.isHidden() and not self._delay.isActive():
            self._delay.start()

    def _advance(self, lane: Lane | None, fraction: float, activity: str) -> None:
        self._reporter = lane
        self._bar.setValue(round(1000 * fraction))
        self._label.setText(activity)
