"""What several fits say of a table, as the window shows it."""

from collections.abc import Callable

import numpy as np

from svr_lab.engine.batches.batch import Batch
from svr_lab.engine.batches.predicting import predict_all, solve_all
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.table import Table
from svr_lab.engine.insight.answers import Answer
from svr_lab.engine.progress import Progress
from svr_lab.engine.wording import count

MOST_REMARKS = 4
MOST_LABELS = 2


def answer_of_all(
    dataset: Dataset,
    batch: Batch,
    source: Callable[[Progress], Table],
    level: float | None,
    progress: Progress,
    *,
    backwards: bool,
    average: str | bool = True,
) -> Answer:
    """Each row's group, and what names the row, come first."""
    table, work = source(progress.part(0, 0.3)), progress.part(0.3, 1)
    found = (
        solve_all(dataset, batch, table, level, work, average)
        if backwards
        else predict_all(dataset, batch, table, level, work)
    )
    taken = {column.name for column in found.columns}
    labels = [each for each in found.others if each.name == batch.by]
    labels += [each for each in found.others if each.heading.kind == "category" and each not in labels]
    labels = [each for each in labels if each.name not in taken][:MOST_LABELS]
    columns = (*labels, *found.columns)
    more = len(found.remarks) - MOST_REMARKS
    return Answer(
        Table(columns, np.arange(1, len(columns[0].values) + 1)),
        len(labels) + found.given,
        " ".join((*found.remarks[:MOST_REMARKS], *([f"And {count(more, 'more remark')}."] if more > 0 else []))),
        (),
        table.notes,
        tuple(each for each in found.others if each not in labels),
        in_order=backwards,
        verdict=f"With all {count(len(batch.results), 'fit')}: {found.summary}",
        names=tuple(each.name for each in found.others if each.name != batch.by),
        named_by=found.named_by,
    )
