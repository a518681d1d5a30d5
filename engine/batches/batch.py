"""What several fits are asked for, and those that have been made."""

from __future__ import annotations

from dataclasses import dataclass, replace

from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.validation.result import Result

# A target's name and a group's value, which is "" when the rows are not split.
Key = tuple[str, str]


@dataclass(frozen=True)
class Failure:
    """A fit that could not be made, and the sentence that says why."""

    target: str
    group: str
    reason: str


@dataclass(frozen=True, eq=False)
class Batch:
    """One fit for each of `targets` and each value of the column `by`. The project's own fit is the one that is open.

    Each is an ordinary result, which knows its target and is named after its group. It is `complete` once all have
    been tried. `target_settings` keep what was said of each target, such as its range, while another is open.
    """

    targets: tuple[str, ...]
    by: str | None = None
    results: tuple[Result, ...] = ()
    failures: tuple[Failure, ...] = ()
    complete: bool = False
    target_settings: tuple[tuple[str, Settings], ...] = ()

    @property
    def question(self) -> tuple[object, ...]:
        return self.targets, self.by, self.target_settings

    def unfitted(self) -> Batch:
        return replace(self, results=(), failures=(), complete=False)

    def title(self, key: Key) -> str:
        """As in “yield, plate = 3”, with only what tells the fits apart."""
        target, group = key
        parts = [target] if len(self.targets) > 1 or not self.by else []
        return ", ".join([*parts, f"{self.by} = {group}"] if self.by else parts)

    def why_not(self, failure: Failure) -> str:
        reason = failure.reason.replace("the table has", "the group has") if self.by else failure.reason
        return f"No fit for {self.title((failure.target, failure.group))}: {reason[:1].lower()}{reason[1:]}"


def key_of(result: Result) -> Key:
    return result.fit.samples.target.name, result.name
