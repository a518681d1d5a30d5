"""The document's states, for undo and redo."""

from dataclasses import dataclass, fields, replace

from svr_lab.engine.errors import Refusal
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

    def unfitted_edits(self) -> list[int]:
        """The places of the edits to the data or the settings since the last finished fit, newest first."""
        places = []
        for place in range(len(self._past) - 1, 0, -1):
            project = self._past[place].project
            if project.result is not None:
                break
            if not same_question(self._past[place - 1].project, project):
                places.append(place)
        return places

    def without(self, place: int) -> list[Step]:
        """The steps as they would be had this edit never been made, as far as later ones did not build on it."""
        before, edited = self._past[place - 1].project, self._past[place].project
        later = [replace(step, project=_reverted(step.project, edited, before)) for step in self._past[place + 1 :]]
        return [*self._past[:place], *later]

    def withdraw(self, place: int) -> None:
        """Take back this edit for good, and keep those that followed it."""
        self._past = self.without(place)


def same_question(one: Project, other: Project) -> bool:
    """Whether one fit answers both."""
    return one.dataset is other.dataset and one.settings == other.settings


def same_batch(one: Project, other: Project) -> bool:
    """Whether they ask for the same several fits, if for any."""
    return (one.batch and one.batch.question) == (other.batch and other.batch.question)


def same_rivals(one: Project, other: Project) -> bool:
    return (one.result.rivals if one.result else ()) == (other.result.rivals if other.result else ())


def same_work(one: Project, other: Project) -> bool:
    """Whether they differ in nothing that the user did."""
    same_extras = (one.pinned, one.presentation) == (other.pinned, other.presentation)
    same_extras &= (one.goal, one.explored) == (other.goal, other.explored)
    return same_question(one, other) and same_batch(one, other) and same_extras and same_rivals(one, other)


def _reverted(later: Project, edited: Project, before: Project) -> Project:
    untouched = [
        field.name
        for field in fields(later.settings)
        if getattr(later.settings, field.name) == getattr(edited.settings, field.name)
    ]
    try:
        settings = replace(later.settings, **{name: getattr(before.settings, name) for name in untouched})
    except Refusal:  # the old values contradict a later one
        settings = later.settings
    dataset = before.dataset if later.dataset is edited.dataset else later.dataset
    batch = before.batch if later.dataset is edited.dataset else later.batch
    reverted = replace(later, dataset=dataset, settings=settings, batch=batch)
    if batch and not same_question(reverted, before):
        reverted = replace(reverted, batch=batch.unfitted())
    return replace(reverted, result=before.result if same_question(reverted, before) else None)
