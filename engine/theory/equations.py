"""The theory's quantities as formulas, each with its value for one noise model and one τ."""

from dataclasses import dataclass

from svr_lab.engine.theory.efficiency import analyse, optimum, tube_condition
from svr_lab.engine.theory.noise_model import NoiseModel


@dataclass(frozen=True)
class Equation:
    meaning: str
    latex: str
    value: str


_G = {1: r"G = P(|\xi| > \tau)", 2: r"G = 4\,\langle (|\xi| - \tau)_+^2 \rangle"}
_Q = {1: r"Q = 2\,\varphi(\tau)", 2: r"Q = 2\,P(|\xi| > \tau)"}
IMPLIED = {
    1: r"\Phi(\xi) = \frac{\mathrm{exp}({-}|\xi|_\varepsilon)}{2(1 + \varepsilon)}",
    2: r"\Phi(\xi) = \frac{\mathrm{exp}({-}|\xi|_\varepsilon^2)}{2\varepsilon + \sqrt{\pi}}",
}


def equations(noise: NoiseModel, tau: float, slack: int) -> tuple[Equation, ...]:
    found = analyse(noise, tau, slack)
    return (
        Equation(
            "Fisher information of the noise",
            r"I = \langle (\varphi^{\prime} / \varphi)^2 \rangle",
            _text(found.fisher),
        ),
        Equation("Variance of the loss's slope", _G[slack], _text(found.G)),
        Equation("Mean curvature of the loss", _Q[slack], _text(found.Q)),
        Equation("Variance, relative to the mean's", r"B = G / Q^2", _text(found.variance)),
        Equation("Efficiency", r"e = Q^2 / (G\,I)", "none" if found.efficiency is None else _text(found.efficiency)),
        Equation(
            "Condition for a tube to help", r"\varphi^{\prime}(0^+) + \varphi(0)^2 > 0", _text(tube_condition(noise))
        ),
    )


def verdict(noise: NoiseModel, slack: int) -> str:
    """What the condition says of this noise. It is sufficient but not necessary, and is about 1-norm slack."""
    tau = optimum(noise, 1).tau
    if tube_condition(noise) > 0:
        said = f"The condition holds, so a tube beats ε = 0: the best ε/σ is {tau:.4f}."
    elif tau > 0:
        said = f"The condition fails, so a thin tube does not help, though a wide one does: the best ε/σ is {tau:.4f}."
    else:
        said = "The condition fails, and the best ε is 0."
    if slack == 1:
        return said
    return f"For 1-norm slack: {said[0].lower()}{said[1:]} For 2-norm slack it is {optimum(noise, 2).tau:.4f}."


def _text(value: float | None) -> str:
    return "∞" if value is None else f"{value:.4g}".replace("inf", "∞").replace("-", "−")
