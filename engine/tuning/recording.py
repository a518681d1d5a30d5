"""The record of a search, completed with the figures that the plan was made from."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from svr_lab.engine.arrays import group_means, root_mean_square
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.svr.loss import tube_ratio
from svr_lab.engine.svr.plan import Plan
from svr_lab.engine.svr.record import Basis, Decision, Record, decided
from svr_lab.engine.svr.settings import UNBOUNDED, Settings
from svr_lab.engine.theory.noise import noise_model
from svr_lab.engine.tuning.explanation import explain
from svr_lab.engine.tuning.limits import steepest_turns
from svr_lab.engine.tuning.search import Search
from svr_lab.engine.tuning.thresholds import BLOCK_ROWS, FEWEST_REPEATS


def explained(plan: Plan, search: Search, lowered: bool = False) -> Plan:
    """`lowered` says that C had to give way."""
    study = search.study
    decisions = (*search.decisions, *_measured(search, plan), *_held(study.table, study.settings, plan))
    if lowered:
        decisions += (decided("cost", "lowered", "forced", C=plan.C),)
    return _with_record(plan, Record(decisions), study.table)


def explained_as_given(plan: Plan, samples: Samples, settings: Settings) -> Plan:
    """For a plan that no search has made."""
    decisions = tuple(_held(samples, settings, plan))
    return _with_record(plan, Record(decisions), samples) if decisions else plan


def _with_record(plan: Plan, record: Record, samples: Samples) -> Plan:
    return replace(plan, record=record, reasons=explain(record, samples.target.unit))


def _measured(search: Search, plan: Plan) -> Iterator[Decision]:
    best, study, noise = search.best, search.study, plan.noise
    settings, samples = study.settings, study.samples
    outliers = best.rows.aside | (search.shape.outliers if search.shape else False)
    missed = best.errors[study.inner & ~outliers] if noise.sigma and (study.inner & ~outliers).any() else best.errors
    shape = "none" if noise.sigma == 0 else "lopsided" if noise.lopsided else noise_model(noise.spec).label
    yield decided(
        "noise",
        shape,
        "given" if settings.noise else "measured",
        ("typical",) if noise.varies or plan.target.is_warped else (),
        sigma=noise.sigma,
        missed=root_mean_square(missed),
        spread=root_mean_square(samples.y - samples.y.mean()),
        share=best.noise_share,
        outliers=outliers.sum() + len(study.wild_targets),
    )
    yield _tube(plan, settings)
    if study.typical_error:
        yield decided("noise size", "error bars", "given", factor=noise.sigma / study.typical_error)
    elif noise.varies and (size := search.about("noise size")):
        low, high = np.quantile(noise.ratio(plan.scaled(samples.x)), (0.02, 0.98))
        yield replace(size, figures=(("factor", float(high / low)),))
    if plan.set_aside:
        yield decided("rows set aside", "no pull", "won", tuple(map(str, sorted(plan.set_aside))))
    yield decided("cost", "given" if settings.C else "ridge", "given" if settings.C else "theory", C=plan.C)
    if study.is_curve and settings.monotone and plan.monotone and steepest_turns(search)[plan.monotone[0][1] < 0] > 1:
        yield decided("turn", "against the direction", "measured")
    if BLOCK_ROWS <= len(study) < 0.75 * len(study.table):
        yield decided("sample", "some", "forced", rows=len(study), of=len(study.table))


def _tube(plan: Plan, settings: Settings) -> Decision:
    sigma, epsilon = plan.noise.sigma, plan.epsilon
    ruled = sigma * tube_ratio(plan.noise.spec, plan.slack, sigma, settings)
    chosen: tuple[str, Basis]
    if settings.nu is not None or settings.epsilon is not None:
        chosen = "ε" if settings.nu is None else "ν", "given"
    elif epsilon > 1.001 * ruled:
        chosen = "thinnest", "forced"
    else:
        chosen = "none" if sigma == 0 else "mean" if plan.noise.lopsided else "most efficient", "theory"
    return decided("tube", *chosen, epsilon=epsilon, tau=epsilon / sigma if sigma else 0.0, slack=plan.slack)


def _pure_error(samples: Samples) -> float:
    """The scatter of replicates about their own means, which needs no model."""
    specimens = samples.specimens
    if specimens is None or specimens.kind != "replicates" or len(samples) - len(specimens) < FEWEST_REPEATS:
        return 0.0
    deviations = samples.y - group_means(specimens.labels, samples.y)[specimens.labels]
    return root_mean_square(deviations) * math.sqrt(len(samples) / (len(samples) - len(specimens)))


def _held(samples: Samples, settings: Settings, plan: Plan) -> Iterator[Decision]:
    """What the rows are, and what the fit is held to."""
    if specimens := samples.specimens:
        given = settings.specimens or specimens.kind in ("groups", "times")
        yield decided(
            "specimens",
            specimens.kind,
            "given" if given else "measured",
            tuple(samples.inputs[index].name for index in specimens.settings),
            specimens=len(specimens),
            rows=len(samples),
            between=plan.noise.between,
            within=plan.noise.within,
            scatter=_pure_error(samples),
        )
    if samples.censoring is not None:
        below, above = (int((samples.censoring == side).sum()) for side in (-1, 1))
        yield decided("censoring", "one-sided", "given", below=below, above=above)
    for sign, word in ((1, "rise"), (-1, "fall")):
        if names := tuple(samples.inputs[index].name for index, own in plan.monotone if own == sign):
            yield decided(word, word, "given" if settings.monotone else "measured", names)
    if names := tuple(each.name for each in (*samples.inputs, samples.target) if each.name in settings.log):
        yield decided("logarithms", "logarithmic", "given", names)
    if plan.range != UNBOUNDED:
        if not settings.range and samples.y.min() < 0:
            yield decided("negative readings", "wild", "measured")
        ends = {end: value for end, value in zip(("low", "high"), plan.range, strict=True) if math.isfinite(value)}
        yield decided(
            "range", " ".join(ends), "given" if settings.range else "measured", (samples.target.name,), **ends
        )
