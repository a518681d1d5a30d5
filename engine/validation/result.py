"""A fit as the user keeps it."""

from dataclasses import dataclass

from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.scores import Validation


@dataclass(frozen=True, eq=False)
class Result:
    """The fit, the settings that it answers, and its validation once that has run. A pinned one has a name."""

    fit: Fit
    settings: Settings
    validation: Validation | None = None
    name: str = ""
