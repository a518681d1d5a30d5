"""Using the real window as a person does, for the tests and the benchmarks."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QListView, QMessageBox

from svr_lab.engine.batches.members import members
from svr_lab.engine.figures.extent import on_axis
from svr_lab.engine.figures.figure import Points
from svr_lab.gui import jobs

LEFT = Qt.MouseButton.LeftButton
PATIENCE_SECONDS = 300  # a new machine compiles the solvers first


def daily_load(days=70):
    """As pasted text: a rise, 20 less at weekends, and 2 for each degree of heat."""
    day, random = np.arange(days), np.random.default_rng(0)
    heat, dates = random.normal(15, 3, days), np.datetime64("2024-01-01") + day
    load = 100 + day / 5 - 20 * (day % 7 > 4) + 2 * heat + random.normal(size=days)
    return "\n".join(["date,heat,load", *map("{},{:.1f},{:.1f}".format, dates, heat, load)])


def wait_until(condition, patience=PATIENCE_SECONDS):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "the window never got there"
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        time.sleep(0.001)


def settle(window):
    """Until no work is running or due."""
    wait_until(lambda: jobs.idle() and not window.document.working and not window.writing)
    QApplication.processEvents()


def place(plot, x, y):
    canvas = plot.canvas
    figure = canvas.layers.figure
    position = QPointF(float(on_axis(x, figure.x)), float(on_axis(y, figure.y)))
    return canvas.mapFromScene(canvas.view.mapViewToScene(position))


def click(plot, point):
    QTest.mouseClick(plot.canvas.viewport(), LEFT, pos=point)


def double_click(plot, point):
    QTest.mouseDClick(plot.canvas.viewport(), LEFT, pos=point)
    QTest.mouseRelease(plot.canvas.viewport(), LEFT, pos=point)  # QTest leaves the button down


def drag(widget, start, end, steps=4):
    QTest.mousePress(widget, LEFT, pos=start)
    for step in range(1, steps + 1):
        QTest.mouseMove(widget, start + QPoint((end - start) * (step / steps)))
        QApplication.processEvents()
    QTest.mouseRelease(widget, LEFT, pos=end)


def type_into(field, text):
    field.selectAll()
    QTest.keyClicks(field, text)
    QTest.keyClick(field, Qt.Key.Key_Return)


def choose(choice, value):
    choice.set_value(value)
    choice.activated.emit(choice.currentIndex())


def choose_file(window, path):
    """In the file dialog that is open."""
    dialog = next(found for found in window.findChildren(QFileDialog) if found.isVisible())
    dialog.setDirectory(str(path.parent))
    dialog.findChild(QListView, "listView").clearSelection()
    dialog.findChild(QLineEdit, "fileNameEdit").setText(path.name)
    dialog.accept()


def open_question(window):
    return next((box for box in window.findChildren(QMessageBox) if box.isVisible()), None)


def answer(window, text):
    """Gives the question that was answered."""
    wait_until(lambda: open_question(window))
    box = open_question(window)
    question = box.text()
    next(button for button in box.buttons() if button.text().replace("&", "") == text).click()
    return question


def assert_nothing_stale(window):
    """Once settled, the fit is that of the present data and settings, and the plot shows that fit."""
    document, view = window.document, window.fit_view
    if document.result is None:
        assert not view.isVisible() or view.residuals.figure is None
        return
    fit, samples = document.result.fit, document.dataset.samples()
    assert document.result.settings == document.settings
    assert fit.samples.inputs == samples.inputs
    for result, dataset in members(document.dataset, document.batch) if document.batch else ():
        np.testing.assert_array_equal(result.fit.samples.y, dataset.samples().y)
    named = {name for name, _ in document.settings.monotone if name} | set(document.settings.log)
    named |= {term[1] for term in document.settings.terms if term[1]} | set(dict(document.settings.periods)) - {""}
    assert named <= {*document.dataset.roles.inputs, document.dataset.roles.target}
    used = np.isin(samples.rows, fit.samples.rows)
    assert used.all() or document.project.result is None  # a stopped search may have seen only a sample
    np.testing.assert_array_equal(fit.samples.x, samples.x[used])
    np.testing.assert_array_equal(fit.samples.y, samples.y[used])
    if view.isVisible():
        layers = [layer for layer in view.residuals.figure.layers if isinstance(layer, Points)]
        rows, drawn = (np.concatenate([getattr(layer, field) for layer in layers]) for field in ("rows", "y"))
        # A row that lacks the input on the x axis has no place on the plot.
        placed = ~np.isnan(fit.samples.x).any(axis=1) | np.isin(fit.samples.rows, rows)
        np.testing.assert_array_equal(
            np.sort(drawn), np.sort(fit.residuals[placed & fit.samples.tells_against(fit.fitted)])
        )
