"""What svr-lab fit is to fit: the rows, the columns, the test set, and whether there are several fits."""

import argparse
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from svr_lab.engine.batches.members import arranged, settings_of
from svr_lab.engine.cli.column_lists import expanded, named_columns
from svr_lab.engine.cli.reading import read_options
from svr_lab.engine.data.copies import related_by_formula
from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.reading import ReadOptions, read_table
from svr_lab.engine.data.reading.numbers import parse_typed_number
from svr_lab.engine.data.roles import Roles, guess_roles
from svr_lab.engine.data.table import Table
from svr_lab.engine.errors import Refusal
from svr_lab.engine.insight.holdout_file import with_test_file
from svr_lab.engine.progress import Progress
from svr_lab.engine.storage.project import Project
from svr_lab.engine.storage.project_file import is_project, open_project
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.changing import settings_for_target
from svr_lab.engine.validation.holdout import fitted_part, with_test_share, with_test_value, without_test_set

NONE = "no"


def opened_data(args: argparse.Namespace, progress: Progress) -> Project:
    """A table's columns have no roles yet."""
    if is_project(args.data):
        return open_project(args.data)
    table = read_table(args.data, read_options(args), progress)
    return Project(Dataset(table, Roles("", ())), source=str(args.data.absolute()))


def with_columns(args: argparse.Namespace, project: Project) -> Project:
    """The roles that the flags give. Those that they leave open are guessed, without a look at the test rows."""
    dataset, names = project.dataset, project.dataset.table.names
    targets = named_columns(args.target, names) if args.target is not None else ()
    by = args.by if args.by in names or args.by != NONE else None
    if args.test is not None:
        dataset = without_test_set(dataset)
        if pair := _column_and_value(args.test, names):
            dataset = with_test_value(dataset, *pair)
    if not dataset.roles.target:
        return _arranged(
            project, replace(dataset, roles=_guessed(args, fitted_part(dataset), targets, by)), targets, by
        )
    if project.batch:
        targets, by = targets or project.batch.targets, project.batch.by if args.by is None else by
    given = _given_roles(args, dataset.table)
    taken = [given.get(role) for role in ("weights", "errors", "group")]
    for target in set(targets) - {dataset.roles.target, *(project.batch.targets if project.batch else ())}:
        taken += related_by_formula(dataset.table, dataset.table.column(target))
    given.setdefault("inputs", tuple(name for name in dataset.roles.inputs if name not in (*taken, *targets)))
    if targets and dataset.roles.target not in targets:
        given["target"] = targets[0]
    return _arranged(project, replace(dataset, roles=replace(dataset.roles, **given)), targets, by)


def with_test_set(args: argparse.Namespace, project: Project, settings: Settings, progress: Progress) -> Project:
    """A share or a file, which unlike a column's value can only be taken once the columns are known."""
    dataset, batch = project.dataset, project.batch
    if args.test in (None, NONE) or _column_and_value(args.test, dataset.table.names):
        return project
    targets, by = (batch.targets, batch.by) if batch else ((dataset.roles.target,), None)
    if (share := _share(args.test)) is None:
        needed = (*targets, by) if by else targets
        return replace(project, dataset=with_test_file(dataset, Path(args.test), needed, _like_data(args), progress))
    dataset = with_test_share(dataset, share, settings, targets, by)
    if not is_project(args.data):
        dataset = replace(dataset, roles=_guessed(args, fitted_part(dataset), targets, by))
    return _arranged(project, dataset, targets, by)


def _arranged(project: Project, dataset: Dataset, targets: tuple[str, ...], by: str | None) -> Project:
    before, earlier, settings, batch = project.dataset, project.batch, project.settings, None
    if len(targets) > 1 or by is not None:
        dataset, batch = arranged(dataset, targets or (dataset.roles.target,), by)
    else:
        dataset = replace(dataset, subset=None)
    if earlier and dataset.roles.target in earlier.targets:
        settings = settings_for_target(settings_of(dataset.roles.target, before, settings, earlier), dataset, dataset)
    elif before.roles.target:
        settings = settings_for_target(settings, before, dataset)
    if batch and earlier:
        batch = replace(batch, target_settings=earlier.target_settings)
    return replace(project, dataset=dataset, settings=settings, batch=batch, result=None)


def _given_roles(args: argparse.Namespace, table: Table) -> dict[str, Any]:
    names = (field.name for field in fields(Roles) if field.name != "target")
    given = {name: value for name in names if (value := getattr(args, name)) is not None}
    return given | ({"inputs": expanded(args.inputs, table.names)} if args.inputs else {})


def _guessed(args: argparse.Namespace, table: Table, targets: tuple[str, ...], by: str | None) -> Roles:
    """Several targets share the inputs that suit them all."""
    given = _given_roles(args, table)
    for name in (*targets, *filter(None, [by])):
        table.column(name)
    guesses = []
    for target in targets or (None,):
        hidden = {*targets, by} - {target, *given.get("inputs", ()), *given.values()}
        seen = replace(table, columns=tuple(column for column in table.columns if column.name not in hidden))
        guesses.append(guess_roles(seen if hidden - {None} else table, target, **given))
    shared = tuple(name for name in guesses[0].inputs if all(name in each.inputs for each in guesses))
    return replace(guesses[0], inputs=shared or guesses[0].inputs)


def _column_and_value(text: str, names: tuple[str, ...]) -> tuple[str, str] | None:
    """A file's name may hold = too, and so may a column's."""
    cuts = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "="]
    if not cuts or Path(text).exists():
        return None
    return next((cut for cut in cuts if cut[0] in names), cuts[0])


def _share(text: str) -> float | None:
    value = None if Path(text).is_file() else parse_typed_number(text.removesuffix("%"))
    if value is None and not Path(text).exists():
        raise Refusal(f"--test takes a file, a share such as 0.2, or COL=VALUE, and there is no file “{text}”.")
    return value / 100 if value is not None and text.endswith("%") else value


def _like_data(args: argparse.Namespace) -> ReadOptions:
    """The test file is taken to be written as DATA is, but not to lie on the same sheet or line."""
    return replace(read_options(args), sheet=None, table=None, first_line=None, categories=())
