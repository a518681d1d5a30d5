"""svr-lab export --format figure: a plot of the Fit tab, in the project's styling and that of the flags."""

import re
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from dataclasses import fields, replace
from typing import Any

from svr_lab.engine.batches.members import open_key
from svr_lab.engine.errors import Refusal
from svr_lab.engine.figures.figure import Axis, Figure
from svr_lab.engine.figures.styling import AxisStyling, Styling
from svr_lab.engine.insight.axis_limits import parse_limit
from svr_lab.engine.insight.fit_figures import FitFigures, Shown, fit_figures
from svr_lab.engine.insight.future import future_of
from svr_lab.engine.insight.importance import leading_inputs
from svr_lab.engine.insight.styled_rows import check_styling, styled
from svr_lab.engine.storage.figures.files import FigureSize, image_format_of, save_figure
from svr_lab.engine.storage.figures.saved_styling import saved_styling
from svr_lab.engine.storage.guard import check_output
from svr_lab.engine.storage.project import Project
from svr_lab.engine.wording import listed

FIGURE = "figure"
PLOTS = {"fit": "curve", "residuals": "residuals", "fitted": "agreement", "held-out": "held_out"}
PARTS = ("tube", "support", "slacks", "truth", "interval")
_MOMENT = r"\s*\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?\s*"
_LIMITS = re.compile(rf"({_MOMENT}|[^:]*):({_MOMENT}|[^:]*)")
_FLAGS = (
    "plot",
    "along",
    "show",
    "title",
    "x_label",
    "y_label",
    "x_limits",
    "y_limits",
    "colour_by",
    "mean_sd",
    "grid",
)


def add_figure_arguments(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("with --format figure", "What is left out is as the project has it.")
    group.add_argument(
        "--plot", choices=PLOTS, help="default: fit; fitted and held-out are against the measured values"
    )
    group.add_argument("--along", metavar="COL", help="the input on the x axis")
    group.add_argument("--show", metavar="PART,…", help=f"beside points and curve: any of {', '.join(PARTS)}, or no")
    group.add_argument("--title", metavar="TEXT")
    for side in "xy":
        group.add_argument(f"--{side}-label", metavar="TEXT")
        group.add_argument(f"--{side}-limits", metavar="LOW:HIGH", help="an end may be empty")
    group.add_argument("--colour-by", "--color-by", metavar="COL|no", help="the column that colours the points")
    group.add_argument("--mean-sd", action=BooleanOptionalAction, help="replicates as their mean ± SD")
    group.add_argument("--grid", action=BooleanOptionalAction)
    for name, unit in (("width", "MM"), ("height", "MM"), ("dpi", "N"), ("font", "POINTS")):
        group.add_argument(f"--{name}", type=float, metavar=unit, help=f"default {getattr(FigureSize, name)}")


def refuse_figure_flags(args: Namespace) -> None:
    for name in (*_FLAGS, *(field.name for field in fields(FigureSize))):
        if getattr(args, name) is not None:
            raise Refusal(f"--{name.replace('_', '-')} is about a figure, so it needs --format figure.")


def write_figure(project: Project, args: Namespace) -> str:
    image_format_of(args.output)
    size = FigureSize(**{f.name: value for f in fields(FigureSize) if (value := getattr(args, f.name)) is not None})
    if not args.force:
        check_output(args.output, project, args.project)
    figures, plot = _figures(project, args), PLOTS[args.plot or "fit"]
    if (figure := getattr(figures, plot)) is None:
        raise Refusal(f"The {args.plot} plot needs a {'validated ' * (plot == 'held_out')}fit with several inputs.")
    saved = saved_styling(project.presentation, figures, plot)
    check_styling(figure, _styling(Styling(), figure, args, project), project.dataset)
    save_figure(styled(figure, _styling(saved, figure, args, project), project.dataset), args.output, size)
    which = f" It shows the fit for {project.batch.title(open_key(project.dataset))}." if project.batch else ""
    return " ".join([f"Wrote “{args.output.name}”.{which}", *figures.notes])


def _figures(project: Project, args: Namespace) -> FitFigures:
    if (result := project.result) is None:
        raise Refusal("The project has no fit yet, so there is nothing to export.")
    inputs = [heading.name for heading in result.fit.samples.inputs]
    if args.along is None:
        along = future.input if (future := future_of(result.fit)) else leading_inputs(result.fit)[0]
    elif args.along in inputs:
        along = inputs.index(args.along)
    else:
        raise Refusal(f"--along needs one of the inputs, which are {listed(inputs, 12)}, not “{args.along}”.")
    shown = replace(Shown.usual(project.dataset), along=along)
    if args.show is not None:
        wanted = {part.strip() for part in args.show.split(",")} - {"", "no"}
        if unknown := wanted.difference(PARTS):
            raise Refusal(f"--show takes {listed(PARTS)}, not “{min(unknown)}”.")
        parts: dict[str, Any] = {part: part in wanted for part in PARTS}
        shown = replace(shown, **parts)
    return fit_figures(result, project.dataset, shown)


def _styling(start: Styling, figure: Figure, args: Namespace, project: Project) -> Styling:
    colour_by = "" if args.colour_by == "no" and "no" not in project.dataset.table.names else args.colour_by
    given = {"title": args.title, "grid": args.grid, "colour_by": colour_by, "means": args.mean_sd}
    return replace(
        start,
        x=_axis_styling(start.x, figure.x, args.x_label, args.x_limits),
        y=_axis_styling(start.y, figure.y, args.y_label, args.y_limits),
        **{name: value for name, value in given.items() if value is not None},
    )


def _axis_styling(start: AxisStyling, axis: Axis, label: str | None, limits: str | None) -> AxisStyling:
    start = start if label is None else replace(start, label=label)
    if limits is None:
        return start
    if not (ends := _LIMITS.fullmatch(limits)):
        raise Refusal(f"An axis's limits are given as LOW:HIGH, such as 0:100 or :50, not “{limits}”.")
    return replace(start, low=parse_limit(axis, ends[1]), high=parse_limit(axis, ends[2]))
