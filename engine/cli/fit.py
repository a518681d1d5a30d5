"""svr-lab fit: fit a table, or refit a project with its own data, edits and settings."""

import argparse
import sys
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any

from svr_lab.engine.batches.batch import key_of
from svr_lab.engine.batches.fitting import fit_batch
from svr_lab.engine.batches.members import none_fitted, open_key, settings_of, with_target
from svr_lab.engine.cli.assumptions import add_assumption_arguments, column_assumptions, plain_assumptions
from svr_lab.engine.cli.column_lists import column_names
from svr_lab.engine.cli.fit_data import opened_data, with_columns, with_test_set
from svr_lab.engine.cli.fit_output import Output, one_fit, several_fits
from svr_lab.engine.cli.plain_json import plain_json
from svr_lab.engine.cli.reading import add_reading_arguments
from svr_lab.engine.cli.recipes import add_noise_arguments, noise_spec
from svr_lab.engine.cli.table_work import add_table_work_arguments, with_table_work
from svr_lab.engine.cli.terminal import watched
from svr_lab.engine.cli.terms import add_term_arguments, term_changes
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.data.roles import with_constants
from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.kernels.polynomial import Polynomial
from svr_lab.engine.progress import Progress
from svr_lab.engine.rivals.contest import with_rivals
from svr_lab.engine.storage.guard import check_project_path
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.revisions import revision_of, save_revision
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.tuning.changing import changed_settings
from svr_lab.engine.tuning.given import open_kernels
from svr_lab.engine.validation.cross_validation import with_validation
from svr_lab.engine.validation.holdout import fitted_part
from svr_lab.engine.validation.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a table or a project")
    validating = parser.add_mutually_exclusive_group()
    validating.add_argument("--no-validate", action="store_true", help="skip cross-validation")
    validating.add_argument("--rivals", action="store_true", help="score other methods on the same folds")
    parser.add_argument("--save", type=Path, metavar="PROJECT", help="save the data, the settings and the model")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_force_argument(parser)

    columns = parser.add_argument_group("columns")
    columns.add_argument("--target", metavar="COL,…", help="one fit for each; default: the last column of measurements")
    columns.add_argument("--by", metavar="COL|no", help="one fit for each value of this column")
    columns.add_argument(
        "--inputs", type=column_names, metavar="COL,…", help="names, or ranges such as 1-100; default: the rest"
    )
    columns.add_argument("--weights", metavar="COL", help="each row's multiple of C")
    columns.add_argument("--errors", metavar="COL", help="error bars, which set each row's tube and weight")
    columns.add_argument("--group", metavar="COL", help="validate on whole groups")
    columns.add_argument("--time", metavar="COL", help="validate on blocks of time")
    columns.add_argument(
        "--test", metavar="FILE|SHARE|COL=VALUE|no", help="rows to score on, which neither tuning nor fitting sees"
    )
    add_table_work_arguments(parser)

    settings = parser.add_argument_group("settings", "Each is chosen from the data when left out.")
    settings.add_argument("--kernel", choices=KERNEL_NAMES)
    settings.add_argument("--gamma", type=float, metavar="G", help="the kernel's inverse width, on standardised inputs")
    settings.add_argument("--degree", type=int, metavar="D", help="of the poly or spline kernel")
    settings.add_argument("--coef0", type=float, metavar="R", help="the poly kernel's constant")
    settings.add_argument("--knots", type=int, metavar="N", help="of the spline kernel; 0 means infinitely many")
    settings.add_argument("-C", type=float, help="the cost of slack, on standardised data")
    settings.add_argument("--epsilon", type=float, metavar="E", help="the tube's half-width, in the target's units")
    settings.add_argument("--nu", type=float, metavar="NU", help="ν-SVR: the share of support vectors, in place of ε")
    settings.add_argument("--slack", type=int, choices=(1, 2), help="the norm of the slacks")
    settings.add_argument(
        "--no-scale", dest="scale", action="store_const", const=False, help="use the data as it is, as LIBSVM does"
    )
    settings.add_argument("--solver", choices=("auto", "qp"), help="qp is cvxopt, the slow reference")
    settings.add_argument("--tol", type=float, metavar="T", help="the largest violation of optimality allowed")
    settings.add_argument("--seed", type=int, metavar="S", help="for folds and subsamples (default 0)")
    add_assumption_arguments(parser)
    add_term_arguments(parser)
    add_noise_arguments(parser)
    add_reading_arguments(parser)


def run(args: argparse.Namespace) -> None:
    changes = _given_settings(args)
    changed_settings(Settings(), **changes)  # refuse a bad setting before a long read
    if args.save and not args.force:
        check_project_path(args.save)
    known = revision_of(args.save) if args.save else None  # a window may save there during the fit
    project, output = watched(partial(_work, args, changes))
    if args.save:
        save_revision(project, args.save, revision_of(args.save) if args.force else known)
    print(*output.remarks, sep="\n", file=sys.stderr)
    if args.json:
        print(plain_json({**output.facts, "notes": output.remarks}))
    else:
        print(*output.lines, sep="\n")


def _work(args: argparse.Namespace, changes: dict[str, Any], progress: Progress) -> tuple[Project, Output]:
    project = with_columns(args, with_table_work(args, opened_data(args, progress.part(0, 0.05, "Reading"))))
    project = with_test_set(args, project, _settings(args, project, changes), progress.part(0.05, 0.1, "Reading"))
    project = _fitted(_with_settings(args, project, changes), not args.no_validate, progress.part(0.1, 1))
    project = _with_rivals(project, progress) if args.rivals else project
    return project, several_fits(project, progress) if project.batch else one_fit(project, progress)


def _settings(args: argparse.Namespace, project: Project, changes: dict[str, Any], target: str = "") -> Settings:
    """Of the open fit, or of another `target`. With several, --log may name any of them."""
    dataset, settings, batch = project.dataset, project.settings, project.batch
    if batch and target:
        dataset, settings = with_target(dataset, target), settings_of(target, dataset, settings, batch)
    others = [name for name in (batch.targets if batch else ()) if name != dataset.roles.target]
    changes = changes | column_assumptions(args, dataset, settings, others) | term_changes(args, dataset, settings)
    return changed_settings(settings, **changes)


def _with_settings(args: argparse.Namespace, project: Project, changes: dict[str, Any]) -> Project:
    dataset, settings, batch = project.dataset, _settings(args, project, changes), project.batch
    if batch:
        others = (name for name in batch.targets if name != dataset.roles.target)
        batch = replace(batch, target_settings=tuple((n, _settings(args, project, changes, n)) for n in others))
    elif not args.inputs and _newly_needs_constants(project.settings, settings):
        dataset = replace(dataset, roles=with_constants(fitted_part(dataset), dataset.roles))
    return replace(project, dataset=dataset, settings=settings, batch=batch)


def _fitted(project: Project, validate: bool, progress: Progress) -> Project:
    dataset, settings = project.dataset, project.settings
    if project.batch is None:
        fitting = progress.part(0, 0.45 if validate else 1, "Fitting")
        result = Result(auto_fit(dataset.samples(), settings, fitting), settings)
        validating = progress.part(0.45, 1, "Validating")
        return replace(project, result=with_validation(result, validating) if validate else result)
    batch = fit_batch(dataset, settings, project.batch, progress, validate=validate)
    if not batch.results:
        raise none_fitted(batch.by, batch.failures[0].reason)
    wanted = open_key(dataset)
    first = next((result for result in batch.results if key_of(result) == wanted), batch.results[0])
    return replace(project, batch=batch).opening(first)


def _with_rivals(project: Project, progress: Progress) -> Project:
    if (batch := project.batch) is None:
        return replace(project, result=project.result and with_rivals(project.result, progress))
    share, wanted = 1 / len(batch.results), open_key(project.dataset)
    results = tuple(
        with_rivals(each, progress.part(i * share, (i + 1) * share)) for i, each in enumerate(batch.results)
    )
    shown = next(result for result in results if key_of(result) == wanted)
    return replace(project, batch=replace(batch, results=results)).opening(shown)


def _given_settings(args: argparse.Namespace) -> dict[str, Any]:
    given = {field.name: value for field in fields(Settings) if (value := getattr(args, field.name, None)) is not None}
    if args.noise or args.density or args.shape is not None:
        given["noise"] = noise_spec(args)
    return given | plain_assumptions(args)


def _newly_needs_constants(before: Settings, after: Settings) -> bool:
    """Unscaled, a constant column adds to the polynomial's coef0. A project that already is such keeps its inputs."""
    was, now = (not each.scale and open_kernels(each) == (Polynomial.name,) for each in (before, after))
    return now and not was
