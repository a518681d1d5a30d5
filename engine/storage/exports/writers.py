"""One function for each export format. It may return a remark for the user."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from svr_lab.engine.batches.batch import Batch, key_of
from svr_lab.engine.batches.members import members
from svr_lab.engine.data.joining import stacked_columns
from svr_lab.engine.data.table import Column, Heading, Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.atomic import write_bytes, write_text
from svr_lab.engine.storage.columns import edited_table, followed_by
from svr_lab.engine.storage.csv_text import save_csv
from svr_lab.engine.storage.exports import fit_tables
from svr_lab.engine.storage.exports.c_code import c_source
from svr_lab.engine.storage.exports.doubts import Doubts
from svr_lab.engine.storage.exports.portable import rounding_remark
from svr_lab.engine.storage.exports.python_code import python_source
from svr_lab.engine.storage.exports.several_c import several_c
from svr_lab.engine.storage.exports.several_python import several_python
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.model import Model
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, listed

MOST_REMARKS = 3


@dataclass(frozen=True)
class Job:
    project: Project
    path: Path
    progress: Progress
    source: Path | None

    @property
    def result(self) -> Result:
        if self.project.result is None:
            raise Refusal("The project has no fit yet, so there is nothing to export.")
        if self.project.batch and not self.project.batch.complete:
            raise Refusal("Not every one of the project's fits has been made, so finish the fitting before exporting.")
        return self.project.result

    @property
    def results(self) -> tuple[Result, ...]:
        """The one fit, or all of several."""
        own = self.result
        return self.project.batch.results if self.project.batch else (own,)

    def each_result(self, start: float, end: float, activity: str) -> Iterator[Result]:
        """Going through them fills this span of the progress."""
        for done, result in enumerate(results := self.results):
            self.progress.report(start + (end - start) * done / len(results), activity)
            yield result


def python_file(job: Job) -> str | None:
    return _code_file(job, python_source, lambda batch, each: several_python(batch, job.project.dataset.table, each))


def c_file(job: Job) -> str | None:
    return _code_file(job, c_source, several_c)


def _code_file(
    job: Job, source_of: Callable[[Model, Doubts], str], joined: Callable[[Batch, list[str]], str]
) -> str | None:
    doubts, results = _doubts(job, 0.5), job.each_result(0.5, 1, "Writing the model")
    sources = [source_of(each.fit.model, own) for each, own in zip(results, doubts, strict=True)]
    write_text(job.path, joined(job.project.batch, sources) if job.project.batch else sources[0])
    return _model_remark(job, doubts)


def _doubts(job: Job, share: float) -> list[Doubts]:
    return [Doubts.of(result) for result in job.each_result(0, share, "Working out the intervals")]


def workbook(job: Job) -> str | None:
    doubts, job = _doubts(job, 0.2), replace(job, progress=job.progress.part(0.2, 1))
    try:
        content = _workbook_bytes(job, doubts)
    except Refusal:
        lack = "This workbook has no intervals, since they would make it too large; Python and C exports have them."
        doubts = [replace(each, interval=None, lack=lack if each.interval else each.lack) for each in doubts]
        content = _workbook_bytes(job, doubts)
    write_bytes(job.path, content)
    return _model_remark(job, doubts)


def _workbook_bytes(job: Job, doubts: list[Doubts]) -> bytes:
    from svr_lab.engine.batches.overview import overview_of
    from svr_lab.engine.storage.exports.several_workbook import several_workbook
    from svr_lab.engine.storage.exports.workbook import workbook_bytes

    if batch := job.project.batch:
        return several_workbook(overview_of(job.project.dataset, batch, job.progress.silent()), doubts, job.progress)
    return workbook_bytes(job.result.fit.model, job.result.fit.samples.x[:3], job.progress, doubts[0])


def _model_remark(job: Job, doubts: list[Doubts]) -> str | None:
    batch, said = job.project.batch, dict[str, list[Result]]()
    for result, own in zip(job.results, doubts, strict=True):
        for remark in filter(None, (own.lack, rounding_remark(result.fit))):
            said.setdefault(remark, []).append(result)
    if batch is None:
        return " ".join(said) or None
    remarks = [f"For {listed([batch.title(key_of(r)) for r in them], 3)}: {text}" for text, them in said.items()]
    return " ".join([f"It holds {count(len(batch.results), 'fit')}.", *remarks[:MOST_REMARKS]])


def _rows(job: Job, of_one: Callable[[Result, Table], list[Column]]) -> list[Column]:
    """With several fits, each one's rows lie below the last's."""
    result, dataset, batch = job.result, job.project.dataset, job.project.batch
    if batch is None:
        return of_one(result, dataset.table)
    parts = []
    for each, own in members(dataset, batch):
        columns = of_one(each, own.table)
        target = Column(Heading("fit_target", "category", levels=(own.roles.target,)), np.zeros(len(columns[0].values)))
        parts.append(followed_by([target], columns) if len(batch.targets) > 1 else columns)
    return stacked_columns(parts, [len(part[0].values) for part in parts])


def predictions(job: Job) -> None:
    progress = job.progress.silent() if job.project.batch else job.progress.part(0, 0.5)
    save_csv(job.path, _rows(job, partial(fit_tables.predictions, progress=progress)), job.progress.part(0.5, 1))


def residuals(job: Job) -> str | None:
    save_csv(job.path, _rows(job, fit_tables.residuals), job.progress)
    fitted, rows = len(job.result.fit.samples), len(job.project.dataset.table)
    if job.project.batch or fitted == rows:
        return None
    return f"It holds the {fitted:,} of the table's {rows:,} rows that were fitted."


def support_vectors(job: Job) -> None:
    save_csv(job.path, _rows(job, fit_tables.support_vectors), job.progress)


def table(job: Job) -> str | None:
    dataset = job.project.dataset
    save_csv(job.path, edited_table(dataset), job.progress)
    lacking = int(dataset.unwanted_mask().sum())
    return f"It lacks the {count(lacking, 'row')} that you left out." if lacking else None


def html_report(job: Job) -> str | None:
    from svr_lab.engine.storage.report.saving import save_report
    from svr_lab.engine.storage.report.web_page import html_bytes

    return save_report(job.project, job.result, job.path, html_bytes, job.progress, job.source)


def pdf_report(job: Job) -> str | None:
    from svr_lab.engine.storage.report.pages import pdf_bytes
    from svr_lab.engine.storage.report.saving import save_report

    return save_report(job.project, job.result, job.path, pdf_bytes, job.progress, job.source)
