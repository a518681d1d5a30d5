"""With several fits, the Predict tab puts a file, or the table's own unknowns, to them all."""

from functools import partial

from svr_lab.engine.batches.answers import answer_of_all
from svr_lab.engine.batches.batch import Batch
from svr_lab.engine.batches.predicting import needed_headings, own_unknowns_of
from svr_lab.engine.data.dataset import Dataset
from svr_lab.gui.views.pane import Work
from svr_lab.gui.views.predict_entry import RowEntry
from svr_lab.gui.views.predict_unknowns import UnknownsEntry


def work_for_all(dataset: Dataset, batch: Batch, entry: RowEntry, level: float | None) -> Work:
    backwards = isinstance(entry, UnknownsEntry)
    average = entry.average.value() if isinstance(entry, UnknownsEntry) else True
    source = entry.file_source(needed_headings(dataset, batch, backwards)) or (
        lambda _: own_unknowns_of(dataset, batch)
    )
    return partial(answer_of_all, dataset, batch, source, level, backwards=backwards, average=average)
