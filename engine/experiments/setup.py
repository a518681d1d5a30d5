"""What an experiment is run on. The defaults are the paper's."""

from dataclasses import dataclass, field

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import check_recipe, true_function
from svr_lab.engine.errors import Refusal
from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.kernels.polynomial import Polynomial
from svr_lab.engine.kernels.spline import Spline
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.efficiency import optimum
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_model import NoiseModel
from svr_lab.engine.wording import count

LEAST_SIGMA = 1e-6
# Unscaled, the spline kernel grows a hundredfold with each input.
MOST_SPLINE_INPUTS = 2


@dataclass(frozen=True)
class Setup:
    """The kernel acts on unscaled inputs. A `kernel`, `gamma` or `degree` that is None is one that suits them."""

    recipe: Recipe = field(default_factory=Recipe)
    kernel: str | None = None
    gamma: float | None = None
    degree: int | None = None
    knots: int = 100
    slack: int = 1
    trials: int = 25

    @property
    def noise(self) -> NoiseModel:
        return noise_model(self.recipe.noise)

    @property
    def best_tau(self) -> float:
        return optimum(self.noise, self.slack).tau

    @property
    def has_papers_loss(self) -> bool:
        return self.recipe.noise.name == "gaussian" and self.slack == 1

    @property
    def is_papers(self) -> bool:
        """Whether only the seed and the number of trials differ from the paper's experiment."""
        recipe, papers = self.recipe, Setup()
        return (
            self.has_papers_loss
            and (recipe.function, recipe.sigma, recipe.rows, recipe.outliers) == ("sinc", 0.2, 100, 0)
            and self.full_kernel() == papers.full_kernel()
        )

    def full_kernel(self) -> Term:
        function = true_function(self.recipe)
        name = self.kernel or (Spline.name if function.inputs <= MOST_SPLINE_INPUTS else "rbf")
        if name == Spline.name:
            degree = 1 if self.degree is None else self.degree
            return Spline(degree=degree, knots=self.knots, spans=(function.span,) * function.inputs)
        if name == Polynomial.name:
            return Polynomial(self.gamma or 1 / function.inputs, 7 if self.degree is None else self.degree, 1.0)
        return named(name, gamma=self.gamma or 10 / function.inputs**2)

    def check(self, most_rows: int, most_trials: int) -> None:
        if not 2 <= self.recipe.rows <= most_rows:
            raise Refusal(f"This experiment takes from 2 to {count(most_rows, 'row')}, not {self.recipe.rows:,}.")
        if not 1 <= self.trials <= most_trials:
            raise Refusal(f"This experiment takes from 1 to {count(most_trials, 'trial')}, not {self.trials:,}.")
        if not self.recipe.sigma >= LEAST_SIGMA:
            raise Refusal(f"An experiment needs noise: σ must be at least {LEAST_SIGMA:g}, not {self.recipe.sigma:g}.")
        check_recipe(self.recipe)
        Settings(self.kernel, self.gamma, self.degree, knots=self.knots, slack=self.slack)
        if (inputs := len(self.full_kernel().factors)) > MOST_SPLINE_INPUTS:
            raise Refusal(f"The unscaled spline kernel is too large for {inputs} inputs; choose another kernel.")
