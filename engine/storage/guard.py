"""The one guard before any file is written: projects, and the tables that they were read from, are protected."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.columns import edited_table
from svr_lab.engine.storage.csv_text import csv_bytes
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import SUFFIX, UNREADABLE, is_project
from svr_lab.engine.storage.revisions import document_of

# How the tables that SVR Lab writes begin. No instrument gives a reading to the 13 digits that `generate` does.
GENERATED = re.compile(rb"x\d*(,x\d+)*,y\n[^\n]*\d{13}")
PREDICTED = re.compile(rb"[^\n]*[,_]prediction,(svr_)?(lower|slope|note|tube_lower|residual|beta)\b")
OPENING_BYTES = 2**20


class Protected(Refusal):
    """`what` says what the file is, as in “is a project”."""

    def __init__(self, path: Path, what: str) -> None:
        super().__init__(f"“{path}” {what}, so it won't be overwritten unless you insist.", "--force")
        self.path, self.what = path, what


def check_output(
    path: Path, project: Project | None = None, project_path: Path | None = None, reads: Iterable[Path] = ()
) -> None:
    """Before writing anything but a project. `project` is the one in hand, and `reads` are any further inputs."""
    if is_project(path):
        raise Protected(path, "is a project" if holds_something(path) else "is a project's name")
    if not holds_something(path):
        return
    if any(same_file(path, read) for read in reads):
        raise Protected(path, "is read by this command")
    if project and _is_source(path, project, project_path):
        raise Protected(path, "is the table that this project was read from")
    tested = project.dataset.holdout.path if project and project.dataset.holdout else ""
    if tested and any(same_file(path, place) for place in _source_places(tested, "", project_path)):
        raise Protected(path, "is the file that this project's test set was read from")
    # The rest are less sure, and give way to a script that replaces its own earlier output.
    if project and _may_be_source(path, project) and not _is_own_output(path, project):
        raise Protected(path, "has the name of the table that this project was read from")
    if (reader := _project_read_from(path)) and not _is_own_output(path, project):
        raise Protected(path, f"is the table that “{reader.name}” was read from")


def check_project_path(path: Path) -> None:
    """Before saving a project, which may replace another but never a table."""
    if holds_something(path) and not document_of(path):
        raise Protected(path, "is damaged or is not a project" if is_project(path) else "is not a project")


def holds_something(path: Path) -> bool:
    """Whether writing here would replace anything. A pipe, a device and an empty file have nothing to lose."""
    try:
        return path.is_file() and path.stat().st_size > 0
    except OSError:  # writing will fail too, and say why
        return False


def same_file(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except (OSError, ValueError):
        return False


def _is_source(path: Path, project: Project, project_path: Path | None) -> bool:
    return any(
        same_file(path, place) for place in _source_places(project.source, project.dataset.table.name, project_path)
    )


def _source_places(source: str, name: str, project_path: Path | None) -> list[Path]:
    """Where the table was when it was read, and where it is if its folder has since been moved or copied."""
    name = PureWindowsPath(source).name or name  # which splits the paths of every system
    return [Path(source), *([project_path.parent / name] if project_path else [])]


def _may_be_source(path: Path, project: Project) -> bool:
    """If the table is no longer where it was, or the project never knew where, any file of its name may be it."""
    is_lost = project.dataset.recipe is None and not holds_something(Path(project.source))
    return is_lost and same_file(path, path.parent / project.dataset.table.name)


def _project_read_from(path: Path) -> Path | None:
    """One of the projects in the file's folder or in the current one."""
    for folder in {path.parent.resolve(), Path().resolve()}:
        for other in filter(holds_something, folder.glob(f"*{SUFFIX}")):
            with suppress(*UNREADABLE, TypeError):
                source = json.loads(document_of(other))["project"]["source"]
                if source and any(same_file(path, place) for place in _source_places(source, "", other)):
                    return other
    return None


def _is_own_output(path: Path, project: Project | None) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        opening = stream.read(OPENING_BYTES)
        if project is None:
            return bool(GENERATED.match(opening))
        if PREDICTED.match(opening):
            return True
        stream.seek(0)
        pieces = csv_bytes(edited_table(project.dataset))
        return all(stream.read(len(piece)) == piece for piece in pieces) and not stream.read(1)
    return False
