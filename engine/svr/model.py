"""The fitted model: preparation, encoding, input transforms, the SVR, and the inverse of the target's transform."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.table import Heading
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.settings import UNBOUNDED


@dataclass(frozen=True, eq=False)
class Model:
    """Takes and gives values in the data's own units. For ν-SVR, `plan.epsilon` is the ε that was found."""

    inputs: tuple[Heading, ...]
    target: Heading
    plan: Plan
    function: Expansion

    @property
    def columns(self) -> tuple[Heading, ...]:
        """The prepared inputs, to which a feature's `input` and `level` refer."""
        return self.plan.preparation.headings(self.inputs)

    def scaled(self, x: Floats) -> Floats:
        return self.plan.scaled(x)

    def in_units(self, values: Floats) -> Floats:
        """Values of the scaled target in its own units, and within its range."""
        values = self.plan.target.backward(values)
        return values if self.plan.range == UNBOUNDED else np.clip(values, *self.plan.range)

    def predict(self, x: Floats) -> Floats:
        """NaN for a row that the preparation doesn't cover."""
        covered, values = self.plan.preparation.covers(x), np.full(len(x), np.nan)
        values[covered] = self.in_units(self.function(self.scaled(x if covered.all() else x[covered])))
        return values

    def tube(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The tube's lower edge, the prediction, and the upper edge."""
        scaled, plan = self.scaled(x), self.plan
        middle = self.function(scaled)
        half_width = plan.epsilon / plan.target.step * (plan.noise.ratio(scaled) if plan.nu is None else 1)
        return self.in_units(middle - half_width), self.in_units(middle), self.in_units(middle + half_width)
