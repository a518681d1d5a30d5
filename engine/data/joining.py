"""Sets of columns, one below the other."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.data.edits import cell_text
from svr_lab.engine.data.table import Column, Heading


def stacked_columns(parts: Sequence[Sequence[Column]], sizes: Sequence[int]) -> list[Column]:
    """Columns are matched by name, and one that a part lacks is empty there. `sizes` are the parts' numbers of rows."""
    named = [{column.name: column for column in part} for part in parts]
    return [
        _stacked([part.get(name) for part in named], sizes)
        for name in dict.fromkeys(name for part in named for name in part)
    ]


def _stacked(pieces: Sequence[Column | None], sizes: Sequence[int]) -> Column:
    headings = [piece.heading for piece in pieces if piece]
    first = headings[0]
    filled = [piece or Column(first, np.full(size, np.nan)) for piece, size in zip(pieces, sizes, strict=True)]
    if all(
        each.kind == first.kind and (each.levels is first.levels or each.levels == first.levels) for each in headings
    ):
        heading = first if all(each.unit == first.unit for each in headings) else replace(first, unit="")
        values, sides = (np.concatenate([getattr(each, field) for each in filled]) for field in ("values", "sides"))
        return Column(heading, values).with_cells(values, sides)
    texts = [cell_text(piece, row) for piece in filled for row in range(len(piece.values))]
    codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
    return Column(
        Heading(first.name, "category", levels=tuple(codes)), np.array([codes[each] for each in texts], float)
    )
