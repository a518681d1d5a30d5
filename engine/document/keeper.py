"""The work's file: whether the work is saved, and saving it without wiping out what another has saved there."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Protocol

from svr_lab.engine.document.history import History, same_work
from svr_lab.engine.document.lanes import Job, Lane
from svr_lab.engine.document.state import DocumentState
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.guard import check_project_path, same_file
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.revisions import ChangedOnDisk, Revision, revision_of, save_revision

Then = Callable[[], object] | None


@dataclass(frozen=True)
class ProjectFile:
    """A project's file, as it was when last read or written."""

    path: Path
    revision: Revision


@dataclass(frozen=True)
class Conflict:
    """Nothing was saved, since `found` is in the way: the work's `own` file after a change, or another project."""

    found: ProjectFile
    own: bool
    then: Then


class Listener(Protocol):
    def project_saved(self, path: Path) -> None: ...

    def save_refused(self, refusal: Refusal) -> None: ...

    def save_conflicts(self, conflict: Conflict) -> None: ...

    def file_changed(self, path: Path) -> None: ...


@dataclass(frozen=True)
class _Save:
    """Without a `path` it goes to the work's file, wherever the saves before it have put that."""

    project: Project
    opening: History
    path: Path | None
    then: Then
    unfinished: bool
    may_replace: Revision = None
    unasked: bool = False


class Keeper:
    """Every save is carried out, in the order asked. Set `listener` before the first."""

    listener: Listener

    def __init__(self, document: DocumentState, lane: Lane) -> None:
        self.file: ProjectFile | None = None
        self._document, self._lane = document, lane
        self._saved: Project | None = document.project
        self._files: dict[History, ProjectFile] = {}  # of work that was closed with saves still to do
        self._queue: deque[_Save] = deque()
        self._fits_awaited = 0
        lane.watchers.append(self._save_next)

    @property
    def modified(self) -> bool:
        return self._saved is None or not same_work(self._document.project, self._saved)

    @property
    def saving(self) -> bool:
        return self._lane.busy or self._fits_awaited > 0

    def open(self, project: Project, file: ProjectFile | None = None, *, saved: bool = True) -> None:
        """Work that is not `saved` exists nowhere else."""
        if self.file and self._lane.busy:
            self._files[self._document.history] = self.file
        self.file, self._saved = file, project if saved else None
        self._document.open(project)

    def save(self, path: Path | None = None, then: Then = None) -> None:
        """Save to the work's file, or to `path`, which becomes that. `then` follows only a save that succeeds."""
        self._add(self._request(path, then))

    def replace(self, conflict: Conflict) -> None:
        """Save over what was in the way. If that has changed yet again, there is another conflict."""
        self._add(replace(self._request(conflict.found.path, conflict.then), may_replace=conflict.found.revision))

    def look_for_changes(self) -> None:
        def compare(revision: Revision) -> None:
            if file and file is self.file and revision not in (None, file.revision):
                self.listener.file_changed(file.path)

        if (file := self.file) and not self._lane.busy:
            self._lane.submit(lambda _: revision_of(file.path), compare)

    def _request(self, path: Path | None, then: Then) -> _Save:
        document = self._document
        return _Save(document.snapshot(), document.history, path, then, document.working)

    def _add(self, save: _Save) -> None:
        self._queue.append(save)
        self._save_next()

    def _save_next(self) -> None:
        if self._lane.busy:
            return
        if not self._queue:
            self._files.clear()
            return
        save = self._queue.popleft()
        own = self.file if save.opening is self._document.history else self._files.get(save.opening)
        self._lane.submit(partial(_write, save, own), partial(self._ended, save), self.listener.save_refused)

    def _ended(self, save: _Save, outcome: ProjectFile | Conflict) -> None:
        is_open = save.opening is self._document.history
        if isinstance(outcome, Conflict):
            self._report(save, outcome, is_open)
            return
        if is_open:
            self.file, self._saved = outcome, save.project
        else:
            self._files[save.opening] = outcome
        self.listener.project_saved(outcome.path)
        if is_open and save.unfinished:
            self._fits_awaited += 1
            self._document.when_settled(partial(self._add_the_fit, save.project))
        if save.then:
            save.then()

    def _add_the_fit(self, saved: Project) -> None:
        self._fits_awaited -= 1
        if self._saved is saved and not self.modified:
            self._add(replace(self._request(None, None), unasked=True))

    def _report(self, save: _Save, conflict: Conflict, is_open: bool) -> None:
        if not is_open:
            name = conflict.found.path.name
            self.listener.save_refused(Refusal(f"The earlier work was not saved, because “{name}” holds other work."))
        elif not save.unasked:
            # One answer serves for the saves that would meet the same file.
            alike = [other for other in self._queue if other.opening is save.opening and other.path == save.path]
            self._queue = deque(other for other in self._queue if other not in alike)
            then = next((other.then for other in reversed(alike) if other.then), save.then)
            self.listener.save_conflicts(replace(conflict, then=then))


def _write(save: _Save, own: ProjectFile | None, job: Job) -> ProjectFile | Conflict:
    if (path := save.path or (own.path if own else None)) is None:
        raise Refusal("The work has no file yet, so choose one to save it in.")
    check_project_path(path)
    known = own.revision if own and same_file(path, own.path) else None
    try:
        return ProjectFile(path, save_revision(save.project, path, save.may_replace or known))
    except ChangedOnDisk as change:
        return Conflict(ProjectFile(path, change.found), known is not None, save.then)
