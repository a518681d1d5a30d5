"""An answer's table as the Predict tab shows it."""

import math

import numpy as np

from svr_lab.engine.data.edits import cell_text
from svr_lab.engine.data.table import Column
from svr_lab.engine.insight.answers import Answer
from svr_lab.gui.widgets.text_table import Cells

_MOST_LEADING_INPUTS = 2
_ROWS_FOR_DIGITS = 1_000


def answer_cells(answer: Answer) -> Cells:
    """Where many inputs would push the results out of sight, the results come first."""
    columns, given = answer.table.columns, answer.given
    if given > _MOST_LEADING_INPUTS and not answer.in_order:
        columns = (*columns[given:], *columns[:given])
    effects = [column.name for column in answer.predictions.effects] if answer.predictions else []
    results = answer.table.columns[given:]
    digits = _digits([column for column in results if column.name not in ("note", "slope", *effects)])

    def text(row: int, index: int) -> str:
        if answer.texts:
            return answer.texts[row][index]
        column = columns[index]
        value = float(column.values[row])
        if (
            column.heading.kind != "number"
            or not math.isfinite(value)
            or (column.censoring is not None and column.censoring[row])
        ):
            return cell_text(column, row)
        if answer.named_by and column in answer.table.columns[1:given]:
            return f"{value:.{3 if index == given - 1 else 6}g}"  # a mean and its scatter
        return f"{value:.{5 if column.name in ('slope', *effects) else digits if column in results else 12}g}"

    words = [index for index, column in enumerate(columns) if column.heading.kind == "category"]
    return Cells([column.heading.label for column in columns], len(answer.table), text, words)


def _digits(columns: list[Column]) -> int:
    """Enough to tell the values apart, however far from zero they lie."""
    values = np.concatenate([column.values[:_ROWS_FOR_DIGITS] for column in columns])
    values = values[np.isfinite(values)]
    if not len(values) or np.ptp(values) == 0:
        return 12
    return min(5 + max(round(math.log10(np.abs(values).max() / np.ptp(values))), 0), 15)
