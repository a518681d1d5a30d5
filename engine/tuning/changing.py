"""Changing some settings, and dropping those that the change makes meaningless."""

from dataclasses import replace
from typing import Any

from svr_lab.engine.svr.settings import Settings
from svr_lab.engine.tuning.given import KERNEL_SETTINGS, open_kernels


def changed_settings(settings: Settings, **changes: Any) -> Settings:
    """None puts a setting on auto. Changes that contradict each other are refused."""
    dropped: dict[str, Any] = {}
    if changes.get("epsilon") is not None or changes.get("slack") == 2:
        dropped["nu"] = None
    if changes.get("nu") is not None:
        dropped |= {"epsilon": None, "slack": None if settings.slack == 2 else settings.slack}
    if "kernel" in changes and changes["kernel"] != settings.kernel:
        name = changes["kernel"] or "rbf"  # auto chooses among kernels that have just its settings
        dropped |= {field: None for field, (_, owners) in KERNEL_SETTINGS.items() if name not in owners}
    changed = replace(settings, **(dropped | changes))
    open_kernels(changed)
    return changed
