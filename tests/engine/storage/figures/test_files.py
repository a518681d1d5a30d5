import io
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image

from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Axis, Band, Bars, Figure, Heatmap, Line, Points, Rule, Stems
from svr_lab.engine.figures.palette import LIGHT
from svr_lab.engine.storage.figures.files import FigureSize, render_figure, save_figure

SIZE = FigureSize(127, 76.2, dpi=100)
STEPS = np.arange(10.0)
AWKWARD = "$\\frac{a$ --> <b>&\x01"
LARGE_X = Figure(
    Axis(AWKWARD), Axis("y"), (Line(1.7e9 + STEPS, STEPS, width=6, tone="red", label="_" + AWKWARD),), AWKWARD
)
READERS = {
    "png": ["cat"],
    "svg": ["rsvg-convert", "--dpi-x=100", "--dpi-y=100"],
    "pdf": ["pdftoppm", "-r", "100", "-png"],
}


def pixels(content):
    return np.asarray(Image.open(io.BytesIO(content)).convert("RGB")) / 255


def where(image, tone):
    return np.abs(image - to_rgb(LIGHT[tone])).max(axis=2) < 0.05


@pytest.mark.parametrize("suffix", READERS)
def test_other_programs_show_a_curve_at_a_large_x_in_the_size_asked_for(suffix, tmp_path):
    if shutil.which(READERS[suffix][0]) is None:
        pytest.skip(f"needs {READERS[suffix][0]}")
    save_figure(LARGE_X, path := tmp_path / f"plot.{suffix}", SIZE)
    image = pixels(subprocess.run([*READERS[suffix], path], capture_output=True, check=True).stdout)
    assert image.shape[:2] == pytest.approx((300, 500), abs=1)
    assert where(image, "red").any(axis=0).sum() > 350


@pytest.mark.skipif(shutil.which("pdftotext") is None, reason="needs pdftotext")
def test_text_stays_text_and_ticks_show_whole_values(tmp_path):
    save_figure(LARGE_X, path := tmp_path / "plot.pdf", SIZE)
    text = subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True).stdout.decode()
    assert text.count("$\\frac{a$ --> <b>&") == 3
    assert "1,700,000,000" in text
    assert b"/Type3" not in path.read_bytes()
    assert ElementTree.fromstring(render_figure(LARGE_X, "svg")).tag.endswith("svg")


@pytest.mark.parametrize(
    "layer",
    [
        Points(STEPS, STEPS, "star", 12),
        Points(STEPS[:1], STEPS[:1], hollow=True),
        Line(STEPS, np.where(STEPS == 4, np.nan, STEPS), "dotted"),
        Band(STEPS, STEPS, STEPS + 2),
        Stems(STEPS, STEPS, STEPS + 2),
        Bars(STEPS, STEPS, horizontal=True),
        Rule(3.0),
        Heatmap(STEPS, STEPS[:3], np.where(np.eye(3, 10), np.nan, STEPS), label="error"),
    ],
    ids=lambda layer: type(layer).__name__,
)
def test_every_kind_of_layer_is_drawn(layer):
    axes = Axis(limits=(-1, 10)), Axis(limits=(-1, 12))
    with_it, without = (pixels(render_figure(Figure(*axes, layers), "png", SIZE)) for layers in ((layer,), ()))
    assert (with_it != without).any()


def test_a_crowd_is_thinned_but_its_outlier_is_kept():
    x, y = np.random.default_rng(0).normal(size=(2, 300_000))
    y[1234] = 40
    figure = Figure(Axis(), Axis(), (Points(x, y, tone="green"),))
    assert len(render_figure(figure, "svg", SIZE)) < 1e6
    assert where(pixels(render_figure(figure, "png", SIZE)), "green")[:30].any()


def test_threads_get_the_same_file_as_one_thread():
    sizes = [FigureSize(font=font) for font in (6, 14)] * 2
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda size: render_figure(LARGE_X, "svg", size), sizes))
    assert together == [render_figure(LARGE_X, "svg", size) for size in sizes[:2]] * 2


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [
        ("plot.jpg", {}, "must end in"),
        ("plot.png", {"width": 0}, "The width"),
        ("plot.png", {"width": 1000, "height": 1000}, "pixels"),
        ("plot.pdf", {"width": 40, "font": 30}, "needs at least"),
    ],
)
def test_impossible_requests_are_refused(tmp_path, name, size, message):
    with pytest.raises(Refusal, match=message):
        save_figure(LARGE_X, tmp_path / name, FigureSize(**size))
