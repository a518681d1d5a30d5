from dataclasses import replace

import numpy as np
import pytest

from svr_lab.engine.data.moments import DAY
from svr_lab.engine.insight.terms import terms_of
from svr_lab.engine.svr.settings import Settings
from svr_lab.gui.panels.terms import ANY_CYCLE
from tests.gui.driving import choose, daily_load, settle, type_into


@pytest.fixture
def terms(window, tmp_path):
    (tmp_path / "load.csv").write_text(daily_load())
    window.files.open(tmp_path / "load.csv")
    settle(window)
    window.fit_panel.terms.toggle.setChecked(True)
    return window.fit_panel.terms


def listed(terms):
    return [terms.list.item(row).text() for row in range(terms.list.count())]


def periods(window):
    return [term.period for term in terms_of(window.document.result.fit.model) if term.kind == "cycle"]


def test_a_plain_fit_shows_no_terms_and_no_future(window):
    view = window.fit_view
    assert not (view.ahead.isVisible() or view.show_terms.isVisible() or window.fit_panel.terms.summary.text())


def test_a_cycle_is_removed_added_and_undone(window, terms):
    document = window.document
    terms.list.setCurrentRow(listed(terms).index("Weekly cycle"))
    terms.buttons[False].click()
    settle(window)
    assert (periods(window), listed(terms)[-1]) == ([], "Cycles (removed)")
    assert document.result.validation.rmse > 4

    choose(terms.add, ANY_CYCLE)
    type_into(terms.length, "soon")
    assert "not “soon”" in window.fit_panel.message.text()
    type_into(terms.length, "1 week")
    settle(window)
    assert (document.settings.periods, periods(window)) == ((("date", 7.0),), [7.0])
    assert "Weekly cycle (kept)" in listed(terms)
    assert document.result.validation.rmse < 2

    document.set_dataset(replace(document.dataset, roles=replace(document.dataset.roles, inputs=("heat",))), "Inputs")
    assert document.settings == Settings()
    for _ in range(3):
        document.undo()
    settle(window)
    assert (document.settings, periods(window)) == (Settings(), [7.0])


@pytest.mark.parametrize("field", ["epsilon", "gamma"])
def test_a_drag_keeps_the_sum_and_is_one_step(window, terms, field):
    document, slider = window.document, window.fit_panel.numbers[field].slider
    slider.setSliderDown(True)
    for _ in range(3):
        slider.setValue(slider.value() + 15)
    slider.setSliderDown(False)
    settle(window)
    assert getattr(document.settings, field) is not None
    assert periods(window) == [7.0]
    assert bool(document.settings.periods) == (field == "gamma")
    document.undo()
    assert document.settings == Settings()


def test_the_future_and_the_terms_are_drawn(window, terms):
    view, last = window.fit_view, window.document.result.fit.samples.x[:, 0].max()
    view.parts["interval"].setChecked(False)
    choose(view.ahead, 14 * DAY)
    settle(window)
    layers = view.curve.figure_as_shown().layers
    (forecast,), (lower, upper) = ([each for each in layers if word in each.label] for word in ("Forecast", "interval"))
    assert (forecast.x.max(), lower.x.min() > last) == (last + 14 * DAY, True)
    noons = last + DAY * (np.arange(14) + 0.5)
    truth = 130 + (np.arange(14) + 69.5) / 5 - 20 * ((np.arange(14) + 69) % 7 > 4)
    assert ((np.interp(noons, lower.x, lower.y) < truth) & (truth < np.interp(noons, upper.x, upper.y))).all()
    assert view.outcome.headline.text().startswith("Forecasts load")
    choose(view.ahead, 7 * DAY)
    settle(window)
    assert view.outcome.headline.text().endswith(("7 days (RMSE).", "1 week (RMSE)."))

    view.show_terms.click()
    settle(window)
    assert view.terms.plots[0].figure.title.startswith("Weekly cycle")
    diagnostics = window.show_page("Diagnostics")
    diagnostics.setCurrentIndex([diagnostics.tabText(tab) for tab in range(diagnostics.count())].index("Forecasts"))
    settle(window)
    assert diagnostics.forecasts.plot.figure.x.categories[0] == "1 day"
