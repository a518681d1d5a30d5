"""Every choice that a fit needs, with nothing left open."""

from dataclasses import dataclass

from svr_lab.engine.arrays import Floats
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.svr.encoding import Feature, encode
from svr_lab.engine.svr.noise_level import NoiseLevel
from svr_lab.engine.svr.preparation import UNPREPARED, Preparation
from svr_lab.engine.svr.record import NO_RECORD, Record
from svr_lab.engine.svr.settings import UNBOUNDED, SolverName
from svr_lab.engine.svr.transform import Transform


@dataclass(frozen=True, eq=False)
class Plan:
    """`inputs` has a transform for each of the `features`. `epsilon` is the typical half-width in the target's units.

    `monotone` pairs columns with +1 for rising or −1 for falling. Predictions stay within `range`. The rows numbered
    in `set_aside` have no pull. `reasons` are the `record` of the search in plain words.
    The columns, here and in the features, are those that the `preparation` makes.
    A table of more than `exact_rows` may be fitted on a reduced set of centres.
    """

    kernel: Kernel
    C: float
    epsilon: float
    features: tuple[Feature, ...]
    inputs: tuple[Transform, ...]
    target: Transform
    noise: NoiseLevel
    nu: float | None = None
    slack: int = 1
    solver: SolverName = "auto"
    tol: float | None = None
    reasons: tuple[str, ...] = ()
    record: Record = NO_RECORD
    monotone: tuple[tuple[int, int], ...] = ()
    range: tuple[float, float] = UNBOUNDED
    set_aside: tuple[int, ...] = ()
    preparation: Preparation = UNPREPARED
    exact_rows: int | None = None

    def scaled(self, x: Floats) -> Floats:
        """Raw rows as the kernel sees them."""
        return encode(self.features, self.preparation(x), self.inputs)

    @property
    def owners(self) -> list[int]:
        """The input that each feature comes from. A spectrum's components all go by its first channel."""
        return [self.preparation.sources(feature.input)[0] for feature in self.features]

    def place_of(self, index: int) -> int:
        """That of the feature which holds the value of this input."""
        return self.features.index(Feature(self.preparation.kept.index(index) if self.preparation.width else index))
