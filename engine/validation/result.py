"""A fit as the user keeps it."""

from dataclasses import dataclass
from typing import Literal

from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.scores import Validation


@dataclass(frozen=True)
class Rival:
    """Another method on the validation's folds. `p` is that of a paired test, and `standing` is against the SVR."""

    name: str
    rmse: float
    p: float
    standing: Literal["better", "tie", "worse"]


@dataclass(frozen=True, eq=False)
class Result:
    """The fit, the settings that it answers, and its validation once that has run. A pinned one has a name."""

    fit: Fit
    settings: Settings
    validation: Validation | None = None
    name: str = ""
    rivals: tuple[Rival, ...] = ()
