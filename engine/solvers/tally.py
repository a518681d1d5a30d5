"""Counting the solvers' steps, and ending a solve that has had its share."""

import math
from dataclasses import dataclass


class OutOfSteps(Exception):
    """The solvers took more steps than they were allowed."""


@dataclass
class Tally:
    """A step is a pair's move in SMO, a change of the active set, or an iteration of Newton's method or the QP."""

    most: float = math.inf
    steps: int = 0

    def add(self, steps: int) -> None:
        self.steps += steps
        if self.steps > self.most:
            raise OutOfSteps
