"""What svr-lab fit prints of a result: lines for people, and facts for --json."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from svr_lab.engine.batches.members import members
from svr_lab.engine.batches.overview import overview_of, rows_without_group
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.roles import describe_roles
from svr_lab.engine.data.time_spans import period_unit
from svr_lab.engine.insight import findings, rivalry, summary
from svr_lab.engine.insight.forecast_errors import forecasts_in
from svr_lab.engine.insight.scoring import Score, describe_test_set, score_test_set
from svr_lab.engine.insight.terms import by_size, fitted_name, is_sum, terms_of
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.plain_text import one_line
from svr_lab.engine.storage.project import Project
from svr_lab.engine.svr.parts import Part
from svr_lab.engine.validation.holdout import fitted_part
from svr_lab.engine.validation.result import Result
from svr_lab.engine.wording import number

MOST_TERMS = 12


@dataclass(frozen=True)
class Output:
    """`remarks` go to standard error, and either the `lines` or the `facts` to standard output."""

    remarks: list[str]
    lines: list[str]
    facts: dict[str, Any]


def one_fit(project: Project, progress: Progress) -> Output:
    dataset, result = project.dataset, project.result
    assert result is not None
    score = score_test_set(result, dataset, progress)
    tested, said = describe_test_set(result, dataset, score), lines(result)
    said.insert(len(said) - len(result.fit.model.plan.reasons), tested)
    remarks = [*_on_the_data(dataset), *summary.notes(result)]
    return Output(remarks, list(filter(None, said)), facts(result) | _test_facts(dataset, score))


def several_fits(project: Project, progress: Progress) -> Output:
    dataset, batch = project.dataset, project.batch
    assert batch is not None
    overview, remarks, fits = overview_of(dataset, batch, progress), _on_the_data(dataset, batch.targets), []
    remarks += filter(None, [rows_without_group(dataset, batch)])
    for entry, (result, own) in zip(overview.entries, members(dataset, batch), strict=True):
        notes = list(filter(None, (*summary.notes(result), rivalry.verdict(result))))
        remarks += [f"{entry.title}: {note}" for note in (*notes, *(entry.score.notes if entry.score else ()))]
        by = {"by": result.name} if batch.by else {}
        fits.append({**by, **facts(result), **_test_facts(own, entry.score), "notes": notes})
    failed = [
        {"target": each.target, **({"by": each.group} if batch.by else {}), "reason": batch.why_not(each)}
        for each in batch.failures
    ]
    remarks += [each["reason"] for each in failed]
    rows = [tuple(map(one_line, row)) for row in (overview.header, *overview.rows)]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    sides = [str.ljust if place in overview.words else str.rjust for place in range(len(widths))]
    table = [
        "  ".join(side(cell, width) for side, cell, width in zip(sides, row, widths, strict=True)).rstrip()
        for row in rows
    ]
    found = {"targets": list(batch.targets), "by_column": batch.by, "fits": fits, "not_fitted": failed}
    return Output(remarks, [*table, overview.summary], found)


def _on_the_data(dataset: Dataset, targets: tuple[str, ...] = ()) -> list[str]:
    tested = [f"The test set is {dataset.holdout.words}."] if dataset.holdout else []
    return [describe_roles(fitted_part(dataset), dataset.roles, targets), *dataset.table.notes, *tested]


def _test_facts(dataset: Dataset, score: Score | None) -> dict[str, Any]:
    if dataset.holdout is None and not dataset.test_rows:
        return {}
    scores = {f"test_{name}": getattr(score, name, None) for name in ("rmse", "mae", "r2", "coverage")}
    return {"test_rows": score.rows if score else 0, **scores, "test_notes": list(score.notes) if score else []}


def facts(result: Result) -> dict[str, Any]:
    fit, plan = result.fit, result.fit.model.plan
    scores = ("rmse", "mae", "r2", "linear_rmse", "block_rmse", "folds")
    return {
        "rows": len(fit.samples),
        "target": fit.samples.target.name,
        "inputs": [heading.name for heading in fit.samples.inputs],
        "kernel": plan.kernel.name,
        "shape": findings.shape_name(plan),
        "terms": _terms(result),
        **plan.kernel.setting_values,
        "C": plan.C,
        "epsilon": plan.epsilon,
        "nu": plan.nu,
        "slack": plan.slack,
        "noise": "lopsided" if plan.noise.lopsided else plan.noise.spec.name,
        "noise_sigma": plan.noise.sigma,
        **_experiment(result),
        **_preparation(result),
        "support_vectors": int(fit.support.sum()),
        "on_tube": int(fit.on_tube.sum()),
        "outside_tube": int(fit.outside.sum()),
        "solver": fit.solver,
        "violation": fit.violation,
        "primal": fit.primal,
        "dual": fit.dual,
        "gap": fit.gap,
        "fit_seconds": fit.seconds,
        "training_rmse": fit.rmse,
        **{f"validation_{score}": getattr(result.validation, score, None) for score in scores},
        "forecasts": _forecasts(result),
        "rivals": [asdict(rival) for rival in result.rivals],
        "reasons": list(plan.reasons),
    }


def _terms(result: Result) -> list[dict[str, Any]]:
    inputs = result.fit.samples.inputs
    return [
        {
            "name": fitted_name(term.part, result.fit),
            "kind": term.part.kind,
            "inputs": [inputs[index].name for index in term.part.inputs],
            "period": term.part.period or None,
            "size": term.size,
        }
        for term in by_size(result.fit, terms_of(result.fit.model))
    ]


def _forecasts(result: Result) -> dict[str, Any] | None:
    if (found := forecasts_in(result)) is None:
        return None
    columns = {
        "horizon": (found.horizons / period_unit(found.time)).tolist(),
        "forecasts": found.counts.tolist(),
        "rmse": found.rmse.tolist(),
        "naive_rmse": found.naive_rmse.tolist(),
    }
    return {
        "time": None if found.input is None else found.time.name,
        "origins": found.origins,
        "rmse": found.overall_rmse,
        "by_horizon": [dict(zip(columns, band, strict=True)) for band in zip(*columns.values(), strict=True)],
    }


def _preparation(result: Result) -> dict[str, Any]:
    samples, plan = result.fit.samples, result.fit.model.plan
    spectrum, correction = plan.preparation.spectrum, plan.record.about("correction")
    return {
        "empty_cells": int(np.isnan(samples.x).sum()),
        "spectrum": spectrum
        and {
            "channels": [samples.inputs[index].name for index in spectrum.channels],
            "correction": correction.chosen if correction and spectrum.components else None,
            "components": len(spectrum.components or ()),
        },
    }


def _experiment(result: Result) -> dict[str, Any]:
    fit, plan, specimens = result.fit, result.fit.model.plan, findings.specimens_of(result)
    censoring, told_apart = fit.samples.censoring, plan.record.about("specimen error") or plan.noise.between
    return {
        "noise_growth": findings.noise_growth(fit),
        "specimens": len(specimens),
        "specimen_kind": "rows" if specimens.kind == "cells" else specimens.kind,
        "scatter_between": plan.noise.between if told_apart else None,
        "scatter_within": plan.noise.within if told_apart else None,
        "monotone": findings.directions(fit),
        "log": findings.log_scales(fit),
        "range": plan.range,
        "censored_below": 0 if censoring is None else int((censoring < 0).sum()),
        "censored_above": 0 if censoring is None else int((censoring > 0).sum()),
        "set_aside": sorted(plan.set_aside),
    }


def lines(result: Result) -> list[str]:
    plan, unit = result.fit.model.plan, result.fit.samples.target.unit
    values = {**plan.kernel.setting_values, "C": plan.C, **({} if plan.nu is None else {"ν": plan.nu})}
    listed = ", ".join(f"{name} = {number(value)}" for name, value in values.items())
    shape, kernel = findings.shape_name(plan), f"{plan.kernel.label} kernel"
    named = kernel if shape == plan.kernel.label else f"{shape} ({kernel})"
    terms = terms_of(result.fit.model)
    return [
        f"{named}, {listed}, ε = {number(plan.epsilon, unit)}, {plan.slack}-norm slack",
        *([_terms_line(result, terms)] if is_sum(terms) else []),
        summary.headline(result),
        *([summary.accuracy(result)] if result.validation else []),
        *_rival_lines(result),
        *plan.reasons,
    ]


def _rival_lines(result: Result) -> list[str]:
    scores = "; ".join(f"{name} {rmse}" for name, rmse, *_ in rivalry.table(result))
    return [f"Validated RMSE: {scores}.", rivalry.verdict(result)] if scores else []


def _terms_line(result: Result, terms: list[Part]) -> str:
    samples = result.fit.samples
    sized = [
        f"{fitted_name(term.part, result.fit)} ± {number(term.size, samples.target.unit, 2)}"
        for term in by_size(result.fit, terms)
    ]
    more = f"; {len(sized) - MOST_TERMS:,} more" if len(sized) > MOST_TERMS else ""
    return f"Terms: {'; '.join(sized[:MOST_TERMS])}{more}."
