"""Recognising a file's format by its content, and handing it to that format's reader."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from svr_lab.engine.data.derived import measured_headings, with_formulas_applied
from svr_lab.engine.data.reading import npy, workbook
from svr_lab.engine.data.reading.arff import is_arff, read_arff
from svr_lab.engine.data.reading.decoding import UNICODE, UNKNOWN, decoded, encoding_of
from svr_lab.engine.data.reading.delimited import read_delimited
from svr_lab.engine.data.reading.jcamp_dx import is_jcamp, read_jcamp
from svr_lab.engine.data.reading.libsvm import is_libsvm, read_libsvm
from svr_lab.engine.data.reading.limits import MAX_FILE_BYTES, check_bytes
from svr_lab.engine.data.reading.lines import BLOCK_LENGTH, Block, blocks_of
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.result import Reading, quoted
from svr_lab.engine.data.reading.tables import chosen_table
from svr_lab.engine.data.replicates import find_replicates, replicates_note
from svr_lab.engine.data.stacking import stack_replicates
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal, cause_of
from svr_lab.engine.progress import Progress

OPENING_BYTES = 4_000_000
PASTED = "Pasted data"
_NO_OPTIONS = ReadOptions()
_CONTROL_CHARACTER = re.compile("[\x01-\x08\x0e-\x1f]")
_NAMED_FORMATS = ((is_arff, read_arff), (is_jcamp, read_jcamp), (is_libsvm, read_libsvm))
_MOST_CONTROL_CHARACTERS = 0.05
_MARKUP = re.compile(r'\s*(?:<(?:!doctype|html|table|\?xml)|(?:\[\s*)?\{\s*")', re.IGNORECASE)


def read_table(path: Path | str, options: ReadOptions = _NO_OPTIONS, progress: Progress | None = None) -> Table:
    return read_source(Path(path), options, progress).table


def read_text(text: str, options: ReadOptions = _NO_OPTIONS, progress: Progress | None = None) -> Table:
    return read_source(text, options, progress).table


def read_source(source: Path | str, options: ReadOptions = _NO_OPTIONS, progress: Progress | None = None) -> Reading:
    """Read a file, or pasted text, with an account of how it was read."""
    name = source.name if isinstance(source, Path) else PASTED
    progress = (progress or Progress()).part(0.0, 1.0, f"Reading {name}")
    wanted = options.known
    options = replace(options, known=measured_headings(wanted))
    try:
        if isinstance(source, Path):
            reading = _read_file(source, options, progress)
        else:
            reading = _read(blocks_of([source]), "The pasted text", options, progress)
    except OSError as error:
        raise Refusal(f"“{source}” can't be read: {cause_of(error)}.") from error
    except MemoryError as error:
        raise Refusal(f"There is not enough memory to read “{name}”.") from error
    if options.table and not reading.found.get("table"):
        chosen_table(options.table, ())
    if options.transpose and "transpose" not in reading.found:
        raise Refusal(f"Rows and columns can be swapped only in text and workbooks, not in {reading.format}.")
    reading = _with_replicates(reading, options)
    progress.report(1.0)
    table = with_formulas_applied(reading.table, wanted)
    return replace(reading, table=replace(table, name=name, choice=_open_choice(reading, options)))


def _open_choice(reading: Reading, options: ReadOptions) -> str:
    if reading.found.get("skip_hidden") == "no":
        return "The sheet's hidden rows were read too."
    if reading.tables and not options.table:
        return f"The file holds {len(reading.tables):,} tables."
    if len(reading.sheets) > 1 and not options.sheet:
        return f"This is sheet {quoted(reading.found['sheet'])} of {len(reading.sheets):,}."
    return ""


def _with_replicates(reading: Reading, options: ReadOptions) -> Reading:
    if options.stack:
        return replace(reading, table=stack_replicates(reading.table), found=reading.found | {"stack": "yes"})
    if options.known or not (groups := find_replicates(reading.table)):
        return reading
    return replace(reading, found=reading.found | {"stack": "no"}).noting(replicates_note(groups[-1]))


def _read_file(path: Path, options: ReadOptions, progress: Progress) -> Reading:
    check_bytes(path.stat().st_size, MAX_FILE_BYTES, f"“{path.name}” is")
    with path.open("rb") as file:
        start = file.peek(len(npy.SIGNATURE))
        if start.startswith(npy.SIGNATURE):
            return npy.read_npy(path)
        if start.startswith(workbook.SIGNATURES):
            return workbook.read_workbook(path, start.startswith(workbook.ZIP_SIGNATURE), options, progress)
        opening = _opening(file)
        encoding = options.encoding or encoding_of(opening)
        blocks = blocks_of(decoded(_pieces(opening, file, path.name, progress), encoding))
    reading = _read(blocks, f"“{path.name}”", options, progress)
    notes = reading.table.notes
    if not options.encoding and encoding not in UNICODE:
        notes += (f"The text was decoded as {encoding}; if letters look wrong, choose another encoding.",)
    return replace(reading, table=replace(reading.table, notes=notes), found=reading.found | {"encoding": encoding})


def _opening(file: BinaryIO) -> bytes:
    """The first few megabytes, in whole characters. A large file taken at once would stall the window."""
    opening = bytearray(file.read(OPENING_BYTES))
    while not opening[-1:].isascii() and len(opening) < OPENING_BYTES + BLOCK_LENGTH and (more := file.read(4)):
        opening += more
    return bytes(opening)


def _pieces(opening: bytes, file: BinaryIO, name: str, progress: Progress) -> Iterator[bytes]:
    piece, size = opening, 0
    while piece:
        progress.check()
        check_bytes(size := size + len(piece), MAX_FILE_BYTES, f"“{name}” is at least")  # a pipe states no size
        yield piece
        piece = file.read(BLOCK_LENGTH)


def _read(blocks: list[Block], subject: str, options: ReadOptions, progress: Progress) -> Reading:
    if options.sheet:
        raise Refusal(f"{subject} is not a workbook, so it has no sheet to choose.")
    if not any(block.text.strip() for block in blocks):
        raise Refusal(f"{subject} is empty.")
    start = blocks[0].text[:10_000]
    if len(_CONTROL_CHARACTER.findall(start)) > _MOST_CONTROL_CHARACTERS * len(start):
        raise Refusal(f"{subject} {UNKNOWN}.", "--encoding")
    reader = next((read for recognises, read in _NAMED_FORMATS if recognises(blocks[0])), read_delimited)
    reading = reader(blocks, options, progress)
    if _MARKUP.match(start) and all(column.heading.levels for column in reading.table.columns if not column.missing):
        raise Refusal(f"{subject} holds HTML, XML or JSON; open it in a spreadsheet and save it as CSV or xlsx.")
    return reading
