"""What every experiment gives back."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.table import Table
from svr_lab.engine.experiments.estimates import Estimate
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.figures.figure import Band, Figure, Layer
from svr_lab.engine.figures.palette import Tone
from svr_lab.engine.wording import count, number


@dataclass(frozen=True, eq=False)
class Outcome:
    """`columns` are the curves' numbers and `facts` the single results. `trials` are those that finished."""

    setup: Setup
    trials: int
    seconds: float
    figures: tuple[Figure, ...]
    columns: dict[str, Floats]
    facts: dict[str, float | Floats | None]
    findings: tuple[str, ...]

    @property
    def extent(self) -> str:
        of_all = f"{self.trials:,} of " if self.trials < self.setup.trials else ""
        return f"{of_all}{count(self.setup.trials, 'trial')} in {number(self.seconds, 's', 2)}."

    @property
    def table(self) -> Table:
        return Table.of_numbers(self.columns)


def columns_of(name: str, estimate: Estimate) -> dict[str, Floats]:
    return {name: estimate.value, f"{name}_low": estimate.low, f"{name}_high": estimate.high}


def facts_of(name: str, estimate: Estimate) -> dict[str, float | Floats | None]:
    return {name: estimate.value, f"{name}_interval": np.array([estimate.low, estimate.high])}


def band_of(x: Floats, estimate: Estimate, tone: Tone, label: str = "") -> tuple[Layer, ...]:
    """The interval as a shaded band, if there is one."""
    known = np.isfinite(estimate.low) & np.isfinite(estimate.high)
    return (Band(x[known], estimate.low[known], estimate.high[known], tone=tone, label=label),) if known.any() else ()


def in_words(estimate: Estimate) -> str:
    interval = f" (95% interval {number(float(estimate.low))} to {number(float(estimate.high))})"
    return number(float(estimate.value)) + (interval if np.isfinite(estimate.low + estimate.high) else "")
