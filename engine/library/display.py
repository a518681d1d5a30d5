"""A fit as a notebook shows it."""

from base64 import b64encode
from dataclasses import dataclass
from html import escape
from os import PathLike
from pathlib import Path

from svr_lab.engine.cli.fit_output import lines
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import describe_roles
from svr_lab.engine.figures.figure import Figure
from svr_lab.engine.insight import summary
from svr_lab.engine.insight.fit_figures import Shown, fit_figures
from svr_lab.engine.library.running import refusals_as_value_errors
from svr_lab.engine.storage.figures.files import FigureSize, render_figure, save_figure
from svr_lab.engine.validation.result import Result

ON_SCREEN = FigureSize(width=160, height=100, dpi=110)
NOT_VALIDATED = "Not validated yet: summary() gives the error on unseen rows."


@dataclass(frozen=True, eq=False, repr=False)
class Plot:
    """A notebook draws it, and `save` writes it as PNG, SVG or PDF by the path's suffix."""

    figure: Figure

    @staticmethod
    def of(result: Result, dataset: Dataset, along: int | None = None) -> "Plot":
        """The curve along an input or, by default where there are several, predicted against measured."""
        validated = result.validation is not None
        shown = Shown(along or 0, tube=not validated, support=False, slacks=False, interval=validated)
        figures = fit_figures(result, dataset, shown)
        return Plot((figures.held_out or figures.agreement or figures.curve) if along is None else figures.curve)

    def save(self, path: str | PathLike[str]) -> None:
        with refusals_as_value_errors():
            save_figure(self.figure, Path(path))

    def __repr__(self) -> str:
        return f"<Plot of {self.figure.y.label} against {self.figure.x.label}>"

    def _repr_png_(self) -> bytes:
        return render_figure(self.figure, "png", ON_SCREEN)


@dataclass(frozen=True, eq=False, repr=False)
class Summary:
    """It prints as what `svr-lab fit` prints, and a notebook adds the plot."""

    result: Result
    dataset: Dataset

    def __repr__(self) -> str:
        return "\n".join((*lines(self.result), *notes_on(self.result, self.dataset)))

    def _repr_html_(self) -> str:
        result, plot = self.result, Plot.of(self.result, self.dataset)
        reasons, notes = result.fit.model.plan.reasons, notes_on(result, self.dataset)
        lead = summary.accuracy(result) or NOT_VALIDATED
        facts = [line for line in lines(result) if line not in (lead, *reasons)]
        image = f"data:image/png;base64,{b64encode(plot._repr_png_()).decode()}"
        return (
            f"<div><p><b>{escape(lead)}</b></p>{_bullets([*facts, *notes])}"
            f'<img alt="{escape(repr(plot).strip("<>"))}" src="{image}">'
            f"<details><summary>Why these settings</summary>{_bullets(list(reasons))}</details></div>"
        )


def notes_on(result: Result, dataset: Dataset) -> tuple[str, ...]:
    return describe_roles(dataset.table, dataset.roles), *dataset.table.notes, *summary.notes(result)


def _bullets(items: list[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(item)}</li>" for item in items) + "</ul>"
