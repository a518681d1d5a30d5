"""Excel and OpenDocument workbooks. A sheet becomes text, so the same rules find the table in it."""

import json
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path

from svr_lab.engine.data import sheet_text
from svr_lab.engine.data.reading.delimited import read_delimited
from svr_lab.engine.data.reading.limits import (
    MAX_FILE_BYTES,
    MAX_SHEET_CELLS,
    MAX_UNPACKED_BYTES,
    check_bytes,
    check_size,
)
from svr_lab.engine.data.reading.lines import BLOCK_LENGTH, Block, blocks_of
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.result import Reading, quoted
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress

ZIP_SIGNATURE = b"PK\x03\x04"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_SECONDS_BETWEEN_CHECKS = 0.05
_SECONDS_FOR_ANY_FILE = 30
_SECONDS_FOR_A_MEGABYTE = 10
_SHEETS_NAMED = 10


class SheetRefusal(Refusal):
    """The sheet that was tried can't be read, but another of `sheets` might."""

    def __init__(self, message: str, sheets: tuple[str, ...]) -> None:
        super().__init__(message)
        self.sheets = sheets


def read_workbook(path: Path, zipped: bool, options: ReadOptions, progress: Progress) -> Reading:
    if zipped:
        _check_unpacked_size(path)
    blocks, sheet, sheets = _sheet_as_text(path, options.sheet or "", progress.part(0.0, 0.6))
    if not any(block.text.strip() for block in blocks):
        raise SheetRefusal(f"Sheet {quoted(sheet)} of “{path.name}” is empty.", sheets)
    # A single column may be delimited text that the spreadsheet never split.
    separator = "tab" if "\t" in blocks[0].text else options.separator
    try:
        reading = read_delimited(blocks, replace(options, separator=separator), progress.part(0.6, 1.0))
    except Refusal as refusal:
        if type(refusal) is not Refusal:
            raise
        raise SheetRefusal(str(refusal), sheets) from refusal
    notes = reading.table.notes
    if len(sheets) > 1 and not options.sheet:
        notes = (f"Sheet {quoted(sheet)} was read, of the sheets {_listed(sheets)}.", *notes)
    found = {key: value for key, value in reading.found.items() if key != "separator"} | {"sheet": sheet}
    return replace(reading, table=replace(reading.table, notes=notes), format="workbook", found=found, sheets=sheets)


def _check_unpacked_size(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise _damaged(path) from error
    check_bytes(unpacked, MAX_UNPACKED_BYTES, f"“{path.name}” unpacks to")


def _sheet_as_text(path: Path, wanted: str, progress: Progress) -> tuple[list[Block], str, tuple[str, ...]]:
    """The text of the sheet, its name, and the names of all sheets."""
    with tempfile.TemporaryDirectory(prefix="svr-lab-") as folder:
        if not _run_converter([str(path), folder, str(MAX_SHEET_CELLS), wanted], path.stat().st_size, progress):
            raise _damaged(path)
        answer = json.loads((Path(folder) / sheet_text.ANSWER_FILE).read_text("utf-8"))
        if answer.get("locked"):
            raise Refusal(f"“{path.name}” is protected by a password; save a copy without one.")
        sheets = tuple(answer["sheets"])
        if "sheet" not in answer:
            raise SheetRefusal(f"The workbook has no sheet {quoted(wanted)}; it has {_listed(sheets)}.", sheets)
        check_size(answer["rows"], answer["columns"], MAX_SHEET_CELLS)
        text_path = Path(folder) / sheet_text.TEXT_FILE
        check_bytes(text_path.stat().st_size, MAX_FILE_BYTES, f"“{path.name}” unpacks to")
        with text_path.open(encoding="utf-8") as file:
            return blocks_of(iter(partial(file.read, BLOCK_LENGTH), "")), answer["sheet"], sheets


def _run_converter(arguments: list[str], file_size: int, progress: Progress) -> bool:
    # The frozen application is its own interpreter. -P keeps the script's folder off the import path.
    start = [sheet_text.FLAG] if getattr(sys, "frozen", False) else ["-P", sheet_text.__file__]
    megabytes, waited = file_size / 1e6, 0.0
    with subprocess.Popen(
        [sys.executable, *start, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    ) as process:
        try:
            while waited < _SECONDS_FOR_ANY_FILE + _SECONDS_FOR_A_MEGABYTE * megabytes:
                progress.report(waited / (waited + 0.2 + 0.2 * megabytes))
                try:
                    return process.wait(_SECONDS_BETWEEN_CHECKS) == 0
                except subprocess.TimeoutExpired:
                    waited += _SECONDS_BETWEEN_CHECKS
            return False
        finally:
            process.kill()


def _damaged(path: Path) -> Refusal:
    return Refusal(f"“{path.name}” is not a workbook that can be read: it is damaged, too large or of another kind.")


def _listed(sheets: tuple[str, ...]) -> str:
    return ", ".join(map(quoted, sheets[:_SHEETS_NAMED])) + ", …" * (len(sheets) > _SHEETS_NAMED) or "none"
