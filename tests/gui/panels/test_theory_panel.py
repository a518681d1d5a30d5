import pytest
from PySide6.QtCore import QPointF, Qt

from engine.data.recipe import Recipe
from engine.data.synthetic import generate
from engine.storage.project import Project
from engine.svr.settings import Settings
from engine.theory.noise_spec import NoiseSpec
from gui import jobs
from gui.document import Document
from gui.panels.theory import TheoryPanel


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
    settle(qtbot, document)
    return panel


def settle(qtbot, document):
    qtbot.waitUntil(lambda: document.settled and jobs.idle(), timeout=120_000)


def markers(panel):
    _, best, yours = panel.efficiency.figure.layers
    return best.x[0], yours.x[0]


def choose(choice, text):
    choice.setCurrentText(text)
    choice.activated.emit(choice.currentIndex())


def test_the_marker_and_the_tubes_edges_follow_epsilon(qtbot, document, panel):
    assert markers(panel) == pytest.approx((0.612, 0.612), abs=1e-3)
    document.change_settings(epsilon=0.3)
    settle(qtbot, document)
    tau = 0.3 / document.result.fit.model.plan.noise.sigma
    assert markers(panel)[1] == panel.residuals.figure.layers[-1].position == pytest.approx(tau)
    loss = panel.loss.figure.layers[0]
    assert loss.x[loss.y == 0].max() == pytest.approx(tau)


def test_dragging_the_marker_sets_epsilon_and_the_button_brings_it_back(qtbot, document, panel):
    canvas, marker = panel.efficiency.canvas, panel.efficiency.figure.layers[-1]
    sigma = document.result.fit.model.plan.noise.sigma
    start, end = (canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(x, marker.y[0]))) for x in (marker.x[0], 1.5))
    qtbot.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(canvas.viewport(), end)
    qtbot.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=end)
    assert document.settings.epsilon == pytest.approx(1.5 * sigma, rel=0.02)
    panel.optimal.click()
    settle(qtbot, document)
    assert markers(panel) == pytest.approx((0.612, 0.612), abs=1e-3)
    assert not panel.optimal.isEnabled()


def test_the_noise_model_moves_the_best_epsilon_and_undo_moves_it_back(qtbot, document, panel):
    choose(panel.noise.choice, "Polynomial")
    panel.noise.shapes["polynomial"].field.edited.emit(4)
    settle(qtbot, document)
    assert markers(panel) == pytest.approx((1.358, 1.358), abs=1e-3)
    document.undo()
    assert panel.noise.value() == NoiseSpec()


def test_uniform_noise_shows_the_variance_and_the_cap(qtbot, document, panel):
    choose(panel.noise.choice, "Uniform")
    settle(qtbot, document)
    assert markers(panel) == pytest.approx((3**0.5, 0.9 * 3**0.5))
    assert "variance" in panel.efficiency.figure.y.label and "10% of rows outside" in panel.caption.text()


def test_a_formula_that_is_no_density_is_explained_and_changes_nothing(qtbot, document, panel):
    panel.noise.formula.setText("cos(x)")
    choose(panel.noise.choice, "Own formula")
    settle(qtbot, document)
    assert "negative" in panel.noise.message.text()
    assert document.settings.noise == NoiseSpec()


def test_data_without_noise_has_no_marker(qtbot, document, panel):
    document.set_dataset(generate(Recipe("formula", sigma=0, formula="1")), "Constant")
    settle(qtbot, document)
    assert "no noise" in panel.caption.text() and panel.residuals.figure is None
    assert not any(layer.handle for layer in panel.efficiency.figure.layers)
