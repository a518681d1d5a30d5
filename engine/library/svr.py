"""SVR and NuSVR, with scikit-learn's parameters and fitted attributes."""

from __future__ import annotations

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn import get_config
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import Tags, check_array
from sklearn.utils._param_validation import Interval, Options, StrOptions
from sklearn.utils.validation import check_is_fitted, validate_data

from svr_lab.engine import kernels
from svr_lab.engine.arrays import Floats, Ints
from svr_lab.engine.kernels.indefinite import AnyPolynomial, Sigmoid
from svr_lab.engine.kernels.kernel import Term
from svr_lab.engine.kernels.polynomial import HIGHEST_DEGREE
from svr_lab.engine.kernels.spline import MOST_KNOTS
from svr_lab.engine.library.checks import checked_targets, checked_weights
from svr_lab.engine.library.forms import Form, Matrix, Predictor, form_of
from svr_lab.engine.library.running import refusals_as_value_errors, run
from svr_lab.engine.library.solving import best_solution, tolerance
from svr_lab.engine.library.sparse_rows import Rows, canonical
from svr_lab.engine.solvers.limits import EXACT_ROWS
from svr_lab.engine.solvers.problem import DualProblem, Solution
from svr_lab.engine.solvers.solve import DEFAULT_TOLERANCE

KernelChoice = str | Callable[[Any, Any], Any]
Gamma = float | Literal["scale", "auto"]

# Prediction with no more kernel values times inputs than this is over before Ctrl+C could matter.
BRIEF_PREDICTION = 1e9
# Stands for an infinite C, in ranges of the target.
HARD_MARGIN = 1e10


class _Estimator(RegressorMixin, BaseEstimator):
    """All that the two formulations share."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "kernel": [StrOptions({*kernels.KERNEL_NAMES, "sigmoid", "precomputed"}), callable],
        "degree": [Interval(Integral, 0, None, closed="left")],
        "gamma": [StrOptions({"scale", "auto"}), Interval(Real, 0, None, closed="left")],
        "coef0": [Interval(Real, None, None, closed="neither")],
        "tol": [Interval(Real, 0, None, closed="neither")],
        "C": [Interval(Real, 0, None, closed="right")],
        "shrinking": ["boolean"],
        "cache_size": [Interval(Real, 0, None, closed="neither")],
        "verbose": ["verbose"],
        "max_iter": [Interval(Integral, -1, None, closed="left")],
        "knots": [Interval(Integral, 0, MOST_KNOTS, closed="both")],
    }

    support_: np.ndarray
    support_vectors_: Rows
    dual_coef_: Rows
    intercept_: Floats
    n_support_: np.ndarray
    n_iter_: int
    fit_status_: int
    shape_fit_: tuple[int, ...]
    epsilon_: float
    violation_: float

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        tags.input_tags.sparse = not tags.input_tags.pairwise
        return tags

    def __sklearn_is_fitted__(self) -> bool:
        return getattr(self, "_predictor", None) is not None

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit the rows of X, or with kernel="precomputed" their square matrix. A row's weight multiplies its C."""
        self._validate_params()
        self._predictor: Predictor | None = None  # or a refit that fails would leave it with the new rows' width
        x = self._checked(X, reset=True)
        if self._takes_matrix and x.shape[0] != x.shape[1]:
            raise ValueError(
                f"Precomputed matrix must be a square matrix. Input is a {x.shape[0]}x{x.shape[1]} matrix."
            )
        targets = checked_targets(self, y, x.shape[0])
        weights = np.ones(len(targets)) if sample_weight is None else checked_weights(sample_weight, len(targets))
        gamma = 0.0 if self._takes_matrix else self._gamma_for(x)
        form = Matrix(x) if self._takes_matrix else form_of(self._kernel(gamma), x)
        rows = np.flatnonzero(weights)
        cost = float(self.C) if math.inf > self.C else HARD_MARGIN * (float(np.ptp(targets)) or 1.0)
        solution = self._solve(form, rows, targets[rows], cost * weights[rows])
        self._keep(solution, form, rows, x)
        self._gamma, self._fitted_x = gamma, X if callable(self.kernel) else None
        self.shape_fit_ = getattr(X, "shape", (len(targets),)) if callable(self.kernel) else x.shape
        return self

    def predict(self, X: Any) -> Floats:
        """With kernel="precomputed", X has a row for each new row and a column for each fitted one."""
        check_is_fitted(self)
        assert self._predictor
        z = self._checked(X, reset=False)
        if self._takes_matrix and z.shape[1] != self.shape_fit_[0]:
            raise ValueError(f"The kernel matrix has {z.shape[1]} columns, but {self.shape_fit_[0]} rows were fitted.")
        brief = z.shape[0] * len(self.support_) * (z.shape[1] + 20) < BRIEF_PREDICTION
        return run(partial(self._predictor, z), brief)

    @property
    def coef_(self) -> Rows:
        """The slope along each input, for the linear kernel."""
        if self.kernel != "linear":
            raise AttributeError("coef_ is only available when using a linear kernel")
        check_is_fitted(self)
        slopes = self.dual_coef_ @ self.support_vectors_
        (slopes.data if sparse.issparse(slopes) else slopes).flags.writeable = False
        return slopes

    def _problem(self, form: Form, rows: Ints, y: Floats, cost: Floats) -> DualProblem:
        raise NotImplementedError

    @property
    def _takes_matrix(self) -> bool:
        return callable(self.kernel) or self.kernel == "precomputed"

    def _checked(self, X: Any, reset: bool) -> Rows:
        """A callable kernel takes anything, such as texts, and gives the matrix that stands for it."""
        if callable(self.kernel):
            return self._called_kernel(X, X if reset else self._fitted_x)
        accepted = self.kernel != "precomputed" and "csr"
        return canonical(validate_data(self, X, reset=reset, accept_sparse=accepted, dtype=np.float64, order="C"))

    def _called_kernel(self, new: Any, fitted: Any) -> Floats:
        values = self.kernel(new, fitted)
        values = values.toarray() if sparse.issparse(values) else np.asarray(values)
        return check_array(values, dtype=np.float64, order="C", input_name="kernel matrix")

    def _gamma_for(self, x: Rows) -> float:
        if not isinstance(self.gamma, str):
            return float(self.gamma)
        if self.gamma == "auto":
            return 1 / x.shape[1]
        with np.errstate(all="ignore"):
            cells = x.shape[0] * x.shape[1]
            variance = np.square(x.data).sum() / cells - (x.data.sum() / cells) ** 2 if sparse.issparse(x) else x.var()
            gamma = float(1 / (x.shape[1] * variance)) if variance > 0 else 1.0
        if not math.isfinite(variance + gamma):
            raise ValueError("The values of X are too large or too small for gamma='scale', so scale them first.")
        return gamma

    def _kernel(self, gamma: float) -> Term:
        degree, coef0 = int(self.degree), float(self.coef0)
        if self.kernel == "sigmoid":
            return Sigmoid(gamma, coef0)
        if degree <= 1:  # since Σβ = 0, a constant that is added to the kernel changes nothing
            coef0 = max(coef0, 0.0)
        if self.kernel == "poly" and (coef0 < 0 or degree > HIGHEST_DEGREE):
            return AnyPolynomial(gamma, coef0, degree)
        with refusals_as_value_errors():
            return kernels.named(self.kernel, gamma=gamma, degree=degree, coef0=coef0, knots=int(self.knots))

    def _solve(self, form: Form, rows: Ints, y: Floats, cost: Floats) -> Solution:
        middle = float(np.partition(y, len(y) // 2)[len(y) // 2])  # targets far from 0 would cost the solvers digits
        problem = self._problem(form, rows, y - middle, cost)
        tol, most_steps = tolerance(problem, self.tol), math.inf if self.max_iter < 0 else self.max_iter
        work = partial(best_solution, problem, form.is_convex, tol, most_steps, self.shrinking, self.cache_size * 2**20)
        solution, steps = run(work, brief=len(y) <= EXACT_ROWS)
        cut_short = solution is not None and steps == self.max_iter and tol < solution.violation < math.inf
        if solution is None or not (cut_short or solution.violation <= max(tol, problem.spread)):
            raise ValueError(
                "No usable fit was found, since the numbers are not finite or too large for double precision. The data "
                "may need scaling, C or the degree may be too high, or a given kernel matrix may not be symmetric."
            )
        # A tolerance that is absolute can be out of reach on large targets, though the fit is as good as any.
        self.fit_status_ = int(cut_short or solution.violation > max(tol, DEFAULT_TOLERANCE * problem.spread))
        self.n_iter_, self.violation_ = steps, solution.violation
        outcome = f"the violation of optimality is {solution.violation:.2g}, against a tolerance of {tol:.2g}"
        if self.verbose:
            print(f"[SVR Lab] {solution.solver}, {steps:,} steps: {outcome}")
        if self.fit_status_:
            cause = f"max_iter={self.max_iter}" if cut_short else "it could come no closer"
            message = f"Solver terminated early ({cause}): {outcome}. Scaling the data, or a smaller C, would help."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return replace(solution, function=replace(solution.function, offset=solution.function.offset + middle))

    def _keep(self, solution: Solution, form: Form, rows: Ints, x: Rows) -> None:
        support, beta = rows[solution.beta != 0], solution.beta[solution.beta != 0]
        self._predictor = form.predictor(solution.function, support, beta)
        self.support_, self.n_support_ = support.astype(np.int32), np.array([len(support)], np.int32)
        self.support_vectors_ = np.empty((0, 0)) if self._takes_matrix else x[support]
        self.dual_coef_, self.intercept_ = beta[None].copy(), np.array([solution.function.offset])
        self.epsilon_ = float(solution.epsilon[0])
        if sparse.issparse(x):
            kind = sparse.csr_array if get_config()["sparse_interface"] == "sparray" else sparse.csr_matrix
            self.support_vectors_, self.dual_coef_ = kind(self.support_vectors_), kind(self.dual_coef_)


class SVR(_Estimator):
    """ε-support vector regression, in place of `sklearn.svm.SVR`.

    Parameters
    ----------
    kernel : str or callable, default="rbf"
        "linear", "poly", "rbf", "sigmoid" or "precomputed", and also "laplacian", "matern32", "matern52", "rq" or
        "spline". A callable takes two sets of rows and gives their kernel matrix.
    degree : int, default=3
        Of the polynomial or the spline.
    gamma : "scale", "auto" or float, default="scale"
        The kernel's inverse width: 1 / (inputs × X.var()), 1 / inputs, or this number.
    coef0 : float, default=0.0
        The constant in the polynomial and sigmoid kernels.
    tol : float, default=1e-3
        The largest violation of optimality allowed, in the target's units.
    C : float, default=1.0
        The cost of slack.
    epsilon : float, default=0.1
        The half-width of the tube, inside which errors cost nothing.
    shrinking : bool, default=True
        For a kernel that is not positive definite, pass over rows that look settled.
    cache_size : float, default=200
        Megabytes of the matrix to hold, for a kernel that is not positive definite.
    verbose : bool, default=False
        Print the solver, its steps and the violation.
    max_iter : int, default=-1
        The most steps to take, or -1 for no limit.
    slack : 1 or 2, default=1
        With 2, the cost is C times the sum of the squared slacks.
    knots : int, default=100
        Of the spline, for each input. 0 means infinitely many, which needs degree 1.

    Attributes
    ----------
    support_, support_vectors_, dual_coef_, intercept_, coef_, n_support_, n_iter_, fit_status_, shape_fit_
        As in scikit-learn, like `n_features_in_` and `feature_names_in_`.
    epsilon_ : float
        The tube's half-width.
    violation_ : float
        By how much the fit misses the optimality conditions.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_Estimator._parameter_constraints,
        "epsilon": [Interval(Real, 0, None, closed="left")],
        "slack": [Options(Integral, {1, 2})],
    }

    def __init__(
        self,
        *,
        kernel: KernelChoice = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        tol: float = 1e-3,
        C: float = 1.0,
        epsilon: float = 0.1,
        shrinking: bool = True,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        slack: Literal[1, 2] = 1,
        knots: int = 100,
    ) -> None:
        self.kernel, self.degree, self.gamma, self.coef0, self.knots = kernel, degree, gamma, coef0, knots
        self.C, self.epsilon, self.slack, self.tol, self.max_iter = C, epsilon, slack, tol, max_iter
        self.shrinking, self.cache_size, self.verbose = shrinking, cache_size, verbose

    def _problem(self, form: Form, rows: Ints, y: Floats, cost: Floats) -> DualProblem:
        zeros = np.zeros(len(y))
        bound, diagonal = (cost, zeros) if self.slack == 1 else (zeros + np.inf, 0.5 / cost)
        return DualProblem(*form.for_solvers(rows), y, zeros + float(self.epsilon), bound, diagonal)


class NuSVR(_Estimator):
    """ν-support vector regression, in place of `sklearn.svm.NuSVR`.

    `nu` takes the place of `epsilon`: at least this share of the rows are support vectors, and at most this share lie
    outside the tube. `epsilon_` is the half-width that results. The rest is as in `SVR`, which alone has `slack`.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **_Estimator._parameter_constraints,
        "nu": [Interval(Real, 0, 1, closed="right")],
        "C": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(
        self,
        *,
        nu: float = 0.5,
        C: float = 1.0,
        kernel: KernelChoice = "rbf",
        degree: int = 3,
        gamma: Gamma = "scale",
        coef0: float = 0.0,
        shrinking: bool = True,
        tol: float = 1e-3,
        cache_size: float = 200,
        verbose: bool | int = False,
        max_iter: int = -1,
        knots: int = 100,
    ) -> None:
        self.kernel, self.degree, self.gamma, self.coef0, self.knots = kernel, degree, gamma, coef0, knots
        self.C, self.nu, self.tol, self.max_iter = C, nu, tol, max_iter
        self.shrinking, self.cache_size, self.verbose = shrinking, cache_size, verbose

    def _problem(self, form: Form, rows: Ints, y: Floats, cost: Floats) -> DualProblem:
        zeros = np.zeros(len(y))
        return DualProblem(*form.for_solvers(rows), y, zeros, cost, zeros, float(self.nu * cost.sum()))
