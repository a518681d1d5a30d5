"""What the user asks of the optimiser. Limits are kept as typed, so they outlive edits of the table."""

import math
from dataclasses import dataclass
from typing import Literal

from svr_lab.engine.errors import Refusal
from svr_lab.engine.wording import listed, number

Direction = Literal["maximise", "minimise", "aim"]
USUAL_SUGGESTIONS, MOST_SUGGESTIONS = 3, 100


@dataclass(frozen=True)
class Limit:
    """An empty end is the data's own. For a category, `low` names the levels to choose from."""

    column: str
    low: str = ""
    high: str = ""

    def words(self) -> str:
        if self.low == self.high:
            return f"“{self.column}” at {self.low}"
        if self.low and self.high:
            return f"“{self.column}” from {self.low} to {self.high}"
        return f"“{self.column}” at least {self.low}" if self.low else f"“{self.column}” at most {self.high}"


@dataclass(frozen=True)
class Goal:
    """With `extrapolate`, any combination within the limits may be chosen, however unlike the fitted rows."""

    direction: Direction = "maximise"
    aim: float = 0.0
    limits: tuple[Limit, ...] = ()
    conditions: tuple[str, ...] = ()
    suggestions: int = USUAL_SUGGESTIONS
    extrapolate: bool = False

    def __post_init__(self) -> None:
        if not math.isfinite(self.aim):
            raise Refusal(f"The value to aim at must be a finite number, not {self.aim}.")
        if not 0 <= self.suggestions <= MOST_SUGGESTIONS:
            raise Refusal(f"From 0 to {MOST_SUGGESTIONS} experiments can be suggested, not {self.suggestions:,}.")

    def restrictions(self) -> str:
        return listed([*(limit.words() for limit in self.limits), *self.conditions])

    def words(self, target: str) -> str:
        what = {"maximise": "The highest {}", "minimise": "The lowest {}", "aim": "The nearest {} to "}[self.direction]
        aim = number(self.aim, digits=6) if self.direction == "aim" else ""
        where = "" if self.extrapolate else " among the data"
        return what.format(f"“{target}”") + aim + where + (f", with {said}" if (said := self.restrictions()) else "")
