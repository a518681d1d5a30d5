"""The workbook's working columns that code categories, fill empty cells and turn a spectrum into its components."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell
from xlsxwriter.workbook import Workbook

from svr_lab.engine.arrays import Floats
from svr_lab.engine.storage.exports import workbook_formulas as formulas
from svr_lab.engine.storage.exports.portable import FILLING_FIELDS, empty_codes, filling_table, spectrum_table
from svr_lab.engine.storage.exports.workbook_cells import cell, name_range, own_row, write_row
from svr_lab.engine.svr.encoding import Feature
from svr_lab.engine.svr.filling import FURTHEST_INFORMATIVE, Filling, informative, standardised
from svr_lab.engine.svr.model import Model
from svr_lab.engine.svr.preparation import NEW_LEVEL
from svr_lab.engine.svr.spectrum import LEAST_SIZE

FILLED, NEW, OUTSIDE = "empty cells", "new level", "outside the fitted data"


@dataclass(frozen=True, eq=False)
class Working:
    """A column's heading, its formula in a given row, and its results for the example rows."""

    title: str
    formula: Callable[[int], str]
    results: Floats


class PreparationColumns:
    """From the `first` column on: whether the row is usable, each input as a number, and what filling them takes."""

    def __init__(self, model: Model, first: int) -> None:
        self.model, self.first, self.preparation = model, first, model.plan.preparation
        self.filling, self.empty_codes = self.preparation.filling, empty_codes(model)
        spectrum, inputs = self.preparation.spectrum, range(len(model.inputs))
        self.channels = spectrum.channels if spectrum and spectrum.components else ()
        self.categories = [index for index in inputs if model.inputs[index].kind == "category"]
        # Channels lie side by side, and so do categories, so that each make one range.
        order = dict.fromkeys((*self.channels, *self.categories, *inputs))
        self.places = {index: first + 1 + place for place, index in enumerate(order)}
        self.informing = len(self.filling.columns) if self.filling and self.filling.loadings.size else 0
        self.first_weight = first + 1 + len(order)
        self.size_place = self.first_weight + 2 * self.informing
        self.is_sized = bool(self.preparation.components and self.preparation.components.sizing.size)
        self.end = self.size_place + self.is_sized

    @property
    def stored_numbers(self) -> int:
        filling, components = self.filling, self.preparation.components
        tables = [filling.loadings, filling.loadings, *(shift.means for shift in filling.shifts)] if filling else []
        return sum(each.size for each in (*tables, *([spectrum_table(components)] if components else [])))

    def if_usable(self, row: int, formula: str, otherwise: str = '""') -> str:
        return f"=IF(${cell(row, self.first)}=1,{formula},{otherwise})"

    def feature(self, feature: Feature, row: int) -> str:
        """Before its scaling."""
        kind, index = self.preparation.origin(feature.input)
        if kind == "component":
            size = f"/{cell(row, self.size_place)}" * self.is_sized
            weights = xl_range_abs(2, index + 1, len(self.channels) + 1, index + 1)
            value = f"(SUMPRODUCT(MMULT(channels,Spectrum!{weights})){size}-Spectrum!{_fixed(1, index + 1)})"
        else:
            value = f'IF({cell(row, index)}="",1,0)' if kind == "marker" else cell(row, self.places[index])
        return formulas.encoded(value, feature)

    def note(self, row: int, outside: str) -> str:
        inputs = _span(row, 0, len(self.model.inputs) - 1)
        new = [f'AND({cell(row, i)}<>"",{cell(row, self.places[i])}={NEW_LEVEL})' for i in self.categories]
        has_gaps, has_new = f"COUNTBLANK({inputs})>0", f"{'+'.join(new)}>0" if new else "FALSE"
        notes = ((NEW, has_new), (FILLED, has_gaps), (OUTSIDE, f"{outside}>0"))
        listed = "&".join(f'IF({holds},", {note}","")' for note, holds in notes)
        return self.if_usable(row, f"MID({listed},3,99)")

    def note_for(self, example: Floats, outside: bool) -> str:
        new = any(example[i] < 0 or example[i] >= len(self.model.inputs[i].levels) for i in self.categories)
        notes = ((NEW, new), (FILLED, np.isnan(example).any()), (OUTSIDE, outside))
        return ", ".join(note for note, holds in notes if holds)

    def columns(self, examples: Floats) -> list[Working]:
        inputs, filled = self.model.inputs, self.preparation.filled(examples)
        found = [Working("usable", self.usable, np.ones(len(examples)))]
        found += [Working(inputs[i].name, partial(self._number, i), filled[:, i]) for i in self.places]
        if self.filling and self.informing:
            z = standardised(self.filling.scales, examples[:, self.filling.columns])
            weights = informative(z) / self.filling.uniquenesses
            pulls = np.nan_to_num(z - sum(shift.of(filled) for shift in self.filling.shifts)) * weights
            for title, formula, results in (("weight", self._weight, weights), ("pull", self._pull, pulls)):
                for place, index in enumerate(self.filling.columns):
                    found.append(
                        Working(f"{title} of {inputs[index].name}", partial(formula, place), results[:, place])
                    )
        if (components := self.preparation.components) and self.is_sized:
            size = f"MAX(SQRT(SUMPRODUCT(MMULT(channels,sizing)^2)),{LEAST_SIZE:E})"
            sizes = components.sizes(filled[:, self.channels])[:, 0]
            found.append(Working("size of the spectrum", lambda row: self.if_usable(row, size), sizes))
        return found

    def usable(self, row: int) -> str:
        """Something is given, no number is text, and nothing is empty that can't be filled."""
        inputs = _span(row, 0, len(self.model.inputs) - 1)
        others = "".join(f'+AND(ISTEXT({cell(row, i)}),{cell(row, i)}<>"")' for i in self.categories)
        allowed = len(self.model.inputs) if None not in self.empty_codes else 1
        sound = f"COUNT({inputs})+COUNTBLANK({inputs}){others}={len(self.model.inputs)}"
        return f"=IF(AND(COUNTBLANK({inputs})<{allowed},{sound}),1,0)"

    def _typed(self, index: int, row: int) -> str:
        return formulas.seconds_of(cell(row, index)) if self.model.inputs[index].kind == "date" else cell(row, index)

    def _number(self, index: int, row: int) -> str:
        value, empty = self._typed(index, row), str(self.empty_codes[index] or 0)
        if index in self.categories:
            # The first level lies in the sheet's second row, and one that is new matches none.
            value = f"SUMPRODUCT(EXACT({value},levels_{index + 1})*(ROW(levels_{index + 1})-1))-1"
        elif self.filling:
            empty = self._filled(self.filling, self.filling.columns.index(index), row)
        return self.if_usable(row, f'IF({cell(row, index)}="",{empty},{value})')

    def _filled(self, filling: Filling, place: int, row: int) -> str:
        centre, gain, origin, knee, lowest, highest, _ = _filling_cells(place)
        first = 1 + len(FILLING_FIELDS)
        loadings = xl_range_abs(place + 1, first, place + 1, first + filling.loadings.shape[1] - 1)
        common = f"+SUMPRODUCT(factors*Filling!{loadings})" if self.informing else ""
        value = f"({self._shift(place, row)}{common})/{gain}+{centre}"
        value = value if filling.scales[place].knee is None else f"{origin}+{knee}*SINH({value})"
        return f"MIN(MAX({value},{lowest}),{highest})"

    def _shift(self, place: int, row: int) -> str:
        inputs = [shift.input for shift in self.filling.shifts] if self.filling else []
        return "+".join(f"INDEX(shifts_{i + 1},{cell(row, self.places[i])}+2,{place + 1})" for i in inputs) or "0"

    def _standardised(self, place: int, row: int) -> str:
        assert self.filling
        (centre, gain, origin, knee, *_), value = _filling_cells(place), self._typed(self.filling.columns[place], row)
        value = value if self.filling.scales[place].knee is None else f"ASINH(({value}-{origin})/{knee})"
        return f"({value}-{centre})*{gain}"

    def _weight(self, place: int, row: int) -> str:
        assert self.filling
        weight = f"IF(ABS({self._standardised(place, row)})<={FURTHEST_INFORMATIVE:g},1/{_filling_cells(place)[-1]},0)"
        return self.if_usable(row, f'IF({cell(row, self.filling.columns[place])}="",0,{weight})')

    def _pull(self, place: int, row: int) -> str:
        weight, z = cell(row, self.first_weight + place), self._standardised(place, row)
        return self.if_usable(row, f"IF({weight}=0,0,{weight}*({z}-({self._shift(place, row)})))")

    def write_tables(self, book: Workbook, bold: Format) -> None:
        inputs = self.model.inputs
        if self.categories:
            sheet = book.add_worksheet("Levels")
            sheet.set_column(0, len(self.categories) - 1, 18)
            write_row(sheet, 0, [inputs[index].name for index in self.categories], bold)
            for column, index in enumerate(self.categories):
                for row, level in enumerate(inputs[index].levels, 1):
                    write_row(sheet, row, [level], first=column)
                name_range(book, f"levels_{index + 1}", sheet, 1, column, max(len(inputs[index].levels), 1), column)
        if self.filling:
            self._write_filling(self.filling, book, bold)
        if components := self.preparation.components:
            sheet, table, count = book.add_worksheet("Spectrum"), spectrum_table(components), len(components)
            titles = [*(f"component {k + 1}" for k in range(count)), *["size"] * components.sizing.shape[1]]
            write_row(sheet, 0, ["channel", *titles], bold)
            write_row(sheet, 1, ["mean score", *components.centre.tolist()])
            for row, (index, weights) in enumerate(zip(self.channels, table.tolist(), strict=True), 2):
                write_row(sheet, row, [inputs[index].name, *weights])
            book.define_name("channels", "=" + own_row(self.first + 1, self.first + len(self.channels)))
            if self.is_sized:
                name_range(book, "sizing", sheet, 2, count + 1, len(table) + 1, table.shape[1])

    def _write_filling(self, filling: Filling, book: Workbook, bold: Format) -> None:
        """A row for each number, and below them the blocks that the formulas multiply or look up."""
        sheet, (numbers, factors) = book.add_worksheet("Filling"), filling.loadings.shape
        sheet.set_column(0, 0, 24)
        write_row(sheet, 0, ["column", *FILLING_FIELDS, *(f"factor {k + 1}" for k in range(factors))], bold)
        for row, (index, values) in enumerate(zip(filling.columns, filling_table(filling).tolist(), strict=True), 1):
            write_row(sheet, row, [self.model.inputs[index].name, *values])
        blocks = {f"shifts_{each.input + 1}": np.pad(each.means, ((1, 0), (0, 0))) for each in filling.shifts}
        if factors:
            blocks |= {"loadings_across": filling.loadings.T, "identity": np.eye(factors)}
            name_range(book, "loadings", sheet, 1, 1 + len(FILLING_FIELDS), numbers, len(FILLING_FIELDS) + factors)
            starts = (self.first_weight, self.first_weight + numbers)
            weights, pulls = (own_row(start, start + numbers - 1) for start in starts)
            precision = f"identity+MMULT(loadings_across*{weights},loadings)"
            book.define_name("factors", f"=MMULT(MMULT({pulls},loadings),MINVERSE({precision}))")
        top = numbers + 2
        for name, block in blocks.items():
            write_row(sheet, top, [name], bold)
            for row, values in enumerate(block.tolist(), top):
                write_row(sheet, row, values, first=1)
            name_range(book, name, sheet, top, 1, top + len(block) - 1, block.shape[1])
            top += len(block) + 1


def _fixed(row: int, column: int) -> str:
    return xl_rowcol_to_cell(row, column, True, True)


def _span(row: int, first: int, last: int) -> str:
    return f"{cell(row, first)}:{cell(row, last)}"


def _filling_cells(place: int) -> list[str]:
    return [f"Filling!{_fixed(place + 1, column + 1)}" for column in range(len(FILLING_FIELDS))]
