"""A part of a tab that shows something worked out from the document's fit."""

from collections.abc import Callable
from typing import Any

from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QHBoxLayout, QVBoxLayout, QWidget

from svr_lab.engine.errors import Refusal
from svr_lab.engine.validation.result import Result
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Job, Lane
from svr_lab.gui.widgets.activity import Activity
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.text import plain_label

Work = Callable[[Job], Any]


class Pane(QWidget):
    """It works only while it is visible, and is emptied as soon as what it shows is out of date.

    A subclass fills `body`, and gives `work`, which runs in a worker, and `present`, which shows the outcome.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.lane = Lane(self)
        self.message = Message()
        self.caption = plain_label(wrap=True, muted=True)
        self.body, self.footer = QVBoxLayout(), QHBoxLayout()
        self._asked: Result | None = None
        self._up_to_date = False
        self.footer.addWidget(self.caption, 1)
        self.footer.addWidget(Activity(self.lane))
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.addLayout(self.body, 1)
        column.addWidget(self.message)
        column.addLayout(self.footer)
        for changed in (document.result_changed, document.dataset_changed, document.settings_changed, document.stopped):
            changed.connect(self.follow)

    def subject(self) -> Result | None:
        """The result to show: by default the fit that the search has ended on, and none of a drag's."""
        document = self.document
        chosen = document.settled or (document.is_current and document.result is document.project.result)
        return document.result if chosen else None

    def work(self, result: Result) -> Work | None:
        """GUI thread: bring the controls in line with this result, and say what to compute for it, if anything."""
        raise NotImplementedError

    def present(self, value: Any) -> None:
        """Show what the work shared or returned. None empties the pane."""
        raise NotImplementedError

    def refuse(self, refusal: Refusal) -> None:
        self.message.say(refusal)

    def follow(self) -> None:
        if not (self._up_to_date or self.isVisible()):
            return  # it is empty already, and a drag should not pay for hidden panes
        result, before = self.subject(), self._asked
        if result is not before or not self._up_to_date:
            keep = bool(result and before and self.isVisible() and self.leads_to(before, result))
            # Letting the running work end is what keeps a drag drawing, when the work is slower than the fits.
            same_rows = keep and result and before and result.fit.samples is before.fit.samples
            self._start(result, keep=keep, interrupt=not same_rows)

    def leads_to(self, before: Result, result: Result) -> bool:
        """Whether what is shown of one result may stay until the next one's work is done."""
        return result.fit is before.fit

    def refresh(self) -> None:
        """Work it out again, because one of the pane's own controls changed."""
        self._start(self.subject(), keep=False, interrupt=True)

    def _start(self, result: Result | None, *, keep: bool, interrupt: bool) -> None:
        self._up_to_date = self.isVisible()
        self._asked = result if self._up_to_date else None
        if not keep:
            self._empty()
            self.caption.setText("" if result else "There is no finished fit to show yet.")
        if result and self.isVisible() and (work := self.work(result)):
            self.lane.submit(
                work, self._show, self._refused, shared=self._show, stopped=self._stopped, interrupt=interrupt
            )

    def _empty(self) -> None:
        self.lane.cancel()
        self.message.clear()
        self.caption.clear()
        self.present(None)

    def _show(self, value: object) -> None:
        self.message.clear()
        self.present(value)

    def _refused(self, refusal: Refusal) -> None:
        self._empty()
        self.refuse(refusal)

    def _stopped(self) -> None:
        self.message.say("Stopped before the end.", ("Run again", self.refresh), calm=True)

    def showEvent(self, event: QShowEvent) -> None:
        self.follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.lane.busy:
            self._empty()
            self._up_to_date, self._asked = False, None


class LivePane(Pane):
    """A pane that is cheap enough to follow every fit of a drag."""

    def subject(self) -> Result | None:
        return self.document.result

    def leads_to(self, before: Result, result: Result) -> bool:
        return result.fit.samples is before.fit.samples or result is not self.document.project.result


class PatientPane(Pane):
    """A pane with heavy work, which waits until the search and the validation have given up the processor."""

    def subject(self) -> Result | None:
        return self.document.result if self.document.settled else None
