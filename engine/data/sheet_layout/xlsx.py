"""The layout of a sheet in an xlsx workbook."""

import posixpath
import re
from collections.abc import Iterable
from functools import cache
from xml.etree import ElementTree
from xml.parsers import expat
from zipfile import ZipFile

from svr_lab.engine.data.sheet_layout.formats import BUILT_IN, meaning_of, shown
from svr_lab.engine.data.sheet_layout.layout import Layout, Place

_YES = ("1", "true")
# Searching for these is many times as fast as parsing a sheet that has neither.
_HIDDEN = re.compile(rb"hidden=.[1t]")
_FORMULA_WITHOUT_A_VALUE = re.compile(rb"f>\s*<(?:/|[\w:]+ ?/>|[\w:]+>0?<)")


def xlsx_layout(archive: ZipFile, sheet: str) -> Layout:
    parts = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    workbook = ElementTree.fromstring(archive.read(parts["xl/workbook.xml"]))
    entry = next(entry for entry in workbook.iterfind(".//{*}sheet") if entry.get("name") == sheet)
    link = next(value for key, value in entry.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read(parts["xl/_rels/workbook.xml.rels"]))
    target = next(each.get("Target", "") for each in links if each.get("Id") == link)
    path = posixpath.normpath(posixpath.join("/" if target.startswith("xl/") else "/xl", target))
    cells = archive.read(parts[path[1:].lower()])
    walk = _Walk(_meanings(archive.read(parts["xl/styles.xml"])) if "xl/styles.xml" in parts else {})
    if walk.meanings or _HIDDEN.search(cells) or _FORMULA_WITHOUT_A_VALUE.search(cells):
        walk.parser.Parse(_without_plain_cells(cells, walk.meanings), True)
    # Programs that can't compute write 0 for every formula, and ask the spreadsheet to compute on opening.
    asks = any(each.get("fullCalcOnLoad") in _YES for each in workbook.iterfind("{*}calcPr"))
    if walk.last_result is not None:
        # In a sheet that was computed, the formulas that wait below the table have an empty text as their value.
        walk.layout.uncomputed = [place for place in walk.layout.uncomputed if place[0] <= walk.last_result]
    elif asks:
        walk.layout.uncomputed += walk.zeros
    return walk.layout


def _meanings(styles_xml: bytes) -> dict[str, tuple[str, int]]:
    """What each style makes of a number, for the styles that change it."""
    styles = ElementTree.fromstring(styles_xml)
    codes = {str(number): code for number, code in BUILT_IN.items()}
    codes |= {each.get("numFmtId", ""): each.get("formatCode", "") for each in styles.iterfind("{*}numFmts/*")}
    used = (codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*"))
    return {str(index): meaning for index, code in enumerate(used) if (meaning := meaning_of(code))}


def _without_plain_cells(cells: bytes, meanings: Iterable[str]) -> bytes:
    """Cutting out the cells that need no look, where they are spelled as usual, saves most of the parsing."""
    if "0" in meanings or b"<c>" in cells or b'<c s="' in cells or b'<c t="' in cells:  # placed by their order
        return cells
    styles = "|".join(meanings)
    return re.sub(rf'(?:<c r="\w+"(?: s="(?!(?:{styles})")\d+")?(?: t="\w+")?><v>[^<]*</v></c>)+'.encode(), b"", cells)


@cache
def _column_index(letters: str) -> int:
    return sum(26**place * (ord(letter) - ord("A") + 1) for place, letter in enumerate(reversed(letters))) - 1


class _Walk:
    """Goes through a sheet's XML, and reads the value only of a cell that is styled or holds a formula."""

    def __init__(self, meanings: dict[str, tuple[str, int]]) -> None:
        self.meanings = meanings
        self.layout = Layout()
        self.zeros: list[Place] = []
        self.last_result: int | None = None
        self.parser = expat.ParserCreate()
        self.parser.StartElementHandler = self._start
        self._row = self._column = -1
        self._cell: dict[str, str] = {}
        self._is_formula = False
        self._value: list[str] = []

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if ":" in tag:
            tag = tag.partition(":")[2]
        if tag == "c":
            self._cell = attributes
            self._column = (
                _column_index(attributes["r"].rstrip("0123456789")) if "r" in attributes else self._column + 1
            )
            if attributes.get("s", "0") in self.meanings:
                self.parser.EndElementHandler = self._end
        elif tag == "v":
            if self.parser.EndElementHandler:
                self.parser.CharacterDataHandler = self._value.append
        elif tag == "f" and self._cell:
            self._is_formula, self.parser.EndElementHandler = True, self._end
        elif tag == "row":
            self._row, self._column = int(attributes.get("r", self._row + 2)) - 1, -1
            if attributes.get("hidden") in _YES:
                self.layout.hidden_rows.add(self._row)

    def _end(self, tag: str) -> None:
        if tag.rpartition(":")[2] != "c":
            return
        value, is_number = "".join(self._value).strip(), self._cell.get("t", "n") == "n"
        if self._is_formula:
            if is_number and value in ("", "0"):
                (self.zeros if value else self.layout.uncomputed).append((self._row, self._column))
            else:
                self.last_result = self._row
        meaning = self.meanings.get(self._cell.get("s", "0"))
        if meaning and value and is_number and (text := shown(float(value), *meaning)):
            self.layout.texts[self._row][self._column] = text
        self.parser.EndElementHandler = self.parser.CharacterDataHandler = None
        self._cell, self._is_formula = {}, False
        self._value.clear()
