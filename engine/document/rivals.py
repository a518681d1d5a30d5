"""Scores the open fit's rivals on request, as an edit that can be undone."""

from functools import partial

from svr_lab.engine.document.editing import EditableDocument
from svr_lab.engine.document.lanes import Job, Lane
from svr_lab.engine.validation.result import Result


class RivalScorer:
    def __init__(self, document: EditableDocument, lane: Lane) -> None:
        self._document, self.lane = document, lane
        self._asked: Result | None = None

    @property
    def possible(self) -> bool:
        result = self._document.project.result
        return bool(result and result.validation and not result.rivals and result is not self._working_on)

    @property
    def _working_on(self) -> Result | None:
        return self._asked if self.lane.busy else None

    def score(self) -> None:
        if self.possible and (result := self._document.project.result):
            self._asked = result
            self.lane.submit(
                partial(_scored, result), self._deliver, lambda why: self._document.announce("refused", str(why))
            )

    def follow(self) -> None:
        """Call after any edit. Scores for a fit that has been left are of no use."""
        if self._document.project.result is not self._asked:
            self._asked = None
            self.lane.cancel()

    def _deliver(self, result: Result) -> None:
        if self._document.project.result is self._asked:
            self._document.set_rivals(result)


def _scored(result: Result, job: Job) -> Result:
    from svr_lab.engine.rivals.contest import with_rivals

    return with_rivals(result, job)
