"""An input's value with as many digits as its range calls for."""

import math

from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading


def rounded(value: float, width: float, digits: int = 4) -> float:
    """To so many digits of `width`, or of the value itself if that is the smaller."""
    size = min(filter(None, (abs(value), width)), default=0.0)
    return round(float(value), digits - 1 - math.floor(math.log10(size))) + 0.0 if 0 < size < math.inf else value


def short_text(heading: Heading, value: float, width: float, digits: int = 4) -> str:
    if heading.kind == "category" and not 0 <= value < len(heading.levels):
        return "" if math.isnan(value) else "a new level"
    if heading.kind != "number" or not math.isfinite(value) or float(value).is_integer():
        return format_cell(heading, value)
    return format_cell(heading, rounded(value, width, digits))


def value_text(samples: Samples, index: int, value: float) -> str:
    known = samples.known(index)
    return short_text(samples.inputs[index], value, float(known.max() - known.min()) if len(known) else 0.0)
