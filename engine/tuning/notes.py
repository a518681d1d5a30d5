"""What the user should know about the rows that a fit was tuned on."""

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.kernels.kernel import Kernel
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.explanation import MOST_NAMED, names, some_of
from svr_lab.engine.tuning.study import Study


def constant_notes(samples: Samples, kernel: Kernel, settings: Settings) -> tuple[str, ...]:
    """Unscaled, a constant does enter a kernel that multiplies the inputs."""
    constant = [
        heading.name
        for heading, span in zip(samples.inputs, np.ptp(np.ascontiguousarray(samples.x.T), axis=1), strict=True)
        if not span
    ]
    if not constant or not (settings.scale or kernel.is_stationary or kernel.is_dot_product):
        return ()
    verb = "is constant, so it tells" if len(constant) == 1 else "are constant, so they tell"
    return (f"{names(constant)} {verb} the fit nothing.",)


def wild_notes(study: Study) -> tuple[str, ...]:
    notes = []
    for rows, subject in ((study.wild_targets, f"“{study.samples.target.name}”"), (study.wild_inputs, "An input")):
        if len(rows):
            total = "row" if len(rows) == 1 else "rows" if len(rows) <= MOST_NAMED else f"{len(rows):,} rows:"
            notes.append(
                f"{subject} is far from all its other values in {total} {some_of([str(row) for row in rows])}, which "
                "the tuning passed over. If that is a code for a missing reading, leave such rows out."
            )
    return tuple(notes)
