import pytest
from PySide6.QtGui import QAction

from svr_lab.engine.cli import export_figure
from svr_lab.engine.cli.app import main
from svr_lab.gui.dialogs.export_figure import ExportFigureDialog
from svr_lab.gui.dialogs.plot_styling import StylingDialog
from svr_lab.gui.text_size import apply_text_scale, restore_text_scale, text_scale
from tests.gui import driving

PLATES = "x,plate,y\n" + "".join(f"{x},{'ab'[x % 2]},{x + error}\n" for x in range(6) for error in (-0.1, 0, 0.2))


def looks(figure):
    labels = {layer.label for layer in figure.layers}
    return figure.title, figure.x.label, figure.y.limits[0], figure.grid, labels >= {"a", "b", "Mean ± SD"}


def test_a_styling_is_on_screen_in_the_project_and_in_both_exports(window, tmp_path, monkeypatch):
    (tmp_path / "plates.csv").write_text(PLATES)
    assert main(["fit", str(tmp_path / "plates.csv"), "--inputs", "x", "--save", str(tmp_path / "a.svrlab")]) == 0
    window.files.open(tmp_path / "a.svrlab")
    driving.settle(window)
    plot, fit = window.fit_view.curve, window.document.result.fit
    plot.request("edit")
    dialog = window.findChild(StylingDialog)
    for field, text in (
        (dialog.form.title, "<b>T"),
        (dialog.form.labels["x"], "Dose"),
        (dialog.form.limits["y", "low"], "-2"),
    ):
        driving.type_into(field, text)
    driving.type_into(dialog.form.limits["y", "high"], "-3")
    assert "below its upper" in dialog.message.text()
    driving.choose(dialog.form.colour_by, "plate")
    for box in (dialog.form.means, dialog.form.grid):
        driving.settle(window)
        box.click()
    dialog.accept()
    driving.settle(window)
    expected = ("<b>T", "Dose", -2, True, True)
    assert looks(plot.canvas.layers.figure) == expected and plot.view()[1][0] == -2
    assert window.document.result.fit is fit and window.document.keeper.modified

    saved = []
    monkeypatch.setattr("svr_lab.gui.dialogs.export_figure.save_figure", lambda figure, *_: saved.append(figure))
    monkeypatch.setattr(export_figure, "save_figure", lambda figure, *_: saved.append(figure))
    plot.request("export")
    window.findChild(ExportFigureDialog).save_to(tmp_path / "a.svg")
    window.files.saving.save()
    driving.settle(window)
    assert main(["export", str(tmp_path / "a.svrlab"), "--format", "figure", "--output", str(tmp_path / "b.svg")]) == 0
    assert list(map(looks, saved)) == [expected, expected]
    window.document.undo()
    assert not plot.canvas.layers.figure.grid


def test_larger_text_is_remembered_and_can_be_taken_back(window):
    actions = {action.text().replace("&", ""): action for action in window.findChildren(QAction)}
    field = window.fit_view.footer
    usual = field.font().pointSizeF()
    try:
        for _ in range(3):
            actions["Larger text"].trigger()
        driving.settle(window)
        assert field.font().pointSizeF() == pytest.approx(1.5 * usual)
        assert window.fit_view.curve.canvas.x_axis.label.font().pointSizeF() == pytest.approx(1.5 * usual)
        apply_text_scale(1.0)
        restore_text_scale()
        assert text_scale() == 1.5
    finally:
        actions["Usual text"].trigger()
    driving.settle(window)
    assert field.font().pointSizeF() == pytest.approx(usual)
    for full in (True, False):
        actions["Full screen"].trigger()
        assert window.isFullScreen() == full


def test_predict_asks_for_the_sources_of_a_derived_input(window, tmp_path):
    (tmp_path / "a.csv").write_text("a,b,y\n" + "".join(f"{a},{b},{3 * a / b}\n" for a in (1, 2, 5) for b in (1, 2, 4)))
    flags = ["--derive", "r=a/b", "--inputs", "r", "--kernel", "linear", "--save", str(tmp_path / "a.svrlab")]
    assert main(["fit", str(tmp_path / "a.csv"), *flags]) == 0
    window.files.open(tmp_path / "a.svrlab")
    driving.settle(window)
    view = window.show_page("Predict")
    driving.choose(view.mode, "rows")
    (tmp_path / "new.csv").write_text("b,a\n2,6\n")
    for ask in (lambda: view.rows.typed.fill(0, 0, [["6", "2"]]), lambda: view.rows.use_file(tmp_path / "new.csv")):
        ask()
        driving.settle(window)
        assert view.answer.table.column("prediction").values == pytest.approx([9], abs=0.05)
