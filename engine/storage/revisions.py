"""Telling whether a project's file has changed, and saving only over the revision that is known."""

import hashlib
import os
import sys
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.atomic import draft_for, refusing_failure
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import DOCUMENT, MAX_DOCUMENT_BYTES, UNREADABLE, save_project

# None stands for no file, or an empty one.
Revision = str | None


class ChangedOnDisk(Refusal):
    def __init__(self, path: Path, found: Revision) -> None:
        super().__init__(f"“{path}” was changed by another program meanwhile, so it was not replaced.", "--force")
        self.found = found


def revision_of(path: Path) -> Revision:
    """It follows the content, since clocks are coarse and folders that are synchronised touch their files.

    Take it before reading a project: a change in between then costs a question, and not the change.
    """
    with suppress(OSError):
        if path.is_file() and (status := path.stat()).st_size:
            # The document names each array by its hash, so it stands for the whole project.
            return hashlib.sha256(document_of(path) or f"{status.st_size} {status.st_mtime_ns}".encode()).hexdigest()
    return None


def document_of(path: Path) -> bytes:
    """A project's JSON without its arrays, or nothing if it can't be read."""
    try:
        with zipfile.ZipFile(path) as archive, archive.open(DOCUMENT) as stream:
            return stream.read(MAX_DOCUMENT_BYTES)
    except UNREADABLE:
        return b""


def save_revision(project: Project, path: Path, known: Revision) -> Revision:
    """Save, unless the file is there and is other than `known`. Gives the revision that was written."""
    with refusing_failure(path):
        if (target := Path(os.path.realpath(path))).exists() and not target.is_file():
            raise OSError("it is not a file")
        with draft_for(target) as draft:
            try:
                save_project(project, draft)
            except Refusal as refusal:
                if isinstance(refusal.__cause__, OSError):
                    raise refusal.__cause__ from None  # so that the sentence names the project, not its draft
                raise
            written = revision_of(draft)
            with _one_writer_in(target.parent):
                if (found := revision_of(target)) not in (None, known, written):
                    raise ChangedOnDisk(path, found)
                draft.replace(target)
    return written


@contextmanager
def _one_writer_in(folder: Path) -> Iterator[None]:
    """Makes the comparison and the renaming one step. The lock leaves no file behind, and ends with its process."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # a network folder may have no locks
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
