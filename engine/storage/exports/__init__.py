"""The table of export formats, which the command line and the File menu both walk.

Light to import: each writer loads its own libraries when it is first used.
"""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.exports import writers
from svr_lab.engine.storage.guard import check_output
from svr_lab.engine.storage.project import Project


@dataclass(frozen=True)
class ExportFormat:
    key: str
    label: str
    suffix: str
    writer: Callable[[writers.Job], str | None]

    def write(
        self,
        project: Project,
        path: Path | str,
        progress: Progress | None = None,
        source: Path | None = None,
        *,
        force: bool = False,
    ) -> str:
        """Write the file, and say in a sentence what was written. `source` is a file that holds this very project."""
        if not force:
            check_output(Path(path), project, source)
        remark = self.writer(writers.Job(project, Path(path), progress or Progress(), source))
        return f"Wrote “{Path(path).name}”. {remark or ''}".rstrip()


FORMATS = (
    ExportFormat("report", "Report as HTML", ".html", writers.html_report),
    ExportFormat("report-pdf", "Report as PDF", ".pdf", writers.pdf_report),
    ExportFormat("python", "Model as Python", ".py", writers.python_file),
    ExportFormat("c", "Model as C", ".c", writers.c_file),
    ExportFormat("xlsx", "Model as an Excel workbook", ".xlsx", writers.workbook),
    ExportFormat("predictions", "Predictions as CSV", ".csv", writers.predictions),
    ExportFormat("residuals", "Residuals as CSV", ".csv", writers.residuals),
    ExportFormat("support-vectors", "Support vectors as CSV", ".csv", writers.support_vectors),
    ExportFormat("data", "Edited table as CSV", ".csv", writers.table),
)
