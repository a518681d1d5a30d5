"""Why a fit is as it is: a short line for each topic, and behind it the evidence that the search recorded."""

from collections import defaultdict
from dataclasses import dataclass

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.insight import summary
from svr_lab.engine.insight.findings import noise_growth, shape_name, specimens_of, units_held_out
from svr_lab.engine.svr.record import Decision
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.tuning.explanation import explain_by_topic
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import count, number

TOPICS = ("Shape", "Noise", "Rows", "Validation", "Solver")
MOST_TRIALS = 6
GROWTH = {"constant": "", "proportional": ", growing with the signal", "varying": ", varying", "error bars": ""}


@dataclass(frozen=True)
class Reason:
    line: str
    evidence: tuple[str, ...]


def reasons_of(result: Result, dataset: Dataset) -> dict[str, Reason]:
    """By topic. A project of an older format has no record, and all its reasons go under the shape."""
    fit, plan, validation = result.fit, result.fit.model.plan, result.validation
    unit, specimens = fit.samples.target.unit, specimens_of(result)
    topics, said = {line: topic for topic, line in explain_by_topic(plan.record, unit)}, defaultdict(list)
    for line in plan.reasons:
        said[topics.get(line)].append(line)
    others = tuple(said[None])
    of_shape, of_rows = ((), others) if plan.record.decisions else (others, ())
    trials = [_trials(each, unit) for each in plan.record.decisions if each.stands and each.rivals]
    noise = "Lopsided" if plan.noise.lopsided else noise_model(plan.noise.spec).label
    noise = f"{noise}, σ ≈ {number(plan.noise.sigma, unit, 2)}{GROWTH[noise_growth(fit)]}"
    rows = count(len(fit.samples), "row")
    rows += "" if specimens.are_rows else f" in {len(specimens):,} {units_held_out(specimens)}"
    remarks = (*fit.samples.notes, *dataset.table.notes)
    objectives = (
        f"{count(int(fit.on_tube.sum()), 'support vector')} on the tube's edge and {int(fit.outside.sum()):,} outside "
        f"it. Primal objective {number(fit.primal, digits=5)}, dual {number(fit.dual, digits=5)}, "
        f"gap {abs(fit.gap):.1g}."
    )
    return {
        "Shape": Reason(shape_name(plan), (*said["shape"], *of_shape, *trials) or ("Nothing was left to choose.",)),
        "Noise": Reason(noise if plan.noise.sigma else "None found", tuple(said["noise"]) or ("It was not measured.",)),
        "Rows": Reason(
            rows + (f"; {count(len(remarks), 'note')}" if remarks else ""),
            (*said["rows"], *of_rows, *remarks) or ("Each row counts as a measurement of its own.",),
        ),
        "Validation": Reason(
            validation.folds if validation else "Not validated",
            (summary.accuracy(result), *validation.notes, *summary.warnings(result)) if validation else fit.notes,
        ),
        "Solver": Reason(
            count(len(fit.notes), "note") if fit.notes else count(int(fit.support.sum()), "support vector"),
            (*fit.notes, *said["cost"], objectives, summary.headline(result)),
        ),
    }


def _trials(decision: Decision, unit: str) -> str:
    """Each candidate at its best, the chosen one first."""
    errors = {trial.name: trial.error for trial in sorted(decision.trials, key=lambda trial: -trial.error)}
    names = sorted(errors, key=lambda name: (name != decision.chosen, errors[name]))
    lines = [f"{'✓' if name == decision.chosen else '–'} {name}: {number(errors[name], unit)}" for name in names]
    more = [f"and {len(lines) - MOST_TRIALS} more"] if len(lines) > MOST_TRIALS else []
    return "\n".join([f"Left-out error, by {decision.question}:", *lines[:MOST_TRIALS], *more])
