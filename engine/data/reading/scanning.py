"""Scanning a large text's blocks on several cores."""

import os
from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from svr_lab.engine.data.reading.cells import Look, look_of
from svr_lab.engine.data.reading.grid import Grid, Scan, Texts
from svr_lab.engine.data.reading.lines import Block, Bytes
from svr_lab.engine.data.reading.options import DECIMAL_MARKS, SEPARATORS
from svr_lab.engine.data.reading.scanner import NO_BYTE, Spans, find_repeats, scan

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
        return None if found < 0 or not block.size else spans[:found].copy()

    def with_texts(block: Block, start: int, spans: Spans) -> Scan | None:
        texts = _texts_by_column(block.data, spans)
        strays = (text for column, cells in texts.items() if plain[column] for text in cells.distinct)
        return None if Look.TEXT in map(look_of, strays) else Scan(start, block.size, texts)

    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_THREADS))
    try:
        for block, start, spans in zip(blocks, starts, pool.map(other_cells, blocks, starts), strict=False):
            yield None if spans is None else with_texts(block, start, spans)
    finally:
        pool.shutdown(cancel_futures=True)


def _texts_by_column(data: Bytes, spans: Spans) -> dict[int, Texts]:
    raw, texts = data.tobytes() if len(spans) else b"", {}
    for column in np.flatnonzero(np.bincount(spans[:, 1])).tolist():
        own = spans.compress(spans[:, 1] == column, axis=0)
        firsts = np.empty(len(own), np.int32)
        find_repeats(data, own, np.full(2 * len(own), -1, np.int32), firsts)
        is_new = firsts == np.arange(len(own))
        distinct = [raw[start:end].decode().strip() for start, end in zip(*own[is_new, 2:].T.tolist(), strict=True)]
        texts[column] = Texts(own[:, 0].astype(np.int64), distinct, np.cumsum(is_new)[firsts] - 1)
    return texts
