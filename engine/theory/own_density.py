"""A noise model of the user's own: a typed formula, or one estimated from residuals."""

import math

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.formula import Formula
from svr_lab.engine.theory.noise_model import NoiseModel
from svr_lab.engine.theory.quadrature import Curve, TailMoments, fisher_information

# Where a formula is examined before its own scale is known.
_PROBES = np.geomspace(1e-12, 1e12, 24_001)
LEAST_RESIDUALS = 20
_MOST_RESIDUALS = 5_000


def typed_noise(text: str) -> NoiseModel:
    """The formula may have any height and width, since it is normalised and scaled to unit variance."""
    formula = Formula(text)
    heights = _checked_heights(formula)
    end = _end_of_support(formula, heights)

    def scaled(width: float, area: float) -> Curve:
        # Far out, a formula such as exp(x)/(1+exp(x))^2 overflows where its true value is 0.
        return lambda xi: np.nan_to_num(formula(x=xi * width), posinf=0).clip(0) * width / area

    width, area = float(_PROBES[np.argmax(_PROBES * heights)]), 1.0
    for _ in range(2):
        with np.errstate(all="ignore"):
            moments = TailMoments(scaled(width, area), end / width)
            (mass, _, second), (far_mass, _, far_second) = moments.beyond(0.0), moments.beyond(1e40)
        if not far_mass < 1e-4 * mass:
            raise Refusal("The formula is no density, because the area under it is infinite.")
        if not far_second < 1e-4 * second:
            raise Refusal("The formula's tails are so heavy that its variance is infinite, so it has no σ.")
        width, area = width * math.sqrt(second / mass), area * mass
    density, reach = scaled(width, area), end / width

    def log_profile(xi: Floats) -> Floats:
        with np.errstate(divide="ignore"):
            return np.log(density(xi))

    peak, near = density(np.array([0.0, 1e-7]))
    fisher = fisher_information(log_profile, reach) if _is_smooth(density, reach) else None
    return NoiseModel("Own formula", log_profile, fisher, round((near - peak) / 1e-7, 5) + 0.0, reach=reach)


def _checked_heights(formula: Formula) -> Floats:
    """The formula at the probes, once it is known to be a symmetric curve that is never negative."""
    x = np.append(0.0, _PROBES)
    right, left = formula(x=x), formula(x=-x)
    finite = np.isfinite(right) & np.isfinite(left)
    top = np.abs(right[finite]).max(initial=0)
    if not finite.all():
        first = int(finite.argmin())
        if first == 0 or abs(right[first - 1]) >= 1e-30 * top:
            if first and np.isposinf(right[first]) and x[first] > 10:
                raise Refusal("The formula is no density, because the area under it is infinite.")
            place = x[first] if not np.isfinite(right[first]) else -x[first]
            raise Refusal(f"The formula is no density, because it has no finite value at x = {place:.3g}.")
        right[first:] = left[first:] = 0
    for side, values in ((1, right), (-1, left)):
        if (values < 0).any():
            place = side * x[np.argmax(values < 0)]
            raise Refusal(f"The formula is no density, because it is negative at x = {place:.3g}.")
    if not right[1:].any():
        raise Refusal("The formula is no density, because it is zero everywhere.")
    if (lopsided := np.abs(right - left) > 1e-6 * top).any():
        place = x[np.argmax(np.abs(right - left) * lopsided)]
        raise Refusal(f"The theory needs a symmetric density, but the formula differs at x = ±{place:.3g}.")
    return right[1:]


def _end_of_support(formula: Formula, heights: Floats) -> float:
    """The last x at which the formula is positive, or infinity if it only fades away."""
    last = int(np.flatnonzero(heights).max(initial=0))
    if last == len(heights) - 1 or heights[last] < 1e-30 * heights.max():
        return math.inf
    inside, outside = _PROBES[last], _PROBES[last + 1]
    for _ in range(34):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if formula(x=np.array(middle)) > 0 else (inside, middle)
    return float(inside)


def _is_smooth(density: Curve, reach: float) -> bool:
    """Whether I is finite. It is 4∫(√φ)′², which at a jump or a hard zero keeps growing as the grid is refined."""

    def roughness(points: int) -> float:
        xi, step = np.linspace(0, min(1.01 * reach, 12), points, retstep=True)
        return float(np.sum(np.diff(np.sqrt(density(xi))) ** 2) / step)

    return roughness(40_001) < 1.05 * roughness(2_501)


def estimated_formula(residuals: Floats) -> str:
    """A smooth symmetric density that fits the residuals, as a formula in x = residual/σ.

    It is a mixture of up to three pairs of Gaussians at ±μ, with as many as the Bayesian information criterion allows.
    """
    if len(residuals) < LEAST_RESIDUALS:
        raise Refusal(f"Estimating a density needs at least {LEAST_RESIDUALS} rows, and the fit has {len(residuals)}.")
    distance = np.sort(np.abs(residuals))
    if not distance[len(distance) // 2] > 1e-9 * distance[-1]:
        raise Refusal("Most residuals are zero, so they have no density to estimate.")
    if len(distance) > _MOST_RESIDUALS:
        distance = np.quantile(distance, (np.arange(_MOST_RESIDUALS) + 0.5) / _MOST_RESIDUALS)
    distance = distance / distance[-1]
    distance /= np.sqrt(np.mean(distance**2))
    fits = (_fit_pairs(distance, pairs, centred) for centred in (True, False) for pairs in (1, 2, 3))
    _, weights, centres, widths = min(fits, key=lambda fit: fit[0])
    if len(weights) == 1 and centres[0] == 0:
        return "exp(-x^2/2)"
    terms = (
        f"{weight / width:.3g}*exp(-(x/{width:.3g})^2/2)"
        if centre == 0
        else "+".join(f"{weight / width / 2:.3g}*exp(-((x{sign}{centre:.3g})/{width:.3g})^2/2)" for sign in "-+")
        for weight, centre, width in zip(weights, centres, widths, strict=True)
    )
    return " + ".join(terms)


def _fit_pairs(distance: Floats, pairs: int, centred: bool) -> tuple[float, Floats, Floats, Floats]:
    """Expectation–maximisation. Gives the criterion, and each pair's weight, centre and width."""
    start = np.quantile(distance, (np.arange(pairs) + 0.5) / pairs)
    # Support vectors on the tube share one residual, onto which a narrower part would collapse.
    narrowest = 0.3 * float(np.median(distance))
    weights = np.full(pairs, 1 / pairs)
    centres, widths = (np.zeros(pairs), start + narrowest) if centred else (start, np.full(pairs, 0.7 / pairs))
    mirrored = np.stack([distance, -distance])[:, None, :]
    for _ in range(120):
        offsets = mirrored - centres[:, None]
        parts = (weights / widths)[:, None] * np.exp(-0.5 * (offsets / widths[:, None]) ** 2) + 1e-300
        total = parts.sum((0, 1))
        shares = parts / total
        counts = shares.sum((0, 2))
        weights = counts / len(distance)
        widths = np.maximum(np.sqrt((shares * offsets**2).sum((0, 2)) / counts), narrowest)
        if not centred:
            centres = np.abs((shares * mirrored).sum((0, 2)) / counts)
    parameters = pairs * (2 if centred else 3)
    return parameters * math.log(len(distance)) - 2 * float(np.log(total).sum()), weights, centres, widths
