import pytest
from PySide6.QtCore import QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QTextDocument
from PySide6.QtWidgets import QApplication

from svr_lab.engine.lessons import band
from svr_lab.engine.lessons.course import LESSONS
from svr_lab.engine.lessons.text import image_name
from svr_lab.gui import jobs
from svr_lab.gui.theme import apply_theme, colour
from svr_lab.gui.views.lessons import LessonsView


@pytest.fixture
def settle(qtbot):
    return lambda: qtbot.waitUntil(jobs.idle, timeout=120_000)


@pytest.fixture
def view(qtbot, settle):
    made = LessonsView(document=None)
    qtbot.addWidget(made)
    made.resize(1240, 600)
    made.show()
    settle()
    yield made
    settle()


def choose(view, name):
    view.chooser.setCurrentIndex([lesson.name for lesson in LESSONS].index(name))


def type_into(qtbot, control, text):
    control.field.selectAll()
    qtbot.keyClicks(control.field, text)
    qtbot.keyClick(control.field, Qt.Key.Key_Return)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
def test_a_lesson_fits_the_tab_and_its_first_link_works_from_the_keyboard(view, qtbot, settle, lesson):
    choose(view, lesson.name)
    settle()
    assert (view.width(), view.height()) == (1240, 600)
    assert view.text.horizontalScrollBar().maximum() == 0
    assert not {"$", "\\", "&"} & set(view.text.toPlainText())
    before = view.bench.scene.readouts
    view.text.setFocus()
    qtbot.keyClick(view.text, Qt.Key.Key_Tab)
    qtbot.keyClick(view.text, Qt.Key.Key_Return)
    settle()
    assert view.bench.scene.readouts != before
    assert [plot.figure for plot in view.bench.plots] == list(view.bench.scene.figures)


def test_dragging_a_point_below_the_band_swaps_its_slacks_and_start_again_undoes_it(view, qtbot, settle):
    canvas, readouts = view.bench.plots[0].canvas, view.bench.readouts
    points = view.bench.scene.figures[0].layers[-1]
    x, y = points.x[band.FIRST_HELD], points.y[band.FIRST_HELD]
    start, end = (canvas.mapFromScene(canvas.view.mapViewToScene(QPointF(x, height))) for height in (y, -2))
    assert readouts["its ξ*"].text() == "0"
    qtbot.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseMove(canvas.viewport(), end - QPoint(0, 5))
    qtbot.mouseMove(canvas.viewport(), end)
    qtbot.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=end)
    settle()
    assert readouts["ξ of the ringed point"].text() == "0"
    assert float(readouts["its ξ*"].text()) > 1
    view.bench.reset_button.click()
    settle()
    assert readouts["its ξ*"].text() == "0"


def test_lambda_and_theta_follow_each_other(view, qtbot, settle):
    choose(view, "constraint")
    penalty, budget = (view.bench.controls[key] for key in ("lambda", "theta"))
    type_into(qtbot, penalty, "3")
    settle()
    matching = budget.value()
    type_into(qtbot, budget, "6")
    settle()
    assert penalty.value() == 0
    type_into(qtbot, budget, str(matching))
    settle()
    assert penalty.value() == pytest.approx(3, abs=0.01)


@pytest.mark.parametrize(("typed", "said"), [("0", "from 0.01 to 100"), ("much", "not a number")])
def test_a_bad_value_is_refused_and_put_back(view, qtbot, typed, said):
    type_into(qtbot, view.bench.controls["C"], typed)
    assert said in view.bench.message.text()
    assert view.bench.controls["C"].value() == view.bench.state["C"] == 1


def test_a_lesson_keeps_its_state_while_another_is_open(view, qtbot):
    type_into(qtbot, view.bench.controls["C"], "7")
    choose(view, "duality")
    assert view.bench.state["C"] == 1
    choose(view, "band")
    assert view.bench.state["C"] == 7


def test_formulas_follow_the_theme(view, settle):
    palette = QApplication.palette()
    for theme in ("dark", "light"):
        apply_theme(theme)
        QApplication.processEvents()
        settle()
        image = view.text.document().resource(QTextDocument.ResourceType.ImageResource, QUrl(image_name(0)))
        pixels = (image.pixelColor(x, y) for x in range(image.width()) for y in range(image.height()))
        assert max(pixels, key=lambda pixel: pixel.alpha()).lightness() == pytest.approx(
            colour("ink").lightness(), abs=3
        )
    QApplication.setPalette(palette)
