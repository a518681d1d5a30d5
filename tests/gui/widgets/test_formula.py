import numpy as np
import pytest
from PySide6.QtGui import QColor, QImage, QPalette

from svr_lab.gui.widgets.formula import Formula, formula_image

FRACTION = r"e = \frac{Q^2}{G I}"


def pixels(image):
    image = image.convertToFormat(QImage.Format.Format_RGBA8888)
    return np.array(image.constBits()).reshape(image.height(), image.width(), 4)


def shown(qtbot, latex):
    formula = Formula(latex)
    qtbot.addWidget(formula)
    formula.show()
    qtbot.waitUntil(lambda: formula.sizeHint().width() > 0, timeout=20_000)
    formula.resize(formula.sizeHint())
    return formula


def test_an_image_has_the_colour_asked_for_on_a_clear_ground(qapp):
    found = pixels(formula_image(FRACTION, "#ff8000", 2))
    solid = found[found[..., 3] == 255]
    assert len(solid) > 50
    assert (solid[:, :3] == (255, 128, 0)).all()
    assert (found[..., 3] == 0).mean() > 0.5


def test_a_dense_screen_gets_more_pixels_at_the_same_size(qapp):
    plain, dense = (formula_image(FRACTION, "black", ratio) for ratio in (1, 2))
    assert dense.width() == pytest.approx(2 * plain.width(), abs=2)
    assert dense.deviceIndependentSize().width() == pytest.approx(plain.width(), abs=1)


@pytest.mark.parametrize(("text", "ground"), [("black", "white"), ("white", "black")])
def test_the_widget_follows_the_palette(qtbot, text, ground):
    formula = shown(qtbot, FRACTION)
    palette = formula.palette()
    palette.setColor(QPalette.ColorRole.WindowText, QColor(text))
    palette.setColor(QPalette.ColorRole.Window, QColor(ground))
    formula.setPalette(palette)
    reds = pixels(formula.grab().toImage())[..., 0].astype(int)
    assert np.median(reds) == QColor(ground).red()
    assert np.abs(reds - QColor(text).red()).min() < 60


def test_the_widget_takes_the_size_of_a_new_formula(qtbot):
    formula = shown(qtbot, "x")
    narrow = formula.sizeHint().width()
    formula.set_latex("x + y + z")
    qtbot.waitUntil(lambda: formula.sizeHint().width() > 3 * narrow)
