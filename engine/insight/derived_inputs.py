"""Inputs that a formula makes from other inputs, which can't be set by themselves."""

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.derived import with_formulas_applied
from svr_lab.engine.data.table import Column, Heading, Table


class DerivedInputs:
    """One whose formula uses a column that is no input is free, and is not among the `indices`."""

    def __init__(self, inputs: tuple[Heading, ...]) -> None:
        self._inputs, names = inputs, {heading.name for heading in inputs}
        self.indices = [
            index
            for index, heading in enumerate(inputs)
            if heading.derivation and all(source.name in names for source in heading.derivation.sources)
        ]

    def __call__(self, x: Floats) -> Floats:
        """The rows with these inputs worked out afresh. Where a formula is undefined, its input is empty."""
        if not self.indices:
            return x
        table = Table(tuple(map(Column, self._inputs, x.T)), np.arange(1, len(x) + 1))
        return np.column_stack([column.values for column in with_formulas_applied(table, self._inputs).columns])
