from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.figures.figure import Band, Line, Points
from svr_lab.engine.insight.cycle_axis import folding
from svr_lab.engine.insight.findings import shape_name
from svr_lab.engine.insight.fit_figures import Shown, fit_figures
from svr_lab.engine.insight.slices import slice_along
from svr_lab.engine.insight.term_figures import term_figures
from svr_lab.engine.insight.term_list import Entry, changes_for, entries, found_entries, holding
from svr_lab.engine.insight.terms import by_size, name_of, terms_of
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.rbf import RBF
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.svr.transform import bent
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.result import Result
from tests.engine.insight.summed import NOISE, START, plant, summed


@pytest.fixture(scope="module")
def result():
    return plant()


def of_kind(figure, kind):
    return [layer for layer in figure.layers if isinstance(layer, kind)]


def test_the_terms_have_their_true_sizes(result):
    terms = by_size(result.fit, terms_of(result.fit.model))
    sizes = {name_of(term.part, result.fit.samples.inputs): term.size for term in terms}
    assert list(sizes) == ["Line", "Daily cycle", "Effect of site", "Effect of heat"]
    assert list(sizes.values())[:3] == pytest.approx([6 / 12**0.5, 2**0.5, np.std([0, 1, 2, 3]) / 4], rel=0.06)
    assert shape_name(result.fit.model.plan) == "Sum with cycles"


def test_each_term_is_drawn_as_it_truly_is(result):
    found = term_figures(result)
    trend, cycle, site, heat = found.plots
    assert [plot.title.split(",")[0] for plot in found.plots][:2] == ["Trend", "Daily cycle"]
    assert len({plot.y for plot in found.plots}) == 1
    assert found.sizes is None
    truths = (
        (trend, lambda when: 0.1 * (when - START) / DAY),
        (cycle, lambda hour: 2 * np.sin(2 * np.pi * hour / 24)),
        (heat, lambda heat: heat**2 / 2),
    )
    for plot, truth in truths:
        (line,), (rows,) = of_kind(plot, Line), of_kind(plot, Points)
        assert np.std(line.y - truth(line.x)) < 0.03
        assert np.std(rows.y - np.interp(rows.x, line.x, line.y)) == pytest.approx(NOISE, rel=0.15)
    assert site.x.categories == ("<b>0", "<b>1", "<b>2", "<b>3")
    np.testing.assert_allclose(of_kind(site, Points)[1].y, np.arange(4) / 4 - 0.375, atol=0.03)


def test_of_many_levels_the_ends_are_named():
    (plot,) = (each for each in term_figures(plant(levels=40)).plots if "site" in each.title)
    low, high = (int(layer.label.removeprefix("<b>")) for layer in plot.layers if layer.label)
    assert (plot.x.categories, low < 5, high > 34) == ((), True, True)


def test_of_many_inputs_the_largest_are_drawn_and_the_joint_part_is_sized():
    x = np.random.default_rng(0).normal(size=(400, 30))
    y = x @ 0.7 ** np.arange(30) + 2 * x[:, 0] * x[:, 1]
    inputs, joint = tuple(Heading(f"x{index}") for index in range(30)), Linear(columns=(0,)) * Linear(columns=(1,))
    found = term_figures(summed(inputs, x, y, lambda _: Linear() + joint))
    assert [plot.title.split(",")[0] for plot in found.plots] == ["Joint term", *(f"Effect of x{i}" for i in range(4))]
    assert found.plots[0].title.endswith(f"± {np.std(2 * x[:, 0] * x[:, 1]):.2g} kW")
    assert found.sizes.layers[0].lengths[::-1] == pytest.approx((x.std(axis=0) * 0.7 ** np.arange(30))[4:9], rel=0.1)
    assert found.sizes.title == "The largest of 26 other terms"


def test_a_warped_target_says_where_its_terms_hold():
    x = np.random.default_rng(0).uniform(-1, 1, (200, 2))
    y = 100 * np.exp(x[:, 0] + x[:, 1] / 2)
    kernel = Linear(columns=(0,)) + RBF(gamma=0.1, columns=(1,))
    found = term_figures(summed((Heading("a"), Heading("b")), x, y, lambda _: kernel, bent(y, 0.0, 1e-6)))
    typical, (line,) = np.exp(np.log(y).mean()), of_kind(found.plots[0], Line)
    assert f"near {typical:.3g} kW" in found.caption
    assert np.polyfit(line.x, line.y, 1)[0] == pytest.approx(typical, rel=0.01)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_one_kernel_has_no_terms_to_draw(kernel):
    x, settings = np.random.default_rng(0).normal(size=(40, 3)), Settings(kernel=kernel, C=1, epsilon=0.1)
    assert term_figures(Result(auto_fit(Samples.of_arrays(x, x.sum(axis=1)), settings), settings)) is None


def test_a_week_is_drawn_from_monday():
    monday = np.datetime64("2024-01-01", "s").astype(float)
    fold = folding(Heading("when", "date"), monday + DAY * np.arange(3, 40), 7.0)
    assert (fold.first, fold.last) == (monday + 7 * DAY, monday + 28 * DAY)
    assert fold.axis.categories[round(float(fold.places(fold.shares(monday + 12.5 * DAY))))] == "Sat"


@pytest.mark.parametrize("days", [300, 8000])
def test_a_slice_keeps_the_height_of_a_quick_cycle(result, days):
    """An even grid of 301 or 8,001 points would meet it at the same hour of each day."""
    cut = slice_along(result.fit, 0, (START, START + days * DAY))
    about_the_trend = cut.middle - np.polyval(np.polyfit(cut.x - START, cut.middle, 1), cut.x - START)
    assert about_the_trend.std() == pytest.approx(2**0.5, rel=0.05)


def test_the_plot_is_extended_as_a_forecast_without_the_tube(result):
    curve, last = fit_figures(result, None, Shown(ahead=7 * DAY)).curve, result.fit.samples.x[:, 0].max()
    (forecast,) = (layer for layer in curve.layers if layer.label == "Forecast")
    assert forecast.x[np.isfinite(forecast.y)][[0, -1]] - last == pytest.approx([0, 7 * DAY], abs=DAY / 10)
    assert of_kind(curve, Band)[0].x.max() <= last


def test_the_list_keeps_removes_and_adds(result):
    found, settings = found_entries(result.fit), Settings()

    def decide(entry, kept):
        changed = replace(settings, **changes_for(entry, kept, entries(found, settings), settings))
        return changed, [(each.name(result.fit.samples.inputs), each.kept) for each in entries(found, changed)]

    line, daily, site, _ = entries(found, settings)
    settings, listed = decide(site, False)
    assert (settings.terms, listed[2]) == ((("effect", "site", False),), ("Effect of site", False))
    settings, listed = decide(Entry("cycle", "when", 7.0), True)
    assert (settings.periods, listed[-1]) == ((("when", 1.0), ("when", 7.0)), ("Weekly cycle", True))
    settings, listed = decide(daily, False)
    assert settings.periods == (("when", 7.0),)
    assert "Daily cycle" not in dict(listed)
    settings, listed = decide(Entry("cycle", "when", 7.0), False)
    assert (settings.periods, listed[-1]) == ((("", 0.0),), ("Cycles", False))
    settings, listed = decide(Entry("cycle"), None)
    assert holding(entries(found, settings), settings) == {
        "terms": (("effect", "heat", True), ("effect", "site", False), (line.kind, "", True)),
        "periods": (("when", 1.0),),
    }
