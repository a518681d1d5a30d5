"""A model together with what it says about the rows it was fitted to."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, root_mean_square
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.model import Model


@dataclass(frozen=True, eq=False)
class Fit:
    """β, the objectives and the violation are on the scaled data; all else is in the target's units.

    `lower` and `upper` are the tube's edges at each row. `outside` marks the support vectors beyond them.
    """

    samples: Samples
    model: Model
    beta: Floats
    fitted: Floats
    lower: Floats
    upper: Floats
    outside: Bools
    primal: float
    dual: float
    solver: str
    violation: float
    seconds: float
    notes: tuple[str, ...] = ()

    @property
    def residuals(self) -> Floats:
        return self.samples.y - self.fitted

    @property
    def support(self) -> Bools:
        return self.beta != 0

    @property
    def on_tube(self) -> Bools:
        return self.support & ~self.outside

    @property
    def xi(self) -> Floats:
        """How far each row lies above the tube."""
        return np.where(self.outside, np.maximum(self.samples.y - self.upper, 0), 0)

    @property
    def xi_star(self) -> Floats:
        """How far each row lies below the tube."""
        return np.where(self.outside, np.maximum(self.lower - self.samples.y, 0), 0)

    @property
    def gap(self) -> float:
        return self.primal - self.dual

    @property
    def rmse(self) -> float:
        return root_mean_square(self.residuals[self.samples.tells_against(self.fitted)])
