"""Writes one sheet of a workbook as tab-separated text. It runs as a process of its own.

The spreadsheet library ends its process when a damaged or far-flung sheet needs too much memory, and it
can't be interrupted. So this file imports nothing heavy, and answers through two files.
"""

import csv
import json
import re
import sys
import zipfile
from collections import Counter
from collections.abc import Iterator
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

from svr_lab.engine.data.sheet_layout import ods, xlsx
from svr_lab.engine.data.sheet_layout.formats import duration_text, number_text
from svr_lab.engine.data.sheet_layout.layout import Layout, Place

FLAG = "--sheet-text"
REQUEST_FILE = "request.json"
TEXT_FILE = "sheet.txt"
ANSWER_FILE = "answer.json"
# Written in place of a hidden row, so that the others keep their numbers.
HIDDEN_ROW = "# a hidden row"
_MEMORY_CAP = 1_500_000_000
_ROWS_TO_JUDGE = 200
_ROWS_NAMED = 10
_LINE_BREAKS = re.compile(r"[\r\n]+")


def main(argv: list[str]) -> int:
    """The arguments are the workbook, and the folder that holds the request and gets the answer."""
    workbook, folder = map(Path, argv)
    _cap_memory()
    answer = _convert(workbook, folder / TEXT_FILE, **json.loads((folder / REQUEST_FILE).read_text("utf-8")))
    (folder / ANSWER_FILE).write_text(json.dumps(answer), "utf-8")
    return 0


def _cap_memory() -> None:
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > _MEMORY_CAP:
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_CAP, hard))


def _convert(
    path: Path, text_path: Path, max_cells: int, wanted: str, known: list[str], skip_hidden: bool
) -> dict[str, Any]:
    """With no sheet `wanted`, the first that names the `known` columns is taken, or else the first with values."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        # From an open file, the library goes by the content and not by the name's ending.
        with path.open("rb") as file:
            workbook = CalamineWorkbook.from_filelike(file)
    except PasswordError:
        return {"locked": True}
    listed = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    names = [sheet.name for sheet in listed]
    candidates = [sheet.name for sheet in listed if sheet.visible == SheetVisibleEnum.Visible] or names
    if wanted:
        by_number = [name for number, name in enumerate(names, 1) if str(number) == wanted]
        candidates = [wanted] if wanted in names else by_number
    is_ods = ods.CONTENT in _parts(path)
    best, best_merit = None, (False, False, -1)
    for name in candidates:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=not is_ods)
        named, has_values = _judged(sheet, set(known))
        merit = named, has_values, 0 if has_values else sheet.height * sheet.width
        if merit > best_merit:
            best, best_merit = sheet, merit
        if named and (has_values or known):
            break
    if best is None:
        return {"sheets": names}
    answer: dict[str, Any] = {"sheets": names, "sheet": best.name, "rows": best.height, "columns": best.width}
    if best.height * best.width > max_cells:
        return answer
    try:
        layout = _layout(path, best) if best.height else Layout()
    except Exception:  # XML parsers and xlrd are stricter than the library, which has already read the values
        layout, answer["formats_unread"] = Layout(), True
    layout.merged += [] if is_ods else best.merged_cell_ranges
    hidden = _write(_rows(best, layout), layout.hidden_rows, skip_hidden, text_path)
    answer |= {"hidden": len(hidden), "hidden_rows": hidden[:_ROWS_NAMED]}
    if layout.uncomputed:
        column, most = Counter(column for _, column in layout.uncomputed).most_common(1)[0]
        first = min(place for place in layout.uncomputed if place[1] == column)
        answer["uncomputed"] = {"count": len(layout.uncomputed), "in_one_column": most, "cell": _cell_name(first)}
    return answer


def _parts(path: Path) -> list[str]:
    """The files in a zipped workbook. One in the xls format has none."""
    with path.open("rb") as file:
        if file.read(2) != b"PK":
            return []
        return [name.lower().replace("\\", "/") for name in zipfile.ZipFile(file).namelist()]


def _layout(path: Path, sheet: Any) -> Layout:
    if not (parts := _parts(path)):
        from svr_lab.engine.data.sheet_layout.xls import xls_layout

        return xls_layout(path, sheet.name)
    with zipfile.ZipFile(path) as archive:
        if ods.CONTENT in parts:
            return ods.ods_layout(archive, sheet.name, sheet.end[0] + 1)
        return xlsx.xlsx_layout(archive, sheet.name)


def _judged(sheet: Any, known: set[str]) -> tuple[bool, bool]:
    """Whether it has these names, and two rows of several numbers or dates, which a cover sheet seldom has."""
    rows = list(islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + _ROWS_TO_JUDGE)) if sheet.height else []
    named = not known or known <= {_text(cell).strip() for row in rows for cell in row}
    return named, sum(sum(not isinstance(cell, str) for cell in row) >= 2 for row in rows) >= 2


def _rows(sheet: Any, layout: Layout) -> Iterator[list[str]]:
    """Each row's texts. Among values, a merged cell fills the rows below it; in a header it is left as it is."""
    starting: dict[int, list[tuple[int, int]]] = {}
    for (top, left), (bottom, _) in layout.merged:
        starting.setdefault(top, []).append((left, bottom))
    spans: list[tuple[int, int, str]] = []
    width = sheet.end[1] + 1 if sheet.height else 0
    for index, row in enumerate(sheet.iter_rows() if sheet.height else ()):
        cells = [number_text(cell) if type(cell) is float else _text(cell) for cell in row]
        offset = width - len(row)
        for column, text in layout.texts.pop(index, {}).items():
            if offset <= column < width:
                cells[column - offset] = text
        if index in starting and any(not isinstance(cell, str) for cell in row):
            spans += [
                (left, bottom, cells[left - offset]) for left, bottom in starting[index] if offset <= left < width
            ]
        if spans and any(cells):
            spans = [span for span in spans if span[1] >= index]
            for column, _, text in spans:
                cells[column - offset] = text
        yield cells


def _write(rows: Iterator[list[str]], hidden_rows: set[int], skip_hidden: bool, path: Path) -> list[int]:
    """Returns the numbers of the hidden rows that hold anything."""
    hidden = []
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        for index, cells in enumerate(rows):
            if index in hidden_rows and any(cells):
                hidden.append(index + 1)
                cells = [HIDDEN_ROW] if skip_hidden else cells
            writer.writerow(cells if len(cells) > 1 or any(cells) else ())
    return hidden


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return number_text(cell)
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        return duration_text(cell.total_seconds())
    # With no line breaks inside cells, the text's line numbers are the sheet's row numbers.
    return cell.isoformat() if isinstance(cell, date) else _LINE_BREAKS.sub(" ", str(cell))


def _cell_name(place: Place) -> str:
    letters, column = "", place[1] + 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{place[0] + 1}"


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
