"""One function for each export format. It may return a remark for the user."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.atomic import write_bytes, write_text
from svr_lab.engine.storage.columns import edited_table
from svr_lab.engine.storage.csv_text import save_csv
from svr_lab.engine.storage.exports import fit_tables
from svr_lab.engine.storage.exports.c_code import c_source
from svr_lab.engine.storage.exports.doubts import Doubts
from svr_lab.engine.storage.exports.portable import rounding_remark
from svr_lab.engine.storage.exports.python_code import python_source
from svr_lab.engine.storage.project import Project
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count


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
        return self.project.result


def python_file(job: Job) -> str | None:
    write_text(job.path, python_source(job.result.fit.model, doubts := Doubts.of(job.result)))
    return _model_remark(job.result, doubts)


def c_file(job: Job) -> str | None:
    write_text(job.path, c_source(job.result.fit.model, doubts := Doubts.of(job.result)))
    return _model_remark(job.result, doubts)


def workbook(job: Job) -> str | None:
    from svr_lab.engine.storage.exports.workbook import workbook_bytes

    fit, doubts = job.result.fit, Doubts.of(job.result)
    book = partial(workbook_bytes, fit.model, fit.samples.x[:3], job.progress)
    try:
        content = book(doubts)
    except Refusal:
        lack = "This workbook has no intervals, since they would make it too large; Python and C exports have them."
        content = book(doubts := replace(doubts, interval=None, lack=lack if doubts.interval else doubts.lack))
    write_bytes(job.path, content)
    return _model_remark(job.result, doubts)


def _model_remark(result: Result, doubts: Doubts) -> str | None:
    return " ".join(filter(None, (doubts.lack, rounding_remark(result.fit)))) or None


def predictions(job: Job) -> None:
    columns = fit_tables.predictions(job.result, job.project.dataset.table, job.progress.part(0, 0.5))
    save_csv(job.path, columns, job.progress.part(0.5, 1))


def residuals(job: Job) -> str | None:
    save_csv(job.path, fit_tables.residuals(job.result, job.project.dataset.table), job.progress)
    fitted, rows = len(job.result.fit.samples), len(job.project.dataset.table)
    return f"It holds the {fitted:,} of the table's {rows:,} rows that were fitted." if fitted < rows else None


def support_vectors(job: Job) -> None:
    save_csv(job.path, fit_tables.support_vectors(job.result, job.project.dataset.table), job.progress)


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
