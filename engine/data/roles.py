"""The part that each column plays in a fit."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Roles:
    """Column names. `group` and `time` decide how rows are split into validation folds."""

    target: str
    inputs: tuple[str, ...]
    weights: str | None = None
    errors: str | None = None
    group: str | None = None
    time: str | None = None
