"""Everything that a project file holds."""

from dataclasses import dataclass

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.result import Result


@dataclass(frozen=True, eq=False)
class Batch:
    """Several fits of one dataset: one for each of `targets` and each value of the column `by`.

    Each is an ordinary result, which knows its target and is named after its value.
    """

    targets: tuple[str, ...]
    by: str | None = None
    results: tuple[Result, ...] = ()


@dataclass(frozen=True, eq=False)
class Project:
    """`result`, if there is one, is the fit of this dataset with these settings.

    `source` is the path of the file that the table was read from, if any.
    """

    dataset: Dataset
    settings: Settings = Settings()
    result: Result | None = None
    pinned: tuple[Result, ...] = ()
    source: str = ""
    batch: Batch | None = None
