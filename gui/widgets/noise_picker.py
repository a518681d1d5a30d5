"""The choice of a noise model, with its shape or its formula."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QVBoxLayout, QWidget

from svr_lab.engine.errors import Refusal
from svr_lab.engine.theory.noise import NOISE_LABELS, SHAPES, noise_model
from svr_lab.engine.theory.noise_spec import NoiseSpec
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.form import labelled
from svr_lab.gui.widgets.formula_field import FormulaField
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.parameter import Parameter

EXAMPLE_DENSITY = "1/cosh(x)"


def density_field() -> FormulaField:
    return FormulaField("Density formula", "A symmetric density of any height and width.", EXAMPLE_DENSITY)


class NoisePicker(QWidget):
    """`edited` carries a NoiseSpec that is known to be usable or, with `auto`, None."""

    edited = Signal(object)

    def __init__(self, tip: str, *, auto: bool = False, name_width: int = 52) -> None:
        super().__init__()
        self._lane = Lane(self)
        options: dict[str | None, str] = {None: "Auto"} if auto else {}
        options.update(NOISE_LABELS.items())
        self.choice = Choice("Noise model", tip, options)
        self.shapes = {
            name: Parameter(shape.label, shape.meaning, shape.low, shape.high, log=True, name_width=name_width)
            for name, shape in SHAPES.items()
        }
        self.formula, self.message = density_field(), Message()

        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(4)
        column.addWidget(labelled("Noise", self.choice, name_width))
        for widget in (*self.shapes.values(), self.formula, self.message):
            column.addWidget(widget)

        for name, parameter in self.shapes.items():
            parameter.set_value(SHAPES[name].default)
            parameter.edited.connect(self._offer)
            parameter.refused.connect(self.message.say)
        self.choice.edited.connect(self._offer)
        self.formula.edited.connect(self._offer)
        self._show_controls()

    def value(self) -> NoiseSpec | None:
        name = self.choice.value()
        if name is None:
            return None
        shape = self.shapes[name].value() if name in SHAPES else None
        return NoiseSpec(name, shape, self.formula.text() if name == "formula" else "")

    def set_chosen(self, label: str) -> None:
        """Name the model that auto chose, if any."""
        self.choice.setItemText(0, f"Auto: {label}" if label else "Auto")

    def set_value(self, spec: NoiseSpec | None) -> None:
        """Show a value, without a signal."""
        self.message.clear()
        self.choice.set_value(spec.name if spec else None)
        if spec and spec.name in SHAPES:
            self.shapes[spec.name].set_value(SHAPES[spec.name].default if spec.shape is None else spec.shape)
        if spec and spec.name == "formula":
            self.formula.set_value(spec.formula)
        self._show_controls()

    def _show_controls(self) -> None:
        for name, control in (*self.shapes.items(), ("formula", self.formula)):
            control.setVisible(name == self.choice.value())

    def _offer(self) -> None:
        self._show_controls()
        spec = self.value()
        if spec and spec.name == "formula":
            self._lane.submit(lambda _: noise_model(spec), lambda _: self._accept(spec), self.message.say)
            return
        self._lane.cancel()
        try:
            noise_model(spec or NoiseSpec())
        except Refusal as refusal:
            self.message.say(refusal)
        else:
            self._accept(spec)

    def _accept(self, spec: NoiseSpec | None) -> None:
        self.message.clear()
        self.edited.emit(spec)
