"""Several fits in one table and one plot. They may come from different rows, and even different tables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import Floats
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.data.table import Heading
from svr_lab.engine.figures.figure import Dash, Figure, Layer, Line, Marker, Points
from svr_lab.engine.figures.palette import SERIES, Tone
from svr_lab.engine.insight.findings import shape_name
from svr_lab.engine.insight.fit_figures import input_axis, target_axis
from svr_lab.engine.insight.row_marks import Kind, limit_kinds, row_points
from svr_lab.engine.insight.slices import slice_along, typical_row
from svr_lab.engine.progress import Progress
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, listed, number

CURRENT = "Current fit"
# heading: what it means
COLUMNS = {
    "Name": "The fit's name",
    "CV RMSE": "The RMSE on rows that neither the fit nor its tuning saw",
    "CV MAE": "The mean absolute error on those rows",
    "CV R²": "The share of the variance explained on those rows",
    "Fit RMSE": "The RMSE on the fitted rows, which overfitting flatters",
    "Kernel": "The kernel, or the shape that it has on a warped input",
    "ε": "The tube's half-width, and ν if that set it",
    "C": "The cost of slack",
    "γ": "The kernel's γ",
    "Slack": "The norm of the slack",
    "SVs": "The number of support vectors",
    "Rows": "The number of rows fitted",
    "Data": "The target and the inputs",
}
_DASHES: tuple[Dash, ...] = ("solid", "dashed", "dotted")
_MARKERS: tuple[Marker, ...] = ("square", "triangle", "diamond")


def comparison_row(result: Result) -> tuple[str, ...]:
    """One cell for each of `COLUMNS`."""
    fit, plan, validation = result.fit, result.fit.model.plan, result.validation
    own, inputs = plan.kernel.setting_values, fit.samples.inputs
    scores = (validation.rmse, validation.mae, validation.r2) if validation else (None,) * 3
    return (
        result.name or CURRENT,
        *("–" if score is None else number(score, digits=4) for score in scores),
        number(fit.rmse, digits=4),
        shape_name(plan) + (f" {own['degree']}" if "degree" in own else ""),
        number(plan.epsilon) + ("" if plan.nu is None else f" (ν = {number(plan.nu)})"),
        number(plan.C),
        number(own["gamma"]) if "gamma" in own else "–",
        f"{plan.slack}-norm",
        f"{int(fit.support.sum()):,}",
        f"{len(fit.samples):,}",
        f"{fit.samples.target.label} from {inputs[0].name if len(inputs) == 1 else count(len(inputs), 'input')}",
    )


def fit_tone(place: int, pinned: int) -> Tone:
    """The current fit comes after the pinned ones."""
    return SERIES[place % len(SERIES)] if place < pinned else "ink"


def comparison_figure(
    current: Result | None, pinned: Sequence[Result], along: int = 0, progress: Progress | None = None
) -> Figure:
    """Each fit's curve along one input of the current fit (else of the first), all at the same other inputs."""
    reference, progress = current or pinned[0], progress or Progress()
    samples, x_axis = reference.fit.samples, input_axis(reference, along)
    cut = slice_along(reference.fit, along, axis=x_axis)

    # Rows could be moved onto a slice only by one of the fits, which would then look the best.
    layers: list[Layer] = []
    if len(samples.inputs) == 1:
        rows = row_points(samples.x[:, 0], samples.y, samples.rows, 4, [Kind(), *limit_kinds(samples.censoring)])
        layers += rows if current else [replace(each, rows=None) for each in rows]
    for place, result in enumerate([*pinned, *filter(None, [current])]):
        progress.check()
        if not _is_comparable(result, samples, along):
            continue
        curve = result.fit.model.predict(_own_rows(result.fit.samples, samples.inputs, cut.rows))
        label = result.name or CURRENT
        tone, style = fit_tone(place, len(pinned)), place % len(_DASHES) if place < len(pinned) else 0
        if cut.discrete:
            layers.append(Points(cut.x, curve, _MARKERS[style], 11, hollow=True, label=label, tone=tone))
        else:
            layers.append(Line(cut.x, curve, _DASHES[style], 1.5 if tone == "ink" else 2.5, label=label, tone=tone))
    title = "Slice, with other inputs near typical values" if len(samples.inputs) > 1 else ""
    return Figure(x_axis, target_axis(reference), tuple(layers), title)


def comparison_caption(current: Result | None, pinned: Sequence[Result], along: int = 0) -> str:
    if not pinned:
        return "Pin this fit, then change a setting or leave rows out, and compare the two here."
    samples = (current or pinned[0]).fit.samples
    if absent := [f"“{result.name}”" for result in pinned if not _is_comparable(result, samples, along)]:
        return f"Not drawn, being of another target or without this input: {listed(absent)}."
    if any(not np.array_equal(result.fit.samples.y, samples.y) for result in pinned):
        return "These fits are of different rows, so their errors are not measured alike."
    return ""


def _is_comparable(result: Result, samples: Samples, along: int) -> bool:
    """Whether a fit predicts these samples' target from, among others, that input of theirs."""
    own = result.fit.samples
    has_input = _identity(samples.inputs[along]) in map(_identity, own.inputs)
    return has_input and _identity(own.target) == _identity(samples.target)


def _identity(heading: Heading) -> tuple[str, str, str]:
    return heading.name, heading.kind, heading.unit


def _own_rows(own: Samples, headings: Sequence[Heading], rows: Floats) -> Floats:
    """Rows under other headings as a fit's own. An input or category that only one side has stays typical."""
    made = np.tile(typical_row(own), (len(rows), 1))
    places = {_identity(heading): place for place, heading in enumerate(headings)}
    for index, heading in enumerate(own.inputs):
        if (place := places.get(_identity(heading))) is None:
            continue
        if heading.kind != "category":
            made[:, index] = rows[:, place]
            continue
        for code, level in enumerate(headings[place].levels):
            if level in heading.levels:
                made[rows[:, place] == code, index] = heading.levels.index(level)
    return made
