"""What a user wants first of a fit: how well it predicts what, against what, and what to check."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.time_spans import UNEVENNESS
from svr_lab.engine.insight import rivalry, summary
from svr_lab.engine.insight.findings import specimens_of, units_held_out
from svr_lab.engine.insight.forecast_errors import band_words
from svr_lab.engine.insight.residual_checks import FALSE_ALARM, find_suspects, is_crowd
from svr_lab.engine.insight.scoring import Score, describe_test_set, score_test_set
from svr_lab.engine.progress import Progress
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.explanation import some_of
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, number, r_squared

# Select the rows, choose the columns' roles, put the settings on auto, or look at the errors.
Remedy = Literal["rows", "columns", "auto", "errors"]
# On a large test set, a shortfall can be certain and yet too small to matter.
POOR_COVERAGE = 0.9


@dataclass(frozen=True)
class Check:
    words: str
    remedy: Remedy
    rows: tuple[int, ...] = ()


@dataclass(frozen=True)
class Outcome:
    """`headline` is the validated error, `against` what other methods do, and `tested` the test set's score."""

    headline: str
    against: str = ""
    tested: str = ""
    checks: tuple[Check, ...] = ()


def outcome_of(result: Result, dataset: Dataset, progress: Progress | None = None) -> Outcome:
    tested = describe_test_set(result, dataset, score := score_test_set(result, dataset, progress))
    if result.validation is None:
        return Outcome(
            "This fit is not validated, so its error on new rows is unknown.", " ".join(result.fit.notes), tested
        )
    return Outcome(headline(result), _against(result), tested, (*_test_checks(score), *_checks(result)))


def _within(result: Result, rmse: float) -> str:
    return f"± {number(rmse, result.fit.samples.target.unit)}".replace(" ", "\N{NO-BREAK SPACE}")


def headline(result: Result, ahead: float = 0.0) -> str:
    """For a series, it gives the error of forecasts so far `ahead`, or else of the furthest that were tried."""
    validation, target = result.validation, result.fit.samples.target.name
    assert validation
    if forecasts := validation.forecasts:
        words, last = band_words(forecasts), len(forecasts.horizons) - 1
        wanted = int(np.searchsorted(forecasts.horizons * UNEVENNESS, ahead)) if ahead else last
        near, far = (_within(result, forecasts.rmse[band]) for band in (0, min(wanted, last)))
        further = f", and {far} at {words[min(wanted, last)]}" * (min(wanted, last) > 0)
        untried = " No forecast of the past went further." * (wanted > last)
        return f"Forecasts {target} to {near} {words[0]} ahead{further} (RMSE).{untried}"
    units, r2 = units_held_out(specimens_of(result)), r_squared(validation.r2)
    return f"Predicts {target} for new {units} to {_within(result, validation.rmse)} (RMSE; R² {r2})."


def _against(result: Result) -> str:
    validation = result.validation
    assert validation
    others = rivalry.verdict(result) or f"A straight line gives {_within(result, validation.linear_rmse)}."
    if validation.forecasts:
        return f"Among the fitted times: {_within(result, validation.rmse)} (R² {r_squared(validation.r2)}). {others}"
    return others


def _test_checks(score: Score | None) -> Iterator[Check]:
    if score is None or score.coverage is None or score.level is None or score.coverage >= POOR_COVERAGE:
        return
    from scipy.special import bdtr

    if bdtr(round(score.coverage * score.rows), score.rows, score.level) < FALSE_ALARM:
        yield Check("Too few test rows lie within their intervals, so they may be unlike the fitted rows.", "errors")


def _checks(result: Result) -> Iterator[Check]:
    validation, suspects = result.validation, find_suspects(result)
    assert validation
    is_held = result.settings != Settings(seed=result.settings.seed)
    if summary.explains_nothing(validation):
        words = f"It predicts “{result.fit.samples.target.name}” hardly better than its mean, or worse."
        yield Check(words, "auto" if is_held else "columns")
    elif is_held and rivalry.winners(result):
        yield Check("The settings that you fixed may be holding the fit back.", "auto")
    if validation.block_rmse is not None and not validation.forecasts:
        error = _within(result, validation.block_rmse)
        yield Check(
            f"Neighbouring rows err together: on a new stretch expect {error}. Name a time or group.", "columns"
        )
    if is_crowd(len(rows := tuple(suspects.rows.tolist())), len(result.fit.samples)):
        yield Check(f"At least {count(len(rows), 'row')} are far off, so the fit may be at fault.", "errors")
    elif rows:
        subject, lies = ("Row", "lies") if len(rows) == 1 else ("Rows", "lie")
        rest = f" Without wild values R² is {r_squared(validation.tame_r2)}." if validation.wild_values else ""
        yield Check(
            f"{subject} {some_of([str(row) for row in sorted(rows)])} {lies} far from the rest.{rest}", "rows", rows
        )
