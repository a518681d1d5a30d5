"""svr-lab fit: fit a table, or refit a project with its own data, edits and settings."""

import argparse
import sys
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from svr_lab.engine.cli.assumptions import add_assumption_arguments, column_assumptions, plain_assumptions
from svr_lab.engine.cli.column_lists import column_names, expanded
from svr_lab.engine.cli.fit_output import facts, lines
from svr_lab.engine.cli.plain_json import plain_json
from svr_lab.engine.cli.reading import add_reading_arguments, read_options
from svr_lab.engine.cli.recipes import add_noise_arguments, noise_spec
from svr_lab.engine.cli.terminal import terminal_progress
from svr_lab.engine.cli.terms import add_term_arguments, term_changes
from svr_lab.engine.cli.writing import add_force_argument
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import read_table
from svr_lab.engine.data.roles import Roles, describe_roles, guess_roles, with_constants
from svr_lab.engine.data.table import Table
from svr_lab.engine.insight import summary
from svr_lab.engine.kernels import KERNEL_NAMES
from svr_lab.engine.kernels.polynomial import Polynomial
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.guard import check_project_path
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import is_project, open_project
from svr_lab.engine.storage.revisions import revision_of, save_revision
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.automatic import auto_fit
from svr_lab.engine.tuning.changing import changed_settings, settings_for_target
from svr_lab.engine.tuning.given import open_kernels
from svr_lab.engine.validation.cross_validation import with_validation
from svr_lab.engine.validation.result import Result


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA", help="a table or a project")
    parser.add_argument("--no-validate", action="store_true", help="skip cross-validation")
    parser.add_argument("--save", type=Path, metavar="PROJECT", help="save the data, the settings and the model")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")
    add_force_argument(parser)

    columns = parser.add_argument_group("columns")
    columns.add_argument("--target", metavar="COL", help="default: the last column of measurements")
    columns.add_argument(
        "--inputs", type=column_names, metavar="COL,…", help="names, or ranges such as 1-100; default: the rest"
    )
    columns.add_argument("--weights", metavar="COL", help="each row's multiple of C")
    columns.add_argument("--errors", metavar="COL", help="error bars, which set each row's tube and weight")
    columns.add_argument("--group", metavar="COL", help="validate on whole groups")
    columns.add_argument("--time", metavar="COL", help="validate on blocks of time")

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
    with terminal_progress() as progress:
        project = _project(args, progress.part(0, 0.1, "Reading"))
        changes |= column_assumptions(args, project.dataset, project.settings)
        changes |= term_changes(args, project.dataset, project.settings)
        dataset, settings = project.dataset, changed_settings(project.settings, **changes)
        if not args.inputs and _newly_needs_constants(project.settings, settings):
            dataset = replace(dataset, roles=with_constants(dataset.table, dataset.roles))
        result = Result(auto_fit(dataset.samples(), settings, progress.part(0.1, 0.5, "Fitting")), settings)
        if not args.no_validate:
            result = with_validation(result, progress.part(0.5, 1, "Validating"))
    remarks = [describe_roles(dataset.table, dataset.roles), *dataset.table.notes, *summary.notes(result)]
    if args.save:
        known = revision_of(args.save) if args.force else known
        save_revision(replace(project, dataset=dataset, settings=settings, result=result), args.save, known)
    print(*remarks, sep="\n", file=sys.stderr)
    if args.json:
        print(plain_json({**facts(result), "notes": remarks}))
    else:
        print(*lines(result), sep="\n")


def _given_settings(args: argparse.Namespace) -> dict[str, Any]:
    given = {field.name: value for field in fields(Settings) if (value := getattr(args, field.name, None)) is not None}
    if args.noise or args.density or args.shape is not None:
        given["noise"] = noise_spec(args)
    return given | plain_assumptions(args)


def _newly_needs_constants(before: Settings, after: Settings) -> bool:
    """Unscaled, a constant column adds to the polynomial's coef0. A project that already is such keeps its inputs."""
    was, now = (not each.scale and open_kernels(each) == (Polynomial.name,) for each in (before, after))
    return now and not was


def _given_roles(args: argparse.Namespace, table: Table) -> dict[str, Any]:
    given = {field.name: value for field in fields(Roles) if (value := getattr(args, field.name)) is not None}
    return given | ({"inputs": expanded(args.inputs, table.names)} if args.inputs else {})


def _project(args: argparse.Namespace, progress: Progress) -> Project:
    if not is_project(args.data):
        table = read_table(args.data, read_options(args), progress)
        roles = guess_roles(table, **_given_roles(args, table))
        return Project(Dataset(table, roles), source=str(args.data.absolute()))
    project = open_project(args.data)
    dataset, given = project.dataset, _given_roles(args, project.dataset.table)
    taken = [given.get(role) for role in ("target", "weights", "errors", "group")]
    given.setdefault("inputs", tuple(name for name in dataset.roles.inputs if name not in taken))
    changed = replace(dataset, roles=replace(dataset.roles, **given))
    return replace(project, dataset=changed, settings=settings_for_target(project.settings, dataset, changed))
