"""Several models as one workbook: a table of them all, and each one's usual sheets with its number after every name."""

import re
from collections.abc import Sequence
from typing import Any

from xlsxwriter.workbook import Workbook
from xlsxwriter.worksheet import Worksheet

from svr_lab.engine.batches.overview import Overview
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports.doubts import Doubts
from svr_lab.engine.storage.exports.workbook import write_model, written_book
from svr_lab.engine.storage.exports.workbook_cells import write_row

MOST_FITS = 100
# Text, which is passed over; a sheet's name before its !; or a defined name, which unlike a function is in lower case.
_NAMED = re.compile(r'"(?:[^"]|"")*"|(?<![\w.$])(?:[A-Za-z]+(?=!)|[a-z]\w*)')


def _numbered(formula: str, ending: str) -> str:
    return _NAMED.sub(lambda found: found[0] if found[0].startswith('"') else found[0] + ending, formula)


class _Sheet(Worksheet):
    ending = ""

    def write_formula(self, row: int, column: int, formula: str, *more: Any) -> Any:
        return super().write_formula(row, column, _numbered(formula, self.ending), *more)

    def write_array_formula(self, top: int, left: int, bottom: int, right: int, formula: str, *more: Any) -> Any:
        return super().write_array_formula(top, left, bottom, right, _numbered(formula, self.ending), *more)

    def data_validation(self, *place_and_rule: Any) -> Any:
        *place, rule = place_and_rule
        return super().data_validation(*place, {**rule, "source": _numbered(rule["source"], self.ending)})


class _OneFit:
    """Stands in for the workbook while one fit is written, and keeps that fit's sheets and names apart."""

    def __init__(self, book: Workbook, number: int) -> None:
        self._book, self._ending, self.add_format = book, f"_fit{number}", book.add_format

    def add_worksheet(self, name: str) -> Worksheet:
        sheet = self._book.add_worksheet(name + self._ending, _Sheet)
        sheet.ending = self._ending
        if name not in ("Predict", "About"):
            sheet.hide()
        return sheet

    def define_name(self, name: str, formula: str) -> None:
        self._book.define_name(name + self._ending, _numbered(formula, self._ending))


def several_workbook(overview: Overview, doubts: Sequence[Doubts], progress: Progress) -> bytes:
    if (fits := len(overview.entries)) > MOST_FITS:
        raise Refusal(f"A workbook can hold {MOST_FITS} fits, not {fits:,}, so export these as Python or C.")

    def write(book: Workbook) -> None:
        index = book.add_worksheet("Fits")
        index.set_column(0, len(overview.header), 18)
        write_row(index, 0, ["Sheet", *overview.header], book.add_format({"bold": True, "bottom": 1}))
        for number, (entry, row, own) in enumerate(zip(overview.entries, overview.rows, doubts, strict=True), 1):
            index.write_url(number, 0, f"internal:Predict_fit{number}!A1", string=f"Predict_fit{number}")
            write_row(index, number, row, first=1)
            fit, stage = entry.result.fit, progress.part((number - 1) / fits, number / fits)
            write_model(_OneFit(book, number), fit.model, fit.samples.x[:3], own, stage)
        for line, words in enumerate((*overview.problems, "Each fit's working sheets are hidden."), fits + 2):
            write_row(index, line, [words])

    return written_book(write)
