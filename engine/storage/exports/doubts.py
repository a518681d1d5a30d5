"""What an exported model says beside a prediction: its 95% interval, and whether the row is outside the data.

These programs follow `validation.intervals` and `insight.extrapolation`, from the same measured parts.
"""

from __future__ import annotations

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from svr_lab.engine.arrays import Bools, Floats
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.extrapolation import (
    Leverage,
    beyond_range,
    checked_inputs,
    fitted_range,
    unlike_fitted_rows,
)
from svr_lab.engine.kernels.expression import Expression, exp, expression, greater, maximum, minimum, sqrt, square
from svr_lab.engine.preparing.gap_errors import deviates_for
from svr_lab.engine.storage.exports import program_parts as parts
from svr_lab.engine.storage.exports.program import Builder, Program
from svr_lab.engine.svr.filling import FURTHEST_INFORMATIVE, Filling
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.loss import matching_ridge
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.preparation import NEW_LEVEL
from svr_lab.engine.validation import horizons, intervals, posterior
from svr_lab.engine.validation.forecasts import Forecasts
from svr_lab.engine.validation.remoteness import Remoteness
from svr_lab.engine.validation.result import Result

LEVEL = 0.95


@dataclass(frozen=True, eq=False)
class Doubts:
    """`outside` gives 1 or 0, and `interval` the two limits. Where there is no interval, `lack` says why."""

    outside: Program
    interval: Program | None = None
    lack: str = "This model has no intervals, because it was exported without its validation."
    result: Result | None = None

    @staticmethod
    def of(result: Result) -> Doubts:
        try:
            return Doubts(_outside(result.fit), _Interval(result).program(), "", result)
        except Refusal as refusal:
            return Doubts(_outside(result.fit), None, f"This model has no intervals. {refusal}", result)

    @staticmethod
    def none(model: Model) -> Doubts:
        """For a model that comes without its rows."""
        return Doubts(_builder("check_", model).finish(outside=0))

    def for_rows(self, x: Floats) -> tuple[tuple[Floats, Floats] | None, Bools]:
        """What the application itself says of raw rows: their limits, and which are outside the data."""
        if self.result is None:
            return None, np.zeros(len(x), bool)
        fit = self.result.fit
        named = fit.model.plan.preparation.coded(x) != NEW_LEVEL
        numbers = [heading.kind != "category" for heading in fit.model.inputs]
        outside = (beyond_range(fit.samples, x) & checked_inputs(fit) & (named | numbers)).any(axis=1)
        outside |= unlike_fitted_rows(fit.samples, x, fit.model.plan.preparation)
        return intervals.interval(self.result, x, LEVEL) if self.interval else None, outside


def _builder(prefix: str, model: Model) -> Builder:
    return Builder(prefix, len(model.inputs), len(model.plan.features))


def _outside(fit: Fit) -> Program:
    steps, samples, preparation = _builder("check_", fit.model), fit.samples, fit.model.plan.preparation
    signs, checked = expression(0), np.flatnonzero(checked_inputs(fit)).tolist()
    if numbers := [index for index in checked if samples.inputs[index].kind != "category"]:
        values, (low, high) = steps.pick("numbers", steps.filled, numbers), fitted_range(samples)[:, numbers]
        beyond = greater(steps.row("lowest", low), values) + greater(values, steps.row("highest", high))
        signs += steps.total("beyond", beyond * (1 - steps.pick("gaps", steps.empty, numbers)))
    for index, heading in enumerate(samples.inputs):
        if len(unseen := np.setdiff1d(np.arange(len(heading.levels)), samples.x[:, index])):
            code = steps.pick("code", steps.filled, [index])
            signs += steps.total("unseen", parts.equal(code, steps.row("unseen_codes", unseen)))
    if leverage := Leverage.of(samples, preparation):
        values = steps.pick("used", parts.prepared(steps, preparation, steps.filled), leverage.used)
        z = steps.let(
            "standardised", (values - steps.row("means", leverage.centre)) / steps.row("spreads", leverage.spread)
        )
        signs += greater(steps.total("leverage", steps.product("solved", z, leverage.inverse) * z), leverage.highest)
    return steps.finish(outside=greater(signs, 0))


class _Interval:
    """Half-widths are on the scaled target."""

    def __init__(self, result: Result) -> None:
        self.validation = intervals.checked_validation(result, LEVEL)
        self.fit, self.plan = result.fit, result.fit.model.plan
        self.steps = _builder("step_", self.fit.model)

    @intervals.refusing_absurd_fits()
    def program(self) -> Program:
        steps, plan, share = self.steps, self.plan, self.validation.model_share
        size, half_width = self._local_size(), expression(1)
        if share > 0:
            half_width *= self._from_posterior() ** share
        if share < 1:
            half_width *= (intervals.score_at(self.validation, LEVEL) * self._remoteness() * size) ** (1 - share)
        half_width = steps.let("half_width", half_width)
        for forecasts, horizon in self._horizons():
            ahead = greater(horizon, 0) * self._from_forecasts(forecasts, horizon) * size
            half_width = steps.let("half_width", maximum(half_width, ahead))
        if filling := plan.preparation.filling:
            factor = NormalDist().inv_cdf((1 + LEVEL) / 2) ** 2 * self.validation.gap_factor
            half_width = steps.let("half_width", sqrt(square(half_width) + factor * self._gap_variance(filling)))
        if plan.target.knee:
            half_width = minimum(half_width, intervals.WIDEST_WARPED)
        middle = parts.clipped(steps.middle, *plan.target.forward(np.array(plan.range)))
        lower, upper = (
            parts.clipped(parts.backward(steps, end, [plan.target]), *plan.range)
            for end in (middle - half_width, middle + half_width)
        )
        highest_lower, lowest_upper = intervals.limits_of_measurement(self.fit.samples)
        return steps.finish(
            lower=parts.clipped(lower, -np.inf, highest_lower), upper=parts.clipped(upper, lowest_upper, np.inf)
        )

    def _noise_ratio(self, row: Expression) -> Expression:
        steps, noise = self.steps, self.plan.noise
        if noise.profile is not None:
            return parts.interpolated(steps, "noise", steps.pick("place", row, [0]), *noise.profile)
        return (
            exp(parts.expansion_value(steps, "log_noise", noise.log_ratio, row)) if noise.log_ratio else expression(1)
        )

    def _local_size(self) -> Expression:
        steps, remoteness = self.steps, Remoteness.of(self.fit)
        ends = steps.row("lowest", remoteness.low), steps.row("highest", remoteness.high)
        row = steps.let("within", parts.clipped(steps.joined("described", steps.scaled, steps.middle), *ends))
        if categories := [index for index, each in enumerate(self.fit.model.inputs) if each.kind == "category"]:
            row = steps.joined("described", row, steps.pick("codes", steps.filled, categories))
        logs = sum(parts.expansion_value(steps, "log_size", each, row) for each in self.validation.log_sizes)
        return steps.let("local_size", exp(logs) * (1 if self.plan.noise.profile is None else self._noise_ratio(row)))

    def _remoteness(self) -> Expression:
        if not intervals.widens_when_remote(self.fit.samples):
            return expression(1)
        steps, remote, row = self.steps, Remoteness.of(self.fit), self.steps.scaled
        if remote.counts:
            row = steps.pick("one_level", row, (-1 if j in remote.counts else j for j in range(steps.width(row))))
        shared = parts.kernel_values(steps, remote.kernel, row, remote.centres) + remote.level
        explained = steps.total("explained", square(steps.product("whitened", shared, remote.whitening.T)))
        variance = parts.kernel_values(steps, remote.kernel, row, None) + remote.level - explained
        for place in remote.counts:
            *seen, new = remote.variances_by_level(place)
            code = steps.pick("code", steps.scaled, [place])
            variance += new + (parts.looked_up(steps, "level", code, np.array(seen)[:, None] - new) if seen else 0)
        return steps.let("remoteness", sqrt(maximum((variance + remote.ridge) / remote.ordinary, 1)))

    def _from_posterior(self) -> Expression:
        steps, plan, known = self.steps, self.plan, posterior.Posterior.of(self.fit)
        ridge = matching_ridge(plan)
        own = steps.product("own", parts.kernel_values(steps, plan.kernel, steps.scaled, known.levels), known.basis)
        whole = parts.kernel_values(steps, plan.kernel, steps.scaled, None) * (1 - posterior.ROUNDING)
        beyond = maximum(whole - steps.total("explained", square(own)), 0) / ridge
        features = [own / ridge**0.5, steps.let("intercept", posterior.intercept_size(plan, known.levels) / ridge**0.5)]
        for pair in posterior.moved_warps(plan.inputs[0]):
            up, down = (steps.prediction("moved", parts.forward(steps, steps.filled, [each])) for each in pair)
            features.append((up - down) * (posterior.WARP_MOVE * plan.target.step / plan.noise.sigma))
        whitened = steps.product("whitened", steps.joined("features", *features), known.whitening)
        unknown = steps.total("unknown", square(whitened)) + beyond
        variance = known.variance * (square(plan.noise.doubt * self._noise_ratio(steps.scaled)) + unknown)
        return steps.let("posterior", intervals.student(known.doubtful_freedom, LEVEL) * sqrt(variance))

    def _horizons(self) -> list[tuple[Forecasts, Expression]]:
        steps, forecasts, ends = self.steps, self.validation.forecasts, self.validation.ends
        if forecasts and forecasts.input is not None:
            times, ordinary = horizons.fitted_times(self.fit, forecasts.input)
            time, unknown = (steps.pick("time", each, [forecasts.input]) for each in (steps.filled, steps.empty))
            horizon = maximum(maximum(times[0] - time, time - times[-1]), 0)
            if len(long := np.flatnonzero(np.diff(times) / 4 > ordinary)):
                start, end = steps.row("gap_starts", times[long]), steps.row("gap_ends", times[long + 1])
                horizon += steps.total("in_a_gap", maximum((time - start) * (end - time) / (end - start) - ordinary, 0))
            return [(forecasts, steps.let("horizon", horizon * (1 - unknown)))]
        if not ends or (places := horizons.curve_places(self.fit, self.fit.samples.ends)) is None:
            return []
        place = parts.forward(steps, steps.filled, [self.plan.inputs[0].axis])
        beyond = places[0] - place, place - places[1]
        return [(end, steps.let("horizon", maximum(each, 0))) for end, each in zip(ends, beyond, strict=True)]

    def _from_forecasts(self, forecasts: Forecasts, horizon: Expression) -> Expression:
        among_rows, reaches = intervals.score_at(self.validation, LEVEL), forecasts.reaches
        widths = horizons.band_half_widths(forecasts, LEVEL, among_rows)
        tried = parts.interpolated(self.steps, "tried", horizon, np.r_[0, reaches], np.r_[among_rows, widths])
        further = maximum(horizon / reaches[-1], 1) ** horizons.growth(forecasts)
        return self.steps.let(
            "forecast", sqrt(square(tried) + (widths[-1] ** 2 - among_rows**2) * (square(further) - 1))
        )

    def _gap_variance(self, filling: Filling) -> Expression:
        steps, loadings, factors = self.steps, filling.loadings, filling.loadings.shape[1]
        numbers, gaps = (steps.pick("numbers", each, filling.columns) for each in (steps.filled, steps.empty))
        shifts = expression(0)
        for shift in filling.shifts:
            shifts += parts.looked_up(steps, "shift", steps.pick("code", steps.filled, [shift.input]), shift.means)
        z, sizes = parts.forward(steps, numbers, filling.scales), steps.row("own_noise", np.sqrt(filling.uniquenesses))
        weights = steps.let("weights", (1 - gaps) * (1 - greater(abs(z), FURTHEST_INFORMATIVE)) / square(sizes))
        places: Floats = np.full(len(self.fit.model.inputs), -1.0)
        places[list(filling.columns)] = np.arange(len(filling.columns))

        def squared_move(deviates: Expression) -> Expression:
            own = sizes * steps.pick("deviates", deviates, range(factors, sum(loadings.shape)))
            drawn = shifts + own
            if factors:
                pulls = steps.product("pulls", weights * (z - shifts + own), loadings)
                pulls += steps.pick("deviates", deviates, range(factors))
                drawn += steps.product("common", steps.solve("factors", pulls, loadings, weights), loadings.T)
            ends = steps.row("lowest", filling.lowest), steps.row("highest", filling.highest)
            moves = gaps * (parts.clipped(parts.backward(steps, drawn, filling.scales), *ends) - numbers)
            row = steps.let("drawn", steps.filled + steps.pick("moves", moves, places))
            return square(steps.prediction("drawn", parts.rescaled(steps, self.plan, row)) - steps.middle)

        return steps.mean("gap_variance", steps.total("gaps", gaps), deviates_for(filling)[1:], squared_move)
