"""The largest input that is read. Each limit is checked before memory is spent on it."""

from svr_lab.engine.data.dataset import MAX_ROWS
from svr_lab.engine.errors import Refusal

MEGABYTE = 1_000_000
MAX_FILE_BYTES = 300 * MEGABYTE
MAX_UNPACKED_BYTES = 300 * MEGABYTE
MAX_LINE_LENGTH = 1_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 50_000_000
MAX_SHEET_CELLS = 10_000_000


def check_size(rows: int, columns: int, max_cells: int = MAX_CELLS) -> None:
    for found, limit, noun in (
        (columns, MAX_COLUMNS, "columns"),
        (rows, MAX_ROWS, "rows"),
        (rows * columns, max_cells, "cells"),
    ):
        if found > limit:
            raise Refusal(f"The table has {found:,} {noun}, and the limit is {limit:,}.")


def check_bytes(found: int, limit: int, subject: str) -> None:
    if found > limit:
        raise Refusal(f"{subject} {-(-found // MEGABYTE):,} MB, and the limit is {limit // MEGABYTE} MB.")
