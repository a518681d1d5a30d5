"""What the Python, C and workbook exports have in common."""

from dataclasses import replace

import numpy as np

from engine.solvers.expansion import Expansion
from engine.svr.model import Model

# A Matérn kernel is a function of r = √(this · γ · squared distance).
MATERN_FACTORS = {"matern32": 6, "matern52": 10}


def expansion_of(model: Model) -> Expansion:
    """The model's function with at least one centre, since neither C nor a spreadsheet has empty arrays."""
    function = model.function
    if len(function.centres):
        return function
    return replace(function, centres=np.zeros((1, len(model.plan.inputs))), coefficients=np.zeros(1))


def literal(value: float | None) -> str:
    """Text from which Python and C read back the very same number."""
    return "None" if value is None else repr(float(value))
