"""Which rows are readings of one specimen, and so share its error and must be held out together."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from svr_lab.engine.arrays import Ints, ranks

# "cells" are single rows too: their inputs allow only the combinations that are there already.
Kind = Literal["rows", "cells", "replicates", "scans", "runs", "groups", "times"]

NOUNS: dict[Kind, str] = {
    "rows": "row",
    "cells": "row",
    "replicates": "specimen",
    "scans": "specimen",
    "runs": "run",
    "groups": "group",
    "times": "block of time",
}


@dataclass(frozen=True, eq=False)
class Specimens:
    """`labels` count from 0. `settings` are the inputs that stay the same throughout a run."""

    labels: Ints
    kind: Kind
    settings: tuple[int, ...] = ()

    def __len__(self) -> int:
        return int(self.labels.max()) + 1

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.labels)

    @property
    def are_rows(self) -> bool:
        return len(self) == len(self.labels)

    @property
    def share_inputs(self) -> bool:
        """Whether a specimen's readings all lie at one place."""
        return self.kind not in ("runs", "groups", "times")

    def take(self, indices: Ints) -> Specimens:
        return replace(self, labels=np.arange(len(indices)) if self.are_rows else ranks(self.labels[indices]))
