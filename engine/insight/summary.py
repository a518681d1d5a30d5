"""A result in plain words, as the window and the command line give it."""

from dataclasses import replace

from svr_lab.engine.data.folds import outermost
from svr_lab.engine.insight.findings import specimens_of, units_held_out
from svr_lab.engine.insight.forecast_errors import forecast_accuracy
from svr_lab.engine.validation.result import Result
from svr_lab.engine.validation.scores import Validation
from svr_lab.engine.wording import count, number, r_squared

LEAST_USEFUL_R2 = 0.02


def notes(result: Result) -> tuple[str, ...]:
    """What the user should know about the rows, the fit and its validation."""
    validation = result.validation.notes if result.validation else ()
    return tuple(dict.fromkeys((*result.fit.samples.notes, *result.fit.notes, *validation, *warnings(result))))


def _is_useless(validation: Validation) -> bool:
    return validation.r2 < LEAST_USEFUL_R2 and validation.rmse > 0


def explains_nothing(validation: Validation) -> bool:
    """Even without its wild values."""
    return _is_useless(validation) and not (validation.wild_values and validation.tame_r2 >= LEAST_USEFUL_R2)


def warnings(result: Result) -> tuple[str, ...]:
    if result.validation is None or not _is_useless(result.validation):
        return ()
    wild, r2 = result.validation.wild_values, result.validation.tame_r2
    if not explains_nothing(result.validation):
        return (
            f"The validated scores are spoilt by {count(wild, 'wild value')}. On the other rows R² is {r_squared(r2)}.",
        )
    return (
        f"On unseen rows this fit predicts “{result.fit.samples.target.name}” hardly better than its mean, or worse. "
        "Check that the target, the inputs and the settings are the ones that you meant.",
    )


def duration(seconds: float) -> str:
    return f"{number(1000 * seconds, digits=3 if seconds >= 0.1 else 2)} ms" if seconds < 1 else f"{number(seconds)} s"


def brief_headline(result: Result) -> str:
    return f"{count(len(result.fit.samples), 'row')} · fitted in {duration(result.fit.seconds)}"


def headline(result: Result) -> str:
    fit = result.fit
    parts = (
        count(len(fit.samples), "row"),
        count(int(fit.support.sum()), "support vector"),
        f"training RMSE {number(fit.rmse, fit.samples.target.unit)}",
        f"fitted in {duration(fit.seconds)}",
        f"solver {fit.solver}",
        f"violation {fit.violation:.1g}",
    )
    return " · ".join(parts)


def accuracy(result: Result) -> str:
    """Empty until the fit is validated."""
    if (validation := result.validation) is None:
        return ""
    unit, specimens = result.fit.samples.target.unit, specimens_of(result)
    ends = ", never the lowest or highest" if outermost(replace(result.fit.samples, specimens=specimens)).any() else ""
    blocks = (
        ""
        if validation.block_rmse is None or validation.forecasts
        else f" On held-out blocks the SVR gives RMSE {number(validation.block_rmse, unit)}."
    )
    among = " among the fitted times" if validation.forecasts else ""
    return (
        f"{forecast_accuracy(result)} "
        f"On unseen {units_held_out(specimens)}{among} ({validation.folds}{ends}): "
        f"RMSE {number(validation.rmse, unit)}, "
        f"MAE {number(validation.mae, unit)}, R² {r_squared(validation.r2)}. "
        f"A linear fit gives RMSE {number(validation.linear_rmse, unit)}.{blocks}"
    ).lstrip()
