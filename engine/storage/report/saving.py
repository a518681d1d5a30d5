"""Writing a report, together with a project for its command to refit."""

import itertools
import os
import shlex
import subprocess
from collections.abc import Callable
from pathlib import Path

from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.atomic import atomic_file
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import SUFFIX
from svr_lab.engine.storage.report.blocks import Report
from svr_lab.engine.storage.report.content import compose
from svr_lab.engine.storage.revisions import save_revision
from svr_lab.engine.validation.result import Result


def save_report(
    project: Project,
    result: Result,
    path: Path,
    render: Callable[[Report, Progress], bytes],
    progress: Progress,
    source: Path | None,
) -> str | None:
    """Flags can't express edits to the data, so the report's command names a project file.

    That is `source`, or else a copy saved beside the report, which stays true to it as the user works on.
    The copy takes a free name, since an earlier one may have been worked on.
    """
    names = (f"{path.name}{f'-{n}' if n > 1 else ''}{SUFFIX}" for n in itertools.count(1))
    copy = next(copy for copy in map(path.with_name, names) if not os.path.lexists(copy))
    command = refit_command(source or Path(copy.name))
    content = render(compose(project, result, command, progress.part(0, 0.4)), progress.part(0.4, 1))
    with atomic_file(path) as stream:
        stream.write(content)
        if source is None:
            save_revision(project, copy, None)
    return (
        None
        if source
        else f"Beside it is “{copy.name}”, the project that its command refits, which holds all your data."
    )


def refit_command(project: Path) -> str:
    name = str(project)
    words = ["svr-lab", "fit", os.curdir + os.sep + name if name.startswith("-") else name]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
