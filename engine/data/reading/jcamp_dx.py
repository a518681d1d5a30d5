"""Spectra in JCAMP-DX."""

import io
import re
from collections.abc import Iterator
from contextlib import redirect_stdout
from typing import Any

import numpy as np

from svr_lab.engine.data.reading.columns import headings_for
from svr_lab.engine.data.reading.limits import check_size
from svr_lab.engine.data.reading.lines import Block
from svr_lab.engine.data.reading.options import ReadOptions
from svr_lab.engine.data.reading.result import Reading
from svr_lab.engine.data.reading.tables import chosen_table, note_on_tables
from svr_lab.engine.data.table import Column, Table
from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.progress import Progress

_OPENING = re.compile(r"\s*##TITLE *=.*^##JCAMP-?DX *=", re.IGNORECASE | re.DOTALL | re.MULTILINE)
_POINTS = re.compile(r"^#+\s*NPOINTS\s*=\s*([0-9]{1,18})", re.IGNORECASE | re.MULTILINE)
_LENGTH_TO_RECOGNISE = 5_000


def is_jcamp(start: Block) -> bool:
    return _OPENING.match(start.text[:_LENGTH_TO_RECOGNISE]) is not None


def read_jcamp(blocks: list[Block], options: ReadOptions, progress: Progress) -> Reading:
    check_size(sum(int(points) for block in blocks for points in _POINTS.findall(block.text)), 2)
    spectra = _spectra(blocks, progress)
    titles = tuple(f"{spectrum.get('title', '')}, {len(spectrum['x']):,} points" for spectrum in spectra)
    index = chosen_table(options.table or 1, titles)
    spectrum = spectra[index]
    headings = headings_for(("x", "y"), [str(spectrum.get(f"{axis}units", "")).lower() for axis in "xy"], 2)
    columns = tuple(Column(heading, np.asarray(spectrum[heading.name], float)) for heading in headings)
    notes = () if options.table else note_on_tables(titles, [index])
    table = Table(columns, np.arange(1, len(spectrum["x"]) + 1), notes=notes)
    several = len(titles) > 1
    return Reading(table, "JCAMP-DX", {"table": str(index + 1)} if several else {}, tables=titles if several else ())


def _spectra(blocks: list[Block], progress: Progress) -> list[dict[str, Any]]:
    import jcamp

    def lines() -> Iterator[str]:
        for position, block in enumerate(blocks):
            progress.report(position / len(blocks))
            yield from (line.partition("$$")[0].strip() for line in block.lines())

    # The library prints the checks that fail, and raises a plain Exception for a bad character.
    try:
        with redirect_stdout(io.StringIO()) as complaints:
            found = jcamp.read(lines())
    except Stopped:
        raise
    except Exception as error:
        raise Refusal("The JCAMP-DX file is damaged, or packs its values in a way that can't be read.") from error
    spectra = [block for block in found.get("children") or [found] if len(block["x"])]
    if "Y-Check" in complaints.getvalue() or any(len(block["x"]) != len(block["y"]) for block in spectra):
        raise Refusal("The JCAMP-DX file fails its own checks: its values don't match their count or check values.")
    if not spectra:
        raise Refusal("The JCAMP-DX file has no XYDATA, XYPOINTS or PEAK TABLE; export one spectrum as x and y.")
    return spectra
