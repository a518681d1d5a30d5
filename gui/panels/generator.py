"""The controls for generated data."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.recipe import Recipe
from svr_lab.engine.data.synthetic import FUNCTION_LABELS, MAX_OUTLIER_SHARE, generate
from svr_lab.engine.errors import Refusal
from svr_lab.gui.document import Document
from svr_lab.gui.jobs import Lane
from svr_lab.gui.widgets.choice import Choice
from svr_lab.gui.widgets.form import Form
from svr_lab.gui.widgets.formula_field import FormulaField
from svr_lab.gui.widgets.message import Message
from svr_lab.gui.widgets.noise_picker import NoisePicker
from svr_lab.gui.widgets.parameter import Parameter

EXAMPLE_FUNCTION = "x * sin(6*x)"


class GeneratorControls(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._wanted = document.dataset.recipe or Recipe()
        self._made: Dataset | None = None
        self._lane = Lane(self)
        self._form = Form(self)
        self.function = Choice("Function", "The true function behind the generated points", FUNCTION_LABELS)
        self.formula = FormulaField(
            "Function formula", "A function of x, or of x1 to x9, on −1 to 1.", EXAMPLE_FUNCTION
        )
        self.noise = NoisePicker("The distribution of the noise that is added", name_width=self._form.name_width)
        self.numbers = {
            "sigma": Parameter("σ", "The standard deviation of the noise", 0, 1),
            "outliers": Parameter("Outliers", "The share of rows that are thrown far off", 0, MAX_OUTLIER_SHARE),
            "rows": Parameter("Rows", "How many points to generate", 10, 100_000, log=True, whole=True),
            "seed": Parameter("Seed", "The same seed gives the same points", 0, 100, whole=True),
        }
        self.message = Message()

        self._form.add(self.function, "Function")
        self._form.add(self.formula, "f(x)")
        for widget in (self.noise, *self.numbers.values(), self.message):
            self._form.add(widget)

        self.function.edited.connect(self._choose_function)
        self.formula.edited.connect(self._choose_function)
        self.noise.edited.connect(lambda spec: self._change(noise=spec))
        for field, parameter in self.numbers.items():
            parameter.edited.connect(lambda value, field=field: self._change(**{field: value}))
            parameter.refused.connect(self.message.say)
        document.dataset_changed.connect(self._follow_document)
        self._show()

    def _choose_function(self) -> None:
        typed = self.function.value() == "formula"
        self._form.set_shown(self.formula, typed)
        self._change(function=self.function.value(), formula=self.formula.text() if typed else "")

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
        self._made = dataset
        self._document.set_dataset(dataset, "Generate data", gesture)

    def _refuse(self, refusal: Refusal) -> None:
        """A refused formula stays in its field, to be mended."""
        self.message.say(refusal)
        self._wanted = self._document.dataset.recipe or self._wanted
        self._show_numbers()

    def _follow_document(self) -> None:
        if self._document.dataset is not self._made:
            self._lane.cancel()
            self._made, self._wanted = None, self._document.dataset.recipe or self._wanted
            self.message.clear()
            self._show()

    def _show(self) -> None:
        recipe = self._wanted
        self.function.set_value(recipe.function)
        self.noise.set_value(recipe.noise)
        self._form.set_shown(self.formula, recipe.function == "formula")
        self.formula.set_value(recipe.formula or self.formula.text())
        self._show_numbers()

    def _show_numbers(self) -> None:
        for name, parameter in self.numbers.items():
            parameter.set_value(getattr(self._wanted, name))
