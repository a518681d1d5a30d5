"""Excel and OpenDocument workbooks. A sheet becomes text, so the same rules find the table in it."""

import json
import os
import subprocess
import sys
import tempfile
import zipfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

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
from svr_lab.engine.data.reading.options import Ambiguous, PartRefusal, ReadOptions
from svr_lab.engine.data.reading.result import Reading, places, quoted
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.wording import count

ZIP_SIGNATURE = b"PK\x03\x04"
SIGNATURES = (ZIP_SIGNATURE, b"\xd0\xcf\x11\xe0")
_SECONDS_BETWEEN_CHECKS = 0.01
_SECONDS_FOR_ANY_FILE = 30
_SECONDS_FOR_A_MEGABYTE = 10
_SHEETS_NAMED = 10


def read_workbook(path: Path, zipped: bool, options: ReadOptions, progress: Progress) -> Reading:
    if zipped:
        _check_unpacked_size(path)
    blocks, answer = _sheet_as_text(path, options, progress.part(0.0, 0.6))
    sheet, sheets = answer["sheet"], tuple(answer["sheets"])
    notes = _formula_notes(answer, options)
    if not any(block.text.strip() for block in blocks):
        raise PartRefusal(f"Sheet {quoted(sheet)} of “{path.name}” is empty.", sheets=sheets)
    # A single column may be delimited text that the spreadsheet never split.
    separator = "tab" if "\t" in blocks[0].text else options.separator
    try:
        reading = read_delimited(blocks, replace(options, separator=separator), progress.part(0.6, 1.0))
    except Ambiguous:
        raise
    except Refusal as refusal:
        tables = refusal.tables if isinstance(refusal, PartRefusal) else ()
        raise PartRefusal(str(refusal), refusal.flag, sheets, tables) from refusal
    found = {key: value for key, value in reading.found.items() if key != "separator"} | {"sheet": sheet}
    if len(sheets) > 1 and not options.sheet:
        notes.insert(0, f"Sheet {quoted(sheet)} was read, of the sheets {_listed(sheets)}.")
    if answer.get("formats_unread"):
        notes.append("The sheet's formats could not be read, so check any percentages, durations and hidden rows.")
    if hidden := answer["hidden"]:
        found["skip_hidden"] = "yes" if options.skip_hidden else "no"
        if not options.skip_hidden:
            where = places("line", answer["hidden_rows"], hidden)
            notes.append(f"The sheet has {count(hidden, 'hidden row')} ({where}), which are read unless you skip them.")
    return replace(reading, format="workbook", found=found, sheets=sheets).noting(*notes)


def _formula_notes(answer: dict[str, Any], options: ReadOptions) -> list[str]:
    """A column of formulas without values is refused, since another would quietly take its place."""
    if not (formulas := answer.get("uncomputed")):
        return []
    message = (
        f"Sheet {quoted(answer['sheet'])} has {count(formulas['count'], 'formula')} with no saved value, as in cell "
        f"{formulas['cell']}; open the workbook in a spreadsheet, recalculate it and save it."
    )
    if 2 * formulas["in_one_column"] >= answer["rows"] and not options.known:
        raise PartRefusal(message, sheets=answer["sheets"])
    return [message]


def _check_unpacked_size(path: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise _damaged(path) from error
    check_bytes(unpacked, MAX_UNPACKED_BYTES, f"“{path.name}” unpacks to")


def _sheet_as_text(path: Path, options: ReadOptions, progress: Progress) -> tuple[list[Block], dict[str, Any]]:
    """The text of the sheet, and what the converter says of it."""
    wanted, known = options.sheet or "", [heading.name for heading in options.known]
    request = {"max_cells": MAX_SHEET_CELLS, "wanted": wanted, "known": known, "skip_hidden": options.skip_hidden}
    with tempfile.TemporaryDirectory(prefix="svr-lab-") as folder:
        (Path(folder) / sheet_text.REQUEST_FILE).write_text(json.dumps(request), "utf-8")
        if not _run_converter([str(path), folder], path.stat().st_size, progress):
            raise _damaged(path)
        answer = json.loads((Path(folder) / sheet_text.ANSWER_FILE).read_text("utf-8"))
        if answer.get("locked"):
            raise Refusal(f"“{path.name}” is protected by a password; save a copy without one.")
        sheets = tuple(answer["sheets"])
        if "sheet" not in answer:
            raise PartRefusal(f"The workbook has no sheet {quoted(wanted)}; it has {_listed(sheets)}.", sheets=sheets)
        check_size(answer["rows"], answer["columns"], MAX_SHEET_CELLS)
        text_path = Path(folder) / sheet_text.TEXT_FILE
        check_bytes(text_path.stat().st_size, MAX_FILE_BYTES, f"“{path.name}” unpacks to")
        with text_path.open(encoding="utf-8") as file:
            return blocks_of(iter(partial(file.read, BLOCK_LENGTH), "")), answer


def _run_converter(arguments: list[str], file_size: int, progress: Progress) -> bool:
    # The frozen application is its own interpreter. -P keeps the working folder off the import path.
    start = [sheet_text.FLAG] if getattr(sys, "frozen", False) else ["-P", "-m", sheet_text.__name__]
    megabytes, waited = file_size / 1e6, 0.0
    with subprocess.Popen(
        [sys.executable, *start, *arguments],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in sys.path)},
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
