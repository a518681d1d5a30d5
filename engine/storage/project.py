"""Everything that a project file holds."""

from __future__ import annotations

from dataclasses import dataclass, replace

from svr_lab.engine.batches.batch import Batch, key_of
from svr_lab.engine.batches.members import opened
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.optimising.goal import Goal
from svr_lab.engine.storage.presentation import AS_GIVEN, Presentation
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.result import Result


@dataclass(frozen=True, eq=False)
class Project:
    """`result`, if there is one, is the fit of this dataset with these settings.

    `source` is the path of the file that the table was read from, if any. With a `batch`, the dataset, the settings
    and the result are those of the fit that is open.
    """

    dataset: Dataset
    settings: Settings = Settings()
    result: Result | None = None
    pinned: tuple[Result, ...] = ()
    source: str = ""
    batch: Batch | None = None
    presentation: Presentation = AS_GIVEN
    # What the optimiser was asked, and the text of each input, by name, in the row that is being explored.
    goal: Goal | None = None
    explored: tuple[tuple[str, str], ...] = ()

    def opening(self, result: Result) -> Project:
        """With this one of its several fits as the open one."""
        assert self.batch is not None
        dataset, settings, batch = opened(key_of(result), self.dataset, self.settings, self.batch)
        return replace(self, dataset=dataset, settings=settings, result=replace(result, name=""), batch=batch)
