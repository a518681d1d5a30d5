"""What the report says, in order."""

from collections.abc import Sequence

from svr_lab.engine import __version__
from svr_lab.engine.batches.batch import Batch
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.insight import rivalry
from svr_lab.engine.insight.comparison import COLUMNS, comparison_row
from svr_lab.engine.insight.findings import specimens_of, units_held_out
from svr_lab.engine.insight.forecast_errors import TABLE_HEADER, forecast_accuracy, forecast_method, forecast_table
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.report.batch_content import batch_blocks
from svr_lab.engine.storage.report.blocks import Block, Bullets, Command, Grid, Paragraph, Report, Section
from svr_lab.engine.storage.report.calibration_section import calibration_blocks
from svr_lab.engine.storage.report.data_section import data_blocks
from svr_lab.engine.storage.report.goal_section import goal_blocks
from svr_lab.engine.storage.report.holdout_section import holdout_blocks
from svr_lab.engine.storage.report.methods import methods_blocks, settings_blocks
from svr_lab.engine.storage.report.pictures import pictures
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, listed, number, r_squared

COMPARED = ("Name", "Kernel", "ε", "C", "CV RMSE", "SVs", "Rows", "Data")


def compose(project: Project, result: Result, command: str, progress: Progress) -> Report:
    if project.batch:
        return _of_several(project, project.batch, result, command, progress)
    fit = result.fit
    first, *others = pictures(result, project, progress)
    blocks = (
        Paragraph(_overview(result)),
        first,
        Section("Data"),
        *data_blocks(project.dataset, fit.samples),
        Section("Settings, and why"),
        *settings_blocks(result),
        Section("Validation"),
        *_validation(result),
        *holdout_blocks(result, project.dataset),
        *_rivals(result),
        *calibration_blocks(result, project.dataset),
        Section("Plots"),
        *others,
        *goal_blocks(project, result, progress),
        *_pinned(project, result),
        Section("Methods"),
        *methods_blocks(result),
        Section("Reproducing the fit"),
        *_reproducing(result, command),
    )
    return _report(fit.samples.target.label, project, blocks)


def _of_several(project: Project, batch: Batch, result: Result, command: str, progress: Progress) -> Report:
    blocks = (
        *batch_blocks(project.dataset, batch, _account, progress),
        *goal_blocks(project, result, progress),
        *_pinned(project, result),
        Section("Reproducing the fits"),
        *_reproducing(result, command),
    )
    return _report(listed(batch.targets, 4) + (f", for each {batch.by}" if batch.by else ""), project, blocks)


def _account(result: Result, dataset: Dataset) -> list[Block]:
    """One of several fits, without its plots."""
    return [
        Section("Data"),
        Paragraph(_overview(result)),
        *data_blocks(dataset, result.fit.samples),
        Section("Settings, and why"),
        *settings_blocks(result),
        Section("Validation"),
        *_validation(result),
        *_rivals(result),
        *holdout_blocks(result, dataset),
        *calibration_blocks(result, dataset),
        Section("Methods"),
        *methods_blocks(result),
    ]


def _report(subject: str, project: Project, blocks: Sequence[Block]) -> Report:
    said = tuple(block for block in blocks if block != Bullets(()))
    subtitle = " · ".join(filter(None, (project.dataset.table.name, f"SVR Lab {__version__}")))
    return Report(f"Support vector regression of {subject}", subtitle, said)


def _overview(result: Result) -> str:
    samples, validation = result.fit.samples, result.validation
    inputs = samples.inputs[0].label if len(samples.inputs) == 1 else count(len(samples.inputs), "input")
    text = f"The model predicts {samples.target.label} from {inputs}, and was fitted to {count(len(samples), 'row')}."
    if validation is None:
        return text
    units, error = units_held_out(specimens_of(result)), number(validation.rmse, samples.target.unit)
    among = " among the fitted times" if validation.forecasts else ""
    return (
        f"{text} On {units}{among} that it had not seen, its RMS error is {error}. {forecast_accuracy(result)}".strip()
    )


def _validation(result: Result) -> list[Block]:
    unit, validation = result.fit.samples.target.unit, result.validation
    training = number(result.fit.rmse, unit, 4)
    if validation is None:
        text = f"This fit has not been validated. Its RMSE on the fitted rows is {training}, which may flatter it."
        return [Paragraph(text)]
    unseen = f"unseen {units_held_out(specimens_of(result))}"
    scores = {
        f"RMSE on {unseen}": validation.rmse,
        f"Mean absolute error on {unseen}": validation.mae,
        "RMSE on held-out blocks": None if validation.forecasts else validation.block_rmse,
        f"RMSE of a linear fit on {unseen}": validation.linear_rmse,
    }
    rows = (
        *((name, number(score, unit, 4)) for name, score in scores.items() if score is not None),
        (f"R² on {unseen}", r_squared(validation.r2, 4)),
        ("RMSE on the fitted rows", training),
    )
    how = f"Cross-validation used {validation.folds}. Neither a fit nor its tuning saw the rows it was judged on."
    blocks: list[Block] = [Paragraph(how), Grid(("Measure", "Value"), rows)]
    if forecasts := validation.forecasts:
        ahead = f"Those errors hold only among the fitted times. {forecast_method(forecasts)}"
        blocks += [Paragraph(ahead), Grid(TABLE_HEADER, forecast_table(forecasts, unit))]
    return [*blocks, Bullets(validation.notes)]


def _rivals(result: Result) -> list[Block]:
    if not (rows := rivalry.table(result)):
        return []
    words = f"{rivalry.verdict(result)} {rivalry.method(result)}"
    return [Section("Other methods"), Paragraph(words), Grid(rivalry.HEADER, rows)]


def _pinned(project: Project, result: Result) -> list[Block]:
    if not project.pinned:
        return []
    rows = (dict(zip(COLUMNS, comparison_row(each), strict=True)) for each in (result, *project.pinned))
    return [Section("Pinned fits"), Grid(COMPARED, tuple(tuple(row[name] for name in COMPARED) for row in rows))]


def _reproducing(result: Result, command: str) -> list[Block]:
    text = "The project file holds the data with its edits, the settings and the seed. This command fits it afresh:"
    if result.validation:
        return [Paragraph(text), Command(command)]
    caveat = "If the search for this fit's settings was stopped early, the command finishes it, so its fit may differ."
    return [Paragraph(text), Command(f"{command} --no-validate"), Paragraph(caveat)]
