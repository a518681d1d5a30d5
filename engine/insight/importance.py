"""How much a fit leans on each input."""

from dataclasses import dataclass

import numpy as np

from svr_lab.engine.arrays import Floats, Ints, root_mean_square, thin
from svr_lab.engine.figures.figure import Axis, Band, Bars, Figure, Line
from svr_lab.engine.insight.domain import Domain
from svr_lab.engine.insight.spectra import channels_of, corrected_spectra, feature_owners, input_names
from svr_lab.engine.insight.stepping import stepped_values
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.transform import standardising, transformed

MOST_BARS, MOST_BANDS = 15, 60
# Terms of the kernel sums to spend on all the inputs together: about a second's work.
_BUDGET, _QUICK_BUDGET = 2e8, 1e7
_FEWEST_ROWS, _MOST_ROWS = 60, 2_000
# Of more inputs than this, a screen on a few rows chooses those that are weighed.
MOST_WEIGHED, _SCREENED_ROWS = 80, 16


@dataclass(frozen=True, eq=False)
class Importance:
    """An effect for each input, in the target's units. That of a whole spectrum goes by its first channel.

    Of very many inputs, those that a screen shows to be far from the first have an effect of 0.
    For a spectrum, `bands` has a row of positions along it and a row of the effects there.
    """

    effects: Floats
    bands: Floats | None = None

    def ranking(self) -> list[int]:
        """The inputs' indices, the most important first."""
        return np.argsort(-self.effects, kind="stable").tolist()


def leading_inputs(fit: Fit) -> list[int]:
    """The inputs most worth drawing along, first to last, from a quick look. Those of few values make poor axes."""
    if len(names := input_names(fit)) == 1:
        return list(names)
    few, channels = fit.samples.take(thin(len(fit.samples), 200)), channels_of(fit)
    ranking = Importance(_effects(_Moves(fit, 0, _QUICK_BUDGET), Progress())).ranking()

    def is_poor(index: int) -> bool:
        return fit.samples.inputs[index].kind == "category" or len(np.unique(few.known(index))) <= 2

    return sorted((index for index in ranking if index in names), key=lambda i: (i not in channels[:1], is_poor(i)))


def input_importance(fit: Fit, seed: int = 0, progress: Progress | None = None, budget: float = _BUDGET) -> Importance:
    """How far the prediction moves when one input takes another row's value, and correlated ones follow as they must.

    Half the mean square of that move estimates the variance due to the input, its interactions included. The
    effect is the root of that, so for f = Σ aᵢxᵢ of independent inputs it is |aᵢ| times the standard deviation of xᵢ.
    """
    moves, progress = _Moves(fit, seed, budget), progress or Progress()
    return Importance(_effects(moves, progress), _band_effects(moves, progress))


class _Moves:
    """Scaled rows, each with a partner whose values it can take."""

    def __init__(self, fit: Fit, seed: int, budget: float) -> None:
        self.fit, samples, model, channels = fit, fit.samples, fit.model, channels_of(fit)
        self.owners = feature_owners(fit)
        self.used = np.unique(self.owners[[transform.gain != 0 for transform in model.plan.inputs]])
        features, moves = len(self.owners), np.clip(len(self.used), 1, MOST_WEIGHED) + MOST_BANDS * bool(channels)
        cost_of_a_row = moves * ((len(model.function.centres) + 1) * (1 + features / 30) + 10 * len(samples.inputs))
        pairs = int(np.clip(budget / cost_of_a_row, _FEWEST_ROWS, _MOST_ROWS))
        # A small table is gone through several times, with other partners each time.
        self.x = samples.x[np.resize(thin(len(samples), pairs, seed), pairs)]
        self.scaled, self.partners = model.scaled(self.x), np.random.default_rng(seed).permutation(pairs)
        self._before = self._predict(self.scaled)

    def effect(self, moved: Floats) -> float:
        return root_mean_square(self._predict(moved) - self._before) / np.sqrt(2)

    def leading(self) -> Ints:
        """Those that move the prediction most by themselves, and those that go with it most, as followers would."""
        if len(self.used) <= MOST_WEIGHED:
            return self.used
        model, few = self.fit.model, slice(None, None, len(self.scaled) // _SCREENED_ROWS)
        steps = np.searchsorted(self.used, self.owners).clip(max=len(self.used) - 1)
        moved = stepped_values(model.function, self.scaled[few], self.scaled[self.partners[few]], steps, alone=True)
        alone = np.abs(model.in_units(moved) - self._before[few, None]).mean(axis=0)
        rows = thin(len(self.fit.samples), _MOST_ROWS)
        scaled, fitted = model.scaled(self.fit.samples.x[rows]), self.fit.fitted[rows]
        following = np.bincount(steps, np.abs((fitted - fitted.mean()) @ transformed(scaled, standardising(scaled))))
        return self.used[np.union1d(*(np.argsort(-each)[: MOST_WEIGHED // 2] for each in (alone, following)))]

    def _predict(self, scaled: Floats) -> Floats:
        return self.fit.model.in_units(self.fit.model.function(scaled))


def _effects(moves: _Moves, progress: Progress) -> Floats:
    fit, channels = moves.fit, channels_of(moves.fit)
    effects, partners, domain = np.zeros(len(fit.samples.inputs)), moves.x[moves.partners], Domain.of(fit)
    for done, index in enumerate(weighed := moves.leading()):
        progress.report(done / len(weighed), "Weighing the inputs")
        inputs = list(channels) if index in channels else [index]
        effects[index] = moves.effect(fit.model.scaled(domain.moved(moves.x, inputs, partners[:, inputs])))
    return effects


def _band_effects(moves: _Moves, progress: Progress) -> Floats | None:
    """A band takes another row's value, and the rest of the spectrum follows as it does in the data.

    A band that moved alone would make a spectrum unlike any that was measured.
    """
    preparation = moves.fit.model.plan.preparation
    if (spectrum := preparation.spectrum) is None:
        return None
    positions, spectra = corrected_spectra(preparation, spectrum, moves.x)
    graded = [feature.kind == "value" for feature in moves.fit.model.plan.features]
    follows, found = (moves.owners == spectrum.channels[0]) & graded, []
    for band in np.array_split(np.arange(len(positions)), min(MOST_BANDS, len(positions))):
        progress.check()
        signal = spectra[:, band].mean(axis=1)
        signal -= signal.mean()
        signal /= root_mean_square(signal) or 1.0
        slopes = signal @ moves.scaled / len(signal) * follows
        found.append(
            (positions[band].mean(), moves.effect(moves.scaled + np.outer(signal[moves.partners] - signal, slopes)))
        )
    return np.array(found).T


def importance_figure(fit: Fit, importance: Importance) -> Figure:
    names = input_names(fit)
    shown = [index for index in importance.ranking() if index in names][:MOST_BARS][::-1]
    bars = Bars(np.arange(len(shown), dtype=float), importance.effects[shown], 0.7, horizontal=True, tone="blue")
    title = "Input importance" + (f": the first {MOST_BARS} of {len(names):,}" if len(names) > MOST_BARS else "")
    return Figure(_effect_axis(fit), Axis(categories=tuple(names[index] for index in shown)), (bars,), title)


def band_figure(fit: Fit, importance: Importance) -> Figure | None:
    if (spectrum := fit.model.plan.preparation.spectrum) is None or importance.bands is None:
        return None
    positions, effects = importance.bands
    layers = (Band(positions, 0 * effects, effects, tone="blue"), Line(positions, effects, tone="blue"))
    return Figure(Axis(spectrum.axis.label), _effect_axis(fit), layers, "Importance along the spectrum")


def _effect_axis(fit: Fit) -> Axis:
    return Axis(f"RMS effect on {fit.samples.target.label}")
