"""The final fit of a chosen plan. Whatever the search chose gives way before the table is refused."""

from dataclasses import replace

from engine.data.samples import Samples
from engine.errors import Refusal
from engine.progress import Progress
from engine.selection.folds import thin
from engine.selection.study import MOST_ROWS_AT_FULL_RANK, has_low_rank
from engine.solvers.limits import MAX_FULL_RANK_ROWS
from engine.svr.fit import Fit
from engine.svr.fitting import fit_plan
from engine.svr.plan import Plan
from engine.svr.settings import Settings
from engine.wording import number

COST_DIVISORS = (30, 1e3, 1e5)


def finished_fit(samples: Samples, plan: Plan, settings: Settings, progress: Progress) -> Fit:
    *earlier, last = _attempts(samples, plan, settings)
    for attempt in earlier:
        try:
            return _noted_fit(*attempt, progress)
        except Refusal:
            continue
    return _noted_fit(*last, progress)


def _attempts(samples: Samples, plan: Plan, settings: Settings) -> list[tuple[Samples, Plan, tuple[str, ...]]]:
    """The rows and plans to try in turn, each with what the user should be told of it."""
    attempts: list[tuple[Samples, Plan, tuple[str, ...]]] = [(samples, plan, ())]
    if settings.solver == "qp":
        return attempts
    if settings.kernel is None and len(samples) > MOST_ROWS_AT_FULL_RANK:
        note = (
            f"Fitted to a random {MOST_ROWS_AT_FULL_RANK:,} of the {len(samples):,} rows, as this kernel's time grows "
            f"as the square of the rows. A kernel that you choose is fitted to all, up to {MAX_FULL_RANK_ROWS:,}."
        )
        part = samples.take(thin(len(samples), MOST_ROWS_AT_FULL_RANK, settings.seed))
        low_rank = has_low_rank(plan.kernel.name, sum(transform.gain != 0 for transform in plan.inputs))
        attempts = [*(attempts if low_rank else ()), (part, plan, (note,))]
    if settings.C is None:
        rows, _, notes = attempts[-1]
        note = f"C was lowered from {number(plan.C, digits=2)}, at which no solution passed the optimality check."
        attempts += [(rows, replace(plan, C=plan.C / divisor), (*notes, note)) for divisor in COST_DIVISORS]
    return attempts


def _noted_fit(samples: Samples, plan: Plan, notes: tuple[str, ...], progress: Progress) -> Fit:
    fit = fit_plan(samples, plan, None, progress)
    return replace(fit, notes=(*notes, *fit.notes))
