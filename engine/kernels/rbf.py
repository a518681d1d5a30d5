from dataclasses import dataclass

from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.kernels.expression import S, exp


@dataclass(frozen=True)
class RBF(DistanceTerm):
    """exp(−γ ‖x − z‖²)"""

    name, label, suited_to = "rbf", "RBF", "a smooth function"
    profile = exp(-S)
    log_sharpness = 0.3

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return inputs <= 2
