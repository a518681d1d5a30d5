"""The layout of a sheet in an OpenDocument workbook."""

import re
from xml.parsers import expat
from zipfile import ZipFile

from svr_lab.engine.data.sheet_layout.formats import DURATION, shown, unit_in
from svr_lab.engine.data.sheet_layout.layout import Layout

CONTENT = "content.xml"
_CELLS = ("table:table-cell", "table:covered-table-cell")
_TIME = re.compile(r"(-?)P(?:(\d+)D)?T?(?:(\d+)H)?(?:(\d+)M)?(?:([\d.]+)S)?")
_DIGITS = re.compile(r"\d(?:[\d.,'\s]*\d)?(?:E[-+]?\d+)?")
# Searching for these is many times as fast as parsing a workbook that has none.
_SIGNS_OF_A_LAYOUT = (
    b'"percentage"',
    b'"currency"',
    b"time-value",
    b"-spanned",
    b"boolean",
    b"visibility",
    b"formula=",
    b"number:text>",
)


def ods_layout(archive: ZipFile, sheet: str, rows: int) -> Layout:
    """`rows` is the number of rows in use, since a row may be repeated a million times."""
    content, walk = archive.read(CONTENT), _Walk(sheet, rows)
    if any(sign in content for sign in _SIGNS_OF_A_LAYOUT):
        walk.parser.Parse(content, True)
    return walk.layout


def _text_of(cell: dict[str, str], displayed: str) -> str | None:
    kind = cell.get("office:value-type")
    if kind == "time" and (time := _TIME.fullmatch(cell.get("office:time-value", ""))):
        seconds = sum(
            float(part or 0) * size for part, size in zip(time.groups()[1:], (86_400, 3600, 60, 1), strict=True)
        )
        return shown((-seconds if time[1] else seconds) / 86_400, DURATION)
    if "office:value" not in cell:
        return None
    if displayed in ("TRUE", "FALSE"):
        return displayed
    if kind == "percentage":
        return shown(float(cell["office:value"]), "%", 2)
    unit, numbers = _DIGITS.subn("", displayed)
    return shown(float(cell["office:value"]), unit_in(unit)) if numbers == 1 and unit_in(unit) else None


class _Walk:
    def __init__(self, sheet: str, rows: int) -> None:
        self.layout = Layout()
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self._sheet, self._height, self._inside = sheet, rows, False
        self._next_row = self._column = 0
        self._rows = range(0)
        self._cell: dict[str, str] = {}
        self._displayed: list[str] = []
        self.parser.CharacterDataHandler = self._displayed.append

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag in _CELLS:
            self._cell = attributes
            self._displayed.clear()
        elif tag == "table:table":
            self._inside = attributes.get("table:name") == self._sheet
        elif tag == "table:table-row" and self._inside:
            end = self._next_row + int(attributes.get("table:number-rows-repeated", 1))
            self._rows, self._next_row, self._column = range(self._next_row, min(end, self._height)), end, 0
            if attributes.get("table:visibility", "visible") != "visible":
                self.layout.hidden_rows.update(self._rows)

    def _end(self, tag: str) -> None:
        if tag == "office:annotation":
            self._displayed.clear()
        if tag not in _CELLS or not self._inside:
            return
        cell, first, displayed = self._cell, self._column, "".join(self._displayed)
        self._column += int(cell.get("table:number-columns-repeated", 1))
        down, across = (int(cell.get(f"table:number-{way}-spanned", 1)) - 1 for way in ("rows", "columns"))
        text = _text_of(cell, displayed)
        uncomputed = "table:formula" in cell and not any(key.startswith("office:") for key in cell) and not displayed
        for row in self._rows if text or down or across or uncomputed else ():
            if text:
                self.layout.texts[row].update(dict.fromkeys(range(first, self._column), text))
            if down or across:
                self.layout.merged.append(((row, first), (row + down, first + across)))
            if uncomputed:
                self.layout.uncomputed.append((row, first))
