"""A sheet's layout, whichever format it came from. Rows and columns count from 0."""

from collections import defaultdict
from dataclasses import dataclass, field

Place = tuple[int, int]


@dataclass
class Layout:
    """`texts[row][column]` stands in for a cell whose format changes its meaning. `merged` holds the corners
    of each range, and `uncomputed` the formulas that have no saved value.
    """

    texts: defaultdict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    merged: list[tuple[Place, Place]] = field(default_factory=list)
    hidden_rows: set[int] = field(default_factory=set)
    uncomputed: list[Place] = field(default_factory=list)
