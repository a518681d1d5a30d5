"""The outlines of the arrow markers, in a square of side 1 about the origin, with y upwards."""

from svr_lab.engine.figures.figure import Marker

_UP = ((0, 0.5), (0.36, 0.02), (0.09, 0.02), (0.09, -0.5), (-0.09, -0.5), (-0.09, 0.02), (-0.36, 0.02), (0, 0.5))

ARROWS: dict[Marker, list[tuple[float, float]]] = {
    "up": list(_UP),
    "down": [(x, -y) for x, y in _UP],
    "right": [(y, x) for x, y in _UP],
    "left": [(-y, x) for x, y in _UP],
}
