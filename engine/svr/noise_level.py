"""The noise's shape and size, how the size changes with the inputs, and the part that a specimen's readings share."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.theory.noise_spec import NoiseSpec


@dataclass(frozen=True, eq=False)
class NoiseLevel:
    """`sigma` is the typical standard deviation, in the target's units, that sets the tube.

    `log_ratio` is log(σ(z)/sigma). For noise that grows with the signal of a curve, `profile` has a row of places
    along the first scaled input, and a row of σ/sigma at them.
    Specimens scatter by `between`, and their readings by `within`. `lopsided` noise follows no `spec`.
    `doubt` is the factor by which the noise is larger under the other shapes that a few levels can't rule out.
    """

    sigma: float
    spec: NoiseSpec = NoiseSpec()
    log_ratio: Expansion | None = None
    profile: Floats | None = None
    between: float = 0.0
    within: float = 0.0
    lopsided: bool = False
    doubt: float = 1.0

    @property
    def varies(self) -> bool:
        return self.log_ratio is not None or self.profile is not None

    def ratio(self, scaled_inputs: Floats) -> Floats:
        if self.profile is not None:
            return np.interp(scaled_inputs[:, 0], *self.profile)
        return np.ones(len(scaled_inputs)) if self.log_ratio is None else np.exp(self.log_ratio(scaled_inputs))
