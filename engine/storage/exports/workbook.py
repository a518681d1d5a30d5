"""A model as an Excel workbook whose formulas predict from typed inputs. It holds no macros."""

import io
import math
from collections.abc import Callable
from datetime import datetime

import numpy as np
from xlsxwriter.utility import xl_range_abs
from xlsxwriter.workbook import Workbook
from xlsxwriter.worksheet import Worksheet

from svr_lab.engine import __version__
from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.derived import definitions
from svr_lab.engine.data.table import Heading
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports import workbook_formulas as formulas
from svr_lab.engine.storage.exports.doubts import Doubts
from svr_lab.engine.storage.exports.portable import expansion_of, offset_of, scaling_of
from svr_lab.engine.storage.exports.workbook_cells import cell, name_range, own_row, write_row
from svr_lab.engine.storage.exports.workbook_preparation import PreparationColumns
from svr_lab.engine.storage.exports.workbook_program import Picker, ProgramColumns
from svr_lab.engine.svr.model import Model

MAX_COLUMNS = 16_384
MAX_FORMULA_LENGTH = 8_192
MAX_NUMBERS = 2_000_000
READY_ROWS = 50
# What a viewer that doesn't calculate shows for the steps of an interval.
UNCALCULATED = "…"
LIMITS, NO_LIMIT = ("Lower 95% limit", "Upper 95% limit"), "no interval (see About)"
ABOUT_LIMITS = "The limits hold a new reading 95% of the time. Their steps are names, which use the Intervals sheet."
RANGE_NAMES = ("lowest_prediction", "highest_prediction")
NEW_LEVEL_WARNING = {
    "validate": "list",
    "error_type": "warning",
    "error_message": "The model has not seen this level, so its prediction will be less sure.",
}

ABOUT = (
    f"A support vector regression exported by SVR Lab {__version__}.",
    "Type inputs into the shaded cells of the Predict sheet, in the data's own units. The first rows are examples.",
    "For more rows, copy a whole row down. The grey columns are working: each input as the model scales it.",
    "Scaling: a feature is (value − centre) × gain. With a knee, the value is first asinh((value − origin) / knee).",
    "With a width, it is then 1 / (1 + exp((middle − value) / width)).",
    "A category counts as its level's place from 0, or −1 if it is new, or has a 0 or 1 feature for each level.",
    "A date counts in seconds since 1970, and its weekday from 0 for Monday.",
    "Where there is a Filling sheet, an empty number is filled from the others by the factor model on it.",
    "Where there is a Spectrum sheet, its weights correct the channels and give their principal components.",
    "The scaled prediction is the offset plus the sum of each coefficient times the kernel at its centre.",
    "Each term of the kernel is a name, k_1 and so on, which uses the weights and constants of the Kernel sheet.",
)


def workbook_bytes(model: Model, examples: Floats, progress: Progress, doubts: Doubts | None = None) -> bytes:
    """`examples` are raw rows with which the Predict sheet starts."""
    return written_book(lambda book: write_model(book, model, examples, doubts or Doubts.none(model), progress))


def written_book(write: Callable[[Workbook], None]) -> bytes:
    content = io.BytesIO()
    book = Workbook(content, {"in_memory": True})
    book.set_properties({"comments": ABOUT[0], "created": datetime(2000, 1, 1)})
    write(book)
    book.close()
    return content.getvalue()


def write_model(book: Workbook, model: Model, examples: Floats, doubts: Doubts, progress: Progress) -> None:
    _Book(model, doubts, book).write(examples, progress)


class _Book:
    def __init__(self, model: Model, doubts: Doubts, book: Workbook) -> None:
        self.model, self.function, self.features = model, expansion_of(model), model.plan.features
        self.kernel = formulas.KernelFormulas(self.function)
        # The inputs, the prediction, its limits and the note come before the working columns.
        self.first_working = len(model.inputs) + 4
        self.prepared = PreparationColumns(model, self.first_working + len(self.features))
        self.doubts, self.programs = doubts, ProgramColumns(self.prepared.end, self.kernel.words, self._function_at)
        self.book = book
        self.bold = self.book.add_format({"bold": True, "bottom": 1})

    def write(self, examples: Floats, progress: Progress) -> None:
        self._check_limits()
        self._add_programs()
        self._check_limits()
        names = ("Predict", "Scaling", "Centres", "About")
        predict, scaling, centres, about = map(self.book.add_worksheet, names)
        self._write_predict(predict, examples)
        self._write_scaling(scaling)
        self._write_centres(centres, progress)
        self._write_about(about)
        self._write_kernel(self.book.add_worksheet("Kernel"))
        self.prepared.write_tables(self.book, self.bold)
        self.programs.write_tables(self.book, self.bold, progress)
        progress.report(0.5, "Writing the workbook")

    def _add_programs(self) -> None:
        programs, inputs, places = self.programs, len(self.model.inputs), self.prepared.places
        first = min(places.values())
        programs.names |= {
            "filled": programs.pick(
                own_row(first, first + inputs - 1), inputs, [places[i] - first for i in range(inputs)]
            ),
            "empty": f'(1*({own_row(0, inputs - 1)}=""))',
            "scaled": own_row(self.first_working, self.first_working + len(self.features) - 1),
            "middle": programs.columns("scaled prediction", self.kernel.total() + "+model_offset"),
        }
        for program in filter(None, (self.doubts.outside, self.doubts.interval)):
            programs.add(program)

    def _function_at(self, name: str, pick: Picker) -> str:
        for place, term in enumerate(self.kernel.terms, 1):
            row = pick(range(min(term.columns), max(term.columns) + 1))
            self.programs.names[f"{name}_{place}"] = self._term(place, row)
        return self.kernel.total(name) + "+model_offset"

    def _term(self, place: int, row: str) -> str:
        term = self.kernel.terms[place - 1]
        centres = xl_range_abs(1, min(term.columns) + 1, len(self.function.centres), max(term.columns) + 1)
        return self.kernel.term(term, f"Centres!{centres}", row, f"weights_{place}")

    def _check_limits(self) -> None:
        numbers = self.function.centres.size + len(self.function.centres) + self.prepared.stored_numbers
        numbers += sum(table.size for table in self.programs.tables.values())
        texts = [self._note(READY_ROWS), self.prepared.usable(READY_ROWS), *self.programs.names.values()]
        texts += [self.prepared.if_usable(READY_ROWS, block.formula) for block in self.programs.blocks]
        longest = max(map(len, (self.kernel.total(), *texts)))
        for found, limit, what in (
            (numbers, MAX_NUMBERS, "numbers"),
            (self.programs.end, MAX_COLUMNS, "columns"),
            (longest, MAX_FORMULA_LENGTH, "characters in a formula"),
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
        labels = [*(heading.label for heading in model.inputs), f"Predicted {model.target.label}", *LIMITS, "Note"]
        steps = self.prepared.columns(examples)
        write_row(sheet, 0, labels, self.bold)
        write_row(
            sheet, 0, [*self._feature_names("scaled "), *(step.title for step in steps)], working, self.first_working
        )
        for block in self.programs.blocks:
            write_row(sheet, 0, [block.heading] * block.width, working, block.first)
        for column, label in enumerate(labels):
            sheet.set_column(column, column, min(max(len(label) + 3, 20), 45))
        sheet.set_column(self.first_working, self.programs.end - 1, 16)
        sheet.freeze_panes(1, 0)

        rows = max(READY_ROWS, len(examples))
        # Each formula carries its result, for viewers that don't calculate.
        predicted, scaled = model.predict(examples), model.scaled(examples)
        limits, outside = self.doubts.for_rows(examples)
        for row in range(1, rows + 1):
            filled = row <= len(examples)
            for column, heading in enumerate(model.inputs):
                value = _as_typed(heading, examples[row - 1, column]) if filled else None
                write_row(sheet, row, [value], typed[heading.kind], column)
            sheet.write_formula(row, inputs, self._prediction(row), answer, predicted[row - 1] if filled else "")
            for side in (0, 1):
                name = self.doubts.interval.results[side] if self.doubts.interval else f'"{NO_LIMIT}"'
                result = "" if not filled else NO_LIMIT if limits is None else limits[side][row - 1]
                sheet.write_formula(row, inputs + 1 + side, self.prepared.if_usable(row, name), None, result)
            note = self.prepared.note_for(examples[row - 1], outside[row - 1]) if filled else ""
            sheet.write_formula(row, inputs + 3, self._note(row), None, note)
            for first, width, _, formula in self.programs.blocks:
                text = self.prepared.if_usable(row, formula)
                sheet.write_array_formula(row, first, row, first + width - 1, text, working, UNCALCULATED * filled)
            for column, step in enumerate(steps, self.prepared.first):
                sheet.write_formula(row, column, step.formula(row), working, step.results[row - 1] if filled else "")
            for feature in range(len(self.features)):
                result = scaled[row - 1, feature] if filled else ""
                sheet.write_formula(row, self.first_working + feature, self._feature(feature, row), working, result)
        for column, heading in enumerate(model.inputs):
            if heading.kind == "category":
                sheet.data_validation(1, column, rows, column, {**NEW_LEVEL_WARNING, "source": f"=levels_{column + 1}"})

    def _note(self, row: int) -> str:
        return self.prepared.note(row, self.doubts.outside.results[0])

    def _prediction(self, row: int) -> str:
        value = formulas.unscaled("middle", self.model.plan.target, len(self.features) + 1)
        for function, name, end in zip(("MAX", "MIN"), RANGE_NAMES, self.model.plan.range, strict=True):
            value = f"{function}({value},{name})" if math.isfinite(end) else value
        untouched = f"COUNTA({cell(row, 0)}:{cell(row, len(self.model.inputs) - 1)})=0"
        return self.prepared.if_usable(row, value, f'IF({untouched},"","check the inputs")')

    def _feature(self, place: int, row: int) -> str:
        value = self.prepared.feature(self.features[place], row)
        return self.prepared.if_usable(row, formulas.scaled(value, self.model.plan.inputs[place], place + 1))

    def _write_scaling(self, sheet: Worksheet) -> None:
        plan = self.model.plan
        write_row(sheet, 0, ["feature", "kind", "centre", "gain", "origin", "knee", "middle", "width"], self.bold)
        sheet.set_column(0, 7, 18)
        for row, (name, feature, each) in enumerate(
            zip(self._feature_names(), self.features, plan.inputs, strict=True), 1
        ):
            write_row(sheet, row, [name, feature.kind, *scaling_of(each)])
        write_row(sheet, len(self.features) + 1, [self.model.target.name, None, *scaling_of(plan.target)])

    def _write_centres(self, sheet: Worksheet, progress: Progress) -> None:
        table = np.column_stack([self.function.coefficients, self.function.centres])
        rows, count = len(table), len(self.features)
        write_row(sheet, 0, ["coefficient", *self._feature_names()], self.bold)
        sheet.set_column(0, count, 16)
        for row, numbers in enumerate(table, 1):
            if row % 200 == 0:
                progress.report(0.5 * row / rows, "Writing the workbook")
            write_row(sheet, row, numbers.tolist())
        self._name("coefficients", sheet, 1, 0, rows, 0)

    def _write_kernel(self, sheet: Worksheet) -> None:
        """Blocks one below another: each term's weights, the constants, and what a sum over a basis counts with."""
        sheet.set_column(0, 1, 24)
        row, names = 0, self._feature_names()
        for place, term in enumerate(self.kernel.terms, 1):
            first, last = min(term.columns), max(term.columns)
            weights = np.bincount(np.array(term.columns) - first, term.weights).tolist()
            write_row(sheet, row, [f"k_{place}: {term.term.label}", "weight"], self.bold)
            for line, cells in enumerate(zip(names[first : last + 1], weights, strict=True), row + 1):
                write_row(sheet, line, cells)
            self._name(f"weights_{place}", sheet, row + 1, 1, row + len(weights), 1)
            scaled = own_row(self.first_working + first, self.first_working + last)
            self.book.define_name(f"k_{place}", "=" + self._term(place, scaled))
            row += len(weights) + 2
        for value, name in self.kernel.constants.items():
            write_row(sheet, row, [name, value])
            self._name(name, sheet, row, 1, row, 1)
            row += 1
        longest = max(self.kernel.counts, default=0)
        if longest:
            write_row(sheet, row + 1, ["indices", *range(longest)])
            sheet.write_column(row + 2, 1, [1] * longest)
        for count in sorted(self.kernel.counts):
            self._name(f"indices_{count}", sheet, row + 1, 1, row + 1, count)
            self._name(f"ones_{count}", sheet, row + 2, 1, row + 1 + count, 1)

    def _write_about(self, sheet: Worksheet) -> None:
        sheet.set_column(0, 1, 18)
        derived = definitions((*self.model.inputs, self.model.target))
        about = [*ABOUT, self.doubts.lack or ABOUT_LIMITS]
        about += [f"Derived, and not worked out by this workbook: {each}" for each in derived]
        sheet.write_column(0, 0, about)
        numbers = {
            "model_offset": offset_of(self.function),
            **dict(zip(RANGE_NAMES, self.model.plan.range, strict=True)),
        }
        write_row(sheet, len(about) + 1, ["kernel", self.function.kernel.label])
        for row, name in enumerate((name for name, value in numbers.items() if math.isfinite(value)), len(about) + 2):
            write_row(sheet, row, [name, numbers[name]])
            self._name(name, sheet, row, 1, row, 1)

    def _feature_names(self, prefix: str = "") -> list[str]:
        columns = self.model.columns
        return [prefix + feature.name(columns) for feature in self.features]

    def _name(self, name: str, sheet: Worksheet, *corners: int) -> None:
        name_range(self.book, name, sheet, *corners)


def _as_typed(heading: Heading, value: float) -> str | float | None:
    if math.isnan(value):
        return None
    if heading.kind == "category":
        return heading.levels[int(value)] if 0 <= value < len(heading.levels) else "(a new level)"
    return value / 86400 + formulas.EPOCH_DAY if heading.kind == "date" else value
