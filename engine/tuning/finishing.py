"""The final fit of a chosen plan. Whatever the search chose gives way before the table is refused."""

from collections.abc import Iterator
from dataclasses import replace

from svr_lab.engine.data.samples import Samples
from svr_lab.engine.errors import Refusal
from svr_lab.engine.progress import Progress
from svr_lab.engine.solvers.limits import MAX_FULL_RANK_ROWS
from svr_lab.engine.svr.fit import Fit
from svr_lab.engine.svr.fitting import fit_plan
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.tuning import given, thresholds
from svr_lab.engine.tuning.recording import explained
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.study import whole_specimens
from svr_lab.engine.wording import number

COST_DIVISORS = (30, 1e3, 1e5)


def finished_fit(search: Search, plan: Plan, progress: Progress) -> Fit:
    refusals = []
    for rows, tried, notes in _attempts(search, plan):
        try:
            fit = fit_plan(rows, explained(tried, search, lowered=tried.C < plan.C), None, progress)
        except Refusal as refusal:
            refusals.append(refusal)
        else:
            return replace(fit, notes=(*notes, *fit.notes))
    raise refusals[0]


def _attempts(search: Search, plan: Plan) -> Iterator[tuple[Samples, Plan, tuple[str, ...]]]:
    """The rows and plans to try in turn, each with what the user should be told of it."""
    study, best = search.study, search.best
    samples, settings, most = study.table, study.settings, thresholds.MOST_ROWS_AT_FULL_RANK
    notes: tuple[str, ...] = ()
    if settings.kernel is None and settings.solver != "qp" and len(samples) > most and not plan.exact_rows:
        if plan.kernel.may_have_low_rank(len(study.used), thresholds.MOST_DENSE_ROWS):
            yield samples, plan, notes
        samples = samples.take(whole_specimens(samples, most, settings.seed))
        notes = (
            f"Fitted to a random {len(samples):,} of the {len(study.table):,} rows, as the time for ν-SVR or a "
            "monotone fit grows as the square of the rows. A kernel that you choose is fitted to all, up to "
            f"{MAX_FULL_RANK_ROWS:,}.",
        )
    yield samples, plan, notes
    if plan.monotone != (asked := given.monotone(samples, settings)):
        yield samples, (plan := replace(plan, monotone=asked)), notes
    notes += (f"C was lowered from {number(plan.C, digits=2)}, at which no solution passed the optimality check.",)
    for divisor in COST_DIVISORS if settings.C is None else ():
        kernel, _ = best.at_ridge(best.ridge * divisor, search.progress).kernel_and_inputs()
        yield samples, replace(plan, kernel=kernel, C=plan.C / divisor), notes
