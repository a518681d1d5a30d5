from dataclasses import dataclass

from svr_lab.engine.kernels.kernel import DOT_PRODUCT, Term


@dataclass(frozen=True)
class Linear(Term):
    """x·z"""

    name, label = "linear", "Linear"
    pair = DOT_PRODUCT

    @property
    def is_dot_product(self) -> bool:
        return self == Linear()

    def own_dimension(self, inputs: int) -> float:
        return inputs
