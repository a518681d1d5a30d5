import numpy as np
import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QWidget

from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import generate
from svr_lab.engine.document.synchronous import SynchronousDocument
from svr_lab.engine.figures.figure import Axis, Figure, Line
from svr_lab.engine.figures.styling import Styling
from svr_lab.engine.storage.project import Project
from svr_lab.gui import jobs
from svr_lab.gui.dialogs import export_figure as module
from svr_lab.gui.dialogs.export_figure import ExportFigureDialog, copy_figure
from svr_lab.gui.plots.styles import StyledPlot

FIGURE = Figure(Axis("x"), Axis("y"), (Line(np.arange(3.0), np.arange(3.0)),))
PATIENCE = 30_000


@pytest.fixture
def parent(qtbot, tmp_path, monkeypatch):
    monkeypatch.setattr(module, "QSettings", lambda: QSettings(str(tmp_path / "settings"), QSettings.Format.IniFormat))
    qtbot.addWidget(widget := QWidget())
    yield widget
    qtbot.waitUntil(jobs.idle, timeout=PATIENCE)


@pytest.fixture
def plot():
    return StyledPlot(SynchronousDocument(Project(generate(Recipe()))), Styling(), FIGURE, None)


def type_into(qtbot, dialog, **texts):
    for key, text in texts.items():
        dialog.fields[key].selectAll()
        qtbot.keyClicks(dialog.fields[key], text)
        qtbot.keyClick(dialog.fields[key], Qt.Key.Key_Return)


def test_the_typed_size_is_previewed_saved_and_offered_again(qtbot, plot, parent, tmp_path):
    dialog = ExportFigureDialog(plot, parent)
    type_into(qtbot, dialog, width="127", height="63,5", dpi="100")
    qtbot.waitUntil(jobs.idle, timeout=PATIENCE)
    assert dialog.preview.pixmap().width() / dialog.preview.pixmap().height() == pytest.approx(2, abs=0.02)
    with qtbot.waitSignal(dialog.accepted, timeout=PATIENCE):
        dialog.save_to(tmp_path / "plot.png")
    assert QImage(str(tmp_path / "plot.png")).size().toTuple() == (500, 250)
    assert ExportFigureDialog(plot, parent).fields["height"].value() == 63.5


def test_problems_are_said_in_the_dialog(qtbot, plot, parent, tmp_path):
    dialog = ExportFigureDialog(plot, parent)
    type_into(qtbot, dialog, width="3")
    assert (dialog.message.text()[:9], dialog.fields["width"].value()) == ("The width", 170)
    dialog.save_to(tmp_path / "missing" / "plot.pdf")
    qtbot.waitUntil(lambda: "could not be written" in dialog.message.text(), timeout=PATIENCE)
    type_into(qtbot, dialog, font="36")
    assert not dialog.save_button.isEnabled()


def test_copy_puts_an_image_on_the_clipboard(qtbot, plot, parent):
    QGuiApplication.clipboard().clear()
    copy_figure(plot, parent)
    qtbot.waitUntil(lambda: QGuiApplication.clipboard().image().width() > 1000, timeout=PATIENCE)
    QGuiApplication.clipboard().clear()
