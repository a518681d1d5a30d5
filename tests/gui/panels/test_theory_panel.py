import pytest
from PySide6.QtWidgets import QApplication

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.gui import jobs
from svr_lab.gui.document import Document
from svr_lab.gui.panels.theory import TheoryPanel
from tests.gui.driving import choose, drag, place, wait_until


@pytest.fixture
def document(qtbot):
    yield Document(Project(generate(Recipe(rows=60)), Settings("rbf", 5, noise=NoiseSpec(), slack=1)))
    jobs.shut_down()


@pytest.fixture
def panel(qtbot, document):
    panel = TheoryPanel(document)
    qtbot.addWidget(panel)
    panel.resize(280, 620)
    panel.show()
    settle(document)
    return panel


def settle(document):
    wait_until(lambda: document.settled and jobs.idle())
    QApplication.processEvents()


def markers(panel):
    _, best, yours = panel.efficiency.figure.layers
    return best.x[0], yours.x[0]


def test_the_marker_and_the_tubes_edges_follow_epsilon(document, panel):
    assert markers(panel) == pytest.approx((0.612, 0.612), abs=1e-3)
    document.change_settings(epsilon=0.3)
    settle(document)
    tau = 0.3 / document.result.fit.model.plan.noise.sigma
    assert markers(panel)[1] == panel.residuals.figure.layers[-1].position == pytest.approx(tau)
    loss = panel.loss.figure.layers[0]
    assert loss.x[loss.y == 0].max() == pytest.approx(tau)


def test_the_histogram_keeps_its_held_out_errors_until_the_data_changes(document, panel):
    labels = []
    panel.residuals.drawn.connect(lambda figure: figure and labels.append(figure.x.label))
    before = panel.residuals.figure.layers[0].lengths
    document.change_settings(epsilon=0.0)
    settle(document)
    assert set(labels) == {"held-out error/σ"}
    document.set_dataset(generate(Recipe(rows=60, seed=1)), "New seed")
    settle(document)
    assert list(panel.residuals.figure.layers[0].lengths) != list(before)


def test_dragging_the_marker_sets_epsilon_and_the_button_brings_it_back(document, panel):
    plot, sigma = panel.efficiency, document.result.fit.model.plan.noise.sigma
    marker = plot.figure.layers[-1]
    drag(plot.canvas.viewport(), place(plot, marker.x[0], marker.y[0]), place(plot, 1.5, 0.5))
    assert document.settings.epsilon == pytest.approx(1.5 * sigma, rel=0.02)
    panel.optimal.click()
    settle(document)
    assert markers(panel) == pytest.approx((0.612, 0.612), abs=1e-3)
    assert not panel.optimal.isEnabled()


def test_the_noise_model_moves_the_best_epsilon_and_undo_moves_it_back(document, panel):
    choose(panel.noise.choice, "polynomial")
    panel.noise.shapes["polynomial"].field.edited.emit(4)
    settle(document)
    assert markers(panel) == pytest.approx((1.358, 1.358), abs=1e-3)
    document.undo()
    assert panel.noise.value() == NoiseSpec()


def test_uniform_noise_shows_the_variance_and_the_cap(document, panel):
    choose(panel.noise.choice, "uniform")
    settle(document)
    assert markers(panel) == pytest.approx((3**0.5, 0.9 * 3**0.5))
    assert "variance" in panel.efficiency.figure.y.label and "10% of rows outside" in panel.caption.text()


def test_a_formula_that_is_no_density_is_explained_and_changes_nothing(document, panel):
    panel.noise.formula.setText("cos(x)")
    choose(panel.noise.choice, "formula")
    settle(document)
    assert "negative" in panel.noise.message.text()
    assert document.settings.noise == NoiseSpec()


def test_data_without_noise_has_no_marker(document, panel):
    document.set_dataset(generate(Recipe("formula", sigma=0, formula="1")), "Constant")
    settle(document)
    assert "no noise" in panel.caption.text() and panel.residuals.figure is None
    assert not any(layer.handle for layer in panel.efficiency.figure.layers)
