"""AutoSVR, the automatic fit as a scikit-learn estimator, and the projects that it saves and loads."""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from svr_lab.engine.arrays import Floats
from svr_lab.engine.cli.fit_output import facts
from svr_lab.engine.data.edits import format_cell
from svr_lab.engine.insight.prediction import Predictions, predict_table
from svr_lab.engine.library import parameters, tables
from svr_lab.engine.library.checks import checked_targets, checked_weights, one_for_each_row
from svr_lab.engine.library.display import Plot, Summary, notes_on
from svr_lab.engine.library.frames import Frame
from svr_lab.engine.library.running import refusals_as_value_errors, run
from svr_lab.engine.library.several import one_fit_of
from svr_lab.engine.library.tables import ColumnKey
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.guard import check_project_path
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import open_project
from svr_lab.engine.storage.revisions import Revision, revision_of, save_revision
from svr_lab.engine.svr.settings import Direction
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.validation.cross_validation import validate, with_validation
from svr_lab.engine.validation.result import Result
from svr_lab.engine.validation.scores import Validation
from svr_lab.engine.wording import count

Period = float | str


class AutoSVR(RegressorMixin, BaseEstimator):
    """Support vector regression that chooses its own kernel, scales, C and ε. It needs no scaler and no search.

    X is an array or a data frame, and may hold categories, dates and gaps. A parameter that is None is chosen from the
    data. A column is given by its name or its position.

    Parameters
    ----------
    kernel : str
        "rbf", "matern32", "matern52", "laplacian", "rq", "linear", "poly" or "spline".
    gamma, degree, coef0, knots, C : number
        As in `SVR`, but on standardised data unless `scale` is False.
    epsilon, nu : float
        The tube's half-width in the target's units, or else the share of support vectors.
    slack : 1 or 2
        The norm of the slacks.
    noise : str or tuple
        The noise model, such as "laplace", or with its shape, such as ("student-t", 4).
    proportional : bool
        Whether the noise grows with the signal.
    monotone : "up", "down", "no" or dict
        The direction along every input, or along each column that the dict names.
    log : list of columns
        Those that get a logarithmic scale. The target goes by its name, or by "y".
    target_range : (low, high)
        The values that the target can take. An end may be None.
    periods : length, list of lengths, or dict from a column to those
        The cycles of a series, in its column's units. On dates a length is in days, or such as "12h" or "1year".
        An empty list means no cycle.
    terms : list of str
        Terms that the sum must have or lack: "line", "joint" or "effect:COLUMN", alone or before "=no".
    spectrum : list of columns
        The ordered channels of one spectrum. An empty list means that there are none.
    categories : list of columns
        Those that hold categories, though they look like numbers.
    time : column
        Validate on blocks of this column, and not on shuffled rows.
    specimens : "rows" or "replicates"
        Whether rows with equal inputs are readings of one specimen.
    scale : bool, default=True
        Standardise the inputs and the target.
    solver : "auto" or "qp", default="auto"
        "qp" is the slow reference.
    tol : float
        The largest violation of optimality allowed, on the standardised target.
    random_state : int, default=0
        For the folds and subsamples.

    Attributes
    ----------
    reasons_ : tuple of str
        Why each setting was chosen.
    notes_ : tuple of str
        What to know about the columns, the rows and the fit.
    details_ : dict
        The settings and figures that `svr-lab fit --json` gives.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = parameters.CONSTRAINTS

    def __init__(
        self,
        *,
        kernel: str | None = None,
        gamma: float | None = None,
        degree: int | None = None,
        coef0: float | None = None,
        knots: int | None = None,
        C: float | None = None,
        epsilon: float | None = None,
        nu: float | None = None,
        slack: Literal[1, 2] | None = None,
        noise: str | tuple[Any, ...] | None = None,
        proportional: bool | None = None,
        monotone: Direction | Mapping[Any, Direction] | None = None,
        log: Sequence[ColumnKey] | None = None,
        target_range: tuple[float | None, float | None] | None = None,
        periods: Period | Sequence[Period] | Mapping[Any, Period | Sequence[Period]] | None = None,
        terms: Sequence[str] | None = None,
        spectrum: Sequence[ColumnKey] | None = None,
        categories: Sequence[ColumnKey] | None = None,
        time: ColumnKey | None = None,
        specimens: Literal["rows", "replicates"] | None = None,
        scale: bool = True,
        solver: Literal["auto", "qp"] = "auto",
        tol: float | None = None,
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.kernel, self.gamma, self.degree, self.coef0, self.knots = kernel, gamma, degree, coef0, knots
        self.C, self.epsilon, self.nu, self.slack = C, epsilon, nu, slack
        self.noise, self.proportional, self.specimens = noise, proportional, specimens
        self.monotone, self.log, self.target_range = monotone, log, target_range
        self.periods, self.terms, self.spectrum = periods, terms, spectrum
        self.categories, self.time = categories, time
        self.scale, self.solver, self.tol, self.random_state = scale, solver, tol, random_state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        errors: ArrayLike | None = None,
    ) -> Self:
        """Rows of one of the `groups` are held out together. `errors` are error bars, which take the weights' place."""
        self._validate_params()
        frame = Frame.of(X, self, least_rows=2)
        name = getattr(y, "name", None)
        target = name if isinstance(name, str) and name else "y", checked_targets(self, y, frame.rows)
        beside = {
            **({} if sample_weight is None else {"weights": checked_weights(sample_weight, frame.rows)}),
            **({} if errors is None else {"errors": one_for_each_row(errors, frame.rows, "errors")}),
            **({} if groups is None else {"group": one_for_each_row(groups, frame.rows, "groups", numeric=False)}),
        }
        with refusals_as_value_errors():
            dataset = tables.dataset_of(frame, target, beside, parameters.listed_items(self.categories), self.time)
            project = Project(dataset, parameters.settings_of(self.get_params(), dataset))
        return self._adopt(run(partial(_fitted, project)), frame.names)

    def predict(self, X: Any) -> Floats:
        """A data frame's columns are matched by name, in any order and among any others."""
        return self._predictions(X).values

    def predict_interval(self, X: Any, level: float = 0.95) -> Floats:
        """For each row, the lower and upper limits that hold a new reading with probability `level`."""
        if not 0 < level < 1:
            raise ValueError(f"level must lie between 0 and 1, such as 0.95, not {level}.")
        return np.column_stack(self._predictions(X, level).bounds or ())

    def predict_notes(self, X: Any) -> list[str]:
        """For each row, any reason to doubt its prediction, such as extrapolation or an empty cell."""
        return _notes(self._predictions(X))

    def validate(self) -> Validation:
        """Cross-validate the whole automatic fit, once. Gives `rmse`, `mae`, `r2`, `linear_rmse` and `held_out`."""
        result = self._result
        if (validation := result.validation) is None:
            validation = run(partial(validate, result.fit, result.settings))
            self._keep(replace(result, validation=validation))
        return validation

    def summary(self) -> Summary:
        """The settings, the validated error and the reasons. It prints as text, and a notebook adds the plot."""
        if self._result.validation is None:
            self._keep(run(partial(with_validation, self._result)))
        return Summary(self._result, self._project.dataset)

    def plot(self, along: ColumnKey | None = None) -> Plot:
        """The fit along one input, or else an overview. It has the 95% interval once the fit is validated."""
        result, dataset = self._result, self._project.dataset
        with refusals_as_value_errors():
            if along is None:
                return Plot.of(result, dataset)
            name, inputs = tables.column_name(along, tables.given_columns(dataset), "along"), dataset.roles.inputs
            return Plot.of(result, dataset, inputs.index(tables.column_name(name, inputs, "along")))

    def save(self, path: str | PathLike[str], force: bool = False) -> None:
        """Write a project, with the table, that the window and the command line open.

        Without `force` it replaces neither a file that is no project, nor changes made since it was loaded or saved.
        """
        check_is_fitted(self)
        path, seen = Path(path).expanduser(), getattr(self, "_revisions", {})
        with refusals_as_value_errors():
            if not force:
                check_project_path(path)
            known = seen[path.resolve()] if path.resolve() in seen and not force else revision_of(path)
            self._revisions: dict[Path, Revision] = seen | {path.resolve(): save_revision(self._project, path, known)}

    def _html_repr(self) -> str:
        """What scikit-learn asks for when a notebook shows the estimator."""
        if not hasattr(self, "_project"):
            return str(super()._html_repr())
        return Summary(self._result, self._project.dataset)._repr_html_()

    @property
    def _result(self) -> Result:
        check_is_fitted(self)
        assert self._project.result
        return self._project.result

    def _adopt(self, project: Project, names: Sequence[str] | None) -> Self:
        assert project.result
        self._project = project
        self._keep(project.result)
        self.n_features_in_ = len(tables.measured_columns(project.dataset))
        if names:
            self.feature_names_in_ = np.array(names, object)
        elif hasattr(self, "feature_names_in_"):
            del self.feature_names_in_
        return self

    def _keep(self, result: Result) -> None:
        self._project = replace(self._project, result=result)
        self.reasons_, self.details_ = result.fit.model.plan.reasons, facts(result)
        self.notes_ = notes_on(result, self._project.dataset)

    def _predictions(self, X: Any, level: float | None = None) -> Predictions:
        inputs, frame = self._result.fit.model.inputs, Frame.of(X, self, least_rows=1)
        with refusals_as_value_errors():
            table = tables.table_to_predict(frame, self._names_of(frame), inputs, self._project.dataset.table)
        if level is not None:
            self.validate()
        predictions = run(partial(predict_table, self._result, table, level))
        if len(failed := np.flatnonzero(np.isnan(predictions.values))):
            first = f"The first is at position {failed[0]}. {_notes(predictions)[failed[0]]}"
            warnings.warn(f"The prediction is NaN for {count(len(failed), 'row')}. {first}", stacklevel=3)
        return predictions

    def _names_of(self, frame: Frame) -> Sequence[str]:
        """Columns go by position unless both the fitted ones and these have names."""
        columns = tables.measured_columns(self._project.dataset)
        if frame.names and (hasattr(self, "feature_names_in_") or set(columns) <= set(frame.names)):
            return frame.names
        if len(frame.columns) != len(columns):
            raise ValueError(
                f"X has {len(frame.columns)} features, but {type(self).__name__} is expecting {len(columns)} features "
                "as input."
            )
        return columns


def load(path: str | PathLike[str], target: str | None = None, group: object = None) -> AutoSVR:
    """The fit in a project that the window, the command line or `AutoSVR.save` wrote. One without a fit is fitted.

    Of a project with several fits, name one by its `target`, its `group`, or both.
    """
    path = Path(path).expanduser()
    with refusals_as_value_errors():
        revision, project = revision_of(path), open_project(path)
        whole, project = project.batch is None, one_fit_of(project, target, group)
    if project.result is None:
        project = run(partial(_fitted, project))
    model = AutoSVR(**parameters.parameters_of(project.settings, project.dataset))
    # One fit of several must not be saved over them all unasked.
    model._revisions, columns = {path.resolve(): revision if whole else None}, tables.measured_columns(project.dataset)
    return model._adopt(project, None if tables.are_positional(project.dataset) else columns)


def _fitted(project: Project, progress: Progress) -> Project:
    fit = auto_fit(project.dataset.samples(), project.settings, progress)
    return replace(project, result=Result(fit, project.settings))


def _notes(predictions: Predictions) -> list[str]:
    return [format_cell(predictions.notes.heading, code) for code in predictions.notes.values]
