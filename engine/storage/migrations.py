"""Bringing the "project" object of an older format up to date. A field that a format adds takes its default."""

from collections.abc import Callable
from typing import Any

from svr_lab.engine.kernels import KINDS

Json = dict[str, Any]


def _to_format_2(project: Json) -> Json:
    """A kernel was one object with every kind's settings, and the errors' size had at most one model.

    Every category had a feature for each of its levels.
    """
    for result in filter(None, (project["result"], *project["pinned"])):
        plan, validation = result["fit"]["model"]["plan"], result["validation"]
        plan["features"] = [
            {"input": index, "kind": "value"} if level is None else {"input": index, "kind": "level", "level": level}
            for index, heading in enumerate(result["fit"]["model"]["inputs"])
            for level in (range(len(heading["levels"])) if heading["kind"] == "category" else (None,))
        ]
        sizes = [validation.pop("log_spread")] if validation else []
        for owner in filter(None, (plan, plan["noise"]["log_ratio"], result["fit"]["model"]["function"], *sizes)):
            old = owner["kernel"]
            kept = (*KINDS[old["name"]].settings, *(["spans"] if old["name"] == "spline" else []))
            owner["kernel"] = [[{"kind": old["name"], **{field: old[field] for field in kept}}]]
        if validation:
            validation["log_sizes"] = list(filter(None, sizes))
    return project


def _to_format_3(project: Json) -> Json:
    """A plan has gained `exact_rows`, and without it is solved exactly, as before."""
    return project


# MIGRATIONS[n - 1] turns format n into format n + 1.
MIGRATIONS: tuple[Callable[[Json], Json], ...] = (_to_format_2, _to_format_3)
