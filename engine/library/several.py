"""Taking one fit out of a project that holds several."""

from dataclasses import replace

from svr_lab.engine.batches.batch import key_of
from svr_lab.engine.batches.members import groups_of, settings_of, with_target
from svr_lab.engine.errors import Refusal
from svr_lab.engine.storage.project import Project
from svr_lab.engine.wording import listed


def one_fit_of(project: Project, target: str | None, group: object) -> Project:
    """As an ordinary project of that fit's rows."""
    dataset, batch = project.dataset, project.batch
    targets, by = (batch.targets, batch.by) if batch else ((dataset.roles.target,), None)
    target = targets[0] if target is None and len(targets) == 1 else target
    if target is None or target not in targets:
        raise Refusal(f"The project has fits of {listed(list(map(repr, targets)), 8)}, so name one with target=.")
    if by is None and group is not None:
        raise Refusal("The project has no fit for each group, so leave out group=.")
    if batch is None:
        return project
    groups, name = groups_of(dataset, by), "" if group is None else str(group)
    if (name := name if name in groups else name.removesuffix(".0")) not in groups:
        values = listed(list(map(repr, groups)), 8)
        raise Refusal(f"The project has a fit for each “{by}” ({values}), so name one with group=.")
    found = (replace(each, name="") for each in batch.results if key_of(each) == (target, name))
    settings = settings_of(target, dataset, project.settings, batch)
    return Project(with_target(groups[name], target), settings, next(found, None), source=project.source)
