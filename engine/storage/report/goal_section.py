"""The report's account of the explored row and of what the optimiser found."""

from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.contributions import contribution_figure
from svr_lab.engine.insight.traces import Profiler
from svr_lab.engine.optimising.choosing import optimise_open_fit
from svr_lab.engine.optimising.outcome_table import outcome_lines
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.report.blocks import Block, Bullets, Grid, Paragraph, Picture, Section
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import listed

MOST_COLUMNS, MOST_VALUES = 6, 30
METHOD = (
    "It was found by differential evolution on the fit. Its interval doesn't allow for its having been chosen as the "
    "best, so a repeat may well fall short. Each “Try” is a next experiment, by the upper confidence bound of the "
    "Gaussian process that matches the fit, with the earlier ones taken as run."
)


def goal_blocks(project: Project, result: Result, progress: Progress) -> list[Block]:
    return [*_explored(project, result, progress), *_optimum(project, result, progress)]


def _explored(project: Project, result: Result, progress: Progress) -> list[Block]:
    if not project.explored:
        return []
    profiler = Profiler(result)
    profile = profiler.profile(profiler.row_from(project.explored), [], follow=False)
    values = [f"{each.label} = {profiler.text(i, profile.row[i]) or 'empty'}" for i, each in enumerate(profiler.inputs)]
    said = f"With {listed(values, MOST_VALUES)}, the prediction is {' '.join(profiler.headline(profile).split())}."
    blocks: list[Block] = [Section("The explored row"), Paragraph(f"{said} {profile.caveat}".strip())]
    if len(values) > 1:
        figure = contribution_figure(result.fit, profile.row, progress)
        blocks.append(Picture(figure, "Shapley values: what each input adds to the average prediction."))
    return blocks


def _optimum(project: Project, result: Result, progress: Progress) -> list[Block]:
    if project.goal is None:
        return []
    others = project.batch.results if project.batch else ()
    try:
        found = optimise_open_fit(result, project.goal, others, project.dataset.subset, progress)
    except Refusal as refusal:
        return [Section("The optimum"), Paragraph(f"None was found. {refusal}")]
    lines = outcome_lines(found)
    pieces = (
        [(line[0], *line[first : first + MOST_COLUMNS]) for line in lines]
        for first in range(1, len(lines[0]), MOST_COLUMNS)
    )
    grids = (Grid(header, tuple(rows)) for header, *rows in pieces)
    return [Section("The optimum"), Paragraph(found.summary()), *grids, Bullets(found.remarks()), Paragraph(METHOD)]
