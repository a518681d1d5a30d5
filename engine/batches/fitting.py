"""Making several fits, one after another."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from svr_lab.engine.batches.batch import Batch, Failure, Key
from svr_lab.engine.batches.members import groups_of, settings_of, with_target
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal, Stopped
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import with_validation
from svr_lab.engine.validation.result import Result

SECONDS_BETWEEN_NEWS = 0.5
_ROW_FIELDS = ("x", "y", "rows", "weights", "errors", "groups", "times", "censoring")


def fit_batch(
    dataset: Dataset,
    settings: Settings,
    batch: Batch,
    progress: Progress,
    *,
    validate: bool = True,
    known: Mapping[Key, Result] | None = None,
    on_progress: Callable[[Batch], None] | None = None,
) -> Batch:
    """A fit that is refused doesn't keep the others from being made.

    One of the `known` fits is used again if its rows and settings are the same. `on_progress` is given the fits so far
    from time to time, and when the work is stopped.
    """
    groups, results, failures = groups_of(dataset, batch.by), list[Result](), list[Failure]()
    asked = {target: settings_of(target, dataset, settings, batch) for target in batch.targets}
    keys, told_at = [(target, group) for target in batch.targets for group in groups], time.monotonic()

    def so_far(complete: bool = False) -> Batch:
        return replace(batch, results=tuple(results), failures=tuple(failures), complete=complete)

    for place, (target, group) in enumerate(keys):
        stage = progress.part(place / len(keys), (place + 1) / len(keys), f"Fit {place + 1:,} of {len(keys):,}")
        try:
            stage.report(0)
            samples, earlier = with_target(groups[group], target).samples(), (known or {}).get((target, group))
            if earlier and earlier.settings == asked[target] and _same_rows(earlier.fit.samples, samples):
                result = earlier
            else:
                result = Result(auto_fit(samples, asked[target], stage.part(0, 0.3)), asked[target])
                stage.check()  # a search that was stopped returns its best so far
            if validate and result.validation is None:
                result = with_validation(result, stage.part(0.3, 1))
                stage.check()
            results.append(result if result.name == group else replace(result, name=group))
        except Refusal as refusal:
            failures.append(Failure(target, group, str(refusal)))
        except Stopped:
            if on_progress:
                on_progress(so_far())
            raise
        if on_progress and time.monotonic() - told_at > SECONDS_BETWEEN_NEWS:
            told_at = time.monotonic()
            on_progress(so_far())
    return so_far(complete=True)


def _same_rows(one: Samples, other: Samples) -> bool:
    pairs = ((getattr(one, name), getattr(other, name)) for name in _ROW_FIELDS)
    return (one.inputs, one.target, one.notes) == (other.inputs, other.target, other.notes) and all(
        a is b if a is None or b is None else np.array_equal(a, b, equal_nan=True) for a, b in pairs
    )
