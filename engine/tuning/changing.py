"""Changing some settings, and dropping those that the change makes meaningless."""

from dataclasses import replace
from typing import Any

from svr_lab.engine.data.dataset import Dataset
from svr_lab.engine.data.samples import Samples
from svr_lab.engine.kernels import KINDS, SETTING_LABELS
from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.given import SEARCHED, open_kernels


def changed_settings(settings: Settings, **changes: Any) -> Settings:
    """None puts a setting on auto. Changes that contradict each other are refused."""
    dropped: dict[str, Any] = {}
    if changes.get("epsilon") is not None or changes.get("slack") == 2:
        dropped["nu"] = None
    if changes.get("nu") is not None:
        dropped |= {"epsilon": None, "slack": None if settings.slack == 2 else settings.slack}
    if "kernel" in changes and changes["kernel"] != settings.kernel:
        name = changes["kernel"] or SEARCHED[0]  # auto chooses among kernels that have just its settings
        dropped |= {field: None for field in SETTING_LABELS if field not in getattr(KINDS.get(name), "settings", ())}
    changed = replace(settings, **(dropped | changes))
    open_kernels(changed)
    return changed


def settings_for_target(settings: Settings, before: Dataset | Samples, after: Dataset) -> Settings:
    """Settings that were made for other data. A new target puts those in its units back on auto."""
    return settings if _target(before) == _target(after) else replace(settings, epsilon=None, range=None)


def _target(data: Dataset | Samples) -> tuple[str, str]:
    heading = data.target if isinstance(data, Samples) else data.table.column(data.roles.target).heading
    return heading.name, heading.unit
