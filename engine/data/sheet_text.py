"""Writes one sheet of a workbook as tab-separated text. It runs as a process of its own.

The spreadsheet library ends its process when a damaged or far-flung sheet needs too much memory, and it
can't be interrupted. So this file imports nothing from the engine, and answers through two files.
"""

import csv
import json
import re
import sys
from datetime import date, timedelta
from itertools import islice
from pathlib import Path
from typing import Any

FLAG = "--sheet-text"
TEXT_FILE = "sheet.txt"
ANSWER_FILE = "answer.json"
_MEMORY_CAP = 1_500_000_000
_ROWS_TO_JUDGE = 200
_LIKE_THOUSANDS = re.compile(r"-?[0-9]{1,3}\.[0-9]{3}")


def main(argv: list[str]) -> int:
    """The arguments are the workbook, the folder to answer in, the most cells to write, and the sheet or ""."""
    workbook, folder, max_cells, wanted = argv
    _cap_memory()
    answer = _convert(Path(workbook), Path(folder) / TEXT_FILE, int(max_cells), wanted)
    (Path(folder) / ANSWER_FILE).write_text(json.dumps(answer), "utf-8")
    return 0


def _cap_memory() -> None:
    if sys.platform == "linux":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > _MEMORY_CAP:
            resource.setrlimit(resource.RLIMIT_DATA, (_MEMORY_CAP, hard))


def _convert(path: Path, text_path: Path, max_cells: int, wanted: str) -> dict[str, Any]:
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
    best = None
    for name in candidates:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
        if _holds_values(sheet):
            best = sheet
            break
        if best is None or sheet.height * sheet.width > best.height * best.width:
            best = sheet
    if best is None:
        return {"sheets": names}
    if best.height * best.width <= max_cells:
        _write(best, text_path)
    return {"sheets": names, "sheet": best.name, "rows": best.height, "columns": best.width}


def _holds_values(sheet: Any) -> bool:
    """Whether two rows or more hold several numbers or dates, which a cover sheet seldom does."""
    rows = islice(sheet.iter_rows(), sheet.start[0], sheet.start[0] + _ROWS_TO_JUDGE) if sheet.height else ()
    return sum(sum(not isinstance(cell, str) for cell in row) >= 2 for row in rows) >= 2


def _write(sheet: Any, path: Path) -> None:
    with path.open("w", encoding="utf-8", errors="replace", newline="") as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        for row in sheet.iter_rows() if sheet.height else ():
            cells = [_text(cell) for cell in row]
            writer.writerow(cells if len(cells) > 1 or any(cells) else ())


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        cell = cell.total_seconds()
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        # A fourth decimal shows that the point is no thousands mark.
        return text + "0" if _LIKE_THOUSANDS.fullmatch(text) else text
    # With no line breaks inside cells, the text's line numbers are the sheet's row numbers.
    return cell.isoformat() if isinstance(cell, date) else re.sub(r"[\r\n]+", " ", str(cell))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
