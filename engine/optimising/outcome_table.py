"""An optimum and its suggestions as text, for the terminal, the window and the report."""

import numpy as np

from svr_lab.engine.insight.value_words import short_text
from svr_lab.engine.optimising.optimum import LEVEL, Optimum


def outcome_lines(found: Optimum) -> list[tuple[str, ...]]:
    """A heading, then a line for the prediction, its interval and each input, with a column for each row."""
    predictions = found.predictions
    width = float(np.ptp(np.r_[predictions.values, *(predictions.bounds or ())]))
    values = [short_text(found.target, value, width, 3) for value in predictions.values]
    lines = [("", *found.names()), (f"Predicted {found.target.label}", *values)]
    if predictions.bounds:
        lower, upper = ([short_text(found.target, end, width, 3) for end in ends] for ends in predictions.bounds)
        lines.append((f"{LEVEL:.0%} interval", *map("{} to {}".format, lower, upper)))
    for column in predictions.inputs:
        width = float(np.ptp(column.values))
        lines.append((column.heading.label, *(short_text(column.heading, v, width, 5) for v in column.values)))
    return lines
