"""A series as a trend and its cycles, which carry on through gaps and into the future."""

import math
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import root_mean_square
from svr_lab.engine.data.column_names import is_time
from svr_lab.engine.data.moments import DAY
from svr_lab.engine.gp.hyperparameters import AMPLITUDE, NOISE_FLOOR, RELEVANCES, RIDGE, SHARPNESS, Hyperparameters
from svr_lab.engine.gp.optimiser import climb
from svr_lab.engine.kernels import named
from svr_lab.engine.kernels.linear import Linear
from svr_lab.engine.kernels.matern import Matern32
from svr_lab.engine.noise.serial import wanders
from svr_lab.engine.svr.encoding import Feature
from svr_lab.engine.svr.transform import bent
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.asked_terms import AskedTerms
from svr_lab.engine.tuning.candidate import SUM, Candidate, with_noise
from svr_lab.engine.tuning.pruning import pruned
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.stages.warps import PLAIN, WARPED
from svr_lab.engine.tuning.study import Study
from svr_lab.engine.tuning.terms import SeriesTerms
from svr_lab.engine.tuning.timeline import WEEK, Period, Timeline

MOST_CYCLES, STEPS = 4, 15
YEARS = (1600, 2100)
ONE_KERNEL, SERIES = "one kernel", "this sum"


def try_trend_and_cycles(search: Search) -> None:
    study = search.study
    if not (timeline := study.timeline) or (place := study.place_of(Feature(timeline.input))) is None:
        return
    asked, is_log = [Period(length) for length in timeline.given or ()], _is_logged_in_time(study, timeline)
    periods = (
        timeline.periods(study.ordinary, (), 0.0 if is_log else thresholds.CYCLE_MARGIN)
        if timeline.given is None
        else asked
    )
    forced = bool(asked or (study.is_curve and study.settings.terms and is_log))
    if not (periods or forced or is_log):
        return
    holder = _in_stretches(search, timeline)
    gain = study.inputs[study.used[place]].gain
    terms = SeriesTerms(place, gain, timeline.span * gain, 0.0 if study.is_curve else holder.target_size)
    trial = search.fork(_without_cycles(holder, terms, search))
    _add_cycles(trial, timeline, terms, periods)
    if not (trial.has_won("cycle 1") or forced or is_log):
        return
    _try_a_logarithm(trial)
    found = pruned(trial.best, search.progress, AskedTerms(trial.study))
    margin = thresholds.SERIES_MARGIN if is_log else thresholds.CYCLE_MARGIN
    before, search.best = search.best, holder
    if not search.offer("series", ONE_KERNEL, SERIES, found, -math.inf if forced else margin):
        search.best = before
        return
    _count_brief_wander_as_noise(search, terms, timeline.step * gain)
    if forced:
        search.amend("series", basis="given")
    if study.is_curve:
        search.supersede("kernel", "input warps", "target warp")
    for decision in trial.decisions:
        search.note(decision)


def _is_logged_in_time(study: Study, timeline: Timeline) -> bool:
    """Dates, or a curve of even steps that is named as time, counts years, or wanders."""
    if timeline.is_date:
        return True
    if not (study.is_curve and timeline.is_even) or study.is_standard_curve or study.specimens.kind == "replicates":
        return False
    table = study.table
    times, name = table.x[:, 0], table.inputs[0].name
    return is_time(name) or (YEARS[0] < times.min() and times.max() < YEARS[1]) or wanders(times, table.y)


def _in_stretches(search: Search, timeline: Timeline) -> Candidate:
    """The best so far, in blocks that each hold stretches from all along the series, so that slow changes show."""
    best, study = search.best, search.study
    if len(study.table) > thresholds.MOST_ROWS:
        study = study.on(
            study.ordinary.take(timeline.sample(study.ordinary, thresholds.MOST_ROWS, study.settings.seed))
        )
    elif len(best.rows.blocks) == 1 and len(study) <= thresholds.SERIES_BLOCK_ROWS:
        return best
    rows = study.rows(best.inputs, best.target).in_blocks(
        study.samples.x.T[[timeline.input]], thresholds.SERIES_BLOCK_ROWS
    )
    rows = replace(rows, aside=np.isin(study.samples.rows, best.study.samples.rows[best.rows.aside]))
    return best.climbed(best.hyperparameters.without(NOISE_FLOOR), search.progress, 3, rows, study=study)


def _without_cycles(holder: Candidate, terms: SeriesTerms, search: Search) -> Candidate:
    study, settings = holder.study, holder.study.settings
    asked = AskedTerms(study)
    bends = asked.wants("effect", terms.time) is not False and settings.kernel != Linear.name
    parts = [terms.trend(named(settings.kernel) if settings.kernel else Matern32()), terms.wander()] if bends else []
    parts += [terms.drift()] if asked.wants("line") is not False or not parts else []
    if not study.is_curve:
        start = _without_time(holder.hyperparameters.confined(len(study.used)), terms.time)
        return holder.climbed(sum(parts, start), search.progress, STEPS // 2, name=SUM)
    start = with_noise(sum(parts[1:], parts[0]), study).opened(RIDGE, *thresholds.SERIES_NOISE_PRIOR)
    own = study.rows(study.inputs, study.target)
    rows = replace(holder.rows, columns=own.columns, y=own.y, signal=None)
    return Candidate(study, SUM, study.inputs, study.target, climb(start, rows, search.progress, STEPS // 2))


def _without_time(start: Hyperparameters, time: int) -> Hyperparameters:
    """The joint term may have been following a cycle by itself, so it starts again from hardly heeding time."""
    group, columns = start.groups.get((RELEVANCES, 0)), start.kernel.terms[0].columns
    if group is None or time not in columns:
        return start
    along_time = group.places == columns.index(time)
    return start.changed((RELEVANCES, 0), values=np.where(along_time, np.minimum(group.values, -1), group.values))


def _add_cycles(trial: Search, timeline: Timeline, terms: SeriesTerms, periods: list[Period]) -> None:
    """One at a time, the likeliest first, until one fails to earn its place."""
    known: list[float] = []
    while periods and len(known) < (MOST_CYCLES if timeline.given is None else math.inf):
        started = {period: _with_cycle(trial, timeline, terms, period) for period in periods}
        period = max(started, key=lambda each: started[each].log_evidence)
        found = started[period].climbed(started[period].hyperparameters, trial.progress, STEPS)
        margin = -math.inf if timeline.given else -period.odds / 2
        if not trial.offer(f"cycle {len(known) + 1}", "none", f"{period.length:.6g}", found, margin):
            return
        known.append(period.length)
        if timeline.given is None and period.exact and not timeline.is_date:
            _let_the_period_move(trial, terms)
        rest = [each for each in periods if each is not period]
        periods = rest if timeline.given else timeline.periods(trial.study.ordinary, known)


def _with_cycle(trial: Search, timeline: Timeline, terms: SeriesTerms, period: Period) -> Candidate:
    best, odds = trial.best, trial.best.odds + period.odds
    if not (timeline.is_date and period.length == WEEK):
        return best.climbed(best.hyperparameters + terms.cycle(period), trial.progress, 1, odds=odds)
    study = best.study.with_label(weekday := Feature(timeline.input, "weekday"))
    inputs = (*best.inputs, *study.inputs[len(best.inputs) :])
    rows = replace(best.rows, columns=study.rows(inputs, best.target).columns)
    place = study.place_of(weekday)
    assert place is not None
    start = best.hyperparameters + terms.weekdays(place, DAY if timeline.step < DAY / 2 else None)
    return best.climbed(start, trial.progress, 1, rows, study=study, inputs=inputs, odds=odds)


def _let_the_period_move(trial: Search, terms: SeriesTerms) -> None:
    """A length that is only near a usual one by chance would drift out of step."""
    best, key = trial.best, ("period", len(trial.best.hyperparameters.kernel.terms) - 2)
    length = best.hyperparameters.size(key)
    start = best.hyperparameters.opened(key, math.log(length), terms.period_spread(length))
    moved = climb(start, best.rows, trial.progress, 6, thresholds.MOVED_PERIOD_GAIN / 2)
    if moved.cost < best.evidence.cost - thresholds.MOVED_PERIOD_GAIN:
        trial.best = replace(best, evidence=moved)


def _count_brief_wander_as_noise(search: Search, terms: SeriesTerms, step: float) -> None:
    """One that dies out between neighbours takes the fit through every row, so it must predict clearly better."""
    best, usual = search.best, terms.wander()
    start = best.hyperparameters
    if (usual.kernel,) not in start.kernel.products:
        return
    place = start.kernel.terms.index(usual.kernel)
    if start.size((SHARPNESS, place)) * step * thresholds.BRIEFEST_WANDER > 1:
        start = start.moved(RIDGE, math.log(start.size(RIDGE) + start.size((AMPLITUDE, place))))
        start = start.moved((SHARPNESS, place), math.log(usual.size((SHARPNESS, 0))), free=False)
        calm = best.climbed(start, search.progress, STEPS)
        if root_mean_square(calm.errors) < thresholds.BRIEF_WANDER_GAIN * root_mean_square(best.errors):
            search.best = calm


def _try_a_logarithm(trial: Search) -> None:
    """Where a series grows, its cycles and its noise mostly grow with it."""
    best, study = trial.best, trial.study
    y = study.table.y
    if not (study.is_curve and given.may_warp_target(study.samples, study.settings)):
        return
    if not 0 < thresholds.LEAST_GROWTH * y.min() < y.max():
        return
    target = bent(study.samples.y, -thresholds.SERIES_LOG_SHIFT * float(y.mean()), 1e-8 * float(y.min()))
    rows = replace(best.rows, y=study.rows(best.inputs, target).y)
    logged = best.climbed(best.hyperparameters, trial.progress, 8, rows, target=target)
    trial.offer("target warp", PLAIN, WARPED, logged, thresholds.SERIES_LOG_MARGIN)
    trial.amend("target warp", subjects=(study.samples.target.name,))
