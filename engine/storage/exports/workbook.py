"""A model as an Excel workbook whose formulas predict from typed inputs. It holds no macros."""

import io
import math
from collections.abc import Iterable
from datetime import datetime

import numpy as np
import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name, xl_range_abs
from xlsxwriter.worksheet import Worksheet

from svr_lab.engine import __version__
from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports import workbook_formulas as formulas
from svr_lab.engine.storage.exports.portable import expansion_of, offset_of, scaling_of, sources_of
from svr_lab.engine.svr.model import Model

MAX_COLUMNS = 16_384
MAX_FORMULA_LENGTH = 8_192
MAX_NUMBERS = 2_000_000
READY_ROWS = 50
RANGE_NAMES = ("lowest_prediction", "highest_prediction")

ABOUT = (
    f"A support vector regression exported by SVR Lab {__version__}.",
    "Type inputs into the shaded cells of the Predict sheet, in the data's own units. The first rows are examples.",
    "For more rows, copy a whole row down. The grey columns are working: each input as the model scales it.",
    "Scaling: a feature is (value − centre) × gain. With a knee, the value is first asinh((value − origin) / knee).",
    "With a width, it is then 1 / (1 + exp((middle − value) / width)).",
    "A category has a 0 or 1 feature for each of its levels, and a date counts in seconds since 1970.",
    "The scaled prediction is the offset plus the sum of each coefficient times the kernel at its centre.",
    "Each term of the kernel is a name, k_1 and so on, which uses the weights and constants of the Kernel sheet.",
)


class Exact(float):
    """XlsxWriter formats numbers to 16 digits, and it takes 17 to keep a time such as 1700000004.1234567."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper()


def workbook_bytes(model: Model, examples: Floats, progress: Progress) -> bytes:
    """`examples` are raw rows with which the Predict sheet starts."""
    content = io.BytesIO()
    _Book(model, content).write(examples, progress)
    return content.getvalue()


class _Book:
    def __init__(self, model: Model, content: io.BytesIO) -> None:
        self.model, self.function, self.features = model, expansion_of(model), sources_of(model)
        self.kernel = formulas.KernelFormulas(self.function)
        # The inputs, the prediction and an empty column come before the working columns.
        self.first_working = len(model.inputs) + 2
        self.book = xlsxwriter.Workbook(content, {"in_memory": True})
        self.book.set_properties({"comments": ABOUT[0], "created": datetime(2000, 1, 1)})
        self.bold = self.book.add_format({"bold": True, "bottom": 1})

    def write(self, examples: Floats, progress: Progress) -> None:
        self._check_limits()
        names = ("Predict", "Scaling", "Centres", "About")
        predict, scaling, centres, about = map(self.book.add_worksheet, names)
        self._write_predict(predict, examples)
        self._write_scaling(scaling)
        self._write_centres(centres, progress)
        self._write_about(about)
        self._write_kernel(self.book.add_worksheet("Kernel"))
        progress.report(0.5, "Writing the workbook")
        self.book.close()

    def _check_limits(self) -> None:
        numbers = self.function.centres.size + len(self.function.centres)
        for found, limit, what in (
            (numbers, MAX_NUMBERS, "numbers"),
            (self.first_working + len(self.features), MAX_COLUMNS, "columns"),
            (len(self._prediction(READY_ROWS)), MAX_FORMULA_LENGTH, "characters in a formula"),
        ):
            if found > limit:
                raise Refusal(
                    f"As a workbook this model needs {found:,} {what}, and the limit is {limit:,}, "
                    "so export it as Python or C."
                )

    def _write_predict(self, sheet: Worksheet, examples: Floats) -> None:
        model, inputs = self.model, len(self.model.inputs)
        shaded = {"bg_color": "#FFF8DC", "border": 1, "border_color": "#D0D7DE"}
        number_formats = {"number": "General", "date": "yyyy-mm-dd hh:mm:ss", "category": "@"}
        typed = {kind: self.book.add_format({**shaded, "num_format": code}) for kind, code in number_formats.items()}
        answer, working = self.book.add_format({"bold": True}), self.book.add_format({"font_color": "#848D97"})
        labels = [*(heading.label for heading in model.inputs), f"Predicted {model.target.label}"]
        _write_row(sheet, 0, labels, self.bold)
        _write_row(sheet, 0, self._feature_names("scaled "), working, self.first_working)
        for column, label in enumerate(labels):
            sheet.set_column(column, column, min(max(len(label) + 3, 20), 45))
        sheet.set_column(self.first_working, self.first_working + len(self.features) - 1, 16)
        sheet.freeze_panes(1, 0)

        rows = max(READY_ROWS, len(examples))
        # Each formula carries its result, for viewers that don't calculate.
        predicted, scaled = model.predict(examples), model.scaled(examples)
        for row in range(1, rows + 1):
            filled = row <= len(examples)
            for column, heading in enumerate(model.inputs):
                value = _as_typed(heading, examples[row - 1, column]) if filled else None
                _write_row(sheet, row, [value], typed[heading.kind], column)
            sheet.write_formula(row, inputs, self._prediction(row), answer, predicted[row - 1] if filled else "")
            for feature in range(len(self.features)):
                result = scaled[row - 1, feature] if filled else ""
                sheet.write_formula(row, self.first_working + feature, self._feature(feature, row), working, result)
        for column, heading in enumerate(model.inputs):
            if heading.kind == "category":
                sheet.data_validation(1, column, rows, column, {"validate": "list", "source": f"=levels_{column + 1}"})

    def _prediction(self, row: int) -> str:
        cells = [_cell(row, self.first_working + feature) for feature in range(len(self.features))]
        total = self.kernel.total() + "+model_offset"
        value = formulas.unscaled(total, self.model.plan.target, len(cells) + 1)
        for function, name, end in zip(("MAX", "MIN"), RANGE_NAMES, self.model.plan.range, strict=True):
            value = f"{function}({value},{name})" if math.isfinite(end) else value
        untouched = f"COUNTA({_cell(row, 0)}:{_cell(row, len(self.model.inputs) - 1)})=0"
        return f'=IF(COUNT({cells[0]}:{cells[-1]})={len(cells)},{value},IF({untouched},"","check the inputs"))'

    def _feature(self, feature: int, row: int) -> str:
        column, level = self.features[feature]
        cell = _cell(row, column)
        valid, value = f"ISNUMBER({cell})", cell
        if level is not None:
            value = f"IF(EXACT({cell},Scaling!$B${feature + 2}),1,0)"
            # One working cell is enough to withhold the prediction for an unknown category.
            valid = f'{cell}<>""' if level else f"SUMPRODUCT(--EXACT({cell},levels_{column + 1}))>0"
        elif self.model.inputs[column].kind == "date":
            value = formulas.seconds_of(cell)
        value = formulas.scaled(value, self.model.plan.inputs[feature], feature + 1)
        return f'=IF({valid},{value},"")'

    def _write_scaling(self, sheet: Worksheet) -> None:
        plan = self.model.plan
        _write_row(sheet, 0, ["column", "level", "centre", "gain", "origin", "knee", "middle", "width"], self.bold)
        sheet.set_column(0, 7, 18)
        for row, ((column, level), each) in enumerate(zip(self.features, plan.inputs, strict=True), 1):
            heading = self.model.inputs[column]
            _write_row(sheet, row, [heading.name, None if level is None else heading.levels[level], *scaling_of(each)])
            if level == 0:
                self._name(f"levels_{column + 1}", sheet, row, 1, row + len(heading.levels) - 1, 1)
        _write_row(sheet, len(self.features) + 1, [self.model.target.name, None, *scaling_of(plan.target)])

    def _write_centres(self, sheet: Worksheet, progress: Progress) -> None:
        table = np.column_stack([self.function.coefficients, self.function.centres])
        rows, count = len(table), len(self.features)
        _write_row(sheet, 0, ["coefficient", *self._feature_names()], self.bold)
        sheet.set_column(0, count, 16)
        for row, numbers in enumerate(table, 1):
            if row % 200 == 0:
                progress.report(0.5 * row / rows, "Writing the workbook")
            _write_row(sheet, row, numbers.tolist())
        self._name("coefficients", sheet, 1, 0, rows, 0)

    def _write_kernel(self, sheet: Worksheet) -> None:
        """Blocks one below another: each term's weights, the constants, and what a sum over a basis counts with."""
        sheet.set_column(0, 1, 24)
        row, names = 0, self._feature_names()
        for place, term in enumerate(self.kernel.terms, 1):
            first, last = min(term.columns), max(term.columns)
            weights = np.bincount(np.array(term.columns) - first, term.weights).tolist()
            _write_row(sheet, row, [f"k_{place}: {term.term.label}", "weight"], self.bold)
            for line, cells in enumerate(zip(names[first : last + 1], weights, strict=True), row + 1):
                _write_row(sheet, line, cells)
            self._name(f"weights_{place}", sheet, row + 1, 1, row + len(weights), 1)
            centres = f"Centres!{xl_range_abs(1, first + 1, len(self.function.centres), last + 1)}"
            # In a name, row 1 without a $ means the row of the cell that uses the name.
            own_row = f"Predict!${_cell(0, self.first_working + first)}:${_cell(0, self.first_working + last)}"
            self.book.define_name(f"k_{place}", "=" + self.kernel.term(term, centres, own_row, f"weights_{place}"))
            row += len(weights) + 2
        for value, name in self.kernel.constants.items():
            _write_row(sheet, row, [name, value])
            self._name(name, sheet, row, 1, row, 1)
            row += 1
        longest = max(self.kernel.counts, default=0)
        if longest:
            _write_row(sheet, row + 1, ["indices", *range(longest)])
            sheet.write_column(row + 2, 1, [1] * longest)
        for count in sorted(self.kernel.counts):
            self._name(f"indices_{count}", sheet, row + 1, 1, row + 1, count)
            self._name(f"ones_{count}", sheet, row + 2, 1, row + 1 + count, 1)

    def _write_about(self, sheet: Worksheet) -> None:
        sheet.set_column(0, 1, 18)
        sheet.write_column(0, 0, ABOUT)
        numbers = {
            "model_offset": offset_of(self.function),
            **dict(zip(RANGE_NAMES, self.model.plan.range, strict=True)),
        }
        _write_row(sheet, len(ABOUT) + 1, ["kernel", self.function.kernel.label])
        for row, name in enumerate((name for name, value in numbers.items() if math.isfinite(value)), len(ABOUT) + 2):
            _write_row(sheet, row, [name, numbers[name]])
            self._name(name, sheet, row, 1, row, 1)

    def _feature_names(self, prefix: str = "") -> list[str]:
        headings = [(self.model.inputs[column], level) for column, level in self.features]
        return [prefix + each.name + ("" if level is None else f": {each.levels[level]}") for each, level in headings]

    def _name(self, name: str, sheet: Worksheet, *corners: int) -> None:
        self.book.define_name(name, f"={sheet.name}!{xl_range_abs(*corners)}")


def _cell(row: int, column: int) -> str:
    return f"{xl_col_to_name(column)}{row + 1}"


def _as_typed(heading: Heading, value: float) -> str | float:
    if heading.kind == "category":
        return heading.levels[int(value)]
    return value / 86400 + formulas.EPOCH_DAY if heading.kind == "date" else value


def _write_row(
    sheet: Worksheet, row: int, values: Iterable[str | float | None], style: Format | None = None, first: int = 0
) -> None:
    """Text is always written as text, whatever it looks like."""
    for column, value in enumerate(values, first):
        if value is None:
            sheet.write_blank(row, column, None, style)
        elif isinstance(value, str):
            sheet.write_string(row, column, value, style)
        else:
            sheet.write_number(row, column, Exact(value), style)
