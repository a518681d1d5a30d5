"""The record of how the rows were prepared, and that record in plain words."""

from collections.abc import Iterator, Sequence

import numpy as np

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.preparation import Preparation
from svr_lab.engine.svr.record import Decision, Record, decided
from svr_lab.engine.wording import count, listed, number

MOST_NAMED = 4


def gap_decisions(samples: Samples, preparation: Preparation) -> Iterator[Decision]:
    def named(indices: Sequence[int]) -> tuple[str, ...]:
        return tuple(samples.inputs[index].name for index in indices)

    columns = preparation.filling.columns if preparation.filling else ()
    if (empty := np.isnan(samples.x[:, columns])).any():
        gappy, ratios = empty.any(axis=1), preparation.noise_ratios(samples.x)
        yield decided(
            "empty numbers",
            "filled",
            "measured",
            named([columns[place] for place in np.flatnonzero(empty.any(axis=0))]),
            cells=empty.sum(),
            rows=gappy.sum(),
            ratio=0.0 if ratios is None else ratios[gappy].max(),
        )
    if preparation.marked:
        yield decided("gap markers", "marked", "measured", named(preparation.marked))
    if with_empty := [each.input for each in preparation.categories if each.has_empty]:
        yield decided("empty categories", "a level", "measured", named(with_empty))


def reasons(record: Record) -> Iterator[str]:
    if filled := record.about("empty numbers"):
        cells, rows = count(int(filled["cells"]), "empty cell"), count(int(filled["rows"]), "row")
        verb = "was" if filled["cells"] == 1 else "were"
        noisier = ""
        if filled["ratio"] >= 1.05:
            noisier = f" Such rows count as up to {number(filled['ratio'], digits=2)} times as noisy as complete ones."
        yield f"{cells} in {rows} {verb} filled from the other inputs.{noisier}"
    if markers := record.about("gap markers"):
        yield f"Rows that lack {_names(markers)} differ from the rest, so the fit is told where a cell was empty."
    if levels := record.about("empty categories"):
        yield f"An empty cell of {_names(levels)} counts as a level of its own."


def _names(decision: Decision) -> str:
    return listed([f"“{name}”" for name in decision.subjects], MOST_NAMED)
