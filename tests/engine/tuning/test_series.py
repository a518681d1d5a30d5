"""Trends and cycles are found unasked, and carry on through gaps and into the future."""

from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.roles import Roles
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.svr.encoding import DAY
from svr_lab.engine.svr.parts import parts_of
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import adjusted_plan, auto_fit
from svr_lab.resources.packaging import ROOT
from tests.benchmarks.structure_false_cycles import has_cycle, series
from tests.engine.tuning.made import miss, noisy

START = 1.7e9


def dated(days, y, *others):
    samples = Samples.of_arrays(np.column_stack([START + days * DAY, *others]), y)
    return replace(samples, inputs=(Heading("date", "date"), *samples.inputs[1:]))


def periods(fit):
    return sorted(part.period for part in parts_of(fit.model) if part.kind == "cycle")


def rms(errors):
    return np.sqrt(np.mean(errors**2))


def test_carbon_dioxide_goes_on_rising():
    table = read_table(ROOT / "resources" / "samples" / "mauna-loa-co2.csv")
    fit = auto_fit(Dataset(table, Roles(table.names[-1], table.names[:1])).samples(), Settings())
    later = np.datetime64("2003-11-15", "s").astype(float)
    assert fit.model.predict(np.array([[later]]))[0] == pytest.approx(374.6, abs=2.5)
    assert any("a rising trend and a yearly cycle" in reason for reason in fit.model.plan.reasons)
    # The weekly readings' own scatter, from second differences, is not taken for detail of the curve.
    assert fit.model.plan.noise.sigma == pytest.approx(np.diff(fit.samples.y, 2).std() / 6**0.5, rel=0.2)


@pytest.mark.parametrize("seed", range(2))
def test_a_daily_cycle_runs_through_a_gap(seed):
    days = np.arange(24 * 30) / 24
    truth, gap = 20 + 5 * np.sin(2 * np.pi * days) + 0.05 * days, (days > 12) & (days < 17)
    y = truth + 0.5 * np.random.default_rng(seed).normal(size=len(days))
    fit = auto_fit(dated(days[~gap], y[~gap]), Settings())
    assert rms(fit.model.predict(dated(days, y).x[gap]) - truth[gap]) < 0.2
    assert periods(fit) == pytest.approx([1])


@pytest.mark.parametrize("seed", range(2))
def test_weekends_are_forecast_beside_another_input(seed):
    rng, days = np.random.default_rng(seed), np.arange(460.0)
    warmth = 12 + 9 * np.sin(2 * np.pi * days / 365) + 3 * rng.normal(size=len(days))
    truth = 100 + 0.15 * (warmth - 15) ** 2 - 20 * np.isin(days % 7, (4, 5))
    samples = dated(days, truth + 2 * rng.normal(size=len(days)), warmth)
    fit = auto_fit(samples.take(np.arange(400)), Settings())
    assert rms(fit.model.predict(samples.x[400:]) - truth[400:]) < 1.2
    assert any("a weekly cycle" in reason for reason in fit.model.plan.reasons)


@pytest.mark.parametrize("seed", range(3))
def test_two_cycles_of_unusual_lengths_on_irregular_times(seed):
    def truth(t):
        return np.sin(2 * np.pi * t / 3.7) + 0.6 * np.cos(2 * np.pi * t / 9.1) + 0.01 * t

    rng, later = np.random.default_rng(seed), np.linspace(100, 115, 60)
    times = rng.uniform(0, 100, 300)
    fit = auto_fit(Samples.of_arrays(times, truth(times) + 0.2 * rng.normal(size=300)), Settings())
    assert periods(fit) == pytest.approx([3.7, 9.1], rel=0.01)
    assert rms(fit.model.predict(later[:, None]) - truth(later)) < 0.17


@pytest.mark.parametrize("noise", [0.01, 0.2])
def test_four_turns_are_enough(noise):
    days, later = np.arange(80) / 2, np.arange(40.0, 60)
    y = np.sin(2 * np.pi * days / 10) + noise * np.random.default_rng(0).normal(size=80)
    fit = auto_fit(dated(days, y), Settings())
    assert rms(fit.model.predict(dated(later, later).x) - np.sin(2 * np.pi * later / 10)) < noise + 0.02


def test_a_tall_log_shows_its_day_its_week_and_its_year():
    def truth(days):
        weekend = np.isin(np.floor(START / DAY + days + 3) % 7, (5, 6))
        return 3 * np.sin(2 * np.pi * days) + 4 * np.cos(2 * np.pi * days / 365.2425) - 2 * weekend

    days, later = np.arange(0, 1200, 1 / 8), np.arange(1200, 1300, 1 / 8)
    fit = auto_fit(dated(days, truth(days) + 0.5 * np.random.default_rng(0).normal(size=len(days))), Settings())
    assert periods(fit) == pytest.approx([1, 7, 365.2425])
    assert rms(fit.model.predict(dated(later, later).x) - truth(later)) < 0.25


@pytest.mark.parametrize("function", [lambda x: 1 + 2 * x[:, 0], lambda x: 3 * x[:, 0] ** 2 + x[:, 0]])
@pytest.mark.parametrize("seed", range(4))
def test_a_line_and_a_parabola_carry_on(function, seed):
    fit = auto_fit(noisy(function, rows=80, seed=seed), Settings())
    assert miss(fit, function, np.array([[1.15], [1.3]])) < 0.3


@pytest.mark.parametrize("kind", ["noise", "walk", "curve"])
def test_cycles_are_not_imagined(kind):
    assert sum(has_cycle(auto_fit(series(kind, 100, seed), Settings())) for seed in range(20)) <= 1


def seasonal(rows=120):
    t = np.arange(rows, dtype=float)
    return Samples.of_arrays(
        t, 0.05 * t + np.sin(2 * np.pi * t / 12) + 0.3 * np.random.default_rng(0).normal(size=rows)
    )


def test_cycles_can_be_given_or_ruled_out():
    assert periods(auto_fit(seasonal(), Settings(periods=(("", 12.0), ("", 5.0))))) == pytest.approx([5, 12])
    assert periods(auto_fit(seasonal(), Settings(periods=(("x", 0.0),)))) == []


def test_a_cycle_can_join_a_kernel_and_a_loss_that_are_given():
    fit = auto_fit(seasonal(), Settings(kernel="linear", C=10, epsilon=0.1, periods=(("", 12.0),)))
    assert [part.kind for part in parts_of(fit.model)] == ["line", "cycle"]
    with pytest.raises(Refusal, match="poly kernel"):
        auto_fit(seasonal(), Settings(kernel="poly", periods=(("", 12.0),)))


def test_sliders_keep_the_sum():
    fit = auto_fit(seasonal(), Settings())
    assert adjusted_plan(fit, Settings(C=3.0, epsilon=0.5)).kernel == fit.model.plan.kernel
    moved = adjusted_plan(fit, Settings(gamma=7.0, periods=(("", 12.0),))).kernel
    assert moved.name == fit.model.plan.kernel.name
    assert 7.0 in [term.rate for term in moved.terms]
