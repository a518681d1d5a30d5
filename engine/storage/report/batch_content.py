"""What the report of several fits says: one table, their small plots, and then each in turn."""

from collections.abc import Callable, Sequence

from svr_lab.engine.batches.batch import Batch
from svr_lab.engine.batches.figures import small_caption, small_figures
from svr_lab.engine.batches.overview import overview_of, rows_without_group
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.report.blocks import Block, Bullets, Gallery, Grid, Paragraph, Section
from svr_lab.engine.validation.result import Result

MOST_DRAWN, MOST_DESCRIBED = 96, 200


def batch_blocks(
    dataset: Dataset, batch: Batch, account: Callable[[Result, Dataset], Sequence[Block]], progress: Progress
) -> list[Block]:
    """`account` gives the sections on one fit."""
    overview = overview_of(dataset, batch, progress.part(0, 0.2))
    drawn, described = overview.entries[:MOST_DRAWN], overview.entries[:MOST_DESCRIBED]
    first = f" These are the first {MOST_DRAWN} fits." * (len(drawn) < len(overview.entries))
    blocks: list[Block] = [
        Paragraph(f"{overview.summary} Each was tuned and validated by itself."),
        Grid(overview.header, overview.rows),
        Bullets(tuple(filter(None, (*overview.problems, rows_without_group(dataset, batch))))),
        Gallery(tuple(small_figures(drawn, progress.part(0.2, 0.3))), f"Figure 1. {small_caption(drawn)}{first}"),
    ]
    if len(described) < len(overview.entries):
        blocks.append(Paragraph(f"The first {MOST_DESCRIBED} fits are described below."))
    for done, entry in enumerate(described):
        progress.report(0.3 + 0.7 * done / len(described), "Describing the fits")
        sections = account(entry.result, entry.dataset)
        blocks += [Section(f"{entry.title}: {each.text}") if isinstance(each, Section) else each for each in sections]
    return blocks
