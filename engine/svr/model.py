"""The fitted model: encoding, input transforms, the SVR, and the inverse of the target's transform."""

from dataclasses import dataclass

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.table import Heading
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.svr.encoding import encode
from svr_lab.engine.svr.plan import Plan


@dataclass(frozen=True, eq=False)
class Model:
    """Takes and gives values in the data's own units. For ν-SVR, `plan.epsilon` is the ε that was found."""

    inputs: tuple[Heading, ...]
    target: Heading
    plan: Plan
    function: Expansion

    def scaled(self, x: Floats) -> Floats:
        return encode(self.inputs, x, self.plan.inputs)

    def predict(self, x: Floats) -> Floats:
        return self.plan.target.backward(self.function(self.scaled(x)))

    def tube(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The tube's lower edge, the prediction, and the upper edge."""
        scaled, target = self.scaled(x), self.plan.target
        middle = self.function(scaled)
        half_width = self.plan.epsilon / target.step * (self.plan.noise.ratio(scaled) if self.plan.nu is None else 1)
        return (
            target.backward(middle - half_width),
            target.backward(middle),
            target.backward(middle + half_width),
        )
