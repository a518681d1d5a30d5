"""A table as a sum: a slope and an effect for each input, beside what the inputs do together."""

import math
from dataclasses import replace

from svr_lab.engine.gp.hyperparameters import KNEES, ORIGINS, Hyperparameters
from svr_lab.engine.gp.optimiser import climb
from svr_lab.engine.kernels.distance import DistanceTerm
from svr_lab.engine.kernels.matern import Laplacian
from svr_lab.engine.tuning import given, terms, thresholds
from svr_lab.engine.tuning.asked_terms import AskedTerms
from svr_lab.engine.tuning.candidate import SUM, Candidate, with_noise
from svr_lab.engine.tuning.comparing import lead
from svr_lab.engine.tuning.pruning import pruned
from svr_lab.engine.tuning.search import Search

STEPS, ENOUGH = 12, 3.0
EFFECTS = "a sum of separate effects"


def try_more_terms(search: Search) -> None:
    best, study = search.best, search.study
    if not given.may_sum_terms(study.settings) or (study.is_curve and search.has_won("series")):
        return
    asked, forced = AskedTerms(study), bool(study.settings.terms)
    if not forced and (study.is_curve or best.is_exact or study.settings.kernel):
        return
    start = best.hyperparameters.confined(len(study.used))
    fuller = asked.obeyed(sum(_more_terms(search, asked), start), best.target_size)
    is_noisy = _missed(best) - best.target_size > math.log(thresholds.NOISY_SHARE)
    if fuller.kernel != start.kernel:
        found = replace(best, name=SUM, evidence=climb(fuller, best.rows, search.progress, STEPS, ENOUGH))
        margin = thresholds.HEDGING_MARGIN if is_noisy else thresholds.SUM_MARGIN
        search.offer("terms", best.name, SUM, found, -math.inf if forced else margin)
        if not forced and (
            lead(found, best) > thresholds.ADDITIVE_HINT or isinstance(start.kernel.terms[0], Laplacian)
        ):
            _try_effects_alone(search)
    if forced:
        search.amend("terms", basis="given")
    if len(search.best.hyperparameters.kernel.products) > 1:
        search.best = pruned(search.best, search.progress, asked, is_noisy and not search.has_won("series"))


def _try_effects_alone(search: Search) -> None:
    """Without a joint term to share them with, the effects are both surer and plainer to read."""
    best, study = search.best, search.study
    bending = tuple(place for place in study.numbers if place not in study.switches)
    if not bending or len(study.used) < 2 or search.has_won("series"):
        return
    parts = [] if len(study.wild_inputs) else [terms.slopes(study.numbers, 0.0)]
    parts += [terms.bends(bending, 0.0, thresholds.LONE_EFFECT_SPREAD)]
    parts += [terms.level_effects(study.labels)] if study.labels else []
    start = with_noise(sum(parts[1:], parts[0]), study, math.exp(_missed(best) - best.target_size))
    warps = {key: group for key, group in best.hyperparameters.groups.items() if key in (KNEES, ORIGINS)}
    rough = replace(
        best,
        name=EFFECTS,
        evidence=climb(replace(start, groups={**start.groups, **warps}), best.rows, search.progress, 2),
    )
    if lead(rough, best) > -thresholds.HOPELESS:
        found = rough.climbed(rough.hyperparameters, search.progress, STEPS)
        if search.offer("terms", best.name, EFFECTS, found, thresholds.SUM_MARGIN):
            search.supersede("kernel", "length scales")


def _more_terms(search: Search, asked: AskedTerms) -> list[Hyperparameters]:
    """Time has terms of its own in a series."""
    best, study = search.best, search.study
    time = study.timeline.input if study.timeline and search.has_won("series") else None
    numbers = tuple(place for place in study.numbers if study.features[study.used[place]].input != time)
    affordable = len(numbers) <= thresholds.MOST_SUMMED_INPUTS and not study.is_curve
    is_curved, made = isinstance(best.hyperparameters.kernel.terms[0], DistanceTerm), []
    # Where little can be predicted, what is missed is mostly noise, and no further term is likely to be large.
    explained = math.log(max(1 - math.exp(_missed(best) - best.target_size), thresholds.LEAST_EXPLAINED))
    missed = _missed(best) + explained
    # A wild input stays in the final fit, where it alone would set a slope.
    if numbers and is_curved and ((affordable and not len(study.wild_inputs)) or asked.wants("line")):
        made.append(terms.slopes(numbers, best.target_size + explained))
    if bending := tuple(
        place for place in numbers if (affordable and place not in study.switches) or asked.wants("effect", place)
    ):
        made += [terms.bends(bending, missed)] if not (study.is_curve and is_curved) else []
    # A rough term would need a constraint at each of its corners to stay monotone.
    may_step = affordable and not given.monotone(study.table, study.settings)
    if numbers and len(numbers) + len(study.labels) > 1 and (may_step or (asked.wants("joint") and not is_curved)):
        joint = terms.joint_steps(numbers, missed)
        made.append(joint * terms.within_levels(study.labels) if study.labels else joint)
    return made


def _missed(best: Candidate) -> float:
    """The log of the left-out errors' variance, in the units of the kernel's amplitudes."""
    errors = best.evidence.leave_one_out[0][~best.rows.aside]
    return math.log(max(float(errors @ errors) / len(errors) / best.evidence.signal_variance, 1e-12))
