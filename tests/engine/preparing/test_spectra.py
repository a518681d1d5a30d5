"""Recognising, correcting and showing spectra."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.signal import detrend, savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import cross_val_predict

from svr_lab.engine.arrays import root_mean_square
from svr_lab.engine.data.folds import Folds
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.fit_figures import Shown, fit_figures
from svr_lab.engine.insight.importance import importance_figure, input_importance
from svr_lab.engine.preparing import quick_errors
from svr_lab.engine.preparing.baselines import on_raw_channels, without_baseline
from svr_lab.engine.preparing.channels import spectrum_of
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.report.content import compose
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.spectrum import Correction
from svr_lab.engine.tuning.automatic import auto_fit
from tests.engine.storage.made import fitted_project, spectra_dataset

SMOOTH = spectra_dataset().samples().x[:, 1:]
NOISE = np.random.default_rng(0).normal(size=SMOOTH.shape)
NEW = spectra_dataset(300, seed=1).samples()


@pytest.fixture(scope="module")
def project():
    return fitted_project(spectra_dataset())


def named(x, name):
    inputs = tuple(Heading(name(index)) for index in range(x.shape[1]))
    return replace(Samples.of_arrays(x, np.arange(len(x))), inputs=inputs)


def letters(index):
    return chr(97 + index // 26) + chr(97 + index % 26)


@pytest.mark.parametrize(
    ("x", "name", "channels", "axis"),
    [
        (NOISE, lambda i: f"{900 + 2 * i} nm", range(48), "Wavelength (nm)"),
        (SMOOTH, lambda i: f"{4000 - 3.5 * i} cm-1", range(48), "Wavenumber (cm-1)"),
        (SMOOTH, lambda i: f"X{900 + 2 * i}", range(48), "Channel"),
        (SMOOTH, letters, range(48), "Channel"),
        (np.c_[NOISE[:, :2], SMOOTH, NOISE[:, 2:3]], lambda i: f"x{i + 1}", range(2, 50), "Channel"),
        (np.where(NOISE > 1.3, np.nan, SMOOTH), lambda i: f"x{i + 1}", range(48), "Channel"),
    ],
)
def test_channels_are_recognised_by_their_names_or_their_neighbours(x, name, channels, axis):
    spectrum = spectrum_of(named(x, name), Settings())
    assert (spectrum.channels, spectrum.axis.label) == (tuple(channels), axis)


@pytest.mark.parametrize(
    ("x", "name"),
    [
        (NOISE, lambda i: f"x{i + 1}"),
        (NOISE, lambda i: f"Q{2 * i}"),
        (np.tile(NOISE, 2), lambda i: f"gene{1000 + 7 * i}"),
        (NOISE.cumsum(axis=1) / 4 + NOISE[::-1], lambda i: str(1970 + i)),
        (NOISE[:, :1] + 0.05 * NOISE[::-1], lambda i: f"sensor {i}"),
        (np.vstack([NOISE, np.full(48, 9999)]), letters),
        (SMOOTH[:, :10], lambda i: f"x{i + 1}"),
    ],
)
def test_ordinary_tables_are_no_spectra(x, name):
    assert spectrum_of(named(x, name), Settings()) is None


def test_the_settings_come_first():
    samples = named(SMOOTH, letters)
    assert spectrum_of(samples, Settings(spectrum=())) is None
    assert spectrum_of(samples, Settings(log=("ab",))) is None
    assert spectrum_of(samples, Settings(spectrum=tuple(map(letters, range(3, 9))))).channels == tuple(range(3, 9))
    with pytest.raises(Refusal, match="“ab” is a channel of the spectrum"):
        spectrum_of(samples, Settings(spectrum=tuple(map(letters, range(9))), log=("ab",)))
    textbook = Settings(kernel="rbf", C=1.0, epsilon=0.1, gamma=0.1)
    assert auto_fit(samples, textbook).model.plan.preparation.spectrum is None


@pytest.mark.parametrize(
    ("correction", "expected"),
    [
        (Correction("offset"), detrend(SMOOTH, type="constant")),
        (Correction("line"), detrend(SMOOTH)),
        (Correction("first derivative", 7), savgol_filter(SMOOTH, 7, 2, deriv=1)[:, 3:-3]),
        (Correction("second derivative", 15), savgol_filter(SMOOTH, 15, 2, deriv=2)[:, 7:-7]),
    ],
)
def test_baseline_steps_agree_with_scipy(correction, expected):
    assert without_baseline(SMOOTH, correction) == pytest.approx(expected, abs=1e-12)
    directions = NOISE[: expected.shape[1], :3]
    assert SMOOTH @ on_raw_channels(directions, correction) == pytest.approx(expected @ directions, abs=1e-11)


def test_quick_errors_are_those_of_refitting_each_fold():
    z, folds = NOISE[:, :4], Folds(np.arange(60) // 7, "")
    y = np.sin(z[:, 0]) + z[:, 2] + 0.2 * NOISE[:, 9]
    y -= y.mean()
    judge = quick_errors.QuickErrors(y, np.ones(60), folds)

    def error(model, x):
        return root_mean_square(cross_val_predict(model, x, y, cv=folds.splits()) - y)

    assert judge.of_lines(z) == pytest.approx([error(LinearRegression(), z[:, :k]) for k in (1, 2, 3, 4)], rel=1e-4)
    kernel = rbf_kernel(z, gamma=quick_errors.GAMMA / 4) + quick_errors.INTERCEPT
    errors = [error(KernelRidge(alpha=ridge, kernel="precomputed"), kernel) for ridge in quick_errors.RIDGES]
    assert judge.of_kernel(z) == pytest.approx(min(errors), rel=1e-4)


def test_with_scatter_it_beats_pls_after_snv(project):
    def corrected(x):
        spectra = x[:, 1:]
        return np.c_[x[:, 0], (spectra - spectra.mean(axis=1, keepdims=True)) / spectra.std(axis=1, keepdims=True)]

    samples, model = project.result.fit.samples, project.result.fit.model
    peers = (PLSRegression(count).fit(corrected(samples.x), samples.y) for count in range(2, 12))
    best = min(root_mean_square(peer.predict(corrected(NEW.x)) - NEW.y) for peer in peers)
    assert root_mean_square(model.predict(NEW.x) - NEW.y) < best
    assert model.plan.preparation.components.correction.scatter != "none"


def test_gaps_a_blank_scan_and_a_spike_cost_little(project):
    samples = spectra_dataset(gaps=0.05).samples()
    samples.x[3, 1:], samples.x[7, 5] = 0, 9999
    gappy = np.where(np.random.default_rng(0).random(NEW.x.shape) < [0, *[0.05] * 48], np.nan, NEW.x)
    clean = root_mean_square(project.result.fit.model.predict(NEW.x) - NEW.y)
    assert np.median(np.abs(auto_fit(samples, Settings()).model.predict(gappy) - NEW.y)) < 2 * clean


def test_scans_of_one_specimen_cannot_vouch_for_each_other():
    y = np.repeat(NOISE[:20, 0], 3)
    scans = named(np.repeat(SMOOTH[:20], 3, axis=0) + 1e-5 * NOISE, letters)
    trials = auto_fit(replace(scans, y=y), Settings()).model.plan.record.about("correction").trials
    assert min(trial.error for trial in trials) > 0.6 * y.std()


def test_every_channel_is_kept_where_components_would_lose_the_signal():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(200, 80)).cumsum(axis=1)
    samples = replace(named(x, lambda i: f"{400 + i} nm"), y=x[:, 40] - x[:, 39] + 0.1 * rng.normal(size=200))
    spectrum = auto_fit(samples, Settings(kernel="linear")).model.plan.preparation.spectrum
    assert (len(spectrum.channels), spectrum.components) == (80, None)


def test_importance_peaks_at_the_band_that_counts():
    fit = fitted_project(spectra_dataset(100, scatter=0.0)).result.fit
    importance = input_importance(fit)
    positions, effects = importance.bands
    assert abs(positions[effects.argmax()] - 1160) < 30
    assert effects[np.abs(positions - 1290).argmin()] < 0.4 * effects.max()
    assert importance.effects[:2] == pytest.approx([0.2 * 3, 10 * 0.8 / 12**0.5], rel=0.25)
    assert importance_figure(fit, importance).y.categories == ("heat", "Spectrum")


def test_the_fit_is_drawn_as_spectra_and_the_choice_is_worded(project):
    result, samples = project.result, project.result.fit.samples
    figure = fit_figures(result, project.dataset, Shown(5)).curve
    assert figure.x.label == "Wavelength (nm)"
    assert figure.layers[0].y[:48] == pytest.approx(samples.x[samples.y.argmin(), 1:])
    chosen = result.fit.model.plan.record.about("correction").chosen
    assert chosen in " ".join(result.fit.model.plan.reasons)
    assert chosen in " ".join(getattr(block, "text", "") for block in compose(project, result, "", Progress()).blocks)
