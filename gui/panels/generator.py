"""The controls for generated data."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QLineEdit, QWidget

from engine.data.dataset import Dataset
from engine.data.recipe import Recipe
from engine.data.synthetic import FUNCTION_LABELS, MAX_OUTLIER_SHARE, generate
from engine.errors import Refusal
from engine.theory.noise import NOISE_LABELS, SHAPES
from engine.theory.noise_spec import NoiseSpec
from gui.document import Document
from gui.jobs import Lane
from gui.widgets.choice import Choice
from gui.widgets.form import Form
from gui.widgets.message import Message
from gui.widgets.parameter import Parameter

FIRST_FUNCTION = "x * sin(6*x)"
FIRST_DENSITY = "exp(-abs(x)^1.5)"


class GeneratorControls(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._wanted = document.dataset.recipe or Recipe()
        self._lane = Lane(self)
        self.function = Choice("Function", "The true function behind the generated points", FUNCTION_LABELS)
        self.formula = _formula_field("Function formula", "f(x) on −1 to 1, or a function of x1, x2 and so on")
        self.noise = Choice("Noise", "The distribution of the noise that is added", NOISE_LABELS)
        self.density = _formula_field("Noise formula", "A symmetric density in x; it is normalised for you")
        self.shape = Parameter("Shape", "The noise model's parameter", 1, 10, log=True)
        self.numbers = {
            "sigma": Parameter("σ", "The standard deviation of the noise", 0, 1),
            "outliers": Parameter("Outliers", "The share of rows that are thrown far off", 0, MAX_OUTLIER_SHARE),
            "rows": Parameter("Rows", "How many points to generate", 10, 100_000, log=True, whole=True),
            "seed": Parameter("Seed", "The same seed gives the same points", 0, 100, whole=True),
        }
        self.message = Message()

        self._form = Form(self)
        self._form.add(self.function, "Function")
        self._form.add(self.formula, "f(x)")
        self._form.add(self.noise, "Noise")
        self._form.add(self.density, "φ(x) ∝")
        for widget in (self.shape, *self.numbers.values(), self.message):
            self._form.add(widget)

        self.function.edited.connect(lambda name: self._change(function=name, formula=self._formula_for(name)))
        self.formula.editingFinished.connect(lambda: self._change(formula=self._formula_for(self._wanted.function)))
        self.noise.edited.connect(self._change_noise)
        self.density.editingFinished.connect(
            lambda: self._change_noise(self._wanted.noise.name, self._wanted.noise.shape)
        )
        self.shape.edited.connect(lambda shape: self._change_noise(self._wanted.noise.name, shape))
        self.shape.refused.connect(self.message.say)
        for field, parameter in self.numbers.items():
            parameter.edited.connect(lambda value, field=field: self._change(**{field: value}))
            parameter.refused.connect(self.message.say)
        self._publishing = False
        document.dataset_changed.connect(self._follow_document)
        self._show()

    def _formula_for(self, function: str) -> str:
        return self.formula.text() or FIRST_FUNCTION if function == "formula" else ""

    def _change_noise(self, name: str, shape: float | None = None) -> None:
        self._change(noise=NoiseSpec(name, shape, self.density.text() or FIRST_DENSITY if name == "formula" else ""))

    def _change(self, **changes: Any) -> None:
        recipe = replace(self._wanted, **changes)
        if recipe == self._wanted or self._document.dataset.recipe is None:
            return
        self._wanted = recipe
        self.message.clear()
        self._lane.submit(
            lambda _: generate(recipe),
            lambda dataset: self._publish(dataset, ",".join(changes)),
            self._refuse,
            interrupt=False,
        )

    def _publish(self, dataset: Dataset, gesture: str) -> None:
        self._publishing = True
        try:
            self._document.set_dataset(dataset, "Generate data", gesture)
        finally:
            self._publishing = False
        self._show()

    def _refuse(self, refusal: Refusal) -> None:
        self.message.say(refusal)
        self._wanted = self._document.dataset.recipe or self._wanted
        self._show(keep_typed=True)

    def _follow_document(self) -> None:
        if not self._publishing:
            self._lane.cancel()
            self._wanted = self._document.dataset.recipe or self._wanted
            self._show()

    def _show(self, keep_typed: bool = False) -> None:
        recipe = self._wanted
        self.function.set_value(recipe.function)
        self.noise.set_value(recipe.noise.name)
        for field, text in ((self.formula, recipe.formula), (self.density, recipe.noise.formula)):
            self._form.set_shown(field, bool(text))
            if text and not keep_typed and text != field.text():
                field.setText(text)
        shape = SHAPES.get(recipe.noise.name)
        self._form.set_shown(self.shape, shape is not None)
        if shape:
            self.shape.label.setText(shape.label)
            self.shape.setToolTip(shape.meaning)
            self.shape.set_range(shape.low, shape.high)
            self.shape.set_value(shape.default if recipe.noise.shape is None else recipe.noise.shape)
        for name, parameter in self.numbers.items():
            parameter.set_value(getattr(recipe, name))


def _formula_field(name: str, tip: str) -> QLineEdit:
    field = QLineEdit()
    field.setAccessibleName(name)
    field.setToolTip(tip)
    return field
