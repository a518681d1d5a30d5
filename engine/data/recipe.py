"""How a generated table is made."""

from dataclasses import dataclass

from svr_lab.engine.theory.noise_spec import NoiseSpec


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's example. `formula` is the typed f(x) when `function` is "formula"."""

    function: str = "sinc"
    noise: NoiseSpec = NoiseSpec()
    sigma: float = 0.2
    outliers: float = 0.0
    rows: int = 100
    seed: int = 0
    formula: str = ""
