"""Everything that a project file holds."""

from dataclasses import dataclass

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.selection.result import Result
from svr_lab.engine.svr.settings import Settings


@dataclass(frozen=True, eq=False)
class Project:
    """`result`, if there is one, is the fit of this dataset with these settings."""

    dataset: Dataset
    settings: Settings = Settings()
    result: Result | None = None
    pinned: tuple[Result, ...] = ()
