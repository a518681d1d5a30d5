"""A plot's rows in the user's styling: coloured by a column, and replicates as their mean ± SD."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints, copy_labels, group_means
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.data.table import Column
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.arrows import ARROWS
from svr_lab.engine.figures.figure import Figure, Layer, Line, Marker, Points, Stems
from svr_lab.engine.figures.palette import SCALE, SERIES, Tone
from svr_lab.engine.figures.styling import Styling, check_limits, framed
from svr_lab.engine.insight.row_marks import Kind
from svr_lab.engine.wording import number

MEAN_LABEL = "Mean ± SD"
# Any other label of a plot's rows tells how they are placed, and so stays in the legend.
SELF_EVIDENT = ("Rows", "Measured")
# Past the last colour, the shape changes.
SHAPES: tuple[Marker, ...] = ("circle", "square", "diamond")
MOST_NAMED = len(SERIES) * len(SHAPES)


def styled(figure: Figure, styling: Styling, dataset: Dataset | None) -> Figure:
    """Any thread. A part of the styling that doesn't suit this figure or table is passed over."""
    if dataset and (styling.means or styling.colour_by in dataset.table.names) and has_rows(figure):
        figure = _with_marks(figure, styling, dataset)
    return framed(figure, styling)


def has_rows(figure: Figure) -> bool:
    return any(map(_is_plain, figure.layers))


def check_styling(figure: Figure, styling: Styling, dataset: Dataset) -> None:
    """Refuse what `styled` would pass over."""
    check_limits(figure, styling)
    if styling.colour_by:
        dataset.table.column(styling.colour_by)
    if (styling.colour_by or styling.means) and not has_rows(figure):
        raise Refusal("This plot has no points that stand for the table's rows, so none can be coloured or averaged.")
    if styling.means and not any(layer.label == MEAN_LABEL for layer in _with_marks(figure, styling, dataset).layers):
        raise Refusal("No rows of one colour have the same inputs, so there are no replicates to average.")


def _is_plain(layer: Layer) -> bool:
    """Limits and rows that the fit doesn't use keep their own marks, and are in no mean."""
    if not isinstance(layer, Points) or layer.rows is None:
        return False
    return not (layer.hollow or layer.marker in ARROWS or layer.marker == "cross")


def _with_marks(figure: Figure, styling: Styling, dataset: Dataset) -> Figure:
    plain = [layer for layer in figure.layers if isinstance(layer, Points) and _is_plain(layer)]
    x, y, rows = (np.concatenate([getattr(layer, part) for layer in plain]) for part in ("x", "y", "rows"))
    table = dataset.table
    drawn = np.isfinite(x + y) & np.isin(rows, table.row_numbers)
    if not drawn.any():
        return figure
    x, y, rows = x[drawn], y[drawn], rows[drawn]
    order = np.argsort(table.row_numbers, kind="stable")
    positions = order[table.row_numbers.searchsorted(rows, sorter=order)]
    if styling.colour_by in table.names:
        classes, kinds = _colours(table.column(styling.colour_by).take(positions))
    else:
        classes, kinds = np.zeros(len(rows), np.int64), [Kind(tone="ink")]
    labels = _replicates(dataset, positions, classes) if styling.means else np.arange(len(rows))
    alone, bars, marks = np.bincount(labels)[labels] == 1, list[Layer](), list[Layer]()
    size, handle = max(layer.size for layer in plain), plain[0].handle
    for code, kind in enumerate(kinds):
        single, repeated = alone & (classes == code), ~alone & (classes == code)
        look = Points(x[single], y[single], kind.marker, size, rows=rows[single], label=kind.label, tone=kind.tone)
        marks.append(replace(look, handle=handle))
        if repeated.any():
            means_x, means_y, strokes = _means(x[repeated], y[repeated], labels[repeated], kind.tone)
            bars += strokes
            marks.append(replace(look, x=means_x, y=means_y, rows=None))
    nowhere = np.array([np.nan])  # what lies there is only for the legend
    if len(plain) == 1 and plain[0].label not in ("", *SELF_EVIDENT):
        marks.append(Points(nowhere, nowhere, size=size, label=plain[0].label, tone="ink"))
    if bars:
        marks.append(Stems(nowhere, nowhere, nowhere, capped=True, label=MEAN_LABEL))
    # Strokes that belong to single rows would hang in the air beside a mean.
    others = [layer for layer in figure.layers if not (bars and isinstance(layer, Stems) and layer.of_rows)]
    first = others.index(plain[0])
    marks = [layer for layer in marks if len(getattr(layer, "x", ()))]
    return replace(figure, layers=(*others[:first], *bars, *marks, *(e for e in others[first:] if not _is_plain(e))))


def _replicates(dataset: Dataset, positions: Ints, classes: Ints) -> Ints:
    """Rows with the same inputs. Where one of them is only a limit, the others' mean would be biased, so none is."""
    table = dataset.table
    cells = [table.column(name).values for name in dataset.roles.inputs]
    equal = copy_labels(*cells, dataset.test_mask().astype(np.int64))
    vague = table.column(dataset.roles.target).sides != 0
    apart: Bools = np.isin(equal, equal[vague & ~dataset.unwanted_mask()]) | np.isnan(np.sum(cells, axis=0))
    return copy_labels(np.where(apart[positions], -1 - positions, equal[positions]), classes)


def _means(x: Floats, y: Floats, labels: Ints, tone: Tone) -> tuple[Floats, Floats, list[Layer]]:
    _, first, labels = np.unique(labels, return_index=True, return_inverse=True)
    sizes = np.bincount(labels)

    def mean_and_sd(values: Floats) -> tuple[Floats, Floats]:
        steps = values - values[first][labels]  # so that equal values have exactly no spread
        shift = group_means(labels, steps)
        return values[first] + shift, np.sqrt(np.bincount(labels, (steps - shift[labels]) ** 2) / (sizes - 1))

    (x, across), (y, up) = mean_and_sd(x), mean_and_sd(y)
    strokes: list[Layer] = [Stems(x, y - up, y + up, capped=True, tone=tone)]
    if across.any():
        gaps = np.full(len(x), np.nan)
        ends = np.column_stack([x - across, x + across, gaps]), np.column_stack([y, y, gaps])
        strokes = [*strokes[: int(up.any())], Line(ends[0].ravel(), ends[1].ravel(), width=1, tone=tone)]
    return x, y, strokes


def _colours(column: Column) -> tuple[Ints, list[Kind]]:
    """Each row's place among the kinds. Numbers with many values fall into ranges with about equally many rows."""
    heading, empty = column.heading, np.isnan(column.values)
    values, sizes = np.unique(column.values[~empty], return_counts=True)
    if heading.kind == "category" or len(values) <= len(SERIES):
        named = np.sort(values[np.argsort(-sizes, kind="stable")[:MOST_NAMED]])
        classes = np.where(np.isin(column.values, named), named.searchsorted(column.values), len(named))
        prefix = "" if heading.kind == "category" else f"{heading.label} = "
        kinds = [
            Kind(None, prefix + format_cell(heading, value), SHAPES[place // len(SERIES)], SERIES[place % len(SERIES)])
            for place, value in enumerate(named)
        ]
    else:
        edges = np.quantile(column.values[~empty], np.linspace(0, 1, len(SCALE) + 1)[1:-1], method="lower")
        edges = np.unique(edges.clip(max=values[-2]))
        classes = edges.searchsorted(column.values)
        starts = [0, *values.searchsorted(edges, "right"), len(values)]
        texts = _ends(column, [values[[start, end - 1]] for start, end in pairwise(starts)])
        tones = np.linspace(0, len(SCALE) - 1, len(texts)).round().astype(int)
        kinds = [
            Kind(label=f"{heading.label} " * (not place) + text, tone=SCALE[tone])
            for place, (text, tone) in enumerate(zip(texts, tones, strict=True))
        ]
    others = [Kind(label=f"Other {heading.name}"), Kind(label=f"No {heading.name}", marker="triangle")]
    return np.where(empty, len(kinds) + 1, classes), [*kinds, *others]


def _ends(column: Column, ranges: list[Floats]) -> list[str]:
    """With as few digits as tell the ranges apart."""
    for digits in range(3, 18):

        def text(value: float, digits: int = digits) -> str:
            if column.heading.kind == "date":
                return format_cell(column.heading, value - value % DAY if digits == 3 else value)
            return number(value, digits=digits)

        ends = [(text(low), text(high)) for low, high in ranges]
        if len({low for low, _ in ends}) == len(ends):
            break
    return [" to ".join(dict.fromkeys(pair)) for pair in ends]
