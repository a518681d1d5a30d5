"""A lesson as a value: its controls, and a function from their state to plots and readouts."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.wording import number


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    tip: str
    default: float
    low: float
    high: float
    log: bool = False
    whole: bool = False

    def check(self, value: float) -> None:
        if not self.low <= value <= self.high:
            span = f"from {number(self.low)} to {number(self.high)}"
            raise Refusal(f"In this lesson “{self.label}” goes {span}, so it can't be {number(value)}.")


@dataclass(frozen=True)
class Menu:
    """Its value is the index of an option, and the first is the default."""

    key: str
    label: str
    tip: str
    options: tuple[str, ...]
    default: float = 0


@dataclass(frozen=True)
class State:
    """The controls' values by key, with "x3" and "y3" once point 3 has been dragged.

    `last` is the key that the user changed last, and `held` the point that they dragged last.
    """

    values: Mapping[str, float]
    last: str = ""
    held: int | None = None

    def __getitem__(self, key: str) -> float:
        return self.values[key]

    def changed(self, changes: Mapping[str, float]) -> State:
        return State({**self.values, **changes}, next(reversed(list(changes)), self.last), self.held)

    def dragged(self, figure: Figure, index: int, x: float, y: float) -> State:
        """The state with a point moved, but kept inside the figure, where it can be picked up again."""
        changes = {
            f"{name}{index}": float(np.clip(value, *axis.limits)) if axis.limits else value
            for name, value, axis in (("x", x, figure.x), ("y", y, figure.y))
        }
        return State({**self.values, **changes}, held=index)

    def placed(self, x: Floats, y: Floats) -> tuple[Floats, Floats]:
        """These points, with those that were dragged in their new places."""
        return (
            np.array([self.values.get(f"x{index}", value) for index, value in enumerate(x)]),
            np.array([self.values.get(f"y{index}", value) for index, value in enumerate(y)]),
        )


@dataclass(frozen=True, eq=False)
class Scene:
    """The first figure is the main one, and has the points that can be dragged.

    `remark` says in a sentence what the state shows. `linked` holds the values of controls that follow others.
    """

    figures: tuple[Figure, ...]
    readouts: Mapping[str, float]
    remark: str
    linked: Mapping[str, float] = field(default_factory=dict)


@dataclass(frozen=True)
class Lesson:
    """`name` is the stem of its text's file."""

    name: str
    title: str
    controls: tuple[Slider | Menu, ...]
    scene: Callable[[State], Scene]

    @property
    def start(self) -> State:
        return State({control.key: control.default for control in self.controls})
