from dataclasses import dataclass

from svr_lab.engine.kernels.expression import S, X, Z, exp, greater
from svr_lab.engine.kernels.kernel import Term

# At this γ the kernel is 1 for rows of the same level and, to rounding, 0 for all others.
UNRELATED = 50.0


@dataclass(frozen=True)
class Category(Term):
    """exp(−γ · the number of inputs in which x and z differ), for inputs that hold the codes of levels."""

    name, label = "category", "Category"
    pair, profile = greater(abs(X - Z), 0), exp(-S)
    stationary = True

    gamma: float = UNRELATED

    def own_low_rank(self, inputs: int, most: int) -> bool:
        return inputs == 1
