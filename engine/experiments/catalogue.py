"""The experiments by name."""

from collections.abc import Callable
from dataclasses import dataclass

from svr_lab.engine.experiments.figure1 import figure1
from svr_lab.engine.experiments.figure2 import figure2
from svr_lab.engine.experiments.location import location
from svr_lab.engine.experiments.outcome import Outcome
from svr_lab.engine.experiments.setup import Setup
from svr_lab.engine.experiments.trials import Runner


@dataclass(frozen=True)
class Experiment:
    """`rows` and `trials` are the defaults. One that `fits` curves also uses the setup's function and kernel."""

    title: str
    question: str
    run: Callable[[Setup, Runner[Outcome]], Outcome]
    rows: int = 100
    trials: int = 25
    fits: bool = True


EXPERIMENTS = {
    "figure1": Experiment(
        "Figure 1: test error against ε",
        "Which ε gives the least test error? Each trial draws new data, and each ε gets the best of 13 values of C.",
        figure1,
    ),
    "figure2": Experiment(
        "Figure 2: best ε against σ",
        "Does the best ε grow in proportion to the noise? Figure 1 is repeated at ten noise levels, from σ/4 to 2.5σ.",
        figure2,
    ),
    "location": Experiment(
        "Location Monte Carlo",
        "Is the efficiency curve right? Each trial estimates the centre of one sample of pure noise, for each ε.",
        location,
        rows=1001,
        trials=20_000,
        fits=False,
    ),
}
