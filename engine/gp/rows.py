"""The rows as the likelihood sees them, cut into blocks of neighbours so that its cost is in step with the rows."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from svr_lab.engine.arrays import Bools, Floats, Ints

# A block of whole specimens should have at least this many.
FEWEST_SPECIMENS = 8
STRETCHES_IN_A_BLOCK = 4


@dataclass(frozen=True, eq=False)
class Rows:
    """A row of `columns` for each feature, the scaled target, and relative noise variances.

    Rows of one label in `specimens` are left out together. Those set `aside` have residuals, but no pull.
    `signal` is the size of the signal at each row, for noise that grows with it.
    """

    columns: Floats
    y: Floats
    variances: Floats
    aside: Bools
    blocks: tuple[Ints, ...]
    specimens: Ints | None = None
    signal: Floats | None = None

    @staticmethod
    def of(columns: Floats, y: Floats, variances: Floats, specimens: Ints | None = None) -> Rows:
        return Rows(columns, y, variances, np.zeros(len(y), bool), (np.arange(len(y)),), specimens)

    def in_blocks(self, z: Floats, size: int) -> Rows:
        """In blocks of about this size, by the distances in `z`, which has a row for each feature."""
        every, count = np.arange(len(self.y)), -(-len(self.y) // size)
        small = self.specimens is None or np.bincount(self.specimens).max() * FEWEST_SPECIMENS <= size
        if count > 1 and len(z) == 1 and small:
            return self._in_stretches(z[0], count)
        if count == 1 or self.specimens is None:
            return replace(self, blocks=tuple(_neighbourhoods(z, every, count)))
        labels, sizes = self.specimens, np.bincount(self.specimens)
        centres = np.array([np.bincount(labels, feature) / sizes for feature in z])
        if small:
            parts = _neighbourhoods(centres, np.arange(len(sizes)), count, sizes)
            return replace(self, blocks=tuple(np.flatnonzero(np.isin(labels, part)) for part in parts))
        # To be left out, a large specimen needs others beside it. So each block takes a stretch of every such one.
        within = z - centres[:, labels]
        order = np.lexsort((within[within.var(axis=1).argmax()], labels))
        block = np.empty(len(labels), np.int64)
        block[order] = (every - (np.cumsum(sizes) - sizes)[labels[order]]) * count // sizes[labels[order]]
        whole = np.flatnonzero(sizes * FEWEST_SPECIMENS <= size)
        for place, part in enumerate(_neighbourhoods(centres, whole, count, sizes)):
            block[np.isin(labels, part)] = place
        return replace(self, blocks=tuple(np.flatnonzero(block == place) for place in np.unique(block)))

    def _in_stretches(self, places: Floats, count: int) -> Rows:
        """Along a line, a block is stretches from all over, or it would show nothing of the slow changes."""
        before = np.searchsorted(np.sort(places), places)
        labels = before * count * STRETCHES_IN_A_BLOCK // len(places) % count
        return replace(self, blocks=tuple(np.flatnonzero(labels == label) for label in np.unique(labels)))


def _neighbourhoods(z: Floats, members: Ints, count: int, sizes: Ints | None = None) -> list[Ints]:
    """Cut the members across their widest feature, again and again, into `count` parts of equal size."""
    if count <= 1 or len(members) <= 1:
        return [members]
    part = z[:, members]
    ordered = members[np.argsort(part[part.var(axis=1).argmax()], kind="stable")]
    first, ends = count // 2, np.arange(1, len(members) + 1) if sizes is None else np.cumsum(sizes[ordered])
    cut = max(int(np.searchsorted(ends, ends[-1] * first // count, "right")), 1)
    return _neighbourhoods(z, ordered[:cut], first, sizes) + _neighbourhoods(z, ordered[cut:], count - first, sizes)
