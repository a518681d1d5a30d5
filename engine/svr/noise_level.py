"""The noise's shape and size, and how the size changes with the inputs."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.solvers.expansion import Expansion
from svr_lab.engine.theory.noise_spec import NoiseSpec


@dataclass(frozen=True, eq=False)
class NoiseLevel:
    """`sigma` is the typical standard deviation in the target's units, and `log_ratio` is log(σ(z)/sigma)."""

    sigma: float
    spec: NoiseSpec = NoiseSpec()
    log_ratio: Expansion | None = None

    def ratio(self, scaled_inputs: Floats) -> Floats:
        if self.log_ratio is None:
            return np.ones(len(scaled_inputs))
        return np.exp(self.log_ratio(scaled_inputs))
