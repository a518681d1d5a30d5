"""Scanning a large text's blocks on several cores."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from engine.data.reading.cells import Look, look_of
from engine.data.reading.grid import Grid, Scan
from engine.data.reading.lines import Block, blocks_of
from engine.data.reading.options import DECIMAL_MARKS, SEPARATORS
from engine.data.reading.scanner import NO_BYTE, Spans, scan

_MOST_THREADS = 8


def scan_blocks(grid: Grid, blocks: Sequence[Block], separator: str | None) -> Generator[Scan | None, None, None]:
    """The scan of each block in turn, or None where a line needs a closer look.

    A block's numbers go where they belong if no line before them is left out. Rows only ever move up from
    there, so the threads never write where the grid is being filled.
    """
    plain = np.array([column.plain for column in grid.columns])
    mark = ord(DECIMAL_MARKS[grid.decimal]) if grid.decimal else NO_BYTE
    between = ord(SEPARATORS[separator]) if separator else NO_BYTE
    starts = np.cumsum([0, *(block.size for block in blocks)]).tolist()

    def other_cells(block: Block, start: int) -> Spans | None:
        spans = np.empty((block.size * len(plain), 4), np.int32)
        found = scan(block.data, between, mark, plain, grid.numbers, start, spans)
        return None if found < 0 else spans[:found].copy()

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for block, start, spans in zip(blocks, starts, pool.map(other_cells, blocks, starts), strict=False):
            yield None if spans is None or not block.size else _with_texts(grid, block, start, spans)
    finally:
        pool.shutdown(cancel_futures=True)


def _with_texts(grid: Grid, block: Block, start: int, spans: Spans) -> Scan | None:
    data = block.data.tobytes() if len(spans) else b""
    texts = {}
    for column in np.flatnonzero(np.bincount(spans[:, 1])).tolist():
        own = spans[spans[:, 1] == column]
        cells = [data[first:end].decode().strip() for first, end in zip(*own[:, 2:].T.tolist(), strict=True)]
        if grid.columns[column].plain and any(look_of(cell) is Look.TEXT for cell in set(cells)):
            return None
        texts[column] = own[:, 0].astype(np.int64), cells
    return Scan(start, block.size, texts)


def warm_up() -> None:
    """Load or compile the scanner."""
    list(scan_blocks(Grid(2, [True, True], "point"), blocks_of(["1,2\n"]), "comma"))
