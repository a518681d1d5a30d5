"""Writing a workbook's cells and names."""

from collections.abc import Iterable

from xlsxwriter.format import Format
from xlsxwriter.utility import xl_col_to_name, xl_range_abs
from xlsxwriter.workbook import Workbook
from xlsxwriter.worksheet import Worksheet


class Exact(float):
    """XlsxWriter formats numbers to 16 digits, and it takes 17 to keep a time such as 1700000004.1234567."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper()


def cell(row: int, column: int) -> str:
    return f"{xl_col_to_name(column)}{row + 1}"


def own_row(first: int, last: int) -> str:
    """For a name, in which row 1 without a $ means the row of the cell that uses the name."""
    return f"Predict!${cell(0, first)}:${cell(0, last)}"


def name_range(book: Workbook, name: str, sheet: Worksheet, *corners: int) -> None:
    book.define_name(name, f"={sheet.name}!{xl_range_abs(*corners)}")


def write_row(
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
