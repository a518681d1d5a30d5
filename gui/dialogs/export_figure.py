"""Exporting a plot to a file or to the clipboard. The drawing is done in a worker."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from PySide6.QtCore import QSettings, QSize, Qt
from PySide6.QtGui import QCursor, QGuiApplication, QImage, QPixmap
from PySide6.QtWidgets import (
    QDialog,
    QFormLayout,
    QFrame,
    QHBoxLayout,
    QTabWidget,
    QToolTip,
    QVBoxLayout,
    QWidget,
)

from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Figure, Heatmap
from svr_lab.engine.storage.figures.files import (
    IMAGE_FORMATS,
    SIZE_RANGES,
    FigureSize,
    check_size,
    render_figure,
    save_figure,
)
from svr_lab.gui.dialogs.asking import ask_for_path, open_once
from svr_lab.gui.dialogs.plot_styling import StylingDialog, StylingForm
from svr_lab.gui.jobs import Lane
from svr_lab.gui.plots.plot import FigureRequest
from svr_lab.gui.plots.styles import StyledPlot
from svr_lab.gui.text_size import text_scale
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.number_field import NumberField
from svr_lab.gui.widgets.text import button, check_box, plain_label

PREVIEW = QSize(600, 420)
FORMAT_LABELS = {"pdf": "PDF (vector)", "svg": "SVG (vector)", "png": "PNG (pixels)"}
PRESETS = {
    "One journal column": FigureSize(85, 65, font=8),
    "Two journal columns": FigureSize(),
    "Slide": FigureSize(254, 143, font=16),
}
CUSTOM = "Custom"
FIELDS = {
    "width": ("&Width", "The figure's width on paper"),
    "height": ("&Height", "The figure's height on paper"),
    "font": ("&Text", "The size of the labels; lines and markers grow with it"),
    "dpi": ("&Resolution", "Dots per inch, for a PNG and for the colours of a heatmap"),
}


class ExportFigureDialog(QDialog):
    def __init__(self, plot: StyledPlot, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export plot")
        self._plot, self._size = plot, FigureSize()
        self._room = PREVIEW / text_scale() ** 0.5  # larger text needs more of the screen
        self._previews, self._saves = Lane(self), Lane(self, keeps_all=True)
        self.format = Choice("Format", "PDF and SVG stay sharp at any size", FORMAT_LABELS)
        self.preset = Choice("Size", "A usual size", {name: name for name in (*PRESETS, CUSTOM)})
        self.fields = {key: NumberField(label.replace("&", ""), tip) for key, (label, tip) in FIELDS.items()}
        self.legend = check_box("&Legend", "The Fit tab's Show menu chooses what else the figure holds", checked=True)
        self.message, self._pixels, self.preview = Message(), plain_label(muted=True), plain_label("Drawing…")
        self.save_button = button("&Save…", "Choose a file and write the plot to it", self._ask_for_path)
        self.styling = StylingForm(plot)
        self.styling.edited.connect(self._show)
        self.styling.refused.connect(self.message.say)
        self._lay_out()

        self.format.edited.connect(lambda _: self._show())
        self.legend.toggled.connect(lambda _: self._show())
        self.preset.edited.connect(self._use_preset)
        for key, field in self.fields.items():
            field.edited.connect(lambda value, key=key: self._change(key, value))
            field.refused.connect(self.message.say)
        self._saves.busy_changed.connect(lambda busy: self.save_button.setEnabled(not busy))
        self._recall()
        self._show()

    def save_to(self, path: Path) -> None:
        """The dialog closes once the file is written."""
        figure, size = self._chosen_figure(), self._size
        self.message.say("Writing the file…", calm=True)
        self._saves.submit(lambda _: save_figure(figure(), path, size), lambda _: self._saved(), self.message.say)

    def _chosen_figure(self) -> Callable[[], Figure]:
        make = self._plot.maker()
        return make if self.legend.isChecked() else lambda: _without_legend(make())

    def _lay_out(self) -> None:
        form = QFormLayout()
        form.addRow("&Format", self.format)
        form.addRow("Si&ze", self.preset)
        for key, field in self.fields.items():
            form.addRow(f"{FIELDS[key][0]} ({SIZE_RANGES[key][3]})", field)
        form.addRow("", self.legend)
        form.addRow("", self._pixels)
        self.preset.setMinimumContentsLength(max(map(len, PRESETS)) - 3)
        self.preview.setAccessibleName("Preview of the exported plot")
        self.preview.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.preview.setFrameShape(QFrame.Shape.StyledPanel)
        self.preview.setFixedSize(self._room + QSize(16, 16))
        body, actions = QHBoxLayout(), QHBoxLayout()
        paper = QWidget()
        paper.setLayout(form)
        tabs = QTabWidget()
        tabs.setAccessibleName("Parts of the export")
        tabs.addTab(paper, "Size and format")
        self.styling.setContentsMargins(form.contentsMargins())
        tabs.addTab(self.styling, "Title, limits and colours")
        body.addWidget(tabs)
        body.addSpacing(8)
        body.addWidget(self.preview)
        actions.addStretch()
        for each in (button("Cancel", "Close without exporting", self.reject), self.save_button):
            each.setAutoDefault(False)  # Enter belongs to the number fields.
            actions.addWidget(each)
        page = QVBoxLayout(self)
        page.setSizeConstraint(QVBoxLayout.SizeConstraint.SetFixedSize)
        page.addLayout(body)
        page.addWidget(self.message)
        page.addLayout(actions)

    def _use_preset(self, name: str) -> None:
        self._size = replace(PRESETS.get(name, self._size), dpi=self._size.dpi)
        self._show()

    def _change(self, key: str, value: float) -> None:
        try:
            self._size = replace(self._size, **{key: value})
        except Refusal as refusal:
            self.fields[key].set_value(getattr(self._size, key))
            self.message.say(refusal)
        else:
            self._show()

    def _show(self) -> None:
        figure, size = self._chosen_figure(), self._size
        for key, field in self.fields.items():
            field.set_value(getattr(size, key))
        matching = (name for name, preset in PRESETS.items() if replace(preset, dpi=size.dpi) == size)
        self.preset.set_value(next(matching, CUSTOM))
        self._pixels.setText("{:,} × {:,} pixels".format(*size.pixels) if self.format.value() == "png" else "")
        self.message.clear()
        try:
            check_size(self.format.value(), size)
        except Refusal as refusal:
            self._previews.cancel()
            self.message.say(refusal)
        else:
            fitting = min(self._room.width() / size.inches[0], self._room.height() / size.inches[1])
            shrunk = replace(size, dpi=min(fitting * self.devicePixelRatioF(), SIZE_RANGES["dpi"][2]))
            self._previews.submit(lambda _: _image(figure(), shrunk), self._show_preview, self.message.say)
        self.save_button.setEnabled(not self.message.text())

    def _show_preview(self, image: QImage) -> None:
        image.setDevicePixelRatio(self.devicePixelRatioF())
        self.preview.setPixmap(QPixmap.fromImage(image))

    def _ask_for_path(self) -> None:
        suffix = self.format.value()
        ask_for_path(self, "Export plot", f"{suffix.upper()} (*.{suffix})", self.save_to, f"figure.{suffix}")

    def _saved(self) -> None:
        remembered = {**asdict(self._size), "format": self.format.value()}
        settings = QSettings()
        for key, value in remembered.items():
            settings.setValue(f"figure/{key}", value)
        self.accept()

    def _recall(self) -> None:
        """The figures of one paper should match, so the last export's size is offered again."""
        settings = QSettings()
        if (image_format := settings.value("figure/format")) in IMAGE_FORMATS:
            self.format.set_value(image_format)
        with suppress(Refusal, ValueError):
            self._size = FigureSize(**{key: float(str(settings.value(f"figure/{key}"))) for key in FIELDS})


def answer(request: FigureRequest, parent: QWidget) -> None:
    if request.purpose == "copy":
        copy_figure(request.plot, parent)
    else:
        kind = StylingDialog if request.purpose == "edit" else ExportFigureDialog
        open_once(kind(request.plot, parent), about_the_data=True)


def copy_figure(plot: StyledPlot, parent: QWidget) -> None:
    """Puts the plot on the clipboard as soon as it is drawn, and says so beside the pointer."""
    lane, make = Lane(parent), plot.maker()

    def say(text: object) -> None:
        QToolTip.showText(QCursor.pos(), str(text), parent)
        lane.deleteLater()

    def copy(image: QImage) -> None:
        QGuiApplication.clipboard().setImage(image)
        say("The plot is on the clipboard.")

    lane.submit(lambda _: _image(make(), FigureSize()), copy, say)


def _without_legend(figure: Figure) -> Figure:
    layers = (layer if isinstance(layer, Heatmap) else replace(layer, label="") for layer in figure.layers)
    return replace(figure, layers=tuple(layers))


def _image(figure: Figure, size: FigureSize) -> QImage:
    return QImage.fromData(render_figure(figure, "png", size))
