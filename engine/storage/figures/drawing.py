"""Draws one of the engine's figures on a matplotlib sheet. Call it inside `house_style`."""

import math

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Sheet
from matplotlib.figure import SubFigure
from matplotlib.font_manager import FontProperties

from svr_lab.engine.figures.arrows import ARROWS
from svr_lab.engine.figures.extent import cell_edges, extent, off_axis
from svr_lab.engine.figures.figure import Band, Bars, Figure, Heatmap, Layer, Line, Points, Rule, Stems
from svr_lab.engine.figures.palette import BAND_OPACITY, CAP_WIDTH, COLOUR_MAP, LIGHT
from svr_lab.engine.figures.thinning import thinned
from svr_lab.engine.figures.ticks import number_labels
from svr_lab.engine.storage.figures.style import fitted, font_size, text_width
from svr_lab.engine.storage.figures.ticks import set_ticks

MARKERS = {"circle": "o", "square": "s", "triangle": "^", "diamond": "D", "cross": "X", "star": "*"}
# A figure gives sizes in screen pixels, where its text is about this high.
SCREEN_FONT = 15
# Of a crowd of points, one is drawn in each cell of this size, which is smaller than a marker.
POINTS_PER_CELL = 2


def draw(figure: Figure, sheet: Sheet | SubFigure) -> None:
    size = font_size()
    width, height = sheet.bbox.size
    view = extent(figure)
    figure = thinned(figure, view, (int(width / POINTS_PER_CELL), int(height / POINTS_PER_CELL)))
    axes = sheet.add_subplot()
    for set_scale, axis in ((axes.set_xscale, figure.x), (axes.set_yscale, figure.y)):
        if axis.log and axis.knee:
            set_scale("asinh", linear_width=axis.knee)
        else:
            set_scale("log" if axis.log else "linear")
    legend: dict[str, Artist] = {}
    for order, layer in enumerate(figure.layers):
        if isinstance(layer, Heatmap):
            _draw_heatmap(layer, figure, axes, fitted(layer.label, 0.75 * height, size))
            continue
        artist = _draw_layer(layer, axes, size / SCREEN_FONT, 1 + order / len(figure.layers))
        if layer.label and isinstance(layer, Stems) and layer.capped:  # a legend would lay the stroke on its side
            (artist,) = axes.plot([], [], linestyle="none", marker="|", markersize=size, color=LIGHT[layer.tone])
        if layer.label and not (isinstance(layer, Points | Stems) and len(layer.x) == 0):
            legend.setdefault(fitted(layer.label, 0.75 * width, 0.9 * size), artist)

    axes.set_xlim(*(off_axis(end, figure.x) for end in view[0]))
    axes.set_ylim(*(off_axis(end, figure.y) for end in view[1]))
    if figure.equal_scales:
        axes.set_aspect("equal")
    axes.grid(figure.grid is not False)
    axes.set_xlabel(fitted(figure.x.label, 0.75 * width, size))
    axes.set_ylabel(fitted(figure.y.label, 0.7 * height, size))
    if figure.title:
        axes.set_title(fitted(figure.title, 0.75 * width, 1.1 * size), fontsize=1.1 * size, loc="left")
    if legend:
        _draw_legend(legend, sheet, width)

    # The ticks suit the room that the axes get, which in turn depends a little on the ticks.
    set_ticks(axes.xaxis, figure.x, 0.7 * width)
    set_ticks(axes.yaxis, figure.y, 0.6 * height)
    root = sheet.get_figure(root=True)
    if root and (layout := root.get_layout_engine()):
        layout.execute(root)
        axes.apply_aspect()
        set_ticks(axes.xaxis, figure.x, axes.bbox.width)
        set_ticks(axes.yaxis, figure.y, axes.bbox.height)


def _draw_layer(layer: Layer, axes: Axes, scale: float, order: float) -> Artist:
    """`scale` is the number of points for each of the figure's pixels."""
    style: dict = {"color": LIGHT[layer.tone], "zorder": order}
    match layer:
        case Points():
            return axes.plot(
                layer.x,
                layer.y,
                linestyle="none",
                marker=ARROWS.get(layer.marker) or MARKERS[layer.marker],
                markersize=(1.1 if layer.marker in ARROWS else 0.85) * layer.size * scale,
                markerfacecolor="none" if layer.hollow else style["color"],
                markeredgewidth=1.2 * scale if layer.hollow else 0,
                **style,
            )[0]
        case Line():
            return axes.plot(layer.x, layer.y, linestyle=layer.dash, linewidth=layer.width * scale, **style)[0]
        case Band():
            return axes.fill_between(layer.x, layer.low, layer.high, alpha=BAND_OPACITY, linewidth=0, **style)
        case Stems():
            gaps = np.full(len(layer.x), np.nan)
            x, y = np.column_stack([layer.x, layer.x, gaps]), np.column_stack([layer.start, layer.end, gaps])
            if layer.capped:
                style |= {"marker": "_", "markersize": CAP_WIDTH * scale, "markeredgewidth": scale}
            return axes.plot(x.ravel(), y.ravel(), linewidth=scale, solid_capstyle="butt", **style)[0]
        case Bars():
            bars = axes.barh if layer.horizontal else axes.bar
            drawn = bars(layer.positions, layer.lengths, layer.thickness, linewidth=0, alpha=0.7, **style)
            return drawn[0] if len(drawn) else axes.fill([], [], alpha=0.7, **style)[0]
        case Rule():
            rule = axes.axvline if layer.vertical else axes.axhline
            return rule(layer.position, linestyle=layer.dash, linewidth=1.3 * scale, **style)
    raise TypeError(f"A {type(layer).__name__} can't be drawn.")


def _draw_heatmap(layer: Heatmap, figure: Figure, axes: Axes, label: str) -> None:
    x, y = (
        [off_axis(edge, axis) for edge in np.linspace(*cell_edges(centres, axis), len(centres) + 1)]
        for centres, axis in ((layer.x, figure.x), (layer.y, figure.y))
    )
    # As vectors, the cells would show hairline seams in most viewers.
    mesh = axes.pcolormesh(x, y, np.ma.masked_invalid(layer.values), cmap=COLOUR_MAP, rasterized=True, zorder=0.9)
    bar = axes.figure.colorbar(mesh, ax=axes, label=label, pad=0.02)
    low, high = bar.ax.get_ylim()
    ticks = [float(tick) for tick in bar.get_ticks() if low <= tick <= high]
    bar.set_ticks(ticks, labels=number_labels(ticks))


def _draw_legend(entries: dict[str, Artist], sheet: Sheet | SubFigure, width: float) -> None:
    """Below the axes, where it hides no data, in as few rows as fit."""
    font = FontProperties(size=0.9 * font_size())
    handle, gap, spacing = 1.6, 0.5, 1.2
    extra = (handle + gap + spacing) * font.get_size_in_points()
    widths = [max(text_width(line, font) for line in label.split("\n")) + extra for label in entries]
    for rows in range(1, len(entries) + 1):
        columns = math.ceil(len(entries) / rows)
        if sum(column.max() for column in np.array_split(widths, columns)) <= width:
            break
    sheet.legend(
        list(entries.values()),
        list(entries),
        loc="outside lower center",
        ncols=columns,
        handlelength=handle,
        handletextpad=gap,
        columnspacing=spacing,
        borderpad=0,
    )
