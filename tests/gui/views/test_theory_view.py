import math

import pytest
from PySide6.QtWidgets import QApplication, QLabel

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.efficiency import optimum
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.gui import jobs
from svr_lab.gui.document import Document
from svr_lab.gui.views.theory import TheoryView
from svr_lab.gui.views.theory.view import PAGES
from tests.gui.driving import wait_until


@pytest.fixture
def document(qtbot):
    yield Document(
        Project(
            generate(Recipe("line", NoiseSpec("uniform"), rows=200)), Settings("linear", noise=NoiseSpec(), slack=1)
        )
    )
    jobs.shut_down()


@pytest.fixture
def view(qtbot, document):
    view = TheoryView(document)
    qtbot.addWidget(view)
    view.show()
    return view


def turn_to(view, title):
    view.setCurrentIndex(list(PAGES).index(title))
    return view.pages[title]


def settle(document):
    wait_until(lambda: document.settled and jobs.idle())
    QApplication.processEvents()


def test_the_values_follow_the_fit(document, view):
    page = turn_to(view, "I, G and Q")
    document.change_settings(epsilon=0.0)
    settle(document)
    values = [float(label.text()) for label in page.values.values()]
    expected = [1, 1, math.sqrt(2 / math.pi), math.pi / 2, 2 / math.pi, 1 / (2 * math.pi)]
    assert values == pytest.approx(expected, rel=1e-3)
    assert "holds" in page.verdict.text()
    document.change_settings(noise=NoiseSpec("laplace"))
    settle(document)
    assert "fails" in page.verdict.text()


def test_ticked_noise_models_are_overlaid_with_the_fits_own(document, view):
    page = turn_to(view, "Noise models")
    for name, box in page.boxes.items():
        box.setChecked(name in ("logistic", "uniform"))
    settle(document)
    assert [layer.label for layer in page.plots[0].figure.layers] == ["Logistic", "Uniform", "Gaussian"]


def test_the_best_tube_widens_with_the_shape_from_laplace_through_gaussian(document, view):
    page = turn_to(view, "Shape p")
    settle(document)
    curve, laplace, gaussian = page.plots[0].figure.layers
    assert (laplace.y[0], gaussian.y[0]) == pytest.approx((0, 0.612003), abs=1e-6)
    assert list(curve.y) == sorted(curve.y)


def test_a_typed_density_is_used_only_if_it_is_one(document, view):
    page = turn_to(view, "Own density")
    for text, used, said in (("exp(-x^4)", "exp(-x^4)", ""), ("1/(1+x^2)", "exp(-x^4)", "variance is infinite")):
        page.formula.setText(text)
        page.use_button.click()
        settle(document)
        assert (document.settings.noise.formula, page.formula.text()) == (used, text)
        assert said in page.message.text()


def test_an_estimate_from_flat_topped_residuals_widens_the_tube(document, view):
    page = turn_to(view, "Own density")
    settle(document)
    page.estimate_button.click()
    settle(document)
    assert page.formula.text() == document.settings.noise.formula
    assert optimum(noise_model(document.settings.noise)).tau > 1


def test_printed_values_stand_beside_the_right_ones(view):
    texts = [label.text() for label in turn_to(view, "Misprints").findChildren(QLabel)]
    assert texts[texts.index("ε/σ = 0.6166") + 1] == "ε/σ = 0.612003"
