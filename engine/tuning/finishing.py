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
from svr_lab.engine.tuning.folds import thin
from svr_lab.engine.tuning.proposal import Proposal
from svr_lab.engine.tuning.study import MOST_ROWS_AT_FULL_RANK, has_low_rank
from svr_lab.engine.wording import number

COST_DIVISORS = (30, 1e3, 1e5)


def finished_fit(samples: Samples, proposal: Proposal, plan: Plan, progress: Progress) -> Fit:
    refusals = []
    for rows, tried, notes in _attempts(samples, proposal, plan, progress):
        try:
            fit = fit_plan(rows, tried, None, progress)
        except Refusal as refusal:
            refusals.append(refusal)
        else:
            return replace(fit, notes=(*notes, *fit.notes))
    raise refusals[0]


def _attempts(
    samples: Samples, proposal: Proposal, plan: Plan, progress: Progress
) -> Iterator[tuple[Samples, Plan, tuple[str, ...]]]:
    """The rows and plans to try in turn, each with what the user should be told of it."""
    study, settings = proposal.study, proposal.study.settings
    notes: tuple[str, ...] = ()
    if settings.kernel is None and settings.solver != "qp" and len(samples) > MOST_ROWS_AT_FULL_RANK:
        if has_low_rank(plan.kernel.name, len(study.varying)):
            yield samples, plan, notes
        notes = (
            f"Fitted to a random {MOST_ROWS_AT_FULL_RANK:,} of the {len(samples):,} rows, as this kernel's time grows "
            f"as the square of the rows. A kernel that you choose is fitted to all, up to {MAX_FULL_RANK_ROWS:,}.",
        )
        samples = samples.take(thin(len(samples), MOST_ROWS_AT_FULL_RANK, settings.seed))
    yield samples, plan, notes
    notes += (f"C was lowered from {number(plan.C, digits=2)}, at which no solution passed the optimality check.",)
    for divisor in COST_DIVISORS if settings.C is None else ():
        kernel, _ = proposal.for_ridge(proposal.ridge * divisor, progress).kernel_and_inputs()
        yield samples, replace(plan, kernel=kernel, C=plan.C / divisor), notes
