"""The document's states, for undo and redo."""

from dataclasses import dataclass, replace

from svr_lab.engine.storage.project import Project

MOST_STEPS = 200
FEWEST_STEPS = 10
MOST_CELLS = 60_000_000
FIT_COLUMNS = 10  # a kept fit weighs about as much as this many columns


@dataclass(frozen=True)
class Step:
    """A state and the name of the edit that led to it. It keeps its finished fit, so undo needs no refit."""

    project: Project
    label: str = ""


class History:
    def __init__(self, project: Project) -> None:
        self._past = [Step(project)]
        self._future: list[Step] = []

    @property
    def project(self) -> Project:
        return self._past[-1].project

    @property
    def undo_label(self) -> str | None:
        return self._past[-1].label if len(self._past) > 1 else None

    @property
    def redo_label(self) -> str | None:
        return self._future[-1].label if self._future else None

    def push(self, project: Project, label: str) -> None:
        self._past.append(Step(project, label))
        self._future.clear()
        table = project.dataset.table
        affordable = MOST_CELLS // max(len(table) * (len(table.columns) + FIT_COLUMNS), 1)
        del self._past[: -min(max(affordable, FEWEST_STEPS), MOST_STEPS)]

    def amend(self, project: Project) -> None:
        self._past[-1] = replace(self._past[-1], project=project)

    def undo(self) -> None:
        self._future.append(self._past.pop())

    def redo(self) -> None:
        self._past.append(self._future.pop())

    def withdraw(self) -> None:
        """Take back the last edit for good."""
        self._past.pop()
